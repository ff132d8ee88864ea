package io.vela.acceptance.scale;

import static io.vela.acceptance.fixture.Messages.TEXT;
import static io.vela.acceptance.fixture.Messages.receive;
import static io.vela.acceptance.fixture.Messages.values;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.vela.acceptance.fixture.Jvm;
import io.vela.acceptance.fixture.Messages;
import io.vela.acceptance.functions.SamplePackages;
import io.vela.acceptance.functions.sample.Functions;
import io.vela.acceptance.tiering.Tiering;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.pulsar.client.admin.LongRunningProcessStatus;
import org.apache.pulsar.client.admin.PulsarAdmin;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.Reader;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.SubscriptionInitialPosition;
import org.apache.pulsar.client.api.SubscriptionType;
import org.apache.pulsar.client.api.transaction.Transaction;
import org.apache.pulsar.common.functions.FunctionConfig;

/** One activity for each feature. Each round of an activity checks what it gets back. */
final class SoakLoad {
    private static final int BATCH = 20;
    private static final String PADDING = "x".repeat(500);

    interface Round {
        void run(int number) throws Exception;
    }

    record Activity(String name, int pauseMs, Round round) {}

    private final SoakServers servers;
    private final PulsarAdmin admin;
    private final PulsarClient client;

    SoakLoad(SoakServers servers) {
        this.servers = servers;
        this.admin = servers.admin;
        this.client = servers.client;
    }

    List<Activity> activities(Path folder) throws Exception {
        List<Activity> all = new ArrayList<>();
        for (SubscriptionType type : SubscriptionType.values()) {
            all.add(new Activity(type.name(), 500, exchange(type.name(), client, type)));
        }
        all.add(new Activity(
                "replication",
                500,
                exchange(SoakServers.REPLICATED + "/orders", servers.westClient, SubscriptionType.Shared)));
        all.add(new Activity("delays", 0, delays()));
        all.add(new Activity("expiry", 2000, expiry()));
        all.add(new Activity("deduplication", 500, deduplication()));
        all.add(new Activity("compaction", 5000, compaction()));
        // Fast enough for the coordinator's state log to restart every few minutes.
        all.add(new Activity("transactions", 20, transactions()));
        all.add(new Activity("offload", 3000, offload()));
        all.add(new Activity("function", 1000, function(folder)));
        all.add(new Activity("tables", 15_000, tables()));
        all.add(new Activity("churn", 1000, this::churn));
        all.add(new Activity(
                "scrapes",
                5000,
                any -> assertThat(servers.call("GET", "/metrics/", "")).contains("pulsar_msg_backlog")));
        return all;
    }

    private Round exchange(String topic, PulsarClient receiver, SubscriptionType type) throws Exception {
        Consumer<String> consumer = subscribe(receiver, topic, type);
        Producer<String> producer = producer(topic);
        return round -> {
            Messages.send(producer, batch(round));
            expect(consumer, batch(round));
        };
    }

    private Round delays() throws Exception {
        Consumer<String> consumer = subscribe(client, "delays", SubscriptionType.Shared);
        Producer<String> producer = producer("delays");
        return round -> {
            long dueMs = System.currentTimeMillis() + 1000;
            producer.newMessage().value("" + round).deliverAt(dueMs).send();
            expect(consumer, List.of("" + round));
            assertThat(System.currentTimeMillis()).isGreaterThanOrEqualTo(dueMs);
        };
    }

    private Round expiry() throws Exception {
        subscribe(client, "expiry", SubscriptionType.Shared).close();
        admin.topicPolicies().setMessageTTL("expiry", 1);
        Producer<String> producer = producer("expiry");
        return round -> {
            Messages.send(producer, batch(round));
            patiently(() -> admin.topics()
                            .getStats("expiry")
                            .getSubscriptions()
                            .get(Messages.SUBSCRIPTION)
                            .getMsgBacklog()
                    == 0);
        };
    }

    private Round deduplication() throws Exception {
        Consumer<String> consumer = subscribe(client, "repeats", SubscriptionType.Exclusive);
        Producer<String> producer = producer("repeats");
        return round -> {
            producer.newMessage().sequenceId(round).value("" + round).send();
            producer.newMessage().sequenceId(round).value("a repeat").send();
            expect(consumer, List.of("" + round));
        };
    }

    private Round compaction() throws Exception {
        Producer<String> producer = producer("compacted");
        return round -> {
            for (List<String> values : List.of(batch(-1), batch(round))) {
                for (int key = 0; key < BATCH; key++) {
                    producer.newMessage().key("" + key).value(values.get(key)).sendAsync();
                }
            }
            producer.flush();
            admin.topics().triggerCompaction("compacted");
            patiently(() ->
                    admin.topics().compactionStatus("compacted").status == LongRunningProcessStatus.Status.SUCCESS);
            try (Reader<String> reader = client.newReader(TEXT)
                    .topic("compacted")
                    .readCompacted(true)
                    .startMessageId(MessageId.earliest)
                    .create()) {
                assertThat(values(Messages.readToEnd(reader))).isEqualTo(batch(round));
            }
        };
    }

    private Round transactions() throws Exception {
        Consumer<String> consumer = subscribe(client, "transactions", SubscriptionType.Shared);
        Producer<String> producer = producer("transactions");
        return round -> {
            Transaction aborted = client.newTransaction().build().get();
            producer.newMessage(aborted).value("aborted").send();
            aborted.abort().get();
            Transaction sending = client.newTransaction().build().get();
            producer.newMessage(sending).value("" + round).send();
            sending.commit().get();
            Message<String> message = receive(consumer);
            assertThat(message.getValue()).isEqualTo("" + round);
            Transaction acking = client.newTransaction().build().get();
            consumer.acknowledgeAsync(message.getMessageId(), acking).get();
            acking.commit().get();
        };
    }

    private Round offload() throws Exception {
        Producer<String> producer = producer("cold");
        return round -> {
            // Large enough to fill the cache of cold blocks within the warm-up.
            List<String> values =
                    batch(round).stream().map(value -> value.repeat(30)).toList();
            MessageId first = Messages.send(producer, values).get(0);
            Tiering.offloadAll(admin, "cold");
            try (Reader<String> reader = client.newReader(TEXT)
                    .topic("cold")
                    .startMessageId(first)
                    .startMessageIdInclusive()
                    .create()) {
                assertThat(values(Messages.readToEnd(reader))).isEqualTo(values);
            }
        };
    }

    private Round function(Path folder) throws Exception {
        Producer<String> producer =
                client.newProducer(Schema.STRING).topic("words").create();
        admin.functions()
                .createFunction(
                        FunctionConfig.builder()
                                .tenant("public")
                                .namespace("default")
                                .name("counting")
                                .runtime(FunctionConfig.Runtime.JAVA)
                                .runtimeFlags(Jvm.QUICK_START)
                                .className(Functions.Counting.class.getName())
                                .inputs(List.of("words"))
                                .output("counts")
                                .subscriptionPosition(SubscriptionInitialPosition.Earliest)
                                .build(),
                        SamplePackages.jar(folder));
        Consumer<String> consumer = client.newConsumer(Schema.STRING)
                .topic("counts")
                .subscriptionName("s")
                .subscribe();
        Messages.eventually()
                .atMost(Duration.ofMinutes(5))
                .pollInterval(Duration.ofSeconds(1))
                .until(() -> isRunning("counting"));
        return round -> {
            producer.send("word " + round);
            expect(consumer, List.of("word=" + (round + 1)));
        };
    }

    private boolean isRunning(String function) throws Exception {
        var status = admin.functions().getFunctionStatus("public", "default", function);
        return status.getNumRunning() == 1;
    }

    /** A topic with a schema, which is queried and exported. */
    private Round tables() throws Exception {
        Producer<Functions.Order> producer = client.newProducer(Schema.AVRO(Functions.Order.class))
                .topic("orders")
                .create();
        String path = "/admin/v2/persistent/public/default/orders/iceberg";
        servers.call("POST", path, "true");
        return round -> {
            Functions.Order order = new Functions.Order();
            order.item = "tea";
            order.amount = round;
            for (int i = 0; i < BATCH; i++) {
                producer.send(order);
            }
            long sentMs = System.currentTimeMillis();
            String query = "{\"query\": \"SELECT count(*) FROM orders WHERE amount = " + round + "\"}";
            assertThat(servers.call("POST", "/admin/vela/sql", query).lines()).contains("[" + BATCH + "]");
            patiently(() -> new ObjectMapper()
                            .readTree(servers.call("GET", path + "Status", ""))
                            .path("completeUpTo")
                            .asLong()
                    >= sentMs);
        };
    }

    private void churn(int round) throws Exception {
        String topic = (round % 3 == 0 ? "non-persistent" : "persistent") + "://public/default/churn-" + round;
        admin.topics().createPartitionedTopic(topic, 2);
        try (PulsarClient passing = servers.newClient().build()) {
            Consumer<String> consumer = subscribe(passing, topic, SubscriptionType.Key_Shared);
            // The consumer's permits are sent before this producer is asked for.
            passing.newProducer(TEXT)
                    .topic(topic)
                    .create()
                    .newMessage()
                    .key("k" + round)
                    .value(topic)
                    .send();
            expect(consumer, List.of(topic));
        }
        admin.topics().deletePartitionedTopic(topic, true);
    }

    private Producer<String> producer(String topic) throws PulsarClientException {
        return client.newProducer(TEXT)
                .topic(topic)
                .enableBatching(false)
                .sendTimeout(0, TimeUnit.SECONDS)
                .create();
    }

    private static Consumer<String> subscribe(PulsarClient client, String topic, SubscriptionType type)
            throws PulsarClientException {
        return Messages.consumer(client, topic, type).isAckReceiptEnabled(false).subscribe();
    }

    private static void expect(Consumer<String> consumer, List<String> expected) throws IOException {
        List<Message<String>> messages = receive(consumer, expected.size());
        assertThat(values(messages)).isEqualTo(expected);
        for (Message<String> message : messages) {
            consumer.acknowledge(message);
        }
    }

    private static void patiently(Callable<Boolean> condition) {
        Messages.eventually().pollInterval(Duration.ofSeconds(1)).until(condition);
    }

    private static List<String> batch(int round) {
        return IntStream.range(0, BATCH)
                .mapToObj(i -> round + " " + i + PADDING)
                .toList();
    }
}
