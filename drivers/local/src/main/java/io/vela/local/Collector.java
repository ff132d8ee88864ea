package io.vela.local;

import static java.util.Objects.requireNonNull;

import io.vela.platform.Action;
import io.vela.platform.DeadlineException;
import io.vela.platform.Failures;
import io.vela.platform.Platform;
import io.vela.platform.Workers;
import io.vela.settings.Settings;
import io.vela.storage.ledger.LedgerTag;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives the space of deleted ledgers back, on one thread. {@link FileUsage} only says where to look: a run is dropped
 * once the metadata store has said that its ledger is gone, and any doubt leaves the file as it is.
 */
final class Collector implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Collector.class);

    /** Lets a burst of deletions end before files are looked at, and bounds how often a file is rolled. */
    private static final long SETTLE_MS = 1000;

    private static final long IDLE_MS = 10_000;
    private static final long FIRST_RETRY_MS = 5000;
    private static final long LAST_RETRY_MS = 3_600_000;
    private static final long RECOUNT_MS = 86_400_000;

    private record Retry(long atMs, long pauseMs) {}

    private final Folder folder;
    private final Platform platform;
    private final Ledgers ledgers;
    private final Map<LedgerTag.Kind, Journal> journals;
    private final CompactionPolicy policy;
    private final long bytesPerSecond;
    private final Workers worker;
    private final CompletableFuture<Boolean> stopped = new CompletableFuture<>();
    private volatile CompletableFuture<Boolean> woken = new CompletableFuture<>();

    private final Map<Long, Retry> retries = new HashMap<>();
    private final ArrayDeque<LogFile> retired = new ArrayDeque<>();
    private long countedAtMs;

    Collector(Folder folder, Ledgers ledgers, Map<LedgerTag.Kind, Journal> journals, Settings settings) {
        this.folder = folder;
        this.platform = folder.platform();
        this.ledgers = ledgers;
        this.journals = journals;
        this.policy = new CompactionPolicy(settings, folder.space(), platform);
        this.bytesPerSecond = settings.get(LocalSettings.COMPACTION_RATE);
        this.worker = platform.newWorkers("ledger-collector", 1);
        this.countedAtMs = platform.monotonicMs();
    }

    void start() {
        worker.start(this::run).whenComplete((done, failure) -> {
            if (failure != null && !stopped.isDone()) {
                platform.halt("the collector of ledger files failed", failure);
            }
        });
    }

    void onDeleted() {
        woken.complete(true);
    }

    private void run() throws IOException {
        while (!arrives(stopped, SETTLE_MS)) {
            woken = new CompletableFuture<>();
            folder.space().look();
            boolean more = !stopped.isDone() && folder.barrier().isOpen() && collect();
            while (more && !woken.isDone()) {
                more = compactNext();
            }
            if (!more && !stopped.isDone() && !policy.isUnsettled()) {
                arrives(woken, IDLE_MS);
            }
        }
    }

    private boolean arrives(CompletableFuture<Boolean> signal, long timeoutMs) throws IOException {
        try {
            return platform.await(signal, timeoutMs, "work");
        } catch (DeadlineException e) {
            return false;
        }
    }

    /** Does all that needs no copying, then one compaction. Returns whether there may be more to compact. */
    private boolean collect() {
        policy.onPass();
        boolean recount = platform.monotonicMs() - countedAtMs >= RECOUNT_MS;
        if (recount) {
            countedAtMs = platform.monotonicMs();
        }
        List<LogFile> files = folder.manifest().files();
        for (int i = files.size() - 1; i >= 0 && !stopped.isDone(); i--) {
            LogFile file = files.get(i);
            if (!file.isSealed() && policy.shouldRoll(file.usage())) {
                attempt(
                        List.of(file),
                        () -> requireNonNull(journals.get(file.kind())).roll(file));
            }
            if (file.isSealed() && (recount || file.usage().liveBytes() <= 0)) {
                attempt(List.of(file), () -> retireIfDead(file));
            }
        }
        deleteRetired();
        return compactNext();
    }

    private boolean compactNext() {
        List<LogFile> files = policy.choose(folder.manifest().files(), file -> file.isSealed() && mayTry(file));
        if (files.isEmpty() || stopped.isDone() || !folder.barrier().isOpen()) {
            return false;
        }
        attempt(files, () -> compact(files));
        deleteRetired();
        return true;
    }

    private void compact(List<LogFile> files) throws IOException {
        List<Compactor.Source> sources = new ArrayList<>();
        for (LogFile file : files) {
            List<Run> live = retireIfDead(file);
            if (!live.isEmpty()) {
                sources.add(new Compactor.Source(file, live));
            }
        }
        List<LogFile> originals = sources.stream().map(Compactor.Source::file).toList();
        // The exact count may show that a single file is not due after all.
        if (originals.size() > 1 || originals.stream().anyMatch(file -> policy.shouldCompact(file.usage()))) {
            LogFile copy = Compactor.copy(folder, sources, this::pace);
            folder.manifest().replace(originals, copy);
            retired.addAll(originals);
            retireIfDead(copy);
        }
    }

    private void pace(long copiedBytes) throws IOException {
        if (arrives(stopped, 1 + copiedBytes * 1000 / bytesPerSecond)) {
            throw new InterruptedIOException("The ledger store is closing");
        }
    }

    /** Counts a sealed file exactly, and returns its live runs. */
    private List<Run> retireIfDead(LogFile file) throws IOException {
        long freedBefore = file.usage().freedBytes();
        Footer footer = folder.indexes().footer(file);
        List<Run> live = new ArrayList<>();
        long liveBytes = 0;
        long locator = -1;
        boolean exists = false;
        for (Footer.Page page : footer.pages()) {
            for (Run run : folder.indexes().read(file, page)) {
                if (run.locator() != locator) {
                    locator = run.locator();
                    exists = ledgers.exists(locator);
                }
                if (exists) {
                    live.add(run);
                    liveBytes += run.bytes();
                }
            }
        }
        file.usage().onCounted(liveBytes, footer.offset() - FileHeader.BYTES, freedBefore);
        if (live.isEmpty()) {
            folder.manifest().remove(file);
            retired.add(file);
        }
        return live;
    }

    private void deleteRetired() {
        if (retired.isEmpty()) {
            return;
        }
        try {
            folder.manifest().save();
            folder.indexes().forgetRetired();
            folder.openFiles().closeUnwanted();
            for (; !retired.isEmpty(); retired.remove()) {
                folder.disk().delete(retired.element().path());
            }
        } catch (IOException e) {
            LOG.warn("Could not delete unused ledger files, and will try again: {}", Failures.describe(e));
        }
        folder.space().look();
    }

    private boolean mayTry(LogFile file) {
        Retry retry = retries.get(file.id());
        return retry == null || retry.atMs <= platform.monotonicMs();
    }

    private void attempt(List<LogFile> files, Action work) {
        if (!files.stream().allMatch(this::mayTry)) {
            return;
        }
        try {
            work.run();
            files.forEach(file -> retries.remove(file.id()));
        } catch (IOException e) {
            Retry last = retries.get(files.get(0).id());
            long pauseMs = last == null ? FIRST_RETRY_MS : Math.min(LAST_RETRY_MS, 2 * last.pauseMs);
            files.forEach(file -> retries.put(file.id(), new Retry(platform.monotonicMs() + pauseMs, pauseMs)));
            if (!stopped.isDone()) {
                LOG.warn(
                        "Could not collect {}, and will try again in {} s: {}",
                        files.get(0),
                        pauseMs / 1000,
                        Failures.describe(e));
            }
        }
    }

    @Override
    public void close() {
        stopped.complete(true);
        woken.complete(true);
        worker.close();
    }
}
