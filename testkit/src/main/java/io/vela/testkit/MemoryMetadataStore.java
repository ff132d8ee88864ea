package io.vela.testkit;

import io.vela.storage.metadata.ConflictException;
import io.vela.storage.metadata.MetadataLimits;
import io.vela.storage.metadata.MetadataStore;
import io.vela.storage.metadata.Watches;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * A metadata store in memory, with {@link #faults}. Its records outlive {@link #close} and simulated crashes, so a
 * restarted process is simply given the same object. Leases and watches end with the process that took them.
 */
public final class MemoryMetadataStore implements MetadataStore {
    /** The calls that can be made to fail. Their subject is the key, or the parent. */
    public enum Operation {
        GET,
        PUT,
        DELETE,
        CHILDREN,
        LEASE
    }

    private final @Nullable Simulation simulation;
    private final Faults<Operation> faults;
    private final TreeMap<String, Stored> records = new TreeMap<>();
    private final List<HeldLease> leases = new CopyOnWriteArrayList<>();
    private final Watches watches = new Watches();
    private volatile boolean muted;
    private long lastVersion;

    /** For real threads. */
    public MemoryMetadataStore() {
        this(null);
    }

    public MemoryMetadataStore(@Nullable Simulation simulation) {
        this.simulation = simulation;
        this.faults = new Faults<>(simulation);
    }

    public Faults<Operation> faults() {
        return faults;
    }

    /** Every key that has a value, in order. It neither yields nor fails. */
    public synchronized List<String> keys() {
        return List.copyOf(records.keySet());
    }

    /** Like {@link #get}, but it neither yields nor fails. */
    public synchronized Optional<Stored> peek(String key) {
        return Optional.ofNullable(records.get(key))
                .map(stored -> new Stored(stored.value().clone(), stored.version()));
    }

    /** What a slow network does for a while: watchers hear of no further write. */
    public void muteWatches() {
        muted = true;
    }

    /** What a lost session does: leases are lost, and watchers must read everything again. */
    public void expireSession() {
        for (HeldLease lease : leases) {
            lease.close();
            lease.onLost.run();
        }
        watches.resynchronise();
    }

    @Override
    public Optional<Stored> get(String key) throws IOException {
        return faults.call(Operation.GET, key, () -> peek(key));
    }

    @Override
    public long put(String key, byte[] value, long expectedVersion) throws IOException {
        MetadataLimits.check(key, value);
        byte[] copy = value.clone();
        return faults.call(Operation.PUT, key, () -> change(key, copy, expectedVersion));
    }

    @Override
    public void delete(String key, long expectedVersion) throws IOException {
        faults.call(Operation.DELETE, key, () -> change(key, null, expectedVersion));
    }

    private long change(String key, byte @Nullable [] value, long expectedVersion) throws ConflictException {
        long version;
        synchronized (this) {
            Stored found = records.get(key);
            if (found == null ? expectedVersion != ABSENT || value == null : expectedVersion != found.version()) {
                throw new ConflictException(key);
            }
            version = ++lastVersion;
            if (value == null) {
                records.remove(key);
            } else {
                records.put(key, new Stored(value, version));
            }
        }
        for (HeldLease lease : List.copyOf(leases)) {
            if (value == null && lease.key.equals(key) && leases.remove(lease)) {
                lease.onLost.run();
            }
        }
        if (!muted) {
            watches.onChange(key);
        }
        return version;
    }

    @Override
    public List<String> children(String parent, String after, int limit) throws IOException {
        return faults.call(Operation.CHILDREN, parent, () -> namesBelow(parent, after, limit));
    }

    private synchronized List<String> namesBelow(String parent, String after, int limit) {
        String prefix = parent.isEmpty() ? "" : parent + "/";
        List<String> names = new ArrayList<>();
        for (String key : records.tailMap(prefix + after, false).keySet()) {
            if (names.size() >= limit || !key.startsWith(prefix)) {
                break;
            }
            if (key.indexOf('/', prefix.length()) < 0) {
                names.add(key.substring(prefix.length()));
            }
        }
        return names;
    }

    @Override
    public Lease lease(String key, byte[] value, Runnable onLost) throws IOException {
        MetadataLimits.check(key, value);
        return faults.call(Operation.LEASE, key, () -> {
            change(key, value.clone(), ABSENT);
            HeldLease lease = new HeldLease(key, onLost);
            leases.add(lease);
            if (simulation != null) {
                simulation.caller().onCrash(lease::close);
            }
            return lease;
        });
    }

    @Override
    public Closeable watch(String parent, Watcher watcher) {
        Watches.Watch watch = watches.add(parent, watcher);
        if (simulation != null) {
            simulation.caller().onCrash(watch::close);
        }
        return watch;
    }

    @Override
    public void close() {
        leases.forEach(HeldLease::close);
    }

    private final class HeldLease implements Lease {
        private final String key;
        private final Runnable onLost;

        HeldLease(String key, Runnable onLost) {
            this.key = key;
            this.onLost = onLost;
        }

        @Override
        public boolean isHeld() {
            return leases.contains(this);
        }

        @Override
        public void close() {
            if (leases.remove(this)) {
                synchronized (MemoryMetadataStore.this) {
                    records.remove(key);
                }
                watches.onChange(key);
            }
        }
    }
}
