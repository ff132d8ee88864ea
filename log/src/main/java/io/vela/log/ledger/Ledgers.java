package io.vela.log.ledger;

import io.vela.log.cursor.Cursor;
import io.vela.log.cursor.CursorChange;
import io.vela.log.cursor.OffsetSet;
import io.vela.log.entry.Entry;
import io.vela.log.entry.EntryHeader;
import io.vela.log.entry.Position;
import io.vela.log.root.CurrentLedger;
import io.vela.log.root.LedgerSummary;
import io.vela.log.root.Root;
import io.vela.log.root.SealedLedger;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The durable entries of a log as its loop sees them: the sealed ledgers, then the current one. It translates between
 * the offsets that the log counts in and the positions that clients know.
 *
 * <p>It is also the one filter that every reader goes through: aborted entries count as a gap, and nothing from {@link #visibleEnd} on may be shown.
 */
public final class Ledgers {
    public static final long NOT_STORED = -1;

    private List<SealedLedger> sealed = List.of();
    private List<SealedLedger> listed = List.of();
    private CurrentLedger current;
    private LedgerSummary open;
    private Set<Long> hiddenIds = Set.of();
    private long compactedBelow;
    private boolean coldFirst;

    /** Entries that could not be read and count as a gap, until the log is next loaded. */
    private final OffsetSet lost = new OffsetSet();

    private OffsetSet aborted = new OffsetSet();
    private long firstUndecided = OffsetSet.NONE;

    public Ledgers(Root root) {
        current = root.current();
        open = Summaries.empty(current);
        onRoot(root);
    }

    public void onRoot(Root root) {
        if (root.current().id() != current.id()) {
            open = Summaries.empty(root.current());
        }
        current = root.current();
        listed = root.ledgers();
        sealed = listed;
        compactedBelow = root.view().horizon();
        Set<Long> stillListed = hiddenIds.isEmpty()
                ? hiddenIds
                : sealed.stream()
                        .map(ledger -> ledger.summary().id())
                        .filter(hiddenIds::contains)
                        .collect(Collectors.toSet());
        hiddenIds = Set.of();
        hide(stillListed);
    }

    public void readColdFirst(boolean first) {
        coldFirst = first;
    }

    public void markLost(long fromOffset, long endOffset) {
        lost.addRange(fromOffset, endOffset);
    }

    /** From now on the members of this set count as a gap, as it is at each moment. */
    public void skipAborted(OffsetSet offsets) {
        aborted = offsets;
    }

    /** Not to be changed. */
    public OffsetSet aborted() {
        return aborted;
    }

    /** Says whether an entry that was read is the remains of an aborted one, and if so counts it as a gap. */
    public boolean noteIfAborted(long offset, EntryHeader header) {
        if (header.has(EntryHeader.ABORTED)) {
            aborted.add(offset);
        }
        return header.has(EntryHeader.ABORTED);
    }

    /** @param offset the first entry of an open transaction, or {@link OffsetSet#NONE} */
    public void holdBackFrom(long offset) {
        firstUndecided = offset;
    }

    /** Where the entries end whose fate is known. */
    public long visibleEnd() {
        return Math.min(firstUndecided, endOffset());
    }

    /** Takes ledgers out of view ahead of their deletion, so that no new cursor comes to need them. */
    public void hide(Set<Long> ids) {
        if (!ids.isEmpty()) {
            hiddenIds = Stream.concat(hiddenIds.stream(), ids.stream()).collect(Collectors.toSet());
            sealed = sealed.stream()
                    .filter(ledger -> !ids.contains(ledger.summary().id()))
                    .toList();
        }
    }

    /** The ids of the ledgers that are out of view but still in the root. */
    public Set<Long> hidden() {
        return hiddenIds;
    }

    /**
     * Has a cursor count as acked whatever was aborted, and whatever has been deleted unless it reads that from the compacted view. This follows from what is stored anyway, so it is not journalled.
     */
    public void skipGaps(Cursor cursor) {
        long from = Math.max(cursor.firstUnacked(), cursor.readsCompacted() ? compactedBelow : 0);
        OffsetSet gaps = new OffsetSet();
        if (from == cursor.firstUnacked()) {
            cursor.apply(new CursorChange.AckedBelow(startOffset()));
            from = cursor.firstUnacked();
        } else {
            gaps.addRange(from, startOffset());
        }
        for (int index = Math.max(1, indexOfOffset(from)); index <= sealed.size(); index++) {
            gaps.addRange(
                    Math.max(from, summaryAt(index - 1).endOffset()),
                    summaryAt(index).firstOffset());
        }
        gaps.addAll(lost);
        gaps.addAll(aborted);
        gaps.removeBelow(from);
        if (!gaps.isEmpty()) {
            cursor.apply(new CursorChange.AckedSet(gaps));
        }
    }

    void onDurable(List<Entry> entries, long bytes) {
        open = Summaries.extended(
                open,
                entries.size(),
                bytes,
                entries.get(0).header(),
                entries.get(entries.size() - 1).header());
    }

    /** Immutable, oldest first. */
    public List<SealedLedger> sealed() {
        return sealed;
    }

    /** Where the first ledger starts that passes the test, counting hidden ones, which a crash would bring back. */
    public long startOfListed(Predicate<SealedLedger> test) {
        return listed.stream()
                .filter(test)
                .map(SealedLedger::summary)
                .findFirst()
                .orElse(open)
                .firstOffset();
    }

    public CurrentLedger current() {
        return current;
    }

    /** The durable part of the current ledger. */
    public LedgerSummary open() {
        return open;
    }

    public long startOffset() {
        return summaryAt(0).firstOffset();
    }

    public long endOffset() {
        return open.endOffset();
    }

    public long totalBytes() {
        return open.bytes()
                + sealed.stream().mapToLong(ledger -> ledger.summary().bytes()).sum();
    }

    /** The bytes from an offset to the end, taking the entries of its ledger to be of one size. */
    public long estimateBytesFrom(long offset) {
        double bytes = 0;
        for (int index = indexOfOffset(offset); index <= sealed.size(); index++) {
            LedgerSummary ledger = summaryAt(index);
            long entries = ledger.endOffset() - Math.max(offset, ledger.firstOffset());
            bytes += entries <= 0 ? 0 : (double) ledger.bytes() * entries / ledger.entries();
        }
        return Math.round(bytes);
    }

    /** The offsets of all entries that may be shown, as a set of the caller's own. */
    public OffsetSet storedOffsets() {
        OffsetSet stored = new OffsetSet();
        long runStart = startOffset();
        for (int index = 1; index <= sealed.size(); index++) {
            long runEnd = summaryAt(index - 1).endOffset();
            if (runEnd != summaryAt(index).firstOffset()) {
                stored.addRange(runStart, runEnd);
                runStart = summaryAt(index).firstOffset();
            }
        }
        stored.addRange(runStart, endOffset());
        OffsetSet undecided = new OffsetSet();
        undecided.addRange(visibleEnd(), endOffset());
        stored.removeAll(undecided);
        stored.removeAll(aborted);
        return stored;
    }

    /** This offset, or the first one after the gap that it lies in. */
    public long nextStored(long offset) {
        long next = Math.max(offset, summaryAt(indexOfOffset(offset)).firstOffset());
        while (lost.contains(next) || aborted.contains(next)) {
            next = aborted.nextAbsent(lost.nextAbsent(next));
            next = Math.max(next, summaryAt(indexOfOffset(next)).firstOffset());
        }
        return next;
    }

    /** The last entry below an offset that was neither deleted nor aborted, or {@link #NOT_STORED}. */
    public long lastStoredBelow(long offset) {
        for (long below = offset; ; ) {
            Position position = positionBefore(below);
            long last = offsetOf(position.ledgerId(), position.entryId());
            if (last == NOT_STORED || !aborted.contains(last)) {
                return last;
            }
            below = aborted.previousAbsent(last) + 1;
        }
    }

    /** The offset of an entry, or {@link #NOT_STORED}. */
    public long offsetOf(long ledgerId, long entryId) {
        LedgerSummary ledger = summaryAt(indexOfId(ledgerId));
        return ledger.id() == ledgerId && entryId >= 0 && entryId < ledger.entries()
                ? ledger.firstOffset() + entryId
                : NOT_STORED;
    }

    /** The offset of the first entry at or after a position, or else the end. */
    public long offsetAtOrAfter(Position position) {
        if (position.ledgerId() > open.id()) {
            return endOffset();
        }
        LedgerSummary ledger = summaryAt(indexOfId(position.ledgerId()));
        long skipped =
                ledger.id() == position.ledgerId() ? Math.max(0, Math.min(position.entryId(), ledger.entries())) : 0;
        return nextStored(ledger.firstOffset() + skipped);
    }

    /** The position of the first entry at or after an offset; at the end, the one that the next entry is likely to get. */
    public Position positionOf(long offset) {
        LedgerSummary ledger = summaryAt(indexOfOffset(offset));
        return new Position(ledger.id(), Math.max(0, offset - ledger.firstOffset()));
    }

    /** The position of the last entry below an offset. If there is none, entry -1 of the first ledger. */
    public Position positionBefore(long offset) {
        int index = indexOfOffset(offset);
        LedgerSummary ledger = summaryAt(index);
        if (offset > ledger.firstOffset() || index == 0) {
            return new Position(ledger.id(), Math.max(-1, offset - 1 - ledger.firstOffset()));
        }
        LedgerSummary before = summaryAt(index - 1);
        return new Position(before.id(), before.entries() - 1L);
    }

    /** The ledger that holds a stored offset, for reading on any thread. */
    public LedgerSource sourceOf(long offset) {
        return sourceAt(indexOfOffset(offset));
    }

    /** The first ledger that has entries and passes the test. */
    public Optional<LedgerSource> firstWhere(Predicate<LedgerSummary> test) {
        return IntStream.rangeClosed(0, sealed.size())
                .filter(index -> summaryAt(index).entries() > 0 && test.test(summaryAt(index)))
                .mapToObj(this::sourceAt)
                .findFirst();
    }

    private LedgerSource sourceAt(int index) {
        return index == sealed.size()
                ? new LedgerSource(List.of(new SealedLedger(open, current.locator(), null)), 0, false)
                : new LedgerSource(sealed, index, coldFirst);
    }

    private LedgerSummary summaryAt(int index) {
        return index == sealed.size() ? open : sealed.get(index).summary();
    }

    /** The first ledger that ends beyond the offset; the current one, if no sealed one does. */
    private int indexOfOffset(long offset) {
        return offset >= open.firstOffset() ? sealed.size() : firstSealed(ledger -> ledger.endOffset() > offset);
    }

    /** The first ledger with this id or a higher one; the current one, if no sealed one has. */
    private int indexOfId(long id) {
        return id >= open.id() ? sealed.size() : firstSealed(ledger -> ledger.id() >= id);
    }

    private int firstSealed(Predicate<LedgerSummary> isAtOrBeyond) {
        int low = 0;
        int high = sealed.size();
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (isAtOrBeyond.test(sealed.get(middle).summary())) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }
}
