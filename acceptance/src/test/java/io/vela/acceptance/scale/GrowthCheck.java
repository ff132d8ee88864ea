package io.vela.acceptance.scale;

import static io.vela.acceptance.scale.Gauges.figure;
import static org.assertj.core.api.Assertions.assertThat;

import io.vela.acceptance.fixture.Http;
import io.vela.acceptance.fixture.Messages;
import io.vela.acceptance.process.ServerProcess;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.IntPredicate;
import org.apache.pulsar.client.admin.LongRunningProcessStatus;
import org.apache.pulsar.client.admin.PulsarAdmin;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.common.api.proto.CommandSubscribe.SubType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Does a job at its usual size and at ten times that, and compares what the server spends. {@code .ci/scale growth} runs it. */
@Timeout(value = 10, unit = TimeUnit.MINUTES)
class GrowthCheck {
    private static final int FACTOR = 10;
    /** Growth by the square would be a hundredfold. */
    private static final int ALLOWED_FACTOR = 15;
    /** Below these, the compiler and the caches decide a measurement. */
    private static final double NOISE_SECONDS = 0.2;

    private static final double NOISE_MB = 0.5;
    private static final int MESSAGES_A_CONSUMER = 10;
    private static final int ENTRIES_A_SEGMENT = 10;

    private interface Job {
        void run(String topic, int size) throws Exception;
    }

    private record Cost(double cpuSeconds, double heapMb) {}

    private ServerProcess server;
    private Gauges gauges;
    private double peakMb;
    private double weighingSeconds;

    @BeforeEach
    void start(@TempDir Path folder) throws IOException {
        server = new ServerProcess(folder, "keepAliveIntervalSeconds=0");
        server.useLauncher("-Xmx1g");
        gauges = new Gauges(server);
    }

    @AfterEach
    void stop() throws IOException {
        server.close();
    }

    @Test
    void backlog() throws Exception {
        // The cache would fill, whatever the backlog.
        server.set("managedLedgerCacheSizeMB=1");
        compare("backlog", 100_000, (topic, entries) -> {
            try (Pipeline pipeline = withBacklog(topic, entries)) {
                weigh();
                consume(pipeline, entries, 1, any -> true);
            }
        });
    }

    @Test
    void ackHoles() throws Exception {
        compare("ack holes", 10_000, (topic, holes) -> {
            try (Pipeline pipeline = withBacklog(topic, 2 * holes)) {
                consume(pipeline, 2 * holes, 1, number -> number % 2 == 1);
                pipeline.closeConsumer(0);
                pipeline.await();
            }
            call("PUT", topic, "/unload");
            try (Pipeline pipeline = new Pipeline(server)) {
                pipeline.subscribe(0, topic, SubType.Exclusive);
                pipeline.await();
                weigh();
                consume(pipeline, holes, 2, any -> true);
            }
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"Shared", "Key_Shared"})
    void consumers(SubType type) throws Exception {
        compare(type + " consumers", 1000, (topic, consumers) -> {
            try (Pipeline pipeline = new Pipeline(server)) {
                int messages = consumers * MESSAGES_A_CONSUMER;
                for (int id = 0; id < consumers; id++) {
                    pipeline.subscribe(id, topic, type);
                }
                pipeline.await();
                send(pipeline, topic, 2 * messages);
                // As busy workers do, each asks for one more only once it has one. They ack the first half and leave
                // with the second.
                for (int id = 0; id < consumers; id++) {
                    pipeline.permit(id, 1);
                }
                for (int i = 0; i < 2 * messages; i++) {
                    Pipeline.Received message = pipeline.receive();
                    if (i < messages) {
                        pipeline.ack(message);
                    }
                    pipeline.permit(message.consumer(), 1);
                }
                weigh();
                for (int id = 0; id < consumers; id++) {
                    pipeline.closeConsumer(id);
                }
                pipeline.await();
            }
        });
    }

    @Test
    void segments() throws Exception {
        server.set(
                "managedLedgerOffloadDeletionLagMs=0",
                "managedLedgerMinLedgerRolloverTimeMinutes=0",
                "managedLedgerMaxEntriesPerLedger=" + ENTRIES_A_SEGMENT,
                "offloadSegmentSize=1");
        compare("segments", 200, (topic, segments) -> {
            int entries = segments * ENTRIES_A_SEGMENT;
            try (Pipeline pipeline = withBacklog(topic, entries);
                    PulsarAdmin admin = PulsarAdmin.builder()
                            .serviceHttpUrl(server.httpUrl())
                            .build()) {
                admin.topics().triggerOffload(topic, MessageId.latest);
                Messages.eventually()
                        .atMost(Duration.ofMinutes(5))
                        .pollInterval(Duration.ofMillis(500))
                        .until(() -> admin.topics().offloadStatus(topic).getStatus()
                                == LongRunningProcessStatus.Status.SUCCESS);
                admin.topics().trimTopic(topic);
                weigh();
                consume(pipeline, entries, 1, any -> true);
            }
        });
    }

    @Test
    void connections() throws Exception {
        compare("connections", 500, (topic, connections) -> {
            List<Pipeline> open = new ArrayList<>();
            try {
                while (open.size() < connections) {
                    open.add(new Pipeline(server));
                    send(open.get(open.size() - 1), topic, 1);
                }
                weigh();
            } finally {
                for (Pipeline pipeline : open) {
                    pipeline.close();
                }
            }
        });
    }

    private void compare(String what, int usual, Job job) throws Exception {
        server.start();
        measure("warm-up", usual, job);
        Cost small = measure("usual", usual, job);
        Cost large = measure("large", usual * FACTOR, job);
        figure(
                "| %s | %,d, %,d | %.2f, %.2f | %.1f, %.1f |",
                what, usual, usual * FACTOR, small.cpuSeconds, large.cpuSeconds, small.heapMb, large.heapMb);
        assertThat(large.cpuSeconds).isLessThan(ALLOWED_FACTOR * Math.max(small.cpuSeconds, NOISE_SECONDS));
        assertThat(large.heapMb).isLessThan(ALLOWED_FACTOR * Math.max(small.heapMb, NOISE_MB));
    }

    private Cost measure(String name, int size, Job job) throws Exception {
        String topic = "persistent://public/default/" + name;
        double emptyMb = gauges.heapMb();
        double cpuBefore = gauges.cpuSeconds();
        job.run(topic, size);
        call("DELETE", topic, "?force=true");
        return new Cost(gauges.cpuSeconds() - cpuBefore - weighingSeconds, peakMb - emptyMb);
    }

    /** A job calls this once, when the server holds the most. */
    private void weigh() throws IOException {
        double cpuBefore = gauges.cpuSeconds();
        peakMb = gauges.heapMb();
        weighingSeconds = gauges.cpuSeconds() - cpuBefore;
    }

    private void call(String method, String topic, String suffix) throws Exception {
        String url = server.httpUrl() + "/admin/v2/" + topic.replace("://", "/") + suffix;
        assertThat(Http.send(url, method, "").statusCode()).isEqualTo(204);
    }

    private Pipeline withBacklog(String topic, int entries) throws IOException {
        Pipeline pipeline = new Pipeline(server);
        pipeline.subscribe(0, topic, SubType.Exclusive);
        pipeline.await();
        send(pipeline, topic, entries);
        return pipeline;
    }

    private static void send(Pipeline pipeline, String topic, int entries) throws IOException {
        pipeline.openProducer(0, topic);
        pipeline.await();
        for (int number = 0; number < entries; number++) {
            pipeline.send(0, number, "#" + number);
        }
        pipeline.await();
    }

    private static void consume(Pipeline pipeline, int count, int stride, IntPredicate isAcked) throws IOException {
        for (int i = 0; i < count; i++) {
            if (i % Pipeline.WINDOW == 0) {
                pipeline.permit(0, Pipeline.WINDOW);
            }
            Pipeline.Received message = pipeline.receive();
            assertThat(message.body()).endsWith("#" + i * stride);
            if (isAcked.test(i)) {
                pipeline.ack(message);
            }
        }
    }
}
