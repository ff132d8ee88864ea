package io.vela.log.cursor;

import io.vela.log.cursor.CursorChange.AckPending;
import io.vela.log.cursor.CursorChange.Acked;
import io.vela.log.cursor.CursorChange.AckedBelow;
import io.vela.log.cursor.CursorChange.AckedInBatch;
import io.vela.log.cursor.CursorChange.AckedSet;
import io.vela.log.cursor.CursorChange.PendingAcksEnded;
import io.vela.log.cursor.CursorChange.PropertiesSet;
import io.vela.log.cursor.CursorChange.ReadsCompacted;
import io.vela.log.cursor.CursorChange.Redelivered;
import io.vela.log.cursor.CursorChange.Reset;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What one subscription has acked: everything below an offset, single entries beyond it, and parts of batches. */
public final class Cursor {
    private final Consumer<CursorChange> journal;
    private final OffsetSet acked = new OffsetSet();
    private final TreeMap<Long, BitSet> unackedInBatch = new TreeMap<>();
    private final TreeMap<Long, Integer> redeliveries = new TreeMap<>();
    private final PendingAcks pending = new PendingAcks();
    private long firstUnacked;
    private Map<String, String> properties;
    private boolean readsCompacted;
    private boolean replicated;

    /** @param journal told of each change that {@link #change} makes */
    public Cursor(long firstUnacked, Map<String, String> properties, Consumer<CursorChange> journal) {
        this.firstUnacked = firstUnacked;
        this.properties = properties;
        this.journal = journal;
    }

    /** A cursor that is not stored, as a reader has. */
    public static Cursor inMemory(long firstUnacked, Map<String, String> properties) {
        return new Cursor(firstUnacked, properties, change -> {});
    }

    public long firstUnacked() {
        return firstUnacked;
    }

    /** The lowest offset at or after this one that is not wholly acked. It may lie beyond the end of the log. */
    public long nextUnacked(long offset) {
        return acked.nextAbsent(Math.max(offset, firstUnacked));
    }

    /** The lowest acked offset at or after this one, or {@link OffsetSet#NONE}. */
    public long nextAcked(long offset) {
        return offset < firstUnacked ? offset : acked.nextPresent(offset);
    }

    public boolean isAcked(long offset) {
        return offset < firstUnacked || acked.contains(offset);
    }

    /** The messages that are left of an entry of which some are acked; otherwise null. Not to be changed. */
    public @Nullable BitSet unackedInBatch(long offset) {
        return unackedInBatch.isEmpty() ? null : unackedInBatch.get(offset);
    }

    public PendingAcks pending() {
        return pending;
    }

    /** As {@link #unackedInBatch}, also without the messages that open transactions have acked one by one. It may be empty. */
    public @Nullable BitSet deliverableInBatch(long offset) {
        BitSet left = unackedInBatch(offset);
        for (AckPending ack : pending.at(offset)) {
            BitSet fewer = (BitSet) ack.unacked().clone();
            if (left != null) {
                fewer.and(left);
            }
            left = fewer;
        }
        return left;
    }

    /** Whether open transactions have acked, one by one, all that is left of an entry. */
    public boolean isSpokenFor(long offset) {
        BitSet left = pending.size() == 0 ? null : deliverableInBatch(offset);
        return left != null && left.isEmpty();
    }

    public int redeliveryCount(long offset) {
        return redeliveries.isEmpty() ? 0 : redeliveries.getOrDefault(offset, 0);
    }

    /** How many entries below {@code endOffset}, the end of the log, are not wholly acked. */
    public long backlog(long endOffset) {
        return endOffset - firstUnacked - acked.size();
    }

    /** Those of these entries that are not wholly acked. */
    public OffsetSet unackedAmong(OffsetSet offsets) {
        OffsetSet unacked = new OffsetSet();
        unacked.addAll(offsets);
        unacked.removeBelow(firstUnacked);
        unacked.removeAll(acked);
        return unacked;
    }

    public Map<String, String> properties() {
        return properties;
    }

    public boolean readsCompacted() {
        return readsCompacted;
    }

    public void setReadsCompacted(boolean on) {
        if (on != readsCompacted) {
            // Deleted entries that were skipped are not in the journal, and recovery must not bring them back.
            change(new AckedBelow(firstUnacked));
            change(new ReadsCompacted(on));
        }
    }

    public boolean isReplicated() {
        return replicated;
    }

    public void setReplicated(boolean on) {
        if (on != replicated) {
            change(new CursorChange.Replicated(on));
        }
    }

    public void change(CursorChange change) {
        apply(change);
        journal.accept(change);
    }

    /** Makes a change without journalling it: one that is read back, or that follows from the root record. */
    public void apply(CursorChange change) {
        if (change instanceof Acked individual) {
            for (long offset : individual.offsets()) {
                ack(offset);
            }
        } else if (change instanceof AckedBelow cumulative) {
            advanceTo(cumulative.offset());
        } else if (change instanceof AckedInBatch partial) {
            ackInBatch(partial.offset(), partial.unacked());
        } else if (change instanceof AckedSet set) {
            acked.addAll(set.offsets());
            unackedInBatch.keySet().removeIf(acked::contains);
            redeliveries.keySet().removeIf(acked::contains);
            advanceTo(firstUnacked);
        } else if (change instanceof Redelivered again) {
            if (!isAcked(again.offset())) {
                redeliveries.put(again.offset(), again.count());
            }
        } else if (change instanceof AckPending ack) {
            pending.add(ack);
        } else if (change instanceof PendingAcksEnded ended) {
            List<AckPending> acks = pending.remove(ended.transaction());
            if (ended.committed()) {
                acks.forEach(this::commit);
            }
        } else if (change instanceof Reset reset) {
            firstUnacked = reset.offset();
            acked.clear();
            unackedInBatch.clear();
            redeliveries.clear();
        } else if (change instanceof ReadsCompacted mode) {
            readsCompacted = mode.on();
        } else if (change instanceof CursorChange.Replicated mode) {
            replicated = mode.on();
        } else {
            properties = ((PropertiesSet) change).properties();
        }
    }

    /** Forgets all of the entries from an offset on, without journalling it, and says whether there was anything. */
    public boolean cutAt(long endOffset) {
        boolean beyond = firstUnacked > endOffset
                || nextAcked(endOffset) != OffsetSet.NONE
                || unackedInBatch.ceilingKey(endOffset) != null;
        firstUnacked = Math.min(firstUnacked, endOffset);
        acked.removeFrom(endOffset);
        unackedInBatch.tailMap(endOffset).clear();
        redeliveries.tailMap(endOffset).clear();
        return pending.cutAt(endOffset) || beyond;
    }

    /** The changes that turn a new cursor at {@link #firstUnacked} into this one. They share nothing that changes. */
    public List<CursorChange> snapshot() {
        List<CursorChange> changes = new ArrayList<>();
        acked.split().forEach(part -> changes.add(new AckedSet(part)));
        unackedInBatch.forEach((offset, unacked) -> changes.add(new AckedInBatch(offset, unacked)));
        redeliveries.forEach((offset, count) -> changes.add(new Redelivered(offset, count)));
        if (readsCompacted) {
            changes.add(new ReadsCompacted(true));
        }
        if (replicated) {
            changes.add(new CursorChange.Replicated(true));
        }
        changes.addAll(pending.all());
        return changes;
    }

    private void commit(AckPending ack) {
        if (ack.cumulative()) {
            advanceTo(ack.offset());
        }
        ackInBatch(ack.offset(), ack.unacked());
    }

    private void ack(long offset) {
        if (offset == firstUnacked) {
            advanceTo(offset + 1);
        } else if (offset > firstUnacked && OffsetSet.isPossible(offset)) {
            acked.add(offset);
            if (hasDetails()) {
                unackedInBatch.remove(offset);
                redeliveries.remove(offset);
            }
        }
    }

    private void ackInBatch(long offset, BitSet unacked) {
        if (isAcked(offset)) {
            return;
        }
        BitSet left = (BitSet) unacked.clone();
        left.and(unackedInBatch.getOrDefault(offset, unacked));
        if (left.isEmpty()) {
            ack(offset);
        } else {
            unackedInBatch.put(offset, left);
        }
    }

    private void advanceTo(long offset) {
        firstUnacked = nextUnacked(offset);
        acked.removeBelow(firstUnacked);
        if (hasDetails()) {
            unackedInBatch.headMap(firstUnacked).clear();
            redeliveries.headMap(firstUnacked).clear();
        }
    }

    private boolean hasDetails() {
        return !unackedInBatch.isEmpty() || !redeliveries.isEmpty();
    }
}
