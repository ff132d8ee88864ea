package io.vela.broker.catalog;

import io.vela.broker.refusal.Refusal;
import io.vela.platform.format.DamagedDataException;
import io.vela.platform.format.FieldReader;
import io.vela.platform.format.FieldWriter;
import io.vela.platform.format.StoredFormat;
import io.vela.storage.metadata.ConflictException;
import io.vela.storage.metadata.Keys;
import io.vela.storage.metadata.MetadataStore;
import io.vela.storage.metadata.MetadataStore.Stored;
import java.io.Closeable;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * The records of one kind in the metadata store: cached reads, and changes by compare-and-set that find out what became
 * of a write whose reply was lost. A record is a {@link StoredFormat} whose section 1 holds its fields.
 */
final class Table<T> implements Closeable {
    private static final int FIELDS = 1;
    private static final int MAX_CONFLICTS = 100;
    private static final int MAX_SENDS = 3;

    private final MetadataStore metadata;
    private final Layout<T> layout;
    private final RecordCache<T> cache = new RecordCache<>();
    private final List<MetadataStore.Watcher> watchers = new CopyOnWriteArrayList<>();
    private final Closeable watch;
    private final NameLocks locks;

    /**
     * Creations and removals whose outcome is still unknown. One that landed later, after others had acted on what they
     * read, could leave topics without their namespace. So each is carried through before its key is used again.
     * Not so in a shared store: other brokers use the key meanwhile, and carrying it through would be that late landing.
     */
    private final NavigableMap<String, Write> unsettled = new ConcurrentSkipListMap<>();

    private record Write(long version, Optional<byte[]> wanted) {}

    @FunctionalInterface
    interface Reader<T> {
        T read(FieldReader in) throws DamagedDataException;
    }

    /** Maps the record, or its absence, to what should be stored. It may run more than once. */
    @FunctionalInterface
    interface Change<T> {
        Optional<T> apply(Optional<T> current) throws IOException;
    }

    /** @param root the key below which the records lie */
    record Layout<T>(String root, StoredFormat format, BiConsumer<T, FieldWriter> writer, Reader<T> reader) {
        byte[] encode(T value) {
            return format.encode(out -> out.section(FIELDS, fields -> writer.accept(value, fields)));
        }

        T decode(byte[] bytes, String key) throws DamagedDataException {
            return format.open(bytes, "The metadata record " + key).onlySection(FIELDS, reader::read);
        }
    }

    Table(MetadataStore metadata, NameLocks locks, Layout<T> layout) {
        this.locks = locks;
        this.metadata = metadata;
        this.layout = layout;
        this.watch = metadata.watch(layout.root, new MetadataStore.Watcher() {
            @Override
            public void onChange(String key) {
                changed(key);
            }

            @Override
            public void onResynchronise() {
                cache.clear();
                watchers.forEach(MetadataStore.Watcher::onResynchronise);
            }
        });
    }

    String key(String... names) {
        return Keys.below(layout.root, names);
    }

    /** The watcher is told once {@link #get} no longer gives the old record, and perhaps twice. */
    void watch(MetadataStore.Watcher watcher) {
        watchers.add(watcher);
    }

    void onAnyChange(Runnable listener) {
        watch(new MetadataStore.Watcher() {
            @Override
            public void onChange(String key) {
                listener.run();
            }

            @Override
            public void onResynchronise() {
                listener.run();
            }
        });
    }

    Optional<T> get(String key) throws IOException {
        settle(key);
        Optional<RecordCache.Cached<T>> cached = cache.get(key);
        if (cached.isPresent()) {
            return cached.get().value();
        }
        long generation = cache.generation();
        Optional<Stored> stored = metadata.get(key);
        Optional<T> value = decode(key, stored);
        int storedBytes = stored.map(found -> found.value().length).orElse(0);
        cache.offer(key, new RecordCache.Cached<>(value, storedBytes), generation);
        return value;
    }

    /** True only if the key has no record, and that is known without asking the store. It does not block. */
    boolean isKnownAbsent(String key) {
        return !unsettled.containsKey(key)
                && cache.get(key).filter(cached -> cached.value().isEmpty()).isPresent();
    }

    /** The names of the records directly below {@code parent}, as their users wrote them, in order. {@link #get} finds them. */
    List<String> names(String parent) throws IOException {
        for (String key : unsettled.keySet()) {
            if (key.startsWith(parent + "/")) {
                settle(key);
            }
        }
        List<String> listed = metadata.allChildren(parent);
        cache.refuseReadsUnderWay();
        listed.stream()
                .map(name -> parent + "/" + name)
                .filter(this::isKnownAbsent)
                .forEach(cache::invalidate);
        return listed.stream().map(Keys::unescape).sorted().toList();
    }

    void create(String key, T value, Supplier<Refusal> ifPresent) throws IOException {
        change(key, current -> {
            if (current.isPresent()) {
                throw ifPresent.get();
            }
            return Optional.of(value);
        });
    }

    void update(String key, UnaryOperator<T> update, Supplier<Refusal> ifAbsent) throws IOException {
        change(key, current -> Optional.of(update.apply(current.orElseThrow(ifAbsent))));
    }

    void remove(String key) throws IOException {
        change(key, current -> Optional.empty());
    }

    void change(String key, Change<T> change) throws IOException {
        settle(key);
        for (int conflicts = 0; conflicts < MAX_CONFLICTS; conflicts++) {
            Optional<Stored> before = metadata.get(key);
            // The cache may not have heard of the last write. Whoever is told "it already exists" must find it.
            cache.invalidate(key);
            Optional<byte[]> wanted = change.apply(decode(key, before)).map(layout::encode);
            if (holds(before, wanted)) {
                return;
            }
            if (wanted.isPresent() && wanted.get().length > MetadataStore.MAX_VALUE_BYTES) {
                throw Refusal.Kind.BAD_REQUEST.because(
                        "That is too much to store: the limit is " + MetadataStore.MAX_VALUE_BYTES + " bytes");
            }
            try {
                if (write(key, versionOf(before), wanted)) {
                    return;
                }
            } catch (IOException outcomeUnknown) {
                if (!metadata.isShared() && (before.isEmpty() || wanted.isEmpty())) {
                    unsettled.put(key, new Write(versionOf(before), wanted));
                }
                throw outcomeUnknown;
            } finally {
                changed(key);
            }
        }
        throw new ConflictException(key);
    }

    private void settle(String key) throws IOException {
        if (unsettled.containsKey(key)) {
            locks.alone("the record " + key, () -> {
                Write pending = unsettled.get(key);
                if (pending != null) {
                    write(key, pending.version, pending.wanted);
                    cache.invalidate(key);
                    unsettled.remove(key, pending);
                    changed(key);
                }
            });
        }
    }

    /** Says whether the key now holds what is wanted. If not, someone else changed it first. */
    private boolean write(String key, long version, Optional<byte[]> wanted) throws IOException {
        for (int sends = 1; ; sends++) {
            try {
                if (wanted.isPresent()) {
                    metadata.put(key, wanted.get(), version);
                } else {
                    metadata.delete(key, version);
                }
                return true;
            } catch (ConflictException conflict) {
                // After a lost reply, the other writer may be our own earlier send.
                return sends > 1 && holds(metadata.get(key), wanted);
            } catch (IOException outcomeUnknown) {
                if (sends == MAX_SENDS) {
                    throw outcomeUnknown;
                }
            }
        }
    }

    private void changed(String key) {
        cache.invalidate(key);
        watchers.forEach(watcher -> watcher.onChange(key));
    }

    private Optional<T> decode(String key, Optional<Stored> stored) throws DamagedDataException {
        return stored.isEmpty()
                ? Optional.empty()
                : Optional.of(layout.decode(stored.get().value(), key));
    }

    private static boolean holds(Optional<Stored> stored, Optional<byte[]> wanted) {
        return Arrays.equals(stored.map(Stored::value).orElse(null), wanted.orElse(null));
    }

    private static long versionOf(Optional<Stored> stored) {
        return stored.map(Stored::version).orElse(MetadataStore.ABSENT);
    }

    @Override
    public void close() throws IOException {
        watch.close();
    }
}
