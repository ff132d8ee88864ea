package io.vela.log.read;

import io.vela.log.cursor.OffsetSet;
import io.vela.log.entry.Entry;
import io.vela.log.ledger.LedgerSource;
import io.vela.log.ledger.Ledgers;
import io.vela.log.offload.ColdTier;
import io.vela.log.root.SealedLedger;
import io.vela.log.tenure.Backoff;
import io.vela.log.tenure.LogServices;
import io.vela.log.tenure.Tenure;
import io.vela.platform.DeadlineException;
import io.vela.platform.Failures;
import io.vela.platform.Loop;
import io.vela.platform.format.DamagedDataException;
import io.vela.storage.ledger.NoSuchLedgerException;
import io.vela.storage.object.NoSuchObjectException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads a log for one subscription: from the tail while it keeps up, and otherwise from the hot or the cold copy. */
public final class LogReader implements EntrySource {
    private static final Logger LOG = LoggerFactory.getLogger(LogReader.class);

    /** How much one read from a store may bring. */
    public record Limits(int maxEntries, int maxBytes) {}

    private final Tenure tenure;
    private final Ledgers ledgers;
    private final EntryWindow tail;
    private final EntryWindow fetched;
    private final Limits limits;
    private final Runnable onReady;
    private final ColdTier.Reader coldReader;
    private final Backoff backoff = new Backoff();
    /** Where the last read found its data missing or damaged. */
    private long suspectOffset = Ledgers.NOT_STORED;

    private Loop.@Nullable Timer deadline;
    private boolean triesOtherCopy;
    private boolean fetching;
    private boolean closed;

    public LogReader(
            Tenure tenure, Ledgers ledgers, EntryWindow tail, EntryCache cache, Limits limits, Runnable onReady) {
        this.tenure = tenure;
        this.ledgers = ledgers;
        this.tail = tail;
        this.fetched = new EntryWindow(cache);
        this.limits = limits;
        this.onReady = onReady;
        this.coldReader = tenure.newColdReader();
    }

    @Override
    public long endOffset() {
        return ledgers.visibleEnd();
    }

    @Override
    public long nextStored(long offset) {
        return ledgers.nextStored(offset);
    }

    @Override
    public @Nullable Entry get(long offset) {
        Entry entry = inMemory(offset);
        if (entry == null && mayFetch()) {
            fetch(offset, limits.maxEntries);
        }
        return entry;
    }

    @Override
    public @Nullable Entry get(long offset, OffsetSet wanted) {
        Entry entry = inMemory(offset);
        if (entry == null && mayFetch()) {
            long last = offset;
            for (long next = offset; next - offset < limits.maxEntries; next = wanted.nextPresent(next + 1)) {
                last = next;
            }
            fetch(offset, (int) (last - offset + 1));
        }
        return entry;
    }

    @Override
    public void close() {
        closed = true;
        fetched.clear();
        if (!fetching) {
            coldReader.close();
        }
    }

    private @Nullable Entry inMemory(long offset) {
        Entry entry = tail.get(offset);
        return entry == null ? fetched.get(offset) : entry;
    }

    private boolean mayFetch() {
        return !fetching && !isOver();
    }

    private void fetch(long offset, int maxEntries) {
        fetching = true;
        fetched.clear();
        LedgerSource source = ledgers.sourceOf(offset);
        CompletableFuture<List<Entry>> read = (triesOtherCopy ? source.otherCopyFirst() : source)
                .read(tenure.services(), coldReader, offset, maxEntries, limits.maxBytes);
        tenure.loop().when(withDeadline(read), this::onFetched, failure -> onFailed(source.ledger(), offset, failure));
    }

    /** A store that hangs must not stop a subscription without a word, least of all while there is another copy. */
    private CompletableFuture<List<Entry>> withDeadline(CompletableFuture<List<Entry>> read) {
        if (read.isDone()) {
            return read;
        }
        CompletableFuture<List<Entry>> inTime = new CompletableFuture<>();
        deadline = tenure.loop().schedule(LogServices.TIMEOUT_MS, () -> {
            if (inTime.completeExceptionally(new DeadlineException("the store to answer", LogServices.TIMEOUT_MS))) {
                triesOtherCopy = !triesOtherCopy;
            }
        });
        read.whenComplete((entries, failure) -> {
            if (failure != null) {
                inTime.completeExceptionally(failure);
            } else if (!inTime.complete(entries)) {
                Entry.releaseAll(entries);
            }
        });
        return inTime;
    }

    private void onFetched(List<Entry> entries) {
        backoff.reset();
        suspectOffset = Ledgers.NOT_STORED;
        if (isOver()) {
            Entry.releaseAll(entries);
        } else {
            entries.forEach(entry -> ledgers.noteIfAborted(entry.offset(), entry.header()));
            fetched.add(entries);
        }
        resume();
    }

    private void onFailed(SealedLedger read, long offset, Throwable failure) {
        // A copy that was deleted under the reader is no fault: the next try finds the other copy, or the gap.
        boolean hasMoved = ledgers.nextStored(offset) != offset
                || !Objects.equals(
                        read.cold(), ledgers.sourceOf(offset).ledger().cold());
        boolean looksLost = !isOver() && !hasMoved && maySkip(read, failure);
        // Bytes can also be damaged or cut on their way here, so only a second look settles it.
        if (looksLost && offset == suspectOffset) {
            skip(offset, failure);
            backoff.reset();
            resume();
            return;
        }
        suspectOffset = looksLost ? offset : Ledgers.NOT_STORED;
        long pauseMs = backoff.nextPauseMs();
        if (!isOver() && !hasMoved && !(failure instanceof NoSuchLedgerException && pauseMs < 500)) {
            LOG.warn(
                    "Cannot read {} of {}; trying again in {} ms: {}",
                    ledgers.positionOf(offset),
                    tenure.root().name(),
                    pauseMs,
                    Failures.describe(failure));
        }
        tenure.loop().schedule(pauseMs, this::resume);
    }

    /** The source of an attached topic replaces segments before this server hears of it, so there nothing counts as lost. */
    private boolean maySkip(SealedLedger read, Throwable failure) {
        return tenure.services().config().skipsLostData()
                && !read.isHot()
                && !tenure.root().current().isAttached()
                && (failure instanceof NoSuchObjectException || failure instanceof DamagedDataException);
    }

    private void skip(long offset, Throwable failure) {
        int entries = coldReader.skipFailedRead();
        LOG.error(
                "Skipping {} entries of {} from {}, as autoSkipNonRecoverableData allows: {}",
                entries,
                tenure.root().name(),
                ledgers.positionOf(offset),
                Failures.describe(failure));
        ledgers.markLost(offset, offset + entries);
    }

    private void resume() {
        if (deadline != null) {
            deadline.cancel();
            deadline = null;
        }
        fetching = false;
        if (isOver()) {
            coldReader.close();
        } else {
            onReady.run();
        }
    }

    private boolean isOver() {
        return closed || tenure.hasEnded();
    }
}
