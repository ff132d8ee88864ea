package io.vela.log.state;

import io.vela.log.cursor.CursorChange;
import io.vela.log.cursor.OffsetSet;
import io.vela.log.entry.TransactionId;
import io.vela.platform.format.DamagedDataException;
import io.vela.platform.format.FieldReader;
import io.vela.platform.format.FieldWriter;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One change to a topic's state. Each is stored as a section under its tag. */
sealed interface StateRecord {
    int tag();

    void writeTo(FieldWriter out);

    /** Null if the tag is unknown. */
    static @Nullable StateRecord readFrom(int tag, FieldReader in) throws DamagedDataException {
        return switch (tag) {
            case CursorOpened.TAG -> new CursorOpened(in.smallNumber(), in.text(), in.naturalNumber(), in.textMap());
            case CursorDeleted.TAG -> new CursorDeleted(in.smallNumber());
            case CheckpointSet.TAG -> new CheckpointSet(in.text(), new Checkpoint(in.number(), in.bytes()));
            case CheckpointDropped.TAG -> new CheckpointDropped(in.text());
            case EntriesAborted.TAG -> new EntriesAborted(OffsetSet.readFrom(in));
            case TransactionSettled.TAG -> new TransactionSettled(TransactionId.readFrom(in), in.number());
            case SettlementsForgotten.TAG -> new SettlementsForgotten();
            default -> readCursorChange(tag, in);
        };
    }

    private static @Nullable StateRecord readCursorChange(int tag, FieldReader in) throws DamagedDataException {
        CursorChange change = CursorChange.readFrom(tag, in);
        return change == null ? null : new CursorChanged(change, in.smallNumber());
    }

    record CursorOpened(int cursorId, String name, long firstUnacked, Map<String, String> properties)
            implements StateRecord {
        static final int TAG = 1;

        @Override
        public int tag() {
            return TAG;
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.number(cursorId).text(name).number(firstUnacked).textMap(properties);
        }
    }

    record CursorDeleted(int cursorId) implements StateRecord {
        static final int TAG = 2;

        @Override
        public int tag() {
            return TAG;
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.number(cursorId);
        }
    }

    record CheckpointSet(String name, Checkpoint checkpoint) implements StateRecord {
        static final int TAG = 3;

        @Override
        public int tag() {
            return TAG;
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.text(name).number(checkpoint.coveredBelow()).bytes(checkpoint.content());
        }
    }

    record CheckpointDropped(String name) implements StateRecord {
        static final int TAG = 4;

        @Override
        public int tag() {
            return TAG;
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.text(name);
        }
    }

    record EntriesAborted(OffsetSet offsets) implements StateRecord {
        static final int TAG = 5;

        @Override
        public int tag() {
            return TAG;
        }

        @Override
        public void writeTo(FieldWriter out) {
            offsets.writeTo(out);
        }
    }

    /** The transaction's entries below the offset are committed, unless they were recorded as aborted before this. */
    record TransactionSettled(TransactionId transaction, long belowOffset) implements StateRecord {
        static final int TAG = 6;

        @Override
        public int tag() {
            return TAG;
        }

        @Override
        public void writeTo(FieldWriter out) {
            transaction.writeTo(out).number(belowOffset);
        }
    }

    record SettlementsForgotten() implements StateRecord {
        static final int TAG = 7;

        @Override
        public int tag() {
            return TAG;
        }

        @Override
        public void writeTo(FieldWriter out) {}
    }

    record CursorChanged(CursorChange change, int cursorId) implements StateRecord {
        @Override
        public int tag() {
            return change.tag();
        }

        @Override
        public void writeTo(FieldWriter out) {
            change.writeTo(out);
            out.number(cursorId);
        }
    }
}
