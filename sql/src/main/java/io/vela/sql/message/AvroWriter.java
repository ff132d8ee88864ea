package io.vela.sql.message;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import io.vela.sql.type.Allowance;
import io.vela.sql.type.Values;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.avro.Conversions;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.EncoderFactory;
import org.jspecify.annotations.Nullable;

/**
 * Encodes plain JSON as Avro. Avro's own JSON decoder wants each union's branch named and every field given, which is not
 * how people write, nor how messages are shown.
 */
final class AvroWriter {
    /** Unions within unions multiply the tries. */
    private final Allowance allowance = new Allowance();

    /** Thrown often while a union's branches are tried, so it has no stack trace. */
    private static final class Misfit extends RuntimeException {
        private static final long serialVersionUID = 1L;

        Misfit(String message) {
            super(message, null, false, false);
        }
    }

    private AvroWriter() {
        allowance.renew(0);
    }

    static byte[] write(Schema schema, JsonNode json) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        BinaryEncoder out = EncoderFactory.get().directBinaryEncoder(bytes, null);
        new GenericDatumWriter<@Nullable Object>(schema).write(new AvroWriter().datum(schema, json, "the value"), out);
        return bytes.toByteArray();
    }

    static boolean flag(JsonNode json) {
        if (!json.isBoolean()) {
            throw new Misfit("it has to be true or false");
        }
        return json.booleanValue();
    }

    /** Java rounds a number that is too large to infinity. */
    static double inRange(double rounded, String typed) {
        if (Double.isInfinite(rounded) && !typed.endsWith("Infinity")) {
            throw new Misfit("it is too large");
        }
        return rounded;
    }

    private @Nullable Object datum(Schema schema, JsonNode json, String path) {
        allowance.spend(1);
        Schema.Type type = schema.getType();
        if (type == Schema.Type.UNION) {
            return firstFit(schema, json, path);
        } else if (type == Schema.Type.NULL && json.isNull()) {
            return null;
        } else if (type == Schema.Type.RECORD && json.isObject()) {
            return record(schema, json, path);
        } else if (type == Schema.Type.ARRAY && json.isArray()) {
            List<@Nullable Object> items = new ArrayList<>();
            json.forEach(item -> items.add(datum(schema.getElementType(), item, "an item of " + path)));
            return items;
        } else if (type == Schema.Type.MAP && json.isObject()) {
            Map<String, @Nullable Object> entries = new LinkedHashMap<>();
            json.properties()
                    .forEach(each ->
                            entries.put(each.getKey(), datum(schema.getValueType(), each.getValue(), each.getKey())));
            return entries;
        }
        try {
            return scalar(schema, json).orElseThrow();
        } catch (RuntimeException unfit) {
            String wanted = schema.getLogicalType() != null
                    ? schema.getLogicalType().getName()
                    : type == Schema.Type.ENUM ? schema.getEnumSymbols().toString() : type.getName();
            throw new Misfit(path + (json.isNull() ? " is missing. It" : "") + " has to be of the type " + wanted);
        }
    }

    private @Nullable Object firstFit(Schema union, JsonNode json, String path) {
        Misfit last = new Misfit(path + " can have no value");
        for (Schema branch : union.getTypes()) {
            try {
                if (json.isNull() || branch.getType() != Schema.Type.NULL) {
                    return datum(branch, json, path);
                }
            } catch (Misfit misfit) {
                last = misfit;
            }
        }
        throw last;
    }

    private Object record(Schema schema, JsonNode json, String path) {
        json.fieldNames().forEachRemaining(name -> {
            if (schema.getField(name) == null) {
                throw new Misfit(path + " has no field " + name);
            }
        });
        GenericData.Record record = new GenericData.Record(schema);
        for (Schema.Field field : schema.getFields()) {
            JsonNode given = json.get(field.name());
            record.put(
                    field.pos(),
                    given == null && field.hasDefaultValue()
                            ? GenericData.get().getDefaultValue(field)
                            : datum(field.schema(), given == null ? NullNode.getInstance() : given, field.name()));
        }
        return record;
    }

    private static Optional<Object> scalar(Schema schema, JsonNode json) {
        if (schema.getLogicalType() instanceof LogicalTypes.Decimal decimal && !json.isNull()) {
            BigDecimal number = Values.number(json.asText()).setScale(decimal.getScale(), RoundingMode.UNNECESSARY);
            Conversions.DecimalConversion conversion = new Conversions.DecimalConversion();
            return Optional.of(
                    schema.getType() == Schema.Type.FIXED
                            ? conversion.toFixed(number, schema, decimal)
                            : conversion.toBytes(number, schema, decimal));
        }
        Optional<String> text = Optional.ofNullable(json.textValue());
        Optional<JsonNode> number = Optional.of(json).filter(JsonNode::isNumber);
        return switch (schema.getType()) {
            case BOOLEAN -> Optional.of(flag(json));
            case INT -> Optional.of(Math.toIntExact(whole(schema, json)));
            case LONG -> Optional.of(whole(schema, json));
            case FLOAT -> number.map(given -> (float) inRange(given.floatValue(), given.asText()));
            case DOUBLE -> number.map(given -> inRange(given.doubleValue(), given.asText()));
            case STRING -> text.map(same -> same);
            case ENUM -> text.filter(schema::hasEnumSymbol).map(symbol -> new GenericData.EnumSymbol(schema, symbol));
            case BYTES -> text.map(base64 -> ByteBuffer.wrap(Base64.getDecoder().decode(base64)));
            case FIXED ->
                text.map(Base64.getDecoder()::decode)
                        .filter(bytes -> bytes.length == schema.getFixedSize())
                        .map(bytes -> new GenericData.Fixed(schema, bytes));
            default -> Optional.empty();
        };
    }

    /** A date or a time may be its number, or ISO text. */
    private static long whole(Schema schema, JsonNode json) {
        if (json.isNumber()) {
            return Values.number(json.decimalValue()).longValueExact();
        }
        String logical = schema.getLogicalType().getName();
        String text = json.textValue();
        if (logical.equals("date")) {
            return LocalDate.parse(text).toEpochDay();
        }
        Duration length = logical.startsWith("time-")
                ? Duration.ofNanos(LocalTime.parse(text).toNanoOfDay())
                : Duration.between(
                        Instant.EPOCH,
                        logical.startsWith("local-")
                                ? LocalDateTime.parse(text).toInstant(ZoneOffset.UTC)
                                : OffsetDateTime.parse(text).toInstant());
        return length.dividedBy(
                Duration.ofNanos(logical.endsWith("millis") ? 1_000_000 : logical.endsWith("micros") ? 1000 : 1));
    }
}
