package io.vela.acceptance.stored;

import static io.vela.acceptance.fixture.Messages.numbers;
import static io.vela.acceptance.fixture.Messages.values;
import static io.vela.acceptance.stored.Sample.NAMESPACE;
import static io.vela.acceptance.stored.Sample.topic;
import static org.assertj.core.api.Assertions.assertThat;

import io.vela.acceptance.fixture.Folders;
import io.vela.acceptance.fixture.Messages;
import io.vela.acceptance.fixture.StandaloneOnly;
import io.vela.acceptance.fixture.TestServer;
import io.vela.acceptance.fixture.VelaOnly;
import io.vela.acceptance.tiering.Tiering;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32;
import org.apache.pulsar.client.admin.PulsarAdmin;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.ProducerBuilder;
import org.apache.pulsar.client.api.Reader;
import org.apache.pulsar.client.api.ReaderBuilder;
import org.apache.pulsar.client.api.SubscriptionType;
import org.apache.pulsar.client.api.transaction.TxnID;
import org.apache.pulsar.client.impl.PulsarClientImpl;
import org.apache.pulsar.common.policies.data.RetentionPolicies;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Every release has to pass this with the same {@link Sample}. */
@VelaOnly
@StandaloneOnly("The sample is a data folder")
class FirstReleaseTest {
    @RegisterExtension
    final TestServer server = new TestServer().withTransactions().set(Sample.settings());

    @Test
    void theSampleIsNeverWrittenAgain() throws Exception {
        CRC32 checksum = new CRC32();
        try (InputStream sample = Sample.open()) {
            checksum.update(sample.readAllBytes());
        }
        assertThat(checksum.getValue()).isEqualTo(0x248FFF18L);
    }

    @Test
    void itsDataFolderIsReadAndWrittenTo() throws Exception {
        Sample.unpack(server.dataDir());

        checkWhatTheBucketHasToo(server.dataDir(), Sample.ORDERS);
        assertThat(pending("batches")).containsExactly("0", "3", "6");
        try (Reader<String> reader = reader("prices").readCompacted(true).create()) {
            assertThat(values(Messages.readToEnd(reader))).containsExactly("6", "8", "9");
        }
        for (String name : List.of("early", "late")) {
            try (Producer<String> producer = producer("once").producerName(name).create()) {
                assertThat(producer.getLastSequenceId()).isEqualTo(7);
                producer.newMessage().sequenceId(7).value("again").send();
            }
        }
        assertThat(values(read("once"))).containsExactly("early", "late");
        assertThat(values(read("payments"))).containsExactly("cold committed", "hot committed");
        long open = Long.parseLong(
                server.admin().topics().getProperties(topic("payments")).get("open"));
        ((PulsarClientImpl) server.client()).getTcClient().commit(new TxnID(0, open));
        assertThat(pending("payments")).containsExactly("hot committed", "open", "behind");
        checkThatOrdersGoOn(Sample.ORDERS);
    }

    @Test
    void itsBucketAloneIsRestored(@TempDir Path lost) throws Exception {
        Sample.unpack(lost);
        Folders.copy(lost.resolve("offload"), server.dataDir().resolve("offload"));

        assertThat(Tiering.restore(server, "{'adopt': true}")).hasSize(7);

        checkWhatTheBucketHasToo(lost, Sample.COLD_ORDERS);
        assertThat(values(read("payments"))).containsExactly("cold committed");
        checkThatOrdersGoOn(Sample.COLD_ORDERS);
    }

    private void checkWhatTheBucketHasToo(Path sample, int orders) throws Exception {
        PulsarAdmin admin = server.admin();
        assertThat(admin.tenants().getTenantInfo("acme").getAdminRoles()).containsExactly("boss");
        assertThat(admin.namespaces().getBundles(NAMESPACE).getNumBundles()).isEqualTo(3);
        assertThat(admin.namespaces().getRetention(NAMESPACE)).isEqualTo(new RetentionPolicies(-1, -1));
        assertThat(admin.topicPolicies().getMaxUnackedMessagesOnSubscription(topic("orders")))
                .isEqualTo(88);
        assertThat(admin.schemas().getAllSchemas(topic("typed")))
                .extracting(schema -> schema.getSchemaDefinition().contains("count"))
                .containsExactly(false, true);
        assertThat(admin.topics().getProperties(topic("split"))).containsEntry("team", "a");
        assertThat(admin.topics().getPartitionedTopicMetadata(topic("split")).partitions)
                .isEqualTo(2);
        assertThat(values(read("split-partition-0"))).containsExactly("left");
        assertThat(values(read("split-partition-1"))).containsExactly("right");
        assertThat(values(read("ticks"))).isEqualTo(numbers(0, Sample.TICKS));

        List<Message<String>> read = read("orders");
        assertThat(values(read)).isEqualTo(numbers(0, orders));
        assertThat(read)
                .extracting(message -> message.getMessageId().toString())
                .isEqualTo(Files.readAllLines(sample.resolve(Sample.IDS_FILE)).subList(0, orders));
        assertThat(pending("orders"))
                .isEqualTo(numbers(0, orders).stream()
                        .filter(order -> Integer.parseInt(order) % 7 == 0)
                        .toList());
        assertThat(values(read("later"))).containsExactly("held", "due");
        assertThat(pending("later")).doesNotContain("held");
    }

    private void checkThatOrdersGoOn(int orders) throws Exception {
        Tiering.offloadAll(server, topic("orders"));
        server.stop();

        List<Message<String>> read = read("orders");
        assertThat(values(read))
                .hasSize(orders + 1)
                .startsWith(numbers(0, orders).toArray(String[]::new))
                .endsWith("marker");
        assertThat(read).extracting(Message::getMessageId).isSorted().doesNotHaveDuplicates();
    }

    /** What the subscription gets before a marker that is sent now. */
    private List<String> pending(String name) throws Exception {
        try (Producer<String> producer = producer(name).create();
                Consumer<String> consumer = Messages.consumer(server.client(), topic(name), SubscriptionType.Shared)
                        .subscribe()) {
            producer.send("marker");
            List<String> values = new ArrayList<>();
            while (!values.contains("marker")) {
                values.add(Messages.receive(consumer).getValue());
            }
            return values.subList(0, values.size() - 1);
        }
    }

    private List<Message<String>> read(String name) throws Exception {
        try (Reader<String> reader = reader(name).create()) {
            return Messages.readToEnd(reader);
        }
    }

    private ReaderBuilder<String> reader(String name) throws Exception {
        return server.client().newReader(Messages.TEXT).topic(topic(name)).startMessageId(MessageId.earliest);
    }

    private ProducerBuilder<String> producer(String name) throws Exception {
        return server.client().newProducer(Messages.TEXT).topic(topic(name)).enableBatching(false);
    }
}
