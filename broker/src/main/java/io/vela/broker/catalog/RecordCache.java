package io.vela.broker.catalog;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** The records last used, and the keys last found empty, up to a limit in bytes. */
final class RecordCache<T> {
    private static final long MAX_BYTES = 8 << 20;
    private static final int ENTRY_OVERHEAD_BYTES = 128;

    private final Map<String, Cached<T>> byKey = new LinkedHashMap<>(16, 0.75f, true);
    private long bytes;
    private long generation;

    record Cached<T>(Optional<T> value, int storedBytes) {}

    synchronized Optional<Cached<T>> get(String key) {
        return Optional.ofNullable(byKey.get(key));
    }

    /** Take this before a read of the store, and give it to {@link #offer}. */
    synchronized long generation() {
        return generation;
    }

    /** Keeps what was read, unless a change since the read began may have made it stale. */
    synchronized void offer(String key, Cached<T> read, long generationBeforeRead) {
        if (generation == generationBeforeRead && byKey.putIfAbsent(key, read) == null) {
            bytes += size(key, read);
            while (bytes > MAX_BYTES) {
                remove(byKey.keySet().iterator().next());
            }
        }
    }

    synchronized void invalidate(String key) {
        generation++;
        remove(key);
    }

    /** For when the store has shown something that those reads may have come too early for. */
    synchronized void refuseReadsUnderWay() {
        generation++;
    }

    synchronized void clear() {
        generation++;
        byKey.clear();
        bytes = 0;
    }

    private void remove(String key) {
        Cached<T> removed = byKey.remove(key);
        if (removed != null) {
            bytes -= size(key, removed);
        }
    }

    private static long size(String key, Cached<?> cached) {
        return (long) ENTRY_OVERHEAD_BYTES + key.length() + cached.storedBytes;
    }
}
