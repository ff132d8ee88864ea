package io.vela.log.offload;

import io.vela.log.manifest.Manifest;
import io.vela.log.manifest.ManifestReader;
import io.vela.log.root.ObjectName;
import io.vela.log.root.Root;
import io.vela.log.root.RootKeeper;
import io.vela.log.root.SealedLedger;
import io.vela.storage.object.BucketRefusedException;
import io.vela.storage.object.Buckets;
import io.vela.storage.object.NoSuchObjectException;
import io.vela.storage.object.ObjectStore;
import java.io.IOException;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Notices a folder that is ahead of the topic's root, as it is for a server that runs on an old backup. Versions alone
 * cannot tell, since that server's epoch soon catches up. But a root names each segment from before a manifest lists it
 * until it is deleted, so a listed segment that exists and is not named comes from a later root.
 */
final class Succession {
    private Succession() {}

    static void check(Buckets buckets, RootKeeper topic, ObjectName folder) throws IOException {
        if (isAhead(buckets, topic, folder)) {
            throw new BucketRefusedException("The bucket is ahead of this server: " + folder
                    + " has a later manifest of "
                    + topic.name() + " than its metadata knows, as after a start from an old backup. Nothing there is"
                    + " changed. Delete the topic, which leaves that folder alone, and run vela offload restore");
        }
    }

    static boolean isAhead(Buckets buckets, RootKeeper topic, ObjectName folder) throws IOException {
        ObjectStore store = buckets.open(folder.bucket());
        Optional<Manifest> found;
        try {
            found = new ManifestReader(store, folder)
                    .readLatestUnless(topic.current().offload().manifest());
        } catch (NoSuchObjectException withdrawn) {
            // A head can land after its writer has given up and deleted its pages.
            return false;
        }
        if (found.isEmpty() || !isLater(found.get(), topic.current(), store, folder)) {
            return false;
        }
        // It would look the same to an owner that has been replaced, and that one fails here.
        topic.update(unchanged -> {});
        return true;
    }

    private static boolean isLater(Manifest manifest, Root root, ObjectStore store, ObjectName folder)
            throws IOException {
        if (manifest.version()
                        .compareTo(new Manifest.Version(
                                root.epoch(), root.offload().sequence()))
                > 0) {
            return true;
        }
        Set<String> named = Stream.concat(
                        SealedLedger.segmentsOf(root.ledgers()).stream(), root.offload().deadSegments().stream())
                .map(ObjectName::key)
                .collect(Collectors.toSet());
        Set<String> strange = SealedLedger.segmentsOf(manifest.ledgers()).stream()
                .map(ObjectName::key)
                .filter(key -> !named.contains(key))
                .collect(Collectors.toSet());
        return !strange.isEmpty()
                && store.listAll(folder.key() + TopicFolders.SEGMENTS).stream()
                        .anyMatch(object -> strange.contains(object.key()));
    }
}
