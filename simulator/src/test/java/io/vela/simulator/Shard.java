package io.vela.simulator;

import io.vela.simulator.server.Milestones;
import io.vela.simulator.server.Seeds;
import io.vela.testkit.SimulationThreads;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Runs a range of seeds one after another, for {@code .ci/simulate} and {@code .ci/planted-bugs}. Its arguments are the
 * first seed, their count, the mix of scenarios, the number of failures at which to stop, and a file for the tally. It
 * exits with {@link #SOME_SEED_FAILED} if one did.
 */
public final class Shard {
    /** Not 1, with which Java ends when the shard itself is broken. */
    private static final int SOME_SEED_FAILED = 3;

    private static final int SEEDS_IN_A_REPORT = 250;
    private static final long PATIENCE_MINUTES = 5;

    private final ExecutorService threads = SimulationThreads.newPool();
    private final Tally tally = new Tally();
    private final List<String> rota = new ArrayList<>();
    private int failures;

    /** @param mix such as {@code bank=3,broker=1}, in which scenarios take turns by the seed's number */
    private Shard(String mix) {
        for (String share : mix.split(",", -1)) {
            String[] parts = share.split("=", 2);
            Scenarios.named(parts[0]);
            rota.addAll(Collections.nCopies(parts.length == 1 ? 1 : Integer.parseInt(parts[1]), parts[0]));
        }
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        Shard shard = new Shard(arguments[2]);
        shard.run(
                Long.parseLong(arguments[0]),
                Long.parseLong(arguments[1]),
                Long.parseLong(arguments[3]),
                Path.of(arguments[4]));
        System.exit(shard.failures == 0 ? 0 : SOME_SEED_FAILED);
    }

    private void run(long first, long count, long maxFailures, Path tallyFile)
            throws IOException, InterruptedException {
        long reported = 0;
        long reportedCpuMs = cpuMs();
        for (long done = 1; done <= count && failures < maxFailures; done++) {
            check(first + done - 1);
            if (done % SEEDS_IN_A_REPORT == 0 || done == count) {
                long cpuMs = cpuMs();
                System.out.printf(
                        "Seeds from %d: %d of %d run, %d failed, lately %d ms of CPU each%n",
                        first, done, count, failures, (cpuMs - reportedCpuMs) / (done - reported));
                Files.write(tallyFile, tally.lines());
                reported = done;
                reportedCpuMs = cpuMs;
            }
        }
    }

    private void check(long seed) throws InterruptedException {
        String scenario = rota.get(Math.floorMod(seed, rota.size()));
        Milestones milestones = new Milestones();
        Future<Optional<AssertionError>> run =
                threads.submit(() -> Seeds.failureOf(scenario, seed, Scenarios.named(scenario), milestones));
        try {
            run.get(PATIENCE_MINUTES, TimeUnit.MINUTES)
                    .ifPresentOrElse(
                            failure -> fail(scenario, seed, complaintOf(failure)),
                            () -> tally.add(scenario, milestones));
        } catch (ExecutionException e) {
            fail(scenario, seed, e.getCause().toString());
        } catch (TimeoutException e) {
            run.cancel(true);
            fail(scenario, seed, "It has not ended after " + PATIENCE_MINUTES + " real minutes");
        }
    }

    private void fail(String scenario, long seed, String complaint) {
        failures++;
        System.out.println(
                "FAILED " + scenario + " " + seed + ": " + complaint.strip().replaceAll("\\s+", " "));
    }

    /** The innermost cause says what was wrong, and the outermost when it showed. */
    private static String complaintOf(Throwable failure) {
        Throwable cause = failure;
        while (cause.getCause() != null) {
            cause = cause.getCause();
        }
        String complaint = failure.getMessage();
        return complaint.contains(String.valueOf(cause.getMessage())) ? complaint : complaint + ": " + cause;
    }

    private static long cpuMs() {
        return ProcessHandle.current()
                .info()
                .totalCpuDuration()
                .map(Duration::toMillis)
                .orElse(0L);
    }
}
