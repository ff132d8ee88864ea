package example;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertIterableEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.vela.embedded.EmbeddedVela;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.connector.pulsar.sink.PulsarSink;
import org.apache.flink.connector.pulsar.source.PulsarSource;
import org.apache.flink.connector.pulsar.source.enumerator.cursor.StartCursor;
import org.apache.flink.connector.pulsar.source.enumerator.cursor.StopCursor;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.pulsar.client.admin.PulsarAdmin;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.Schema;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(value = 3, unit = MINUTES)
class FlinkTest {
    private static final int PARTITIONS = 3;

    @TempDir
    static Path data;

    private static EmbeddedVela vela;
    private static PulsarClient client;
    private static PulsarAdmin admin;

    @BeforeAll
    static void start() throws Exception {
        vela = EmbeddedVela.builder()
                .dataFolder(data)
                .set("defaultRetentionTimeInMinutes", "-1")
                .set("defaultRetentionSizeInMB", "-1")
                .set("managedLedgerOffloadDeletionLagMs", "0")
                .set("transactionCoordinatorEnabled", "true")
                .start();
        client = PulsarClient.builder().serviceUrl(vela.serviceUrl()).build();
        admin = PulsarAdmin.builder().serviceHttpUrl(vela.adminUrl()).build();
    }

    @AfterAll
    static void stop() throws Exception {
        admin.close();
        client.close();
        vela.close();
    }

    @Test
    void theSourceReadsOffloadedAndHotMessagesInOrder() throws Exception {
        admin.topics().createPartitionedTopic("events", PARTITIONS);
        List<String> sent = new ArrayList<>(publish("older"));
        assertTrue(hotFilesHold("older"));
        for (int partition = 0; partition < PARTITIONS; partition++) {
            admin.topics().triggerOffload("events-partition-" + partition, MessageId.latest);
        }
        // A file can be deleted while it is searched.
        await().atMost(1, MINUTES).ignoreExceptions().until(() -> !hotFilesHold("older"));
        sent.addAll(publish("newer"));
        assertTrue(hotFilesHold("newer"));
        PulsarSource<String> source = PulsarSource.builder()
                .setServiceUrl(vela.serviceUrl())
                .setAdminUrl(vela.adminUrl())
                .setTopics("events")
                .setSubscriptionName("flink")
                .setStartCursor(StartCursor.earliest())
                .setBoundedStopCursor(StopCursor.latest())
                .setDeserializationSchema(new SimpleStringSchema())
                .build();

        List<String> read = flink().fromSource(source, WatermarkStrategy.noWatermarks(), "events")
                .executeAndCollect(sent.size() + 1);

        assertEquals(sent.size(), read.size());
        for (int partition = 0; partition < PARTITIONS; partition++) {
            assertIterableEquals(ofPartition(partition, sent), ofPartition(partition, read));
        }
    }

    @Test
    void theSinkCommitsEachRecordOnce() throws Exception {
        admin.topics().createPartitionedTopic("results", PARTITIONS);
        List<String> records =
                IntStream.range(1000, 2000).mapToObj(n -> "result-" + n).toList();
        StreamExecutionEnvironment flink = flink().enableCheckpointing(200);
        flink.fromCollection(new ArrayList<>(records))
                .sinkTo(PulsarSink.builder()
                        .setServiceUrl(vela.serviceUrl())
                        .setAdminUrl(vela.adminUrl())
                        .setTopics("results")
                        .setDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
                        .setSerializationSchema(new SimpleStringSchema())
                        .build());

        try (Consumer<String> consumer = client.newConsumer(Schema.STRING)
                .topic("results")
                .subscriptionName("check")
                .subscribe()) {
            flink.execute();

            List<String> received = new ArrayList<>();
            while (received.size() < records.size()) {
                received.add(consumer.receive(30, SECONDS).getValue());
            }
            assertIterableEquals(records, received.stream().sorted().toList());
        }
        String count = query("select 'rows=' || count(*) from results");
        assertTrue(count.contains("\"rows=1000\""), count);
    }

    /** A mini cluster on free ports of the loopback address. */
    private static StreamExecutionEnvironment flink() {
        return StreamExecutionEnvironment.createLocalEnvironment(
                2,
                Configuration.fromMap(Map.of(
                        "jobmanager.bind-host", "127.0.0.1",
                        "taskmanager.bind-host", "127.0.0.1",
                        "taskmanager.host", "127.0.0.1",
                        "rest.bind-address", "127.0.0.1",
                        "rest.bind-port", "0",
                        "restart-strategy.type", "none")));
    }

    private static List<String> publish(String age) throws Exception {
        List<String> sent = new ArrayList<>();
        for (int partition = 0; partition < PARTITIONS; partition++) {
            try (Producer<String> producer = client.newProducer(Schema.STRING)
                    .topic("events-partition-" + partition)
                    .create()) {
                List<CompletableFuture<MessageId>> receipts = new ArrayList<>();
                for (int n = 0; n < 1000; n++) {
                    String event = partition + " " + age + " " + n + " " + "x".repeat(500);
                    sent.add(event);
                    receipts.add(producer.sendAsync(event));
                }
                receipts.forEach(CompletableFuture::join);
            }
        }
        return sent;
    }

    private static List<String> ofPartition(int partition, List<String> events) {
        return events.stream()
                .filter(event -> event.startsWith(partition + " "))
                .toList();
    }

    /** Looks at the disk itself, where the ledgers hold messages as they were sent. */
    private static boolean hotFilesHold(String age) throws IOException {
        try (Stream<Path> files = Files.walk(data.resolve("ledgers"))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                if (Files.readString(file, ISO_8859_1).contains(" " + age + " ")) {
                    return true;
                }
            }
        }
        return false;
    }

    private static String query(String sql) throws Exception {
        HttpRequest request = HttpRequest.newBuilder(URI.create(vela.adminUrl() + "/admin/vela/sql"))
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString("{\"query\": \"" + sql + "\"}"))
                .build();
        return HttpClient.newHttpClient()
                .send(request, HttpResponse.BodyHandlers.ofString())
                .body();
    }
}
