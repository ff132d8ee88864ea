package io.vela.log.offload;

import io.vela.log.LogName;
import io.vela.log.manifest.Manifest;
import io.vela.log.manifest.ManifestWriter;
import io.vela.log.root.ObjectName;
import io.vela.log.root.OffloadState;
import io.vela.log.root.Root;
import io.vela.log.root.RootKeeper;
import io.vela.platform.Failures;
import io.vela.platform.Platform;
import io.vela.storage.object.BucketRefusedException;
import io.vela.storage.object.Buckets;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Brings a topic's manifest in step with its root record. */
final class ManifestPublisher {
    private static final Logger LOG = LoggerFactory.getLogger(ManifestPublisher.class);

    private final Platform platform;
    private final Buckets buckets;
    private final String cluster;
    private final LongSupplier ledgerIdCeiling;

    ManifestPublisher(Platform platform, Buckets buckets, String cluster, LongSupplier ledgerIdCeiling) {
        this.platform = platform;
        this.buckets = buckets;
        this.cluster = cluster;
        this.ledgerIdCeiling = ledgerIdCeiling;
    }

    /** Marks the manifest as stale if it would now hold something else beside the ledgers. */
    void review(RootKeeper topic, ColdTier.Attachments attachments) throws IOException {
        Root root = topic.current();
        if (root.offload().manifest() != null
                && !root.offload().manifestStale()
                && Manifest.digestOf(root.properties(), attachments.collect()) != root.manifestDigest()) {
            topic.update(draft -> draft.offload = draft.offload.writingManifest());
        }
    }

    /**
     * Writes the manifest if it is stale, and deletes the older ones. A topic with no cold copy has none.
     *
     * @return a state whose dead segments no manifest lists any more
     */
    OffloadState publishIfStale(RootKeeper topic, ColdTier.Attachments attachments) throws IOException {
        OffloadState before = topic.current().offload();
        if (!before.manifestStale()) {
            return before;
        }
        if (!before.folders().isEmpty()) {
            Succession.check(
                    buckets, topic, before.folders().get(before.folders().size() - 1));
        }
        Root root = topic.update(draft -> draft.offload = draft.offload.writingManifest());
        OffloadState state = root.offload();
        Manifest.Version version = new Manifest.Version(root.epoch(), state.sequence());
        Manifest manifest = describe(topic.name(), root, version, attachments);
        ObjectName head = state.folders().isEmpty() ? null : replace(topic, root, manifest);
        topic.update(draft -> {
            draft.offload = draft.offload.afterManifest(head, version.sequence());
            draft.manifestDigest = head == null ? 0 : Manifest.digestOf(manifest.properties(), manifest.attachments());
        });
        return state;
    }

    private @Nullable ObjectName replace(RootKeeper topic, Root root, Manifest manifest) throws IOException {
        Manifest.Version version = manifest.version();
        List<ObjectName> folders = root.offload().folders();
        ObjectName folder = folders.get(folders.size() - 1);
        ObjectName earlier = root.offload().manifest();
        ManifestWriter writer = writerFor(folder);
        ManifestWriter.Written written = null;
        if (!manifest.ledgers().isEmpty()) {
            try {
                written = writer.write(manifest, earlier);
                // A later owner may have deleted the topic meanwhile, and this manifest would bring it back.
                topic.update(unchanged -> {});
            } catch (IOException e) {
                withdraw(writer, version, e);
                throw e;
            }
        }
        writer.deleteBefore(version, written == null ? Set.of() : written.pages());
        if (earlier == null || !earlier.isIn(folder)) {
            for (ObjectName former : folders.subList(0, folders.size() - 1)) {
                leave(former, version);
            }
        }
        return written == null ? null : written.head();
    }

    private Manifest describe(LogName name, Root root, Manifest.Version version, ColdTier.Attachments attachments)
            throws IOException {
        return new Manifest(
                cluster,
                name,
                root.incarnation(),
                version,
                platform.nowMs(),
                Math.max(ledgerIdCeiling.getAsLong(), root.current().id()),
                root.properties(),
                attachments.collect(),
                root.ledgers().stream().filter(ledger -> ledger.cold() != null).toList());
    }

    /** No other manifest shares this one's pages before the root names it, and the older ones are all still there. */
    private static void withdraw(ManifestWriter writer, Manifest.Version version, IOException cause) {
        try {
            writer.withdraw(version);
        } catch (IOException e) {
            cause.addSuppressed(e);
        }
    }

    /** A bucket that has been closed to this server must not hold up the one that replaced it. */
    private void leave(ObjectName folder, Manifest.Version version) throws IOException {
        try {
            writerFor(folder).deleteBefore(version, Set.of());
        } catch (BucketRefusedException e) {
            LOG.warn("An outdated manifest may remain in {}: {}", folder, Failures.describe(e));
        }
    }

    private ManifestWriter writerFor(ObjectName folder) throws IOException {
        return new ManifestWriter(buckets.open(folder.bucket()), folder);
    }
}
