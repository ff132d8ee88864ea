package io.vela.log.offload;

import io.vela.log.cold.ColdAccess;
import io.vela.log.cold.ColdEvents;
import io.vela.log.root.ColdCopy;
import io.vela.log.root.ObjectName;
import io.vela.log.root.Root;
import io.vela.log.root.RootKeeper;
import io.vela.log.root.SealedLedger;
import io.vela.platform.Platform;
import io.vela.platform.format.DamagedDataException;
import io.vela.storage.ledger.FencedException;
import io.vela.storage.ledger.NoSuchLedgerException;
import io.vela.storage.object.NoSuchObjectException;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Writes one topic's segments, one at a time: intent, upload, check of ownership, commit.
 *
 * <p>Only its uploader can commit a segment. So the uploader may delete it until it tries to commit, and never after
 * that: from then on the root record alone tells whether the segment is part of the topic.
 */
final class Offloader {
    /** Bounds a footer, and the ledger pages that one commit rewrites. */
    static final int MAX_LEDGERS_PER_SEGMENT = 1024;

    /** What the offloaders of a server have in common. */
    record Shared(
            Platform platform,
            SegmentUploader uploader,
            UploadPace pace,
            ColdEvents events,
            FailedMerges failedMerges,
            String cluster,
            long segmentBytes) {}

    private final Shared shared;
    private final RootKeeper topic;
    private final Requests buckets;
    private final ColdTier.Order order;

    Offloader(Shared shared, RootKeeper topic, Requests buckets, ColdTier.Order order) {
        this.shared = shared;
        this.topic = topic;
        this.buckets = buckets;
        this.order = order;
    }

    /** Offloads the oldest ledgers below the id that have no cold copy. False if there were none. */
    boolean offloadNext(long beforeLedgerId) throws IOException {
        checkWanted();
        List<SealedLedger> left = topic.current().ledgers().stream()
                .filter(ledger -> ledger.cold() == null && ledger.summary().id() < beforeLedgerId)
                .toList();
        order.progress().startOver(bytesOf(left));
        if (left.isEmpty()) {
            return false;
        }
        List<SealedLedger> ledgers = firstSegmentOf(left);
        if (write(ledgers, order.progress())) {
            order.progress().commit();
            shared.events.onOffloaded(topic.name(), bytesOf(ledgers));
        }
        return true;
    }

    /** Replaces some small segments with one. False if there were none to replace. */
    boolean mergeNext() throws IOException {
        checkWanted();
        Root root = topic.current();
        if (root.offload().folders().isEmpty()) {
            return false;
        }
        ObjectName folder = folder();
        List<SealedLedger> ledgers = MergePlan.next(
                root.ledgers(),
                segment -> segment.isIn(folder) && !shared.failedMerges.includes(segment),
                shared.segmentBytes);
        try {
            return !ledgers.isEmpty() && write(ledgers, new Progress());
        } catch (NoSuchObjectException | DamagedDataException e) {
            shared.failedMerges.add(SealedLedger.segmentsOf(ledgers));
            throw e;
        }
    }

    /** False if the ledgers were trimmed under the upload. */
    private boolean write(List<SealedLedger> ledgers, Progress progress) throws IOException {
        ObjectName folder = folder();
        ObjectName segment = TopicFolders.segmentIn(
                folder, ledgers.get(0).summary().id(), topic.current().epoch(), shared.platform.randomLong());
        recordIntent(folder, segment);
        ColdCopy copy;
        try {
            copy = shared.uploader.upload(
                    new ColdAccess(topic.name(), buckets), ledgers, order.aborted(), segment, bytes -> {
                        checkWanted();
                        if (!order.urgent().getAsBoolean()) {
                            shared.pace.admit(bytes, this::checkWanted);
                        }
                        progress.advance(bytes);
                    });
            // An owner who took over during the upload may have cleaned up before the object was there. One who takes
            // over after this write finds both the intent and the object.
            topic.update(unchanged -> {});
            checkWanted();
        } catch (IOException | RuntimeException e) {
            discard(segment, e);
            if (e instanceof NoSuchLedgerException
                    && !idsOf(topic.current().ledgers()).containsAll(idsOf(ledgers))) {
                return false;
            }
            throw e;
        }
        topic.update(draft -> commit(draft, idsOf(ledgers), copy));
        return true;
    }

    private ObjectName folder() throws IOException {
        return new ObjectName(
                buckets.configuredAddress(),
                TopicFolders.of(shared.cluster, topic.name(), topic.current().incarnation()));
    }

    private List<SealedLedger> firstSegmentOf(List<SealedLedger> ledgers) {
        int count = 1;
        long bytes = ledgers.get(0).summary().bytes();
        for (; count < Math.min(ledgers.size(), MAX_LEDGERS_PER_SEGMENT); count++) {
            bytes += ledgers.get(count).summary().bytes();
            if (bytes > shared.segmentBytes) {
                break;
            }
        }
        return ledgers.subList(0, count);
    }

    private void recordIntent(ObjectName folder, ObjectName segment) throws IOException {
        buckets.enterDestination(folder);
        Succession.check(buckets, topic, folder);
        ObjectName earlier = topic.current().offload().upload();
        Set<ObjectName> deleted = new HashSet<>();
        if (earlier != null && earlier.bucket().equals(folder.bucket())) {
            // While a bucket is down, each attempt would otherwise add a name to the root.
            buckets.open(folder.bucket()).delete(earlier.key());
            deleted.add(earlier);
        }
        topic.update(draft -> draft.offload =
                draft.offload.writingTo(folder).uploading(segment).afterDeleting(deleted));
    }

    /** Whatever fails here is left to the next settling, which finds the intent. */
    private void discard(ObjectName segment, Exception cause) {
        try {
            buckets.open(segment.bucket()).delete(segment.key());
            topic.update(
                    draft -> draft.offload = draft.offload.abandoningUpload().afterDeleting(Set.of(segment)));
        } catch (IOException e) {
            cause.addSuppressed(e);
        }
    }

    private static void commit(Root.Draft draft, Set<Long> ids, ColdCopy copy) {
        Set<ObjectName> replaced = SealedLedger.segmentsOf(draft.ledgers.stream()
                .filter(ledger -> ids.contains(ledger.summary().id()))
                .toList());
        draft.ledgers.replaceAll(ledger ->
                ids.contains(ledger.summary().id()) ? ledger.withColdCopy(copy.inPlaceOf(ledger.cold())) : ledger);
        Set<ObjectName> live = SealedLedger.segmentsOf(draft.ledgers);
        replaced.removeAll(live);
        draft.offload =
                live.contains(copy.segment()) ? draft.offload.afterCommit(replaced) : draft.offload.abandoningUpload();
    }

    private static Set<Long> idsOf(List<SealedLedger> ledgers) {
        return ledgers.stream().map(ledger -> ledger.summary().id()).collect(Collectors.toSet());
    }

    private static long bytesOf(List<SealedLedger> ledgers) {
        return ledgers.stream().mapToLong(ledger -> ledger.summary().bytes()).sum();
    }

    private void checkWanted() throws IOException {
        if (buckets.isStopping()) {
            throw new IOException("The server is stopping");
        }
        if (!topic.isHeld()) {
            throw new FencedException("The offload of " + topic.name() + " stopped, because the topic was closed");
        }
        if (topic.current().deleting()) {
            throw new IOException("The offload of " + topic.name() + " stopped, because the topic is being deleted");
        }
    }
}
