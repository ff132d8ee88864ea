package io.vela.log.topic;

import static java.util.Objects.requireNonNull;

import io.vela.log.LogName;
import io.vela.log.chore.Hold;
import io.vela.log.chore.Housekeeper;
import io.vela.log.compaction.CompactedReader;
import io.vela.log.compaction.CompactedView;
import io.vela.log.compaction.Compactor;
import io.vela.log.cursor.OffsetSet;
import io.vela.log.delay.DelayIndex;
import io.vela.log.delay.DelayTimer;
import io.vela.log.entry.Entry;
import io.vela.log.ledger.Appender;
import io.vela.log.ledger.Ledgers;
import io.vela.log.ledger.NewEntry;
import io.vela.log.read.EntryCache;
import io.vela.log.read.EntrySource;
import io.vela.log.read.EntryWindow;
import io.vela.log.read.LogReader;
import io.vela.log.read.LogSearch;
import io.vela.log.root.Root;
import io.vela.log.root.RootKeeper;
import io.vela.log.root.WriteAccess;
import io.vela.log.scan.Scans;
import io.vela.log.state.StateLog;
import io.vela.log.state.TopicState;
import io.vela.log.tenure.Tenure;
import io.vela.log.tenure.WriteTally;
import io.vela.log.transaction.OpenTransactions;
import io.vela.platform.Job;
import io.vela.platform.Loop;
import io.vela.storage.ledger.FencedException;
import io.vela.storage.ledger.LedgerPlacement;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A topic's log while this server owns it: its entries, its cursors and its chores. It belongs to one loop, and only
 * the methods that say so may be called elsewhere. Futures complete on that loop.
 */
public final class TopicLog {
    /** The topic that the log belongs to. */
    public interface Listener {
        /** These entries are durable, in the order of their appending. They are only lent. */
        void onAppended(List<Entry> entries);

        /** The delivery time of these entries has come. */
        default void onDue(OffsetSet offsets) {}

        /** The log is closed or has failed. It confirms nothing more, and has to be opened again. */
        void onEnded(Throwable cause);
    }

    private final Tenure tenure;
    private final Ledgers ledgers;
    private final TopicState state;
    private final Checkpoints checkpoints;
    private final EntryCache cache;
    private final EntryWindow tail;
    private final StateLog stateLog;
    private final Appender appender;
    private final Housekeeper housekeeper;
    private final LogSearch search;
    private final Compactor compactor;
    private final OpenTransactions transactions;
    private final DelayIndex delays;
    private final DelayTimer delayTimer;
    private @Nullable Listener listener;
    private @Nullable Scans scans;

    TopicLog(
            Tenure tenure,
            Ledgers ledgers,
            TopicState state,
            Checkpoints checkpoints,
            OpenTransactions transactions,
            DelayIndex delays,
            CompactedView view,
            EntryCache cache) {
        this.tenure = tenure;
        this.ledgers = ledgers;
        this.state = state;
        this.checkpoints = checkpoints;
        this.cache = cache;
        this.tail = new EntryWindow(cache);
        this.search = new LogSearch(tenure, ledgers);
        this.transactions = transactions;
        this.delays = delays;
        this.delayTimer =
                new DelayTimer(tenure, delays, due -> requireNonNull(listener).onDue(due));
        this.stateLog = new StateLog(tenure, state);
        this.appender = new Appender(tenure, ledgers, this::onDurable);
        this.housekeeper = new Housekeeper(tenure, ledgers, appender, state, this::checkpoint);
        this.compactor =
                new Compactor(tenure, ledgers, search, view, offset -> housekeeper.holdFrom(Hold.COMPACTOR, offset));
        tenure.onEnd(cause -> tail.clear());
        tenure.root().listen(new RootKeeper.Listener() {
            @Override
            public void onChanged(Root root) {
                tenure.later(() -> {
                    ledgers.onRoot(root);
                    housekeeper.replan();
                });
            }

            @Override
            public void onLost(IOException cause) {
                tenure.later(() -> tenure.end(cause));
            }
        });
    }

    /** Called once, before anything else. */
    public void listen(Listener owner) {
        listener = owner;
        tenure.onEnd(owner::onEnded);
    }

    /** The root as last stored. Any thread may ask. */
    public Root root() {
        return tenure.root().current();
    }

    public Ledgers ledgers() {
        return ledgers;
    }

    public TopicState state() {
        return state;
    }

    public Loop loop() {
        return tenure.loop();
    }

    public LogName name() {
        return tenure.root().name();
    }

    public LogSearch search() {
        return search;
    }

    public Compactor compactor() {
        return compactor;
    }

    /** Made on first use, since most logs are never scanned. */
    public Scans scans() {
        if (scans == null) {
            scans = new Scans(tenure, ledgers, compactor, offset -> housekeeper.holdFrom(Hold.SCANS, offset));
        }
        return scans;
    }

    public OpenTransactions transactions() {
        return transactions;
    }

    public DelayIndex delays() {
        return delays;
    }

    /** Hands an outcome to the loop, unless the log has ended by then. */
    public <T> void when(CompletableFuture<T> outcome, Consumer<? super T> onResult, Consumer<Throwable> onFailure) {
        tenure.when(outcome, onResult, onFailure);
    }

    public Housekeeper housekeeper() {
        return housekeeper;
    }

    /** Takes over the entry's body. The listener hears when it is durable. */
    public void append(NewEntry entry) {
        appender.append(entry);
    }

    /** Any thread may ask. */
    public boolean isTerminated() {
        return root().access().terminated();
    }

    /** Seals the current ledger and records that it was the last. Nothing may be appended any more, or be unconfirmed. */
    public CompletableFuture<?> terminate() {
        return appender.seal()
                .thenCompose(done -> changeAccess(WriteAccess::asTerminated))
                .thenApply(durable -> {
                    housekeeper.offloading().reviewManifest();
                    return durable;
                });
    }

    /** Changes the ledgers of an attached log. It blocks. No ledger that it adds may hold an entry that is not due. */
    public void follow(Consumer<Root.Draft> change) throws IOException {
        tenure.root().update(change);
    }

    /** It blocks. */
    public void changeProperties(UnaryOperator<Map<String, String>> change) throws IOException {
        tenure.root().update(draft -> draft.properties = change.apply(draft.properties));
        tenure.later(() -> housekeeper.offloading().reviewManifest());
    }

    /** Ends the log if another owner has taken it over. It blocks. */
    public void confirmOwner() throws IOException {
        tenure.root().confirm();
    }

    /** For the ledgers that are made from now on. */
    public void place(LedgerPlacement placement) {
        tenure.place(placement);
    }

    /** Completes once the root has this epoch or a higher one. */
    public CompletableFuture<?> raiseProducerEpoch(long epoch) {
        return changeAccess(access -> access.withEpochAtLeast(epoch));
    }

    /** Completes once every entry that is durable now lies in a sealed ledger. */
    public CompletableFuture<?> seal() {
        return appender.seal();
    }

    public WriteTally writesOfLastMinute() {
        return appender.writesOfLastMinute();
    }

    public int unconfirmedEntries() {
        return appender.unconfirmedEntries();
    }

    /** Completes once every change to the cursors so far is durable. Without it, they are within a second. */
    public CompletableFuture<?> sync() {
        return stateLog.sync();
    }

    /** As {@link #sync}, and it always writes. So it fails if another owner had the log by the time of the call. */
    public CompletableFuture<?> syncAsOwner() {
        state.touch();
        return stateLog.sync();
    }

    /** As {@link #sync}, with a fresh checkpoint of each projection. */
    public CompletableFuture<?> checkpoint() {
        checkpoints.catchUp();
        return stateLog.sync();
    }

    /** @param onReady called when an entry that was not in memory may have arrived */
    public EntrySource newReader(LogReader.Limits limits, Runnable onReady) {
        return new LogReader(tenure, ledgers, tail, cache, limits, onReady);
    }

    /** As {@link #newReader}, through the compacted view. */
    public CompactedReader newCompactedReader(LogReader.Limits limits, Runnable onReady) {
        return new CompactedReader(tenure, compactor, newReader(limits, onReady), cache, limits, onReady);
    }

    /** Lets go of the entries just written that no subscription is going to ask for. */
    public void releaseTailBelow(long offset) {
        tail.dropBelow(offset);
    }

    /** Called about once a second. */
    public void onTick(long nowMs) {
        appender.onTick();
        if (!tenure.hasEnded()) {
            checkpoints.onTick();
            stateLog.onTick();
            delayTimer.check();
            compactor.onTick();
            if (scans != null) {
                scans.onTick();
            }
            housekeeper.onTick(nowMs);
        }
    }

    /**
     * Seals the current ledger, stores the cursors and notes when the log next has chores; then gives it up. It blocks,
     * so it is for workers, and nothing may be appended any more.
     *
     * @param ownerDueMs when the topic has to be loaded for reasons of its own
     */
    public void close(long ownerDueMs) throws IOException {
        try {
            awaitOnLoop(appender::seal, "its ledger to be sealed");
            awaitOnLoop(
                    () -> {
                        checkpoints.catchUp();
                        return stateLog.park();
                    },
                    "its cursors to be stored");
            long nextDueMs = awaitOnLoop(
                    () -> CompletableFuture.completedFuture(Math.min(housekeeper.nextDueMs(), compactor.nextDueMs())),
                    "its loop");
            tenure.root().update(draft -> draft.nextDueMs = Math.min(nextDueMs, ownerDueMs));
        } finally {
            abandon();
        }
    }

    /**
     * Gives the log up as it is, as a crash would. Any thread may call it. The result completes once nothing of this
     * owner writes to a bucket any more.
     */
    public CompletableFuture<?> abandon() {
        return tenure.loop()
                .submit(() -> {
                    tenure.end(new FencedException(tenure.root().name() + " was closed"));
                    return housekeeper.offloading().whenIdle();
                })
                .thenCompose(idle -> idle);
    }

    private CompletableFuture<Boolean> changeAccess(UnaryOperator<WriteAccess> change) {
        if (change.apply(root().access()).equals(root().access())) {
            return CompletableFuture.completedFuture(true);
        }
        CompletableFuture<Boolean> stored = new CompletableFuture<>();
        Job<Root> write = () -> tenure.root().update(draft -> draft.access = change.apply(draft.access));
        tenure.loop().when(tenure.services().writeWorkers().submit(write), root -> stored.complete(true), failure -> {
            tenure.end(failure);
            stored.completeExceptionally(failure);
        });
        return stored;
    }

    private void onDurable(List<Entry> entries) {
        search.onAppended(entries.get(entries.size() - 1));
        entries.forEach(transactions::replay);
        entries.forEach(delays::replay);
        delayTimer.check();
        tail.add(entries);
        requireNonNull(listener).onAppended(entries);
        tail.limitAsTail();
    }

    private <T> T awaitOnLoop(Job<CompletableFuture<T>> step, String what) throws IOException {
        return tenure.services()
                .await(
                        tenure.loop().submit(step).thenCompose(result -> result),
                        tenure.root().name() + ": " + what);
    }
}
