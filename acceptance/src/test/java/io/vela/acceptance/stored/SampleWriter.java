package io.vela.acceptance.stored;

import static io.vela.acceptance.fixture.Messages.SUBSCRIPTION;
import static io.vela.acceptance.fixture.Messages.numbers;
import static io.vela.acceptance.stored.Sample.NAMESPACE;
import static io.vela.acceptance.stored.Sample.topic;

import io.vela.acceptance.fixture.Folders;
import io.vela.acceptance.fixture.Messages;
import io.vela.acceptance.process.ServerProcess;
import io.vela.acceptance.tiering.Tiering;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.pulsar.client.admin.LongRunningProcessStatus;
import org.apache.pulsar.client.admin.PulsarAdmin;
import org.apache.pulsar.client.api.CompressionType;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.ProducerBuilder;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.SubscriptionType;
import org.apache.pulsar.client.api.transaction.Transaction;
import org.apache.pulsar.common.policies.data.RetentionPolicies;
import org.apache.pulsar.common.policies.data.TenantInfo;
import org.apache.pulsar.common.protocol.schema.PostSchemaPayload;

/**
 * Has a server store one of everything, kills it, and packs its data folder into the new file that the argument names.
 * A release that changes a format adds a sample, and leaves the earlier ones as they are.
 */
public final class SampleWriter {
    private static final String FIELD = "{'name':'item','type':'string'}";
    private static final Instant FAR_FUTURE = Instant.parse("2200-01-01T00:00:00Z");

    private final ServerProcess server;
    private final PulsarClient client;
    private final PulsarAdmin admin;
    private final List<MessageId> orderIds = new ArrayList<>();

    private SampleWriter(ServerProcess server) throws Exception {
        this.server = server;
        this.client =
                Messages.client(server.serviceUrl()).enableTransaction(true).build();
        this.admin = PulsarAdmin.builder().serviceHttpUrl(server.httpUrl()).build();
    }

    public static void main(String[] arguments) throws Exception {
        try (ServerProcess server = new ServerProcess(Files.createTempDirectory("vela-sample"), Sample.settings())) {
            server.set("managedLedgerMaxEntriesPerLedger=1");
            server.start();
            SampleWriter writer = new SampleWriter(server);
            writer.writeCatalog();
            writer.restart();
            writer.writeColdData();
            writer.writeHotData();
            writer.restart();
            writer.writeWhatACrashLeaves();
            server.kill();
            Files.write(
                    server.dataDir().resolve(Sample.IDS_FILE),
                    writer.orderIds.stream().map(MessageId::toString).toList());
            pack(server.dataDir(), Path.of(arguments[0]));
        }
        // The clients would wait for their server.
        System.exit(0);
    }

    private void restart() throws Exception {
        server.stop();
        server.set(Sample.settings());
        server.start();
    }

    private void writeCatalog() throws Exception {
        admin.tenants()
                .createTenant(
                        "acme",
                        TenantInfo.builder()
                                .adminRoles(Set.of("boss"))
                                .allowedClusters(Set.of("standalone"))
                                .build());
        admin.namespaces().createNamespace(NAMESPACE, 3);
        admin.namespaces().setRetention(NAMESPACE, new RetentionPolicies(-1, -1));
        admin.topics().createPartitionedTopic(topic("split"), 2, Map.of("team", "a"));
        for (String name :
                List.of("ticks", "orders", "batches", "prices", "typed", "once", "later", "payments", "split")) {
            admin.topics().createSubscription(topic(name), SUBSCRIPTION, MessageId.earliest);
        }
        admin.topicPolicies().setMaxUnackedMessagesOnSubscription(topic("orders"), 88);
        admin.topicPolicies().setDeduplicationStatus(topic("once"), true);
        send("typed", List.of("before any schema"));
        for (String fields : List.of(FIELD, FIELD + ",{'name':'count','type':'int','default':1}")) {
            String definition = "{'type':'record','name':'Order','fields':[" + fields + "]}";
            admin.schemas()
                    .createSchema(
                            topic("typed"), new PostSchemaPayload("AVRO", definition.replace('\'', '"'), Map.of()));
        }
        send("ticks", numbers(0, Sample.TICKS));
        offload("ticks");
    }

    private void writeColdData() throws Exception {
        // Eight of these segments are merged.
        for (int first = 0; first < Sample.COLD_ORDERS; first += 3) {
            orderIds.addAll(send("orders", numbers(first, first + 3)));
            offload("orders");
        }
        ackOrders(0, Sample.COLD_ORDERS);
        send("split-partition-0", List.of("left"));
        send("split-partition-1", List.of("right"));
        pay("cold");
        try (Producer<String> producer = producer("later").create()) {
            producer.newMessage()
                    .value("held")
                    .deliverAt(FAR_FUTURE.toEpochMilli())
                    .send();
            producer.newMessage()
                    .value("due")
                    .deliverAfter(100, TimeUnit.MILLISECONDS)
                    .send();
        }
        for (String name : List.of("orders", "split-partition-0", "split-partition-1", "payments", "later", "typed")) {
            offload(name);
        }
    }

    private void writeHotData() throws Exception {
        orderIds.addAll(send("orders", numbers(Sample.COLD_ORDERS, 42)));
        try (Producer<String> producer = producer("batches")
                        .enableBatching(true)
                        .batchingMaxMessages(4)
                        .batchingMaxPublishDelay(1, TimeUnit.HOURS)
                        .compressionType(CompressionType.LZ4)
                        .create();
                Consumer<String> consumer = subscribe("batches")) {
            Messages.send(producer, numbers(0, 8));
            for (Message<String> message : Messages.receive(consumer, 8)) {
                if (Integer.parseInt(message.getValue()) % 3 != 0) {
                    consumer.acknowledge(message);
                }
            }
        }
        try (Producer<String> producer = producer("prices").create()) {
            for (int i = 0; i < 9; i++) {
                producer.newMessage().key("key " + i % 3).value("" + i).send();
            }
            producer.newMessage().key("key 1").value(null).send();
            admin.topics().triggerCompaction(topic("prices"));
            Messages.eventually()
                    .until(() -> admin.topics().compactionStatus(topic("prices")).status
                            == LongRunningProcessStatus.Status.SUCCESS);
            producer.newMessage().key("key 0").value("9").send();
        }
        sendOnce("early");
    }

    private void writeWhatACrashLeaves() throws Exception {
        orderIds.addAll(send("orders", numbers(42, Sample.ORDERS)));
        sendOnce("late");
        pay("hot");
        Transaction open = begin();
        producer("payments").create().newMessage(open).value("open").send();
        send("payments", List.of("behind"));
        Consumer<String> payments = subscribe("payments");
        payments.acknowledgeAsync(Messages.receive(payments).getMessageId(), open)
                .get();
        admin.topics()
                .updateProperties(
                        topic("payments"), Map.of("open", "" + open.getTxnID().getLeastSigBits()));
        ackOrders(Sample.COLD_ORDERS, Sample.ORDERS);
        // Damage to the last writes cannot be told from a crash during them, so these are of no interest.
        send("scratch", List.of("a", "b"));
        Consumer<String> scratch = subscribe("scratch");
        scratch.acknowledge(Messages.receive(scratch));
        for (String value : numbers(0, 3)) {
            admin.topics().updateProperties(topic("scratch"), Map.of("last", value));
        }
    }

    /** Leaves every seventh. */
    private void ackOrders(int from, int to) throws Exception {
        try (Consumer<String> consumer = subscribe("orders")) {
            for (int i = from; i < to; i++) {
                if (i % 7 != 0) {
                    consumer.acknowledge(orderIds.get(i));
                }
            }
        }
    }

    private void sendOnce(String name) throws Exception {
        try (Producer<String> producer = producer("once").producerName(name).create()) {
            producer.newMessage().sequenceId(7).value(name).send();
        }
    }

    private void pay(String label) throws Exception {
        try (Producer<String> producer = producer("payments").create()) {
            Transaction committed = begin();
            Transaction aborted = begin();
            producer.newMessage(committed).value(label + " committed").send();
            producer.newMessage(aborted).value(label + " aborted").send();
            committed.commit().get();
            aborted.abort().get();
        }
    }

    private Transaction begin() throws Exception {
        return client.newTransaction()
                .withTransactionTimeout(70_000, TimeUnit.DAYS)
                .build()
                .get();
    }

    private ProducerBuilder<String> producer(String name) {
        return client.newProducer(Messages.TEXT).topic(topic(name)).enableBatching(false);
    }

    private Consumer<String> subscribe(String name) throws Exception {
        return Messages.consumer(client, topic(name), SubscriptionType.Shared).subscribe();
    }

    private List<MessageId> send(String name, List<String> values) throws Exception {
        try (Producer<String> producer = producer(name).create()) {
            return Messages.send(producer, values);
        }
    }

    private void offload(String name) throws Exception {
        Tiering.offloadAll(admin, topic(name));
    }

    private static void pack(Path folder, Path target) throws IOException {
        try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(target, StandardOpenOption.CREATE_NEW))) {
            for (File file : Folders.files(folder).stream().sorted().toList()) {
                if (!file.getName().equals("ballast")) {
                    zip.putNextEntry(
                            new ZipEntry(folder.relativize(file.toPath()).toString()));
                    Files.copy(file.toPath(), zip);
                }
            }
        }
    }
}
