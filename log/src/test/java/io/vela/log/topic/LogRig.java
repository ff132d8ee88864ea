package io.vela.log.topic;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.vela.log.LogName;
import io.vela.log.archive.Archived;
import io.vela.log.chore.LogPolicy;
import io.vela.log.chore.OffloadStatus;
import io.vela.log.cold.ColdEvents;
import io.vela.log.cursor.Cursor;
import io.vela.log.cursor.CursorChange;
import io.vela.log.entry.Entry;
import io.vela.log.entry.Position;
import io.vela.log.ledger.NewEntry;
import io.vela.log.manifest.ManifestReader;
import io.vela.log.offload.OffloadLimits;
import io.vela.log.offload.TieredStorage;
import io.vela.log.read.EntryCache;
import io.vela.log.read.EntrySource;
import io.vela.log.read.LogReader;
import io.vela.log.root.ObjectName;
import io.vela.log.root.SealedLedger;
import io.vela.log.tenure.LedgerIds;
import io.vela.platform.Action;
import io.vela.platform.Job;
import io.vela.platform.Loop;
import io.vela.settings.Settings;
import io.vela.storage.object.BucketOptions;
import io.vela.testkit.Fault;
import io.vela.testkit.MemoryLedgerStore;
import io.vela.testkit.MemoryMetadataStore;
import io.vela.testkit.MemoryObjectStore;
import io.vela.testkit.SimulatedPlatform;
import io.vela.testkit.Simulation;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.IntToLongFunction;
import java.util.function.Predicate;

/** One log on simulated stores, driven from a test's thread. */
final class LogRig implements TopicLog.Listener, AutoCloseable {
    static final LogName NAME = new LogName("persistent", "t", "n", "orders");

    final Simulation simulation = new Simulation(7);

    final MemoryObjectStore bucket = new MemoryObjectStore(simulation);
    final List<Position> confirmed = new ArrayList<>();
    final List<Throwable> endings = new ArrayList<>();
    MemoryMetadataStore metadata = new MemoryMetadataStore(simulation);
    MemoryLedgerStore ledgerStore = new MemoryLedgerStore(simulation);
    int skippedEntries;
    LogStore store;
    TopicLog log;

    private final Settings settings;
    private SimulatedPlatform platform;
    private Loop loop;
    private TieredStorage cold;
    private String cluster = "c";
    private int sent;

    LogRig(Map<String, String> settings) throws IOException {
        this.settings = Settings.of(settings);
        boot();
        create();
    }

    /** Ten entries to a ledger. */
    static LogRig withSmallLedgers() throws IOException {
        return withSmallLedgers(Map.of());
    }

    static LogRig withSmallLedgers(Map<String, String> more) throws IOException {
        Map<String, String> settings = new HashMap<>(more);
        settings.put("managedLedgerMaxEntriesPerLedger", "10");
        settings.put("managedLedgerMinLedgerRolloverTimeMinutes", "0");
        return new LogRig(settings);
    }

    void crashAndReopen() throws IOException {
        crash();
        takeOver();
    }

    /** Starts a new process, which has no log open. */
    void crash() {
        endProcess();
        ledgerStore.crash();
        boot();
    }

    /** Starts an empty server on the same bucket. */
    void loseDisks(String newCluster) {
        endProcess();
        metadata = new MemoryMetadataStore(simulation);
        ledgerStore = new MemoryLedgerStore(simulation);
        cluster = newCluster;
        boot();
    }

    CompletableFuture<?> start(Action blocking) {
        return platform.submit(blocking.asJob());
    }

    CompletableFuture<Boolean> requestOffload() {
        return loop.submit(() -> log.housekeeper().offloading().request(Position.LATEST))
                .thenCompose(accepted -> accepted);
    }

    OffloadStatus offloadStatus() throws IOException {
        return onLoop(() -> log.housekeeper().offloading().status());
    }

    void offloadAll() throws IOException {
        simulation.await(requestOffload());
        tick(2);
        assertThat(offloadStatus().state()).isEqualTo(OffloadStatus.State.SUCCESS);
    }

    /** As the manifest in the folder that the log last wrote to has it. */
    Archived archived() throws IOException {
        List<ObjectName> folders = log.root().offload().folders();
        return archived(folders.get(folders.size() - 1));
    }

    Archived archived(ObjectName folder) throws IOException {
        return new Archived(
                folder, new ManifestReader(bucket, folder).readLatest().orElseThrow(), BucketOptions.NONE);
    }

    /** The bucket holds the log's segments, one manifest that lists them, and nothing else. */
    void assertBucketIsTidy() throws IOException {
        Set<ObjectName> expected = SealedLedger.segmentsOf(log.root().ledgers());
        assertThat(SealedLedger.segmentsOf(archived().manifest().ledgers())).isEqualTo(expected);
        expected.add(log.root().offload().manifest());
        assertThat(bucket.keys())
                .containsExactlyInAnyOrderElementsOf(
                        expected.stream().map(ObjectName::key).toList());
        assertThat(bucket.unfinishedKeys()).isEmpty();
    }

    /** Spoils {@code count} calls to the bucket and the metadata after {@code healthy} ones. Tells whether it got to that. */
    BooleanSupplier spoilAfter(int healthy, int count, Fault fault) {
        AtomicInteger calls = new AtomicInteger();
        Predicate<String> spoilt = subject -> calls.incrementAndGet() > healthy && calls.get() <= healthy + count;
        for (MemoryObjectStore.Operation operation : MemoryObjectStore.Operation.values()) {
            bucket.faults().always(operation, spoilt, fault);
        }
        for (MemoryMetadataStore.Operation operation : MemoryMetadataStore.Operation.values()) {
            metadata.faults().always(operation, spoilt, fault);
        }
        return () -> calls.get() > healthy;
    }

    void heal() {
        bucket.faults().heal();
        metadata.faults().heal();
    }

    /** Runs this many turns without time passing. False if there were fewer. */
    boolean runTurns(int turns) {
        long target = simulation.turns() + turns;
        return simulation.runUntil(() -> simulation.turns() >= target, 0);
    }

    void create() throws IOException {
        open(platform.call(() -> store.create(NAME, Map.of())));
    }

    void takeOver() throws IOException {
        open(platform.call(() -> store.claim(NAME).orElseThrow()));
    }

    <T> T onLoop(Job<T> job) throws IOException {
        return simulation.await(loop.submit(job));
    }

    <T> T await(Job<CompletableFuture<T>> request) throws IOException {
        return simulation.await(onLoop(request));
    }

    void run(Action blocking) throws IOException {
        platform.run(blocking);
    }

    /** Each entry starts with its number among all that this rig sent. */
    void append(int entries, int bytes, IntToLongFunction publishTimeMs) throws IOException {
        onLoop(() -> {
            for (int i = 0; i < entries; i++) {
                log.append(new NewEntry(
                        0,
                        1,
                        publishTimeMs.applyAsLong(i),
                        0,
                        Unpooled.buffer(bytes).writeInt(sent++).writerIndex(bytes)));
            }
            return true;
        });
        simulation.runUntilIdle();
    }

    void append(int entries) throws IOException {
        append(entries, 100, i -> simulation.nowMs());
    }

    void change(String cursor, CursorChange change) throws IOException {
        onLoop(() -> {
            Cursor found = log.state().cursors().get(cursor);
            (found == null ? log.state().openCursor(cursor, 0, Map.of()) : found).change(change);
            return true;
        });
    }

    void setPolicy(LogPolicy policy) throws IOException {
        onLoop(() -> {
            log.housekeeper().setPolicy(policy);
            return true;
        });
    }

    void tick(int seconds) {
        for (int i = 0; i < seconds; i++) {
            loop.execute(() -> log.onTick(simulation.nowMs()));
            simulation.advance(1000);
        }
    }

    /** The numbers of all stored entries. */
    List<Integer> readAll() throws IOException {
        try (EntrySource source = log.newReader(new LogReader.Limits(7, 1 << 20), () -> {})) {
            return read(source, 0);
        }
    }

    List<Integer> read(EntrySource source, long fromOffset) throws IOException {
        List<Integer> numbers = new ArrayList<>();
        for (long offset = source.nextStored(fromOffset);
                offset < source.endOffset();
                offset = source.nextStored(offset)) {
            long wanted = offset;
            Entry entry = onLoop(() -> source.get(wanted));
            if (entry == null) {
                simulation.advance(10);
            } else {
                numbers.add(entry.body().getInt(entry.body().readerIndex()));
                offset++;
            }
        }
        return numbers;
    }

    @Override
    public void onAppended(List<Entry> entries) {
        entries.forEach(entry -> confirmed.add(entry.position()));
        log.releaseTailBelow(Long.MAX_VALUE);
    }

    @Override
    public void onEnded(Throwable cause) {
        endings.add(cause);
    }

    @Override
    public void close() {
        endProcess();
        simulation.close();
    }

    /** A real process takes its cache with it. */
    private void endProcess() {
        platform.crash();
        try {
            cold.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void boot() {
        platform = simulation.newPlatform();
        loop = platform.newLoop();
        LedgerIds ids = new LedgerIds(platform, metadata);
        cold = new TieredStorage(
                platform,
                UnpooledByteBufAllocator.DEFAULT,
                OffloadLimits.of(settings),
                cluster,
                ledgerStore,
                bucket.asBuckets(),
                ids::ceiling,
                new ColdEvents() {
                    @Override
                    public void onSkipped(LogName topic, int entries) {
                        skippedEntries += entries;
                    }
                });
        store = new LogStore(platform, settings, ledgerStore, metadata, ids, cold);
    }

    private void open(LogStore.Claim claim) throws IOException {
        log = platform.call(() -> store.open(claim, loop, new EntryCache(1 << 20), List.of()));
        log.listen(this);
    }
}
