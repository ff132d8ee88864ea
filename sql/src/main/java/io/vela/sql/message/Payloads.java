package io.vela.sql.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.vela.broker.refusal.Refusal;
import io.vela.broker.schema.SchemaDefinition;
import io.vela.broker.schema.SchemaKind;
import io.vela.broker.schema.SchemaParts;
import io.vela.platform.Failures;
import io.vela.sql.decode.TableShape;
import io.vela.sql.type.Allowance;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.OffsetDateTime;

/** Makes a message's payload of what a person types, as the topic's schema wants it. */
public final class Payloads {
    private static final ObjectMapper JSON = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxNestingDepth(Allowance.MAX_DEPTH)
                            .build())
                    .build())
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS, DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .build();

    private Payloads() {}

    public static byte[] ofText(SchemaDefinition schema, String text) {
        try {
            return checked(schema, encode(schema, text));
        } catch (JsonProcessingException malformed) {
            throw misfit(schema, "it is not JSON: " + malformed.getOriginalMessage());
        } catch (Refusal refusal) {
            throw refusal;
        } catch (IOException | RuntimeException malformed) {
            throw misfit(schema, Failures.describe(malformed));
        }
    }

    /** Refuses bytes that a consumer with this schema could not read. */
    public static byte[] checked(SchemaDefinition schema, byte[] payload) {
        if (schema.kind() == SchemaKind.KEY_VALUE) {
            throw Refusal.Kind.NOT_IMPLEMENTED.because(
                    "A topic with a key-value schema takes messages only from clients");
        }
        TableShape.objectionTo(schema, payload).ifPresent(objection -> {
            throw misfit(schema, objection);
        });
        return payload;
    }

    private static byte[] encode(SchemaDefinition schema, String text) throws IOException {
        String word = text.strip();
        return switch (schema.kind()) {
            case NONE, KEY_VALUE -> text.getBytes(UTF_8);
            case STRING -> spell(text, Charset.forName(schema.properties().getOrDefault("__charset", "UTF-8")));
            case JSON -> {
                JSON.readTree(text);
                yield text.getBytes(UTF_8);
            }
            case AVRO -> AvroWriter.write(SchemaParts.avro(schema), JSON.readTree(text));
            case BOOLEAN -> new byte[] {(byte) (AvroWriter.flag(JSON.readTree(text)) ? 1 : 0)};
            case INT8 -> new byte[] {Byte.parseByte(word)};
            case INT16 ->
                ByteBuffer.allocate(Short.BYTES)
                        .putShort(Short.parseShort(word))
                        .array();
            case INT32 ->
                ByteBuffer.allocate(Integer.BYTES)
                        .putInt(Integer.parseInt(word))
                        .array();
            case INT64 -> ofLong(Long.parseLong(word));
            case FLOAT ->
                ByteBuffer.allocate(Float.BYTES)
                        .putFloat((float) AvroWriter.inRange(Float.parseFloat(word), word))
                        .array();
            case DOUBLE -> ofLong(Double.doubleToLongBits(AvroWriter.inRange(Double.parseDouble(word), word)));
            case DATE, TIMESTAMP ->
                ofLong(OffsetDateTime.parse(word).toInstant().toEpochMilli());
            case LOCAL_DATE -> ofLong(LocalDate.parse(word).toEpochDay());
            case LOCAL_TIME -> ofLong(LocalTime.parse(word).toNanoOfDay());
            default ->
                throw Refusal.Kind.BAD_REQUEST.because(
                        "A value for a schema of type " + schema.kind() + " has to be given as bytes, in Base64");
        };
    }

    private static byte[] spell(String text, Charset charset) {
        if (!charset.newEncoder().canEncode(text)) {
            throw new IllegalArgumentException("it has a character that " + charset + " lacks");
        }
        return text.getBytes(charset);
    }

    private static byte[] ofLong(long number) {
        return ByteBuffer.allocate(Long.BYTES).putLong(number).array();
    }

    private static Refusal misfit(SchemaDefinition schema, String why) {
        return Refusal.Kind.BAD_REQUEST.because(
                "The value does not suit the topic's " + schema.kind() + " schema: " + why);
    }
}
