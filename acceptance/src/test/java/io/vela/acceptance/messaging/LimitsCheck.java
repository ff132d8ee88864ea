package io.vela.acceptance.messaging;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.vela.acceptance.fixture.Http;
import io.vela.acceptance.fixture.Jvm;
import io.vela.acceptance.fixture.Messages;
import io.vela.acceptance.process.ServerProcess;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.net.URI;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.SubscriptionType;
import org.apache.pulsar.common.api.proto.BaseCommand;
import org.apache.pulsar.common.api.proto.CommandAck;
import org.apache.pulsar.common.api.proto.MessageIdData;
import org.apache.pulsar.common.api.proto.MessageMetadata;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Goes past the stated limits of one server with little memory, which has to serve as before after each. */
class LimitsCheck {
    private static final String TOPICS = "/admin/v2/persistent/public/default/";
    private static final int CONNECTIONS = 40;
    private static final int OPEN_TRANSACTIONS = 100;

    private static ServerProcess server;
    private static PulsarClient client;
    private static Producer<String> producer;
    private static Consumer<String> consumer;

    @BeforeAll
    static void start(@TempDir Path folder) throws Exception {
        server = new ServerProcess(
                folder,
                "transactionCoordinatorEnabled=true",
                "maxActiveTransactionsPerCoordinator=" + OPEN_TRANSACTIONS,
                "brokerMaxConnections=" + CONNECTIONS,
                "maxMessagePublishBufferSizeInMB=8",
                "managedLedgerCacheSizeMB=8",
                "functionsMaxPackageSizeMB=1");
        server.useJvmOptions(Jvm.QUICK_START, "-Xmx96m", "-XX:MaxDirectMemorySize=96m", "-XX:+ExitOnOutOfMemoryError");
        server.start();
        client = Messages.client(server.serviceUrl()).build();
        consumer = Messages.consumer(client, "alive", SubscriptionType.Shared).subscribe();
        producer = client.newProducer(Messages.TEXT)
                .topic("alive")
                .enableBatching(false)
                .create();
    }

    @AfterEach
    void itStillServes() throws Exception {
        MessageId sent = producer.send("alive");
        assertThat(Messages.receive(consumer).getMessageId()).isEqualTo(sent);
        consumer.acknowledge(sent);
        assertThat(Http.send(server.httpUrl() + "/admin/v2/brokers/ready", "GET", "")
                        .statusCode())
                .isEqualTo(200);
    }

    @AfterAll
    static void stop() throws Exception {
        try (ServerProcess closedLast = server) {
            client.close();
        }
    }

    static Stream<Arguments> requests() {
        String record = "{'type':'AVRO','properties':{},'schema':'%s'}";
        return Stream.of(
                request("a body", 413, "PUT", "/admin/v2/tenants/t", " ".repeat((1 << 20) + 1)),
                request("JSON's depth", 400, "PUT", "/admin/v2/tenants/t", "{'a':".repeat(100_000)),
                request("a URL", 414, "GET", "/" + "a".repeat(17_000), ""),
                request("a namespace's name", 412, "PUT", "/admin/v2/namespaces/public/" + "a".repeat(201), ""),
                request("a topic's name", 412, "PUT", TOPICS + "a".repeat(513), ""),
                request("a subscription's name", 400, "PUT", TOPICS + "alive/subscription/" + "a".repeat(1025), ""),
                request("properties", 400, "PUT", TOPICS + "alive/properties", "{'a':'" + "a".repeat(65_537) + "'}"),
                request("partitions", 406, "PUT", TOPICS + "wide/partitions", "2000000000"),
                request(
                        "bundles",
                        400,
                        "PUT",
                        "/admin/v2/namespaces/public/wide",
                        "{'bundles':{'numBundles':2000000000}}"),
                request(
                        "coordinators",
                        406,
                        "POST",
                        "/admin/v3/transactions/transactionCoordinator/replicas",
                        "2000000000"),
                request(
                        "a schema's size",
                        422,
                        "POST",
                        "/admin/v2/schemas/public/default/typed/schema",
                        record.formatted("a".repeat(800 << 10))),
                request(
                        "a schema's depth",
                        422,
                        "POST",
                        "/admin/v2/schemas/public/default/typed/schema",
                        record.formatted("[".repeat(100_000))),
                request(
                        "a query's length",
                        413,
                        "POST",
                        "/admin/vela/sql",
                        "{'query':'SELECT " + "1+".repeat(50_001) + "1'}"));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("requests")
    void aRequestIsRefusedWithAReason(String limit, int status, String method, String path, String body)
            throws Exception {
        HttpResponse<String> response = Http.send(server.httpUrl() + path, method, body);

        assertThat(response.statusCode()).as(response.body()).isEqualTo(status);
        assertThat(response.body()).contains("reason").hasSizeLessThan(2000);
    }

    @ParameterizedTest
    @CsvSource({
        "PUT /admin/v2/tenants/t, 17000, 0, 431",
        "POST /admin/v3/functions/public/default/f, 1, 2000000000, 413"
    })
    void aHeadIsRefusedBeforeItsBodyComes(String request, int headerBytes, long bodyBytes, int status)
            throws Exception {
        URI address = URI.create(server.httpUrl());
        try (Socket socket = new Socket(address.getHost(), address.getPort())) {
            socket.setSoTimeout(20_000);
            socket.getOutputStream()
                    .write(String.join(
                                    "\r\n",
                                    request + " HTTP/1.1",
                                    "Host: localhost",
                                    "Content-Type: multipart/form-data; boundary=cut",
                                    "Content-Length: " + bodyBytes,
                                    "X: " + "a".repeat(headerBytes),
                                    "",
                                    "")
                            .getBytes(StandardCharsets.UTF_8));
            assertThat(new String(socket.getInputStream().readNBytes(12), StandardCharsets.UTF_8))
                    .endsWith(" " + status);
        }
    }

    static Stream<Named<byte[]>> frames() {
        return Stream.of(
                Named.of(
                        "a frame's length",
                        ByteBuffer.allocate(8).putInt(Integer.MAX_VALUE).array()),
                Named.of(
                        "a message's size",
                        ByteBuffer.allocate(8).putInt((5 << 20) + (11 << 10)).array()),
                Named.of(
                        "a command's length",
                        ByteBuffer.allocate(12)
                                .putInt(8)
                                .putInt(Integer.MAX_VALUE)
                                .array()),
                Named.of(
                        "a batch's count",
                        RawConnection.sendFrame(
                                0,
                                "a",
                                new MessageMetadata().setPublishTime(1).setNumMessagesInBatch(Integer.MAX_VALUE))));
    }

    @ParameterizedTest
    @MethodSource("frames")
    void aFrameCostsItsConnection(byte[] frame) throws Exception {
        try (RawConnection raw = connect()) {
            raw.openProducer(topic("frames"));
            raw.write(frame);
            assertThat(raw.isDropped()).isTrue();
        }
    }

    @Test
    void framesThatNeverEndShareOneBudget() throws Exception {
        byte[] most = ByteBuffer.allocate(4 << 20).putInt(5 << 20).array();
        List<RawConnection> stalled = new ArrayList<>();
        try {
            assertThatThrownBy(() -> {
                        while (stalled.size() < CONNECTIONS - 5) {
                            RawConnection raw = connect();
                            stalled.add(raw);
                            raw.handshake();
                            raw.write(most);
                        }
                    })
                    .isInstanceOf(SocketException.class);
        } finally {
            closeAll(stalled);
        }
    }

    @Test
    void aBatchThatClaimsToUnpackToGigabytesIsNotUnpacked() throws Exception {
        try (RawConnection raw = connect()) {
            raw.openProducer(topic("bomb"));
            raw.write(RawConnection.sendFrame(
                    0,
                    "a",
                    new MessageMetadata()
                            .setPublishTime(1)
                            .setNumMessagesInBatch(1 << 20)
                            .setUncompressedSize(Integer.MAX_VALUE)
                            .setCompression(org.apache.pulsar.common.api.proto.CompressionType.LZ4)));
            raw.expect(BaseCommand.Type.SEND_RECEIPT);
        }
        assertThat(Http.send(server.httpUrl() + TOPICS + "bomb/examinemessage?initialPosition=earliest", "GET", "")
                        .statusCode())
                .isEqualTo(422);
    }

    @Test
    void namesAndPropertiesOfClientsAreLimited() throws Exception {
        assertThatThrownBy(() -> client.newProducer()
                        .topic("alive")
                        .producerName("a".repeat(1025))
                        .create())
                .hasMessageContaining("1024");
        assertThatThrownBy(() -> client.newProducer()
                        .topic("alive")
                        .property("a", "a".repeat(1 << 20))
                        .create())
                .hasMessageContaining("65536");
        assertThatThrownBy(() -> client.newConsumer()
                        .topic("alive")
                        .subscriptionName("a".repeat(1025))
                        .subscribe())
                .hasMessageContaining("1024");
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 200})
    void aPatternThatIsTooLargeIsNotWatched(int repeats) throws Exception {
        BaseCommand watch = new BaseCommand().setType(BaseCommand.Type.WATCH_TOPIC_LIST);
        watch.setWatchTopicList()
                .setRequestId(1)
                .setWatcherId(1)
                .setNamespace("public/default")
                .setTopicsPattern("(".repeat(repeats) + "a" + "){999}".repeat(repeats));
        try (RawConnection raw = connect()) {
            raw.handshake();
            assertThat(raw.call(watch, BaseCommand.Type.ERROR).getError().getMessage())
                    .contains("pattern");
        }
    }

    @Test
    void anAckHasNoMoreBitsThanABatchThatWasDelivered() throws Exception {
        try (RawConnection raw = connect();
                Producer<byte[]> sender = client.newProducer()
                        .topic(topic("acks"))
                        .enableBatching(false)
                        .create()) {
            raw.subscribe(topic("acks"), 1);
            sender.send(new byte[1]);
            MessageIdData id = raw.expect(BaseCommand.Type.MESSAGE).getMessage().getMessageId();
            assertThat(raw.call(ack(id, 1 << 20), BaseCommand.Type.ACK_RESPONSE)
                            .getAckResponse()
                            .getMessage())
                    .contains("no batch that large");

            raw.write(ack(id, 1 << 21));
            assertThat(raw.isDropped()).isTrue();
        }
    }

    @Test
    void transactionsAreLimitedInTimeAndNumber() throws Exception {
        try (RawConnection raw = connect()) {
            raw.handshake();
            BaseCommand begin = new BaseCommand().setType(BaseCommand.Type.NEW_TXN);
            for (long timeoutMs : List.of(86_400_001L, -1L)) {
                begin.setNewTxn().setRequestId(1).setTcId(0).setTxnTtlMillis(timeoutMs);
                assertThat(raw.call(begin, BaseCommand.Type.NEW_TXN_RESPONSE)
                                .getNewTxnResponse()
                                .getMessage())
                        .contains("transactionMaxTimeoutSeconds");
            }
            begin.getNewTxn().setTxnTtlMillis(86_400_000);
            for (int open = 0; open <= OPEN_TRANSACTIONS; open++) {
                assertThat(raw.call(begin, BaseCommand.Type.NEW_TXN_RESPONSE)
                                .getNewTxnResponse()
                                .hasError())
                        .isEqualTo(open == OPEN_TRANSACTIONS);
            }
        }
    }

    @Test
    void oneConnectionTooManyIsRefused() throws Exception {
        List<RawConnection> open = new ArrayList<>();
        try {
            assertThatThrownBy(() -> {
                        while (open.size() <= CONNECTIONS) {
                            open.add(connect());
                            open.get(open.size() - 1).handshake();
                        }
                    })
                    .hasMessageContaining("ERROR");
        } finally {
            closeAll(open);
        }
        Messages.eventually().ignoreExceptions().untilAsserted(() -> {
            try (RawConnection raw = connect()) {
                raw.handshake();
            }
        });
    }

    @Test
    void aConsumerThatNeverReadsHoldsLittleOfWhatIsSent() throws Exception {
        try (RawConnection deaf = connect();
                Producer<byte[]> sender = client.newProducer()
                        .topic(topic("flood"))
                        .enableBatching(false)
                        .create()) {
            deaf.subscribe(topic("flood"), Integer.MAX_VALUE);
            for (int megabytes = 0; megabytes < 120; megabytes++) {
                sender.send(new byte[1 << 20]);
            }
            deaf.expect(BaseCommand.Type.MESSAGE);
        }
    }

    private static BaseCommand ack(MessageIdData entry, int bits) {
        BaseCommand ack = new BaseCommand().setType(BaseCommand.Type.ACK);
        MessageIdData id = ack.setAck()
                .setConsumerId(0)
                .setRequestId(2)
                .setAckType(CommandAck.AckType.Individual)
                .addMessageId()
                .copyFrom(entry);
        for (int word = 0; word < bits / Long.SIZE; word++) {
            id.addAckSet(-1);
        }
        return ack;
    }

    private static Arguments request(String limit, int status, String method, String path, String body) {
        return Arguments.of(limit, status, method, path, body);
    }

    private static String topic(String name) {
        return "persistent://public/default/" + name;
    }

    private static RawConnection connect() throws IOException {
        return new RawConnection(URI.create(server.serviceUrl()));
    }

    private static void closeAll(List<RawConnection> connections) throws IOException {
        for (RawConnection connection : connections) {
            connection.close();
        }
    }
}
