package io.vela.sql.decode;

import io.vela.broker.schema.RegisteredSchema;
import io.vela.broker.schema.SchemaDefinition;
import io.vela.sql.type.Allowance;
import io.vela.sql.type.Type.Field;
import io.vela.sql.type.Type.Struct;
import io.vela.sql.type.Types;
import io.vela.sql.type.Values;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.pulsar.common.api.proto.MessageMetadata;
import org.jspecify.annotations.Nullable;

/** The columns of a topic: those of all versions of its schema together, then the {@link MessageColumn}s. It is immutable. */
public final class TableShape {
    public static final String VALUE = Format.VALUE;

    private final NavigableMap<Long, Format> formats = new TreeMap<>();
    private final List<Field> columns;
    private final int valueColumns;

    /** @param schemas oldest first */
    public TableShape(List<RegisteredSchema> schemas) {
        List<Field> merged = schemas.isEmpty() ? PlainFormat.RAW.columns() : List.of();
        for (RegisteredSchema schema : schemas) {
            Format format = Format.of(schema.definition());
            formats.put(schema.version(), format);
            merged = Types.merge(merged, format.columns());
            if (Types.countFields(new Struct(merged)) > Types.MAX_FIELDS) {
                throw Types.tooWide();
            }
        }
        List<Field> fixed =
                Arrays.stream(MessageColumn.values()).map(MessageColumn::field).toList();
        List<Field> named = Types.named(merged, fixed.stream().map(Field::name).toList());
        columns = Stream.concat(named.stream(), fixed.stream()).toList();
        valueColumns = named.size();
    }

    /** Why these bytes are no value of a schema, if they are none. */
    public static Optional<String> objectionTo(SchemaDefinition schema, byte[] payload) {
        Format format = Format.of(schema);
        Allowance allowance = new Allowance();
        allowance.renew(payload.length);
        try {
            Values.conform(format.read(payload, 0, payload.length, allowance), format.type(), allowance);
            return Optional.empty();
        } catch (IOException | RuntimeException malformed) {
            return Optional.of(RowReader.describe(malformed));
        }
    }

    public List<Field> columns() {
        return columns;
    }

    public int indexOf(MessageColumn column) {
        return valueColumns + column.ordinal();
    }

    /** Null for a column that comes from the schema. */
    @Nullable
    MessageColumn messageColumnAt(int index) {
        return index < valueColumns ? null : MessageColumn.values()[index - valueColumns];
    }

    /** As for clients, a message that names no version has the latest. */
    Format formatOf(MessageMetadata metadata) {
        if (formats.isEmpty()) {
            return PlainFormat.RAW;
        }
        byte[] version = metadata.hasSchemaVersion() ? metadata.getSchemaVersion() : new byte[0];
        if (version.length != Long.BYTES) {
            return formats.lastEntry().getValue();
        }
        long number = ByteBuffer.wrap(version).getLong();
        Format format = formats.get(number);
        if (format == null) {
            throw new IllegalArgumentException("the topic has no schema of its version, " + number);
        }
        return format;
    }
}
