package io.vela.log.ledger;

import io.netty.buffer.ByteBuf;
import io.vela.log.entry.Entry;
import io.vela.log.entry.EntryHeader;
import io.vela.log.offload.ColdTier;
import io.vela.log.root.LedgerSummary;
import io.vela.log.root.SealedLedger;
import io.vela.log.segment.TimeKind;
import io.vela.log.tenure.LogServices;
import io.vela.platform.format.DamagedDataException;
import io.vela.storage.ledger.LedgerStore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * One ledger of a list, to be read from whichever copy answers. It is immutable, so any thread may use it.
 *
 * @param neighbours the ledgers around it, which a cold reader fetches ahead from
 * @param coldFirst which copy is tried first, of a ledger that has both
 */
public record LedgerSource(List<SealedLedger> neighbours, int index, boolean coldFirst) {
    public LedgerSummary summary() {
        return ledger().summary();
    }

    public LedgerSource otherCopyFirst() {
        return new LedgerSource(neighbours, index, !coldFirst);
    }

    /** Reads from an offset of this ledger: that entry, and more within the limits. The caller releases them. */
    public CompletableFuture<List<Entry>> read(
            LogServices services, ColdTier.Reader coldReader, long offset, int maxEntries, int maxBytes) {
        int firstEntry = Math.toIntExact(offset - summary().firstOffset());
        int entries = Math.min(maxEntries, summary().entries() - firstEntry);
        Supplier<CompletableFuture<List<Entry>>> hot =
                () -> readHot(services.ledgerStore(), firstEntry, entries, maxBytes);
        Supplier<CompletableFuture<List<Entry>>> cold =
                () -> coldReader.read(neighbours, index, firstEntry, entries, maxBytes);
        if (ledger().cold() == null) {
            return hot.get();
        }
        if (!ledger().isHot()) {
            return cold.get();
        }
        return coldFirst && !coldReader.hasFailedLately()
                ? cold.get().exceptionallyCompose(failure -> hot.get())
                : hot.get().exceptionallyCompose(failure -> cold.get());
    }

    /** The offset of the first entry whose time is at or after this one, which this ledger has. It blocks. */
    public long find(LogServices services, ColdTier.Reader coldReader, TimeKind kind, long timeMs) throws IOException {
        if (ledger().cold() != null && (coldFirst || !ledger().isHot())) {
            try {
                return summary().firstOffset() + coldReader.find(ledger(), kind, timeMs);
            } catch (IOException e) {
                if (!ledger().isHot()) {
                    throw e;
                }
            }
        }
        return new LedgerSource(neighbours, index, false)
                .bisect(services, coldReader, header -> kind.highestUpTo(header) >= timeMs);
    }

    /** The offset of the first entry that passes a test, which the last does and none fails after one has passed. It blocks. */
    public long bisect(LogServices services, ColdTier.Reader coldReader, Predicate<EntryHeader> test)
            throws IOException {
        long low = summary().firstOffset();
        long high = summary().endOffset() - 1;

        while (low < high) {
            long middle = (low + high) >>> 1;
            if (test.test(headerOf(services, read(services, coldReader, middle, 1, 1)))) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }

    /** It blocks. */
    EntryHeader readHotHeader(LogServices services, int entryId) throws IOException {
        return headerOf(services, readHot(services.ledgerStore(), entryId, 1, 1));
    }

    private EntryHeader headerOf(LogServices services, CompletableFuture<List<Entry>> reading) throws IOException {
        List<Entry> read = services.awaitRead(
                reading, Entry::release, "an entry of ledger " + summary().id());
        Entry.releaseAll(read);
        return read.get(0).header();
    }

    private CompletableFuture<List<Entry>> readHot(LedgerStore store, int firstEntry, int maxEntries, int maxBytes) {
        return store.read(ledger().locator(), firstEntry, maxEntries, maxBytes).thenApply(buffers -> {
            List<Entry> entries = new ArrayList<>(buffers.size());
            try {
                for (ByteBuf stored : buffers) {
                    int entryId = firstEntry + entries.size();
                    entries.add(Entry.decode(
                            summary().firstOffset() + entryId, summary().id(), entryId, stored));
                }
                return entries;
            } catch (DamagedDataException e) {
                buffers.forEach(ByteBuf::release);
                throw new UncheckedIOException(e);
            }
        });
    }

    public SealedLedger ledger() {
        return neighbours.get(index);
    }
}
