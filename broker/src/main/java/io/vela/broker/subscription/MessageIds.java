package io.vela.broker.subscription;

import io.vela.broker.refusal.Refusal;
import io.vela.broker.wire.ProtocolViolation;
import io.vela.log.entry.Position;
import io.vela.log.ledger.Ledgers;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.IntFunction;
import org.apache.pulsar.common.api.proto.MessageIdData;
import org.jspecify.annotations.Nullable;

/** The message ids of one command. An id with a bit set stands for the messages of its batch whose bits are clear. */
public final class MessageIds {
    /** No batch that fits in a frame comes near this. */
    public static final int MAX_MESSAGES_IN_BATCH = 1 << 20;

    /** An ack may be for a batch that was delivered before the topic was last loaded. */
    private static final int BITS_TAKEN_ON_TRUST = 4096;

    private final long[] ledgerAndEntry;
    private @Nullable BitSet @Nullable [] unackedInBatch;
    private int @Nullable [] batchSizes;

    public MessageIds(int count, IntFunction<MessageIdData> ids) {
        ledgerAndEntry = new long[2 * count];
        for (int i = 0; i < count; i++) {
            MessageIdData id = ids.apply(i);
            ledgerAndEntry[2 * i] = id.getLedgerId();
            ledgerAndEntry[2 * i + 1] = id.getEntryId();
            if (id.getAckSetsCount() > 0) {
                if (unackedInBatch == null || batchSizes == null) {
                    unackedInBatch = new BitSet[count];
                    batchSizes = new int[count];
                }
                unackedInBatch[i] = bitsOf(id);
                batchSizes[i] = id.hasBatchSize() ? Math.max(0, Math.min(id.getBatchSize(), MAX_MESSAGES_IN_BATCH)) : 0;
            }
        }
    }

    int size() {
        return ledgerAndEntry.length / 2;
    }

    Position position(int index) {
        return new Position(ledgerAndEntry[2 * index], ledgerAndEntry[2 * index + 1]);
    }

    /** {@link Ledgers#NOT_STORED} for an entry that is gone, or never was. */
    long offset(int index, Ledgers ledgers) {
        return ledgers.offsetOf(ledgerAndEntry[2 * index], ledgerAndEntry[2 * index + 1]);
    }

    @Nullable
    BitSet unackedInBatch(int index) {
        return unackedInBatch == null ? null : unackedInBatch[index];
    }

    /** 0 unless the id has bits, and says how many they are. */
    int batchSize(int index) {
        return batchSizes == null ? 0 : batchSizes[index];
    }

    /** A cursor keeps an ack's bits, so a few small entries could otherwise be made to fill the heap. */
    void checkBitsWithin(int largestBatch) {
        for (int i = 0; unackedInBatch != null && i < unackedInBatch.length; i++) {
            BitSet bits = unackedInBatch[i];
            if (bits != null && bits.length() > Math.max(largestBatch + Long.SIZE, BITS_TAKEN_ON_TRUST)) {
                throw Refusal.Kind.NOT_ALLOWED.because("The ack of " + position(i) + " speaks of " + bits.length()
                        + " messages, and no batch that large was delivered");
            }
        }
    }

    private static BitSet bitsOf(MessageIdData id) {
        if (id.getAckSetsCount() > MAX_MESSAGES_IN_BATCH / Long.SIZE) {
            throw new ProtocolViolation(
                    "a message id speaks of more than " + MAX_MESSAGES_IN_BATCH + " messages in a batch");
        }
        long[] words = new long[id.getAckSetsCount()];
        Arrays.setAll(words, id::getAckSetAt);
        return BitSet.valueOf(words);
    }
}
