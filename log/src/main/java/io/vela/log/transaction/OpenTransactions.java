package io.vela.log.transaction;

import io.vela.log.cursor.OffsetSet;
import io.vela.log.entry.Entry;
import io.vela.log.entry.TransactionId;
import io.vela.log.ledger.Ledgers;
import io.vela.log.root.SealedLedger;
import io.vela.log.state.Projection;
import io.vela.log.state.TopicState;
import io.vela.platform.format.DamagedDataException;
import io.vela.platform.format.StoredFormat;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The transactions that have entries in a log and no outcome yet. No reader gets past the first of those entries.
 *
 * <p>Which are open derives from the entries. An outcome is a state record, which is kept until a checkpoint covers it.
 *
 * <p>Checkpoint: {@code VTXN}, version 1, with a section 1 for each transaction, oldest first: its id, and its offsets.
 */
public final class OpenTransactions implements Projection {
    private static final StoredFormat FORMAT = new StoredFormat("VTXN", 1);
    private static final int TRANSACTION = 1;

    /** Beyond this, aborted entries that only the bucket has are forgotten. Their cold copies say so themselves. */
    private static final long MAX_REMEMBERED_ABORTS = 1_000_000;

    private final TopicState state;
    private final Ledgers ledgers;

    /** In the order of their first entries. */
    private final Map<TransactionId, OffsetSet> open = new LinkedHashMap<>(0);

    public OpenTransactions(TopicState state, Ledgers ledgers) {
        this.state = state;
        this.ledgers = ledgers;
    }

    public Set<TransactionId> ids() {
        return Collections.unmodifiableSet(open.keySet());
    }

    /** The offset of an open transaction's first entry, or {@link OffsetSet#NONE}. */
    public long firstOffsetOf(TransactionId transaction) {
        OffsetSet entries = open.get(transaction);
        return entries == null ? OffsetSet.NONE : entries.nextPresent(0);
    }

    /** Gives the entries that are durable now their outcome. Returns those that this has hidden. */
    public OffsetSet end(TransactionId transaction, boolean commit) {
        OffsetSet entries = open.remove(transaction);
        if (entries == null) {
            return new OffsetSet();
        }
        if (!commit) {
            state.abortEntries(entries);
        }
        state.settle(transaction, ledgers.endOffset());
        holdBack();
        return commit ? new OffsetSet() : entries;
    }

    /** Ends recovery, which has opened again whatever was settled after the checkpoint. */
    public void onReplayed() {
        state.settlements().forEach((transaction, belowOffset) -> {
            OffsetSet entries = open.get(transaction);
            if (entries != null) {
                entries.removeBelow(belowOffset);
            }
        });
        // A log that has lost its end gives those offsets out again.
        open.values().forEach(entries -> entries.removeFrom(ledgers.endOffset()));
        List<Map.Entry<TransactionId, OffsetSet>> left = open.entrySet().stream()
                .filter(each -> !each.getValue().isEmpty())
                .map(each -> Map.entry(each.getKey(), each.getValue()))
                .sorted(Comparator.comparingLong(each -> each.getValue().nextPresent(0)))
                .toList();
        open.clear();
        left.forEach(each -> open.put(each.getKey(), each.getValue()));
        holdBack();
        ledgers.skipAborted(state.aborted());
    }

    @Override
    public String name() {
        return "transactions";
    }

    @Override
    public boolean isActive() {
        return true;
    }

    @Override
    public boolean coversHistory() {
        return true;
    }

    /** Only a restored log has entries beyond its checkpoints that are cold alone, and those were decided before they were offloaded. */
    @Override
    public boolean needs(SealedLedger ledger, long nowMs) {
        return ledger.isHot();
    }

    @Override
    public void replay(Entry entry) {
        TransactionId transaction = entry.header().transaction();
        if (transaction != null) {
            if (open.isEmpty()) {
                ledgers.holdBackFrom(entry.offset());
            }
            open.computeIfAbsent(transaction, unused -> new OffsetSet()).add(entry.offset());
        }
    }

    @Override
    public void restore(byte[] stored) throws DamagedDataException {
        FORMAT.open(stored, "The checkpoint of open transactions").sections((tag, fields) -> {
            if (tag == TRANSACTION) {
                open.put(TransactionId.readFrom(fields), OffsetSet.readFrom(fields));
            }
            return tag == TRANSACTION;
        });
    }

    @Override
    public byte[] checkpoint() {
        return open.isEmpty()
                ? new byte[0]
                : FORMAT.encode(out -> open.forEach((transaction, entries) ->
                        out.section(TRANSACTION, fields -> entries.writeTo(transaction.writeTo(fields)))));
    }

    @Override
    public void onCheckpointed() {
        state.forgetSettlements();
        OffsetSet aborted = state.aborted();
        aborted.removeBelow(ledgers.startOfListed(any -> true));
        if (aborted.size() > MAX_REMEMBERED_ABORTS) {
            aborted.removeBelow(ledgers.startOfListed(SealedLedger::isHot));
        }
    }

    private void holdBack() {
        ledgers.holdBackFrom(
                open.isEmpty()
                        ? OffsetSet.NONE
                        : open.values().iterator().next().nextPresent(0));
    }
}
