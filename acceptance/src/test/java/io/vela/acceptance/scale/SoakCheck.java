package io.vela.acceptance.scale;

import static io.vela.acceptance.scale.Gauges.figure;
import static org.assertj.core.api.Assertions.assertThat;

import io.vela.acceptance.fixture.Folders;
import io.vela.acceptance.process.ServerProcess;
import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Uses every feature for a while, and fails if a server holds more at the end than after its warm-up. {@code .ci/scale soak} runs it. */
class SoakCheck {
    private static final Duration LENGTH = Duration.ofMinutes(Integer.getInteger("acceptance.minutes", 30));
    /** The first third is the warm-up, and the last is compared with the second. */
    private static final int SAMPLES_A_THIRD = 5;

    /** With how much each may rise. Pools grow in steps, and files are collected in steps. */
    private enum Resource {
        HEAP_MB(3),
        DIRECT_MB(8),
        THREADS(12),
        OPEN_FILES(12),
        DISK_MB(6);

        final double allowedRise;

        Resource(double allowedRise) {
            this.allowedRise = allowedRise;
        }
    }

    @Test
    @Timeout(value = 1, unit = TimeUnit.DAYS)
    void nothingKeepsGrowing(@TempDir Path folder) throws Exception {
        ExecutorService threads = Executors.newCachedThreadPool();
        try (ServerProcess east = new ServerProcess(folder.resolve("east"));
                ServerProcess west = new ServerProcess(folder.resolve("west"));
                SoakServers servers = new SoakServers(folder, east, west)) {
            AtomicBoolean over = new AtomicBoolean();
            Map<String, Future<Integer>> running = new LinkedHashMap<>();
            for (SoakLoad.Activity activity : new SoakLoad(servers).activities(folder)) {
                running.put(activity.name(), threads.submit(() -> repeat(activity, over)));
            }
            Map<String, Gauges> gauges = new TreeMap<>(Map.of("east", new Gauges(east), "west", new Gauges(west)));
            Map<String, List<Map<Resource, Double>>> samples = new TreeMap<>();
            long startMs = System.currentTimeMillis();
            for (int sample = 1; sample <= 3 * SAMPLES_A_THIRD; sample++) {
                long atMs = LENGTH.toMillis() * sample / (3 * SAMPLES_A_THIRD);
                TimeUnit.MILLISECONDS.sleep(startMs + atMs - System.currentTimeMillis());
                for (Future<Integer> activity : running.values()) {
                    if (activity.isDone()) {
                        activity.get();
                    }
                }
                for (Map.Entry<String, Gauges> server : gauges.entrySet()) {
                    Map<Resource, Double> held = sample(server.getValue());
                    samples.computeIfAbsent(server.getKey(), any -> new ArrayList<>())
                            .add(held);
                    figure(
                            "%s at %d s, with %.0f s of CPU: %s",
                            server.getKey(), atMs / 1000, server.getValue().cpuSeconds(), held);
                }
            }
            over.set(true);
            for (Map.Entry<String, Future<Integer>> activity : running.entrySet()) {
                figure("%s: %d rounds", activity.getKey(), activity.getValue().get());
            }
            samples.forEach(SoakCheck::assertFlat);
        } finally {
            threads.shutdownNow();
        }
    }

    private static int repeat(SoakLoad.Activity activity, AtomicBoolean over) throws Exception {
        int rounds = 0;
        do {
            activity.round().run(rounds++);
            TimeUnit.MILLISECONDS.sleep(activity.pauseMs());
        } while (!over.get());
        return rounds;
    }

    private static Map<Resource, Double> sample(Gauges gauges) throws Exception {
        String scrape = gauges.scrape();
        Path data = gauges.server().dataDir();
        // A table keeps its rows for ever.
        long bucketBytes = Folders.files(data.resolveSibling("bucket")).stream()
                .filter(file -> !file.getPath().contains("iceberg=tables"))
                .mapToLong(File::length)
                .sum();
        Map<Resource, Double> held = new EnumMap<>(Map.of(
                Resource.HEAP_MB, gauges.heapMb(),
                Resource.DIRECT_MB, Gauges.valueIn(scrape, "jvm_memory_direct_bytes_used") / Gauges.MB,
                Resource.THREADS, Gauges.valueIn(scrape, "jvm_threads_current"),
                Resource.OPEN_FILES, Gauges.valueIn(scrape, "process_open_fds"),
                Resource.DISK_MB, (Folders.bytes(data) + bucketBytes) / Gauges.MB));
        held.replaceAll((resource, value) -> Math.round(value * 10) / 10.0);
        return held;
    }

    private static void assertFlat(String server, List<Map<Resource, Double>> samples) {
        for (Resource resource : Resource.values()) {
            double warm = median(samples, 1, resource);
            double last = median(samples, 2, resource);
            figure("%s, %s: %.1f after the warm-up, %.1f at the end", server, resource, warm, last);
            assertThat(last).as("%s of %s", resource, server).isLessThanOrEqualTo(warm + resource.allowedRise);
        }
    }

    private static double median(List<Map<Resource, Double>> samples, int third, Resource resource) {
        return samples.subList(third * SAMPLES_A_THIRD, (third + 1) * SAMPLES_A_THIRD).stream()
                .mapToDouble(sample -> sample.get(resource))
                .sorted()
                .toArray()[SAMPLES_A_THIRD / 2];
    }
}
