package io.vela.sql.message;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.vela.broker.refusal.Refusal;
import io.vela.broker.schema.SchemaDefinition;
import io.vela.broker.schema.SchemaKind;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.DecoderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PayloadsTest {
    private static final String ORDER = """
            {"type": "record", "name": "Order", "fields": [
              {"name": "id", "type": "long"},
              {"name": "note", "type": ["null", "int", "string"]},
              {"name": "size", "type": {"type": "enum", "name": "Size", "symbols": ["S", "L"]}, "default": "S"},
              {"name": "at", "type": {"type": "long", "logicalType": "timestamp-millis"}, "default": 0},
              {"name": "kg", "type": "float", "default": 0},
              {"name": "parts", "type": {"type": "array", "items": "Order"}, "default": []}]}
            """;

    @Property(seed = "1", tries = 200)
    void avroReadsWhatWasTyped(@ForAll long id, @ForAll int part, @ForAll String note) throws IOException {
        String text = new String(note.getBytes(UTF_8), UTF_8);
        GenericRecord read = written(new ObjectMapper()
                .writeValueAsString(Map.of(
                        "id",
                        id,
                        "note",
                        text,
                        "at",
                        "1970-01-01T01:00:01+01:00",
                        "parts",
                        List.of(Map.of("id", 0, "note", part)))));

        assertThat(List.of(
                        read.get("id"),
                        read.get("note").toString(),
                        read.get("size").toString(),
                        read.get("at")))
                .containsExactly(id, text, "S", 1000L);
        assertThat(((GenericRecord) ((List<?>) read.get("parts")).get(0)).get("note"))
                .isEqualTo(part);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            AVRO  | {}                       | id is missing
            AVRO  | {"id": 1.5}              | id has to be of the type long
            AVRO  | {"id": 1e999999999}      | id has to be of the type long
            AVRO  | {"id": 1, "size": "M"}   | [S, L]
            AVRO  | {"id": 1, "colour": 2}   | no field colour
            AVRO  | {"id": 1} {}             | not JSON
            JSON  | {"id": "one"}            | does not suit
            JSON  | {"id": 1                 | not JSON
            FLOAT | 1e39                     | too large
            DOUBLE | -1e309                  | too large
            AVRO  | {"id": 1, "kg": 1e39}    | kg has to be of the type float
            INT8  | 300                      | does not suit
            """)
    void aMisfitIsNamed(SchemaKind kind, String text, String reason) {
        assertThatThrownBy(() -> Payloads.ofText(SchemaDefinition.ofText(kind, ORDER, Map.of()), text))
                .isInstanceOf(Refusal.class)
                .hasMessageContaining(reason);
    }

    @Test
    void noCharacterBecomesAQuestionMark() {
        SchemaDefinition latin =
                new SchemaDefinition(SchemaKind.STRING, new byte[0], Map.of("__charset", "ISO-8859-1"));
        assertThat(Payloads.ofText(latin, "é")).containsExactly(0xe9);
        assertThatThrownBy(() -> Payloads.ofText(latin, "5 €")).hasMessageContaining("ISO-8859-1 lacks");
    }

    private static GenericRecord written(String json) throws IOException {
        byte[] bytes = Payloads.ofText(SchemaDefinition.ofText(SchemaKind.AVRO, ORDER, Map.of()), json);
        return new GenericDatumReader<GenericRecord>(new Schema.Parser().parse(ORDER))
                .read(null, DecoderFactory.get().binaryDecoder(bytes, null));
    }
}
