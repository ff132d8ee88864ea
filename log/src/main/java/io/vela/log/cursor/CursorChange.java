package io.vela.log.cursor;

import io.vela.log.entry.TransactionId;
import io.vela.platform.format.DamagedDataException;
import io.vela.platform.format.FieldReader;
import io.vela.platform.format.FieldWriter;
import java.util.BitSet;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A change to one cursor. {@link Cursor#apply} gives it its meaning, both when it happens and in recovery. */
public sealed interface CursorChange {
    /** The section tag that it is stored under. Tags below 10 belong to the state log's other records. */
    int tag();

    void writeTo(FieldWriter out);

    /** Null if the tag is none of these. */
    static @Nullable CursorChange readFrom(int tag, FieldReader in) throws DamagedDataException {
        return switch (tag) {
            case Reset.TAG -> new Reset(in.naturalNumber());
            case AckedBelow.TAG -> new AckedBelow(in.number());
            case Acked.TAG -> new Acked(readDeltas(in));
            case AckedSet.TAG -> new AckedSet(OffsetSet.readFrom(in));
            case AckedInBatch.TAG -> new AckedInBatch(in.number(), BitSet.valueOf(in.bytes()));
            case Redelivered.TAG -> new Redelivered(in.number(), in.smallNumber());
            case PropertiesSet.TAG -> new PropertiesSet(in.textMap());
            case ReadsCompacted.TAG -> new ReadsCompacted(in.flag());
            case AckPending.TAG ->
                new AckPending(TransactionId.readFrom(in), in.number(), BitSet.valueOf(in.bytes()), in.flag());
            case PendingAcksEnded.TAG -> new PendingAcksEnded(TransactionId.readFrom(in), in.flag());
            case Replicated.TAG -> new Replicated(in.flag());
            default -> null;
        };
    }

    private static long[] readDeltas(FieldReader in) throws DamagedDataException {
        long[] offsets = new long[in.count()];
        long previous = 0;
        for (int i = 0; i < offsets.length; i++) {
            previous += in.signed();
            offsets[i] = previous;
        }
        return offsets;
    }

    /** Everything below the offset is acked, and nothing else. */
    record Reset(long offset) implements CursorChange {
        static final int TAG = 10;

        @Override
        public int tag() {
            return TAG;
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.number(offset);
        }
    }

    record AckedBelow(long offset) implements CursorChange {
        static final int TAG = 11;

        @Override
        public int tag() {
            return TAG;
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.number(offset);
        }
    }

    /** Stored as a count, then each offset's signed distance from the one before. */
    record Acked(long[] offsets) implements CursorChange {
        static final int TAG = 12;

        @Override
        public int tag() {
            return TAG;
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.number(offsets.length);
            long previous = 0;
            for (long offset : offsets) {
                out.signed(offset - previous);
                previous = offset;
            }
        }
    }

    record AckedSet(OffsetSet offsets) implements CursorChange {
        static final int TAG = 13;

        @Override
        public int tag() {
            return TAG;
        }

        @Override
        public void writeTo(FieldWriter out) {
            offsets.writeTo(out);
        }
    }

    /** The messages of an entry are acked, apart from those whose bits are set. */
    record AckedInBatch(long offset, BitSet unacked) implements CursorChange {
        static final int TAG = 14;

        @Override
        public int tag() {
            return TAG;
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.number(offset).bytes(unacked.toByteArray());
        }
    }

    /** @param count how often the entry has been asked for again, in all */
    record Redelivered(long offset, int count) implements CursorChange {
        static final int TAG = 15;

        @Override
        public int tag() {
            return TAG;
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.number(offset).number(count);
        }
    }

    /** Whether the cursor still has a use for deleted entries that a compacted view keeps. */
    record ReadsCompacted(boolean on) implements CursorChange {
        static final int TAG = 17;

        @Override
        public int tag() {
            return TAG;
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.flag(on);
        }
    }

    record PropertiesSet(Map<String, String> properties) implements CursorChange {
        static final int TAG = 16;

        @Override
        public int tag() {
            return TAG;
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.textMap(properties);
        }
    }

    /**
     * An ack that takes effect if its transaction commits.
     *
     * @param unacked the messages of the entry that it leaves alone
     * @param cumulative whether it covers the entries before this one too
     */
    record AckPending(TransactionId transaction, long offset, BitSet unacked, boolean cumulative)
            implements CursorChange {
        static final int TAG = 18;

        @Override
        public int tag() {
            return TAG;
        }

        @Override
        public void writeTo(FieldWriter out) {
            transaction.writeTo(out).number(offset).bytes(unacked.toByteArray()).flag(cumulative);
        }
    }

    record PendingAcksEnded(TransactionId transaction, boolean committed) implements CursorChange {
        static final int TAG = 19;

        @Override
        public int tag() {
            return TAG;
        }

        @Override
        public void writeTo(FieldWriter out) {
            transaction.writeTo(out).flag(committed);
        }
    }

    /** Whether other clusters are told how far the cursor has acked. */
    record Replicated(boolean on) implements CursorChange {
        static final int TAG = 20;

        @Override
        public int tag() {
            return TAG;
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.flag(on);
        }
    }
}
