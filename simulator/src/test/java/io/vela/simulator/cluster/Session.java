package io.vela.simulator.cluster;

import io.vela.broker.cluster.Brokers;
import io.vela.storage.metadata.MetadataStore;
import io.vela.testkit.MemoryMetadataStore;
import io.vela.testkit.SimulatedPlatform;
import io.vela.testkit.Simulation;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicBoolean;

/** One broker's connection to the shared records. It hears of changes late, and may not notice that its lease has ended. */
final class Session implements MetadataStore {
    private static final int MAX_NEWS_DELAY_MS = 30;

    final String host;
    private final Takeovers takeovers;
    private final Simulation simulation;
    private final SimulatedPlatform process;
    private final MemoryMetadataStore records;
    private final Queue<Runnable> news = new ArrayDeque<>();
    private long deafUntilMs;

    Session(String host, SimulatedPlatform process, MemoryMetadataStore records, Takeovers takeovers) {
        this.host = host;
        this.takeovers = takeovers;
        this.simulation = process.simulation();
        this.process = process;
        this.records = records;
    }

    /** As if the process were paused: the others see it gone, while it goes on believing that it owns its topics. */
    void expireUnnoticed(String brokerId, long forMs) throws IOException {
        deafUntilMs = simulation.elapsedMs() + forMs;
        simulation.later(forMs, this::hearAll);
        records.deleteIfPresent(Brokers.keyOf(brokerId));
    }

    /** Whether its broker runs on without having heard that its lease has ended. */
    boolean isStale() {
        return !process.hasCrashed() && simulation.elapsedMs() < deafUntilMs;
    }

    @Override
    public boolean isShared() {
        return true;
    }

    @Override
    public void catchUp() {
        simulation.yieldPoint();
        hearAll();
    }

    @Override
    public Closeable watch(String parent, Watcher watcher) {
        return records.watch(parent, new Watcher() {
            @Override
            public void onChange(String key) {
                tell(() -> watcher.onChange(key));
            }

            @Override
            public void onResynchronise() {
                tell(watcher::onResynchronise);
            }
        });
    }

    @Override
    public Lease lease(String key, byte[] value, Runnable onLost) throws IOException {
        AtomicBoolean believed = new AtomicBoolean(true);
        Lease real = records.lease(
                key,
                value,
                () -> tell(() -> {
                    if (believed.getAndSet(false)) {
                        onLost.run();
                    }
                }));
        return new Lease() {
            @Override
            public boolean isHeld() {
                return believed.get();
            }

            @Override
            public void close() throws IOException {
                believed.set(false);
                real.close();
            }
        };
    }

    @Override
    public Optional<Stored> get(String key) throws IOException {
        return records.get(key);
    }

    @Override
    public long put(String key, byte[] value, long expectedVersion) throws IOException {
        long version = records.put(key, value, expectedVersion);
        takeovers.onWritten(key, this);
        return version;
    }

    @Override
    public void delete(String key, long expectedVersion) throws IOException {
        records.delete(key, expectedVersion);
    }

    @Override
    public List<String> children(String parent, String after, int limit) throws IOException {
        return records.children(parent, after, limit);
    }

    @Override
    public void close() {}

    private void tell(Runnable event) {
        if (process.hasCrashed()) {
            return;
        }
        news.add(event);
        simulation.later(simulation.random().nextInt(MAX_NEWS_DELAY_MS), this::hearAll);
    }

    private void hearAll() {
        while (!news.isEmpty() && !process.hasCrashed() && simulation.elapsedMs() >= deafUntilMs) {
            news.remove().run();
        }
    }
}
