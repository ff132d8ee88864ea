package io.vela.local;

import io.vela.platform.Job;
import java.io.IOException;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** Keeps the most recently used values within a limit on their estimated heap. It is thread-safe. */
final class BoundedCache<K, V> {
    private final Map<K, V> leastRecentFirst = new LinkedHashMap<>(16, 0.75f, true);
    private final long maxBytes;
    private final ToIntFunction<V> bytesOf;
    private long bytes;

    BoundedCache(long maxBytes, ToIntFunction<V> bytesOf) {
        this.maxBytes = maxBytes;
        this.bytesOf = bytesOf;
    }

    synchronized @Nullable V get(K key) {
        return leastRecentFirst.get(key);
    }

    V load(K key, Job<V> loader) throws IOException {
        V value = get(key);
        if (value == null) {
            value = loader.run();
            put(key, value);
        }
        return value;
    }

    synchronized void put(K key, V value) {
        remove(key);
        leastRecentFirst.put(key, value);
        bytes += bytesOf.applyAsInt(value);
        Iterator<V> oldest = leastRecentFirst.values().iterator();
        while (bytes > maxBytes) {
            bytes -= bytesOf.applyAsInt(oldest.next());
            oldest.remove();
        }
    }

    synchronized void removeIf(Predicate<K> unwanted) {
        leastRecentFirst.keySet().stream().filter(unwanted).toList().forEach(this::remove);
    }

    synchronized void remove(K key) {
        V value = leastRecentFirst.remove(key);
        if (value != null) {
            bytes -= bytesOf.applyAsInt(value);
        }
    }
}
