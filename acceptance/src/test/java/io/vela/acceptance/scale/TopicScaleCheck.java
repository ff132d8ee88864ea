package io.vela.acceptance.scale;

import static io.vela.acceptance.scale.Gauges.figure;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.vela.acceptance.fixture.Folders;
import io.vela.acceptance.process.ServerProcess;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.apache.pulsar.common.api.proto.CommandSubscribe;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A server with very many topics, each with a subscription and an unacked message. {@code .ci/scale topics} runs it. */
class TopicScaleCheck {
    private static final int TOPICS = Integer.getInteger("acceptance.topics", 100_000);
    private static final double READY_SECONDS = 5;
    private static final double ANSWER_SECONDS = 5;
    private static final int MAX_SCRAPE_BYTES = 32 << 20;
    private static final int IDLE_SECONDS = 10;

    private interface Step {
        void take(int topic) throws IOException;
    }

    @Test
    @Timeout(value = 30, unit = TimeUnit.MINUTES)
    void theyFitInTwoGigabytesAndOutlastAKillAndAStop(@TempDir Path folder) throws Exception {
        try (ServerProcess server = new ServerProcess(folder)) {
            server.useLauncher("-Xmx2g");
            server.start();
            Gauges gauges = new Gauges(server);
            double emptyMb = gauges.heapMb();
            measure(gauges, "Creating " + TOPICS + " topics", () -> create(server));
            double heapMb = gauges.heapMb();
            figure("Live heap: %.0f MB, %.1f KB a topic", heapMb, (heapMb - emptyMb) * 1024 / TOPICS);
            measure(gauges, "Idling", () -> TimeUnit.SECONDS.sleep(IDLE_SECONDS));
            checkAnswers(gauges);

            server.kill();
            restart(server, "a kill");
            measure(gauges, "Recovering and reading every topic", () -> read(server, 1));

            long stopNs = System.nanoTime();
            server.stop();
            figure("A stop: %.1f s", secondsSince(stopNs));
            restart(server, "a stop");
            measure(gauges, "Reading every 20th topic", () -> read(server, 20));
            checkListing(gauges);
        }
    }

    private static void create(ServerProcess server) throws IOException {
        try (Pipeline pipeline = new Pipeline(server)) {
            for (int first = 0; first < TOPICS; first += Pipeline.WINDOW) {
                inWindow(
                        pipeline,
                        first,
                        1,
                        topic -> pipeline.subscribe(topic, name(topic), CommandSubscribe.SubType.Shared));
                inWindow(pipeline, first, 1, topic -> pipeline.openProducer(topic, name(topic)));
                inWindow(pipeline, first, 1, topic -> pipeline.send(topic, 0, name(topic)));
            }
        }
    }

    /** A subscription that was lost would be made anew at the end of its topic, and get nothing. */
    private static void read(ServerProcess server, int stride) throws IOException {
        try (Pipeline pipeline = new Pipeline(server)) {
            for (int first = 0; first < TOPICS; first += Pipeline.WINDOW * stride) {
                inWindow(
                        pipeline,
                        first,
                        stride,
                        topic -> pipeline.subscribe(topic, name(topic), CommandSubscribe.SubType.Shared));
                inWindow(pipeline, first, stride, topic -> pipeline.permit(topic, 1));
                inWindow(pipeline, first, stride, any -> {
                    Pipeline.Received message = pipeline.receive();
                    assertThat(message.body()).endsWith(name(message.consumer()));
                });
                inWindow(pipeline, first, stride, pipeline::closeConsumer);
            }
        }
    }

    private static void inWindow(Pipeline pipeline, int first, int stride, Step step) throws IOException {
        for (int topic = first; topic < Math.min(TOPICS, first + Pipeline.WINDOW * stride); topic += stride) {
            step.take(topic);
        }
        pipeline.await();
    }

    private static void restart(ServerProcess server, String cause) throws IOException {
        long startNs = System.nanoTime();
        server.start();
        double seconds = secondsSince(startNs);
        figure("Ready after %s: %.1f s, %.1f s of CPU", cause, seconds, new Gauges(server).cpuSeconds());
        assertThat(seconds).isLessThan(READY_SECONDS * slack());
    }

    private static void checkAnswers(Gauges gauges) throws Exception {
        checkListing(gauges);
        String scrape = fetch(gauges, "/metrics/", MAX_SCRAPE_BYTES);
        assertThat(Gauges.valueIn(scrape, "pulsar_broker_topics_count")).isEqualTo(TOPICS);
        fetch(gauges, "/admin/vela/overview", 4096);
        figure(
                "Resident: %.0f MB. Threads: %.0f. Open files: %.0f. Disk: %.0f MB",
                Gauges.valueIn(scrape, "process_resident_memory_bytes") / Gauges.MB,
                Gauges.valueIn(scrape, "jvm_threads_current"),
                Gauges.valueIn(scrape, "process_open_fds"),
                Folders.bytes(gauges.server().dataDir()) / Gauges.MB);
    }

    private static void checkListing(Gauges gauges) throws Exception {
        String listing = fetch(
                gauges,
                "/admin/v2/persistent/public/default",
                TOPICS * (name(TOPICS).length() + 3));
        assertThat(new ObjectMapper().readTree(listing).size()).isEqualTo(TOPICS);
    }

    private static String fetch(Gauges gauges, String path, int maxBytes) throws Exception {
        long startNs = System.nanoTime();
        String body = gauges.get(path);
        double seconds = secondsSince(startNs);
        figure("%s: %.2f s, %d bytes", path, seconds, body.length());
        assertThat(body.length()).isLessThanOrEqualTo(maxBytes);
        assertThat(seconds).isLessThan(ANSWER_SECONDS * slack());
        return body;
    }

    /** The limits are for an idle machine. On one that is overloaded, everything takes that much longer. */
    private static double slack() {
        double load = ManagementFactory.getOperatingSystemMXBean().getSystemLoadAverage();
        double slack = Math.max(1, load / Runtime.getRuntime().availableProcessors() / 2);
        if (slack > 1) {
            figure("The load average is %.1f, so that limit is %.1f times as long", load, slack);
        }
        return slack;
    }

    private interface Work {
        void run() throws Exception;
    }

    private static void measure(Gauges gauges, String what, Work work) throws Exception {
        double cpuBefore = gauges.cpuSeconds();
        long startNs = System.nanoTime();
        work.run();
        figure("%s: %.1f s, %.1f s of CPU", what, secondsSince(startNs), gauges.cpuSeconds() - cpuBefore);
    }

    private static double secondsSince(long startNs) {
        return (System.nanoTime() - startNs) / 1e9;
    }

    private static String name(long topic) {
        return "persistent://public/default/topic-" + topic;
    }
}
