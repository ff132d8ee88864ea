package io.vela.log.offload;

import io.vela.log.manifest.ManifestWriter;
import io.vela.log.root.ColdCopy;
import io.vela.log.root.ObjectName;
import io.vela.log.root.OffloadState;
import io.vela.log.root.Root;
import io.vela.log.root.RootKeeper;
import io.vela.storage.object.Buckets;
import io.vela.storage.object.ObjectStore;
import java.io.IOException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Deletes what a topic no longer needs from its buckets. It touches only the topic's own folders. */
final class Sweeper {
    private static final Logger LOG = LoggerFactory.getLogger(Sweeper.class);
    private static final int ERASE_PAGE = 1000;

    private final Buckets buckets;

    Sweeper(Buckets buckets) {
        this.buckets = buckets;
    }

    /** Gives up an upload that was begun and never committed. The write also proves that its commit cannot come. */
    void abandonUpload(RootKeeper topic) throws IOException {
        if (topic.current().offload().upload() != null) {
            topic.update(draft -> draft.offload = draft.offload.abandoningUpload());
        }
    }

    /** Deletes the dead segments of {@code state}, and strikes them from the root. One bucket's failure spares the rest. */
    void deleteDead(RootKeeper topic, OffloadState state) throws IOException {
        if (state.deadSegments().isEmpty()) {
            return;
        }
        Set<ObjectName> live = topic.current().ledgers().stream()
                .flatMap(ledger -> Stream.ofNullable(ledger.cold()))
                .map(ColdCopy::segment)
                .collect(Collectors.toSet());
        Set<ObjectName> done = new HashSet<>();
        Map<String, IOException> failuresByBucket = new LinkedHashMap<>();
        for (ObjectName segment : state.deadSegments()) {
            if (live.contains(segment)) {
                throw new IllegalStateException("The segment " + segment + " is marked dead and still holds a ledger");
            }
            if (!state.owns(segment)) {
                done.add(segment);
            } else if (!failuresByBucket.containsKey(segment.bucket())) {
                try {
                    buckets.open(segment.bucket()).delete(segment.key());
                    done.add(segment);
                } catch (IOException e) {
                    failuresByBucket.put(segment.bucket(), e);
                }
            }
        }
        if (!done.isEmpty()) {
            topic.update(draft -> draft.offload = draft.offload.afterDeleting(done));
        }
        if (!failuresByBucket.isEmpty()) {
            throw failuresByBucket.values().iterator().next();
        }
    }

    /** Empties the folders by what they list, so that objects which the root never heard of go too. */
    void erase(RootKeeper topic) throws IOException {
        Root root = topic.current();
        if (!root.deleting()) {
            throw new IllegalStateException(topic.name() + " is not marked as being deleted");
        }
        List<ObjectName> folders = root.offload().folders();
        if (!folders.isEmpty() && Succession.isAhead(buckets, topic, folders.get(folders.size() - 1))) {
            LOG.warn("The bucket is ahead of this server, so what {} has offloaded stays in {}", topic.name(), folders);
            return;
        }
        // Manifests first, so that a half-erased topic is never restored.
        for (ObjectName folder : folders) {
            new ManifestWriter(buckets.open(folder.bucket()), folder).deleteAll();
        }
        for (ObjectName folder : folders) {
            empty(buckets.open(folder.bucket()), folder.key());
        }
    }

    private static void empty(ObjectStore store, String folder) throws IOException {
        for (String key : store.listUnfinished(folder)) {
            store.delete(key);
        }
        String afterKey = "";
        List<ObjectStore.Listed> page;
        do {
            page = store.list(folder, afterKey, ERASE_PAGE);
            for (ObjectStore.Listed object : page) {
                store.delete(object.key());
                afterKey = object.key();
            }
        } while (page.size() == ERASE_PAGE);
    }
}
