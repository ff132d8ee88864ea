package io.vela.acceptance.tiering;

import static io.vela.acceptance.fixture.Messages.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.netty.buffer.ByteBufAllocator;
import io.vela.acceptance.fixture.Folders;
import io.vela.acceptance.fixture.Http;
import io.vela.acceptance.fixture.Messages;
import io.vela.acceptance.fixture.TestServer;
import io.vela.log.archive.BucketIndex;
import io.vela.log.manifest.Manifest;
import io.vela.log.offload.DriverBuckets;
import io.vela.platform.SystemPlatform;
import io.vela.storage.DriverContext;
import io.vela.storage.object.Buckets;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import org.apache.pulsar.client.admin.LongRunningProcessStatus;
import org.apache.pulsar.client.admin.OffloadProcessStatus;
import org.apache.pulsar.client.admin.PulsarAdmin;
import org.apache.pulsar.client.admin.Topics;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Reader;

/** What the tests of tiered storage have in common. */
public final class Tiering {
    static final String RESTORE_ROUTE = "/admin/vela/offload/restore";

    private Tiering() {}

    /** Ten entries to a ledger, all retained, and no hot copy of what is in the bucket. */
    static TestServer offloadingTo(Path bucket) {
        return new TestServer()
                .set(
                        "managedLedgerOffloadDriver=filesystem",
                        "fileSystemURI=" + bucket.toUri(),
                        "managedLedgerOffloadDeletionLagMs=0",
                        "managedLedgerMinLedgerRolloverTimeMinutes=0",
                        "managedLedgerMaxEntriesPerLedger=10",
                        "defaultRetentionTimeInMinutes=-1",
                        "defaultRetentionSizeInMB=-1",
                        "offloadAttachPollSeconds=100ms");
    }

    static Path newFolder(Path parent) {
        try {
            return Files.createTempDirectory(parent, "bucket");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static OffloadProcessStatus tryOffload(PulsarAdmin admin, String topic) throws Exception {
        Topics topics = admin.topics();
        topics.triggerOffload(topic, MessageId.latest);
        return eventually()
                .until(
                        () -> topics.offloadStatus(topic),
                        status -> status.getStatus() != LongRunningProcessStatus.Status.RUNNING);
    }

    /** Also drops the hot copies that are due. */
    public static void offloadAll(TestServer server, String topic) throws Exception {
        offloadAll(server.admin(), topic);
    }

    public static void offloadAll(PulsarAdmin admin, String topic) throws Exception {
        OffloadProcessStatus status = tryOffload(admin, topic);
        assertThat(status.getStatus()).as(status.getLastError()).isEqualTo(LongRunningProcessStatus.Status.SUCCESS);
        admin.topics().trimTopic(topic);
    }

    /** Returns each topic's outcome. */
    public static JsonNode restore(TestServer server, String body) throws Exception {
        Http.json(server, "POST", RESTORE_ROUTE, body);
        JsonNode status = eventually()
                .until(
                        () -> Http.json(server, "GET", RESTORE_ROUTE, ""),
                        found -> !found.path("running").asBoolean());
        assertThat(status.path("error").asText()).isEmpty();
        return status.path("topics");
    }

    public static List<File> objects(Path bucket, String suffix) {
        return Folders.files(bucket).stream()
                .filter(file -> file.getName().endsWith(suffix))
                .sorted()
                .toList();
    }

    static List<Message<String>> readAll(TestServer server, String topic) throws Exception {
        try (Reader<String> reader = server.client()
                .newReader(Messages.TEXT)
                .topic(topic)
                .startMessageId(MessageId.earliest)
                .create()) {
            return Messages.readToEnd(reader);
        }
    }

    /** Waits until the one topic of a bucket has a manifest that passes the test. */
    static void awaitManifest(TestServer server, Predicate<Manifest> test) throws Exception {
        DriverContext context =
                new DriverContext(new SystemPlatform(), ByteBufAllocator.DEFAULT, server.settings(), server.dataDir());
        try (Buckets buckets = new DriverBuckets(DriverBuckets.installedDrivers(), context, true)) {
            BucketIndex index = new BucketIndex(buckets.open(buckets.configuredAddress()), buckets.configuredAddress());
            eventually().until(() -> {
                List<BucketIndex.Found> topics = index.topics("");
                return !topics.isEmpty()
                        && index.read(topics.get(0).folder()).filter(test).isPresent();
            });
        }
    }
}
