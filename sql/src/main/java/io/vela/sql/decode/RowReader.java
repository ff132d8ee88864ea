package io.vela.sql.decode;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.google.protobuf.InvalidProtocolBufferException;
import io.vela.broker.payload.ChunkAssembly;
import io.vela.broker.payload.EntryMessages;
import io.vela.log.entry.Entry;
import io.vela.log.entry.Position;
import io.vela.platform.Failures;
import io.vela.sql.type.Allowance;
import io.vela.sql.type.Type.Field;
import io.vela.sql.type.Values;
import java.io.EOFException;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Turns the entries of one partition into rows, with only the columns that are wanted. Every message gives a row. What
 * cannot be decoded of it is null, and is counted among the {@link Problems}.
 */
public final class RowReader {
    /** Once its chunks are joined and it is decompressed. */
    public static final int MAX_MESSAGE_BYTES = 32 << 20;

    private final TableShape shape;
    private final int partition;
    private final Problems problems;
    private final EntryMessages messages;
    private final Allowance allowance = new Allowance();
    private final Field[] fields;
    private final @Nullable MessageColumn[] messageColumns;
    private final Map<String, Integer> valueSlots = new HashMap<>();
    private final IdentityHashMap<Format, Format.Projection> projections = new IdentityHashMap<>();

    private @Nullable Entry entry;
    private Format.@Nullable Projection projection;
    private @Nullable String problem;
    private boolean quiet;

    /** @param columns the indexes of the wanted ones, in the order of a row */
    public RowReader(TableShape shape, int[] columns, int partition, Problems problems) {
        this.shape = shape;
        this.partition = partition;
        this.problems = problems;
        this.messages = new EntryMessages(MAX_MESSAGE_BYTES, this::onUnfinished);
        this.fields = Arrays.stream(columns).mapToObj(shape.columns()::get).toArray(Field[]::new);
        this.messageColumns = new MessageColumn[columns.length];
        for (int slot = 0; slot < columns.length; slot++) {
            messageColumns[slot] = shape.messageColumnAt(columns[slot]);
            if (messageColumns[slot] == null) {
                valueSlots.put(fields[slot].source(), slot);
            }
        }
    }

    /** The chunked messages that have begun and not ended. */
    public ChunkAssembly chunks() {
        return messages.chunks();
    }

    public void open(Entry next) {
        entry = next;
        projection = null;
        messages.open(next);
    }

    /** Of the open entry. */
    public int unpackedBytes() {
        return messages.unpackedBytes();
    }

    /** For an entry whose rows were taken before, and that is read again for the chunk that it may be. */
    public void replay(Entry earlier) {
        quiet = true;
        messages.open(earlier);
        quiet = false;
        entry = null;
    }

    /** Fills the row with the open entry's next message, and says whether it had one. */
    public boolean next(@Nullable Object[] row) {
        Entry current = entry;
        if (current == null || !messages.next()) {
            return false;
        }
        Arrays.fill(row, null);
        allowance.renew(messages.length());
        problem = messages.problem();
        if (problem == null && !valueSlots.isEmpty()) {
            decodeValue(row);
        }
        for (int slot = 0; slot < row.length; slot++) {
            MessageColumn column = messageColumns[slot];
            try {
                row[slot] = column == null ? conform(row[slot], fields[slot]) : column.of(messages, current, partition);
            } catch (RuntimeException misfit) {
                row[slot] = null;
                problem = "in the column " + fields[slot].name() + ", " + describe(misfit);
            }
        }
        if (problem != null) {
            problems.add(MessageColumn.idOf(current.position(), partition, messages.batchIndex()), problem);
        }
        return true;
    }

    /** Why the last row is not whole, or null if it is. */
    public @Nullable String problem() {
        return problem;
    }

    private void decodeValue(@Nullable Object[] row) {
        try {
            if (projection == null) {
                projection = projections.computeIfAbsent(
                        shape.formatOf(messages.metadata()), format -> format.project(valueSlots, allowance));
            }
            projection.decode(messages, row);
        } catch (IOException | RuntimeException malformed) {
            Arrays.fill(row, null);
            problem = describe(malformed);
        }
    }

    private @Nullable Object conform(@Nullable Object value, Field field) {
        if (value instanceof PlainFormat.Binary) {
            problem = "it is not UTF-8, so " + field.name() + " has its other bytes as \\xNN";
        }
        return Values.conform(value, field.type(), allowance);
    }

    private void onUnfinished(Position position, String reason) {
        if (!quiet) {
            problems.add(MessageColumn.idOf(position, partition, -1), reason);
        }
    }

    static String describe(Exception failure) {
        if (failure instanceof EOFException || failure instanceof InvalidProtocolBufferException) {
            return "its bytes do not follow its schema";
        }
        return failure instanceof JsonProcessingException json ? json.getOriginalMessage() : Failures.describe(failure);
    }
}
