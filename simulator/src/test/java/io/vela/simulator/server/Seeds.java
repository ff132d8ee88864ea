package io.vela.simulator.server;

import static org.junit.jupiter.api.Assertions.assertAll;

import io.vela.testkit.Simulation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;

/** Runs a simulation for each of some seeds, or for the one that {@code vela.seed} names. */
public final class Seeds {
    private static final int MAX_FAILURES_SHOWN = 10;

    public interface Run {
        void on(Simulation simulation) throws IOException;
    }

    public interface Story {
        void on(Simulation simulation, Trace trace) throws IOException;
    }

    private Seeds() {}

    public static void each(long count, Run run) {
        chosen(count).forEach(seed -> {
            try (Simulation simulation = new Simulation(seed)) {
                run.on(simulation);
            } catch (AssertionError | IOException | RuntimeException failure) {
                throw new AssertionError(failure.getMessage() + " (replay with -Dvela.seed=" + seed + ")", failure);
            }
        });
    }

    /** On all cores. The story of a seed that fails goes to {@code target/NAME-SEED.log}. */
    public static void tellEach(String name, long count, Story story) {

        List<AssertionError> failures = chosen(count)
                .parallel()
                .mapToObj(seed -> failureOf(name, seed, story, new Milestones()))
                .flatMap(Optional::stream)
                .limit(MAX_FAILURES_SHOWN)
                .toList();
        assertAll(failures.stream().map(failure -> () -> {
            throw failure;
        }));
    }

    /** A seed that fails is run again, to write down its story. */
    public static Optional<AssertionError> failureOf(String name, long seed, Story story, Milestones milestones) {
        try (Simulation simulation = new Simulation(seed)) {
            story.on(simulation, new Trace(simulation, milestones, false));
            return Optional.empty();
        } catch (AssertionError | IOException | RuntimeException failure) {
            return Optional.of(report(name, seed, retell(seed, story), failure));
        }
    }

    private static Trace retell(long seed, Story story) {
        Simulation simulation = new Simulation(seed);
        Trace trace = new Trace(simulation);
        try (simulation) {
            story.on(simulation, trace);
            trace.log("---", "the replay has passed, so something here does not follow from the seed");
        } catch (AssertionError | IOException | RuntimeException failure) {
            trace.log("---", failure);
        }
        return trace;
    }

    private static AssertionError report(String name, long seed, Trace trace, Throwable failure) {
        Path story = Path.of("target", name + "-" + seed + ".log");
        try {
            Files.createDirectories(story.getParent());
            Files.write(story, trace.lines());
        } catch (IOException e) {
            failure.addSuppressed(e);
        }
        return new AssertionError(
                failure.getMessage() + " (replay with -Dvela.seed=" + seed + "; see " + story + ")", failure);
    }

    private static LongStream chosen(long count) {
        Long only = Long.getLong("vela.seed");
        long first = only != null ? only : Long.getLong("vela.firstSeed", 1);
        return LongStream.range(first, first + (only != null ? 1 : count));
    }
}
