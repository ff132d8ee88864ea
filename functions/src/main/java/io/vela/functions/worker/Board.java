package io.vela.functions.worker;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vela.functions.instance.InstanceStatus;
import io.vela.storage.metadata.ConflictException;
import io.vela.storage.metadata.Keys;
import io.vela.storage.metadata.MetadataStore;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.pulsar.common.util.ObjectMapperFactory;

/**
 * What workers tell each other through the metadata store: who is there and who runs which instance, as leases, and how each
 * instance is doing. None of it outlasts a restart of them all.
 */
public final class Board {
    private static final String WORKERS = "function-workers";
    private static final String HOLDERS = "function-instances";
    private static final String STATUSES = "function-statuses";

    private final MetadataStore metadata;

    /** @param log its last lines */
    public record Posted(InstanceStatus status, String log) {}

    public Board(MetadataStore metadata) {
        this.metadata = metadata;
    }

    public List<String> workers() throws IOException {
        return metadata.allChildren(WORKERS).stream().map(Keys::unescape).toList();
    }

    public Optional<String> holderOf(Slot slot) throws IOException {
        return metadata.get(keyOf(HOLDERS, slot)).map(held -> new String(held.value(), UTF_8));
    }

    /** As the present holder last posted it, a few seconds ago at most. */
    public Optional<Posted> postOf(Slot slot, String holder) throws IOException {
        Optional<MetadataStore.Stored> posted = metadata.get(keyOf(STATUSES, slot));
        return posted.isEmpty()
                ? Optional.empty()
                : Optional.of(ObjectMapperFactory.getMapper()
                                .reader()
                                .readValue(posted.get().value(), Posted.class))
                        .filter(post -> post.status().worker().equals(holder));
    }

    /** Removes what workers that died have left of instances that are gone. */
    public void clearAbandoned() throws IOException {
        for (String slot : metadata.allChildren(STATUSES)) {
            if (metadata.get(HOLDERS + "/" + slot).isEmpty()) {
                metadata.deleteIfPresent(STATUSES + "/" + slot);
            }
        }
    }

    boolean isShared() {
        return metadata.isShared();
    }

    MetadataStore.Lease join(String worker, Runnable onLost) throws IOException {
        return metadata.lease(Keys.below(WORKERS, worker), new byte[0], onLost);
    }

    /** Empty while another worker has it. */
    Optional<MetadataStore.Lease> take(Slot slot, String worker, Runnable onLost) throws IOException {
        try {
            return Optional.of(metadata.lease(keyOf(HOLDERS, slot), worker.getBytes(UTF_8), onLost));
        } catch (ConflictException held) {
            return Optional.empty();
        }
    }

    void post(Slot slot, Posted post) throws IOException {
        String key = keyOf(STATUSES, slot);
        metadata.put(
                key,
                ObjectMapperFactory.getMapper().writer().writeValueAsBytes(post),
                metadata.get(key).map(MetadataStore.Stored::version).orElse(MetadataStore.ABSENT));
    }

    void withdraw(Slot slot) throws IOException {
        metadata.deleteIfPresent(keyOf(STATUSES, slot));
    }

    /** Tells of workers that come and go, and of instances that are taken or let go. */
    List<Closeable> watch(Runnable listener) {
        MetadataStore.Watcher watcher = new MetadataStore.Watcher() {
            @Override
            public void onChange(String key) {
                listener.run();
            }

            @Override
            public void onResynchronise() {
                listener.run();
            }
        };
        return List.of(metadata.watch(WORKERS, watcher), metadata.watch(HOLDERS, watcher));
    }

    private static String keyOf(String root, Slot slot) {
        return Keys.below(root, slot.toString());
    }
}
