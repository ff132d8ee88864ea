package io.vela.broker.subscription;

import io.vela.broker.refusal.Refusal;
import io.vela.log.cursor.Cursor;
import io.vela.log.cursor.CursorChange;
import io.vela.log.cursor.OffsetSet;
import io.vela.log.entry.TransactionId;
import io.vela.log.ledger.Ledgers;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;

/** What transactions do to a subscription. Their state is in its cursor. */
public final class TransactionalAcks {
    private static final int MAX_PENDING_ACKS = 1_000_000;

    private final Subscription subscription;
    private final Cursor cursor;

    TransactionalAcks(Subscription subscription) {
        this.subscription = subscription;
        this.cursor = subscription.cursor();
    }

    /** Has a transaction ack, all of these or none. They are not delivered again unless it aborts. */
    public void ack(TransactionId transaction, Subscriber subscriber, MessageIds ids, boolean cumulative) {
        if (cumulative) {
            subscription.checkCumulative(ids);
        }
        subscription.checkBits(ids);
        if (cursor.pending().size() + ids.size() > MAX_PENDING_ACKS) {
            throw Refusal.Kind.NOT_ALLOWED.because(
                    "A subscription has at most " + MAX_PENDING_ACKS + " acks in open transactions");
        }
        List<CursorChange> acks = new ArrayList<>(ids.size());
        for (int i = 0; i < ids.size(); i++) {
            long offset = subscription.offsetOf(subscriber, ids, i);
            if (offset == Ledgers.NOT_STORED) {
                throw AckConflicts.alreadyAcked(transaction, ids.position(i));
            }
            CursorChange.AckPending ack = new CursorChange.AckPending(
                    transaction,
                    offset,
                    Objects.requireNonNullElseGet(ids.unackedInBatch(i), () -> new BitSet(0)),
                    cumulative);
            AckConflicts.check(cursor, ack, ids.batchSize(i), ids.position(i));
            acks.add(ack);
        }
        acks.forEach(cursor::change);
        subscription.afterAck(subscriber, ids.size());
    }

    /** The caller dispatches afterwards.
     *
     * @param aborted the transaction's own entries, if it has not committed
     */
    public void onEnded(TransactionId transaction, boolean commit, OffsetSet aborted) {
        if (!aborted.isEmpty()) {
            cursor.apply(new CursorChange.AckedSet(aborted));
        }
        List<CursorChange.AckPending> acks = cursor.pending().of(transaction);
        if (acks.isEmpty()) {
            return;
        }
        cursor.change(new CursorChange.PendingAcksEnded(transaction, commit));
        Dispatcher dispatcher = subscription.dispatcherIfAny();
        if (dispatcher == null) {
            return;
        }
        // After a cumulative ack is aborted, it is for the client to ask again, since it has to drop what it holds.
        long[] offsets = acks.stream()
                .filter(ack -> !ack.cumulative())
                .mapToLong(CursorChange.AckPending::offset)
                .distinct()
                .toArray();
        if (!commit) {
            dispatcher.giveBack(offsets);
        } else if (acks.stream().anyMatch(CursorChange.AckPending::cumulative)) {
            dispatcher.onCursorMoved();
        } else {
            Arrays.stream(offsets).forEach(dispatcher::onAcked);
        }
    }
}
