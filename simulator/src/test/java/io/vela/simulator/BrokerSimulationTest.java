package io.vela.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import io.vela.simulator.server.Milestones;
import io.vela.simulator.server.Seeds;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Runs the broker under seeded faults. {@code -Dvela.seeds=N} chooses how many seeds, from {@code -Dvela.firstSeed};
 * {@code -Dvela.seed=S} replays one. A failure's whole story is in {@code target/broker-S.log}.
 */
class BrokerSimulationTest {

    @Test
    @Timeout(value = 12, unit = TimeUnit.HOURS)
    void noSeedBreaksAPromise() {
        Seeds.tellEach("broker", Long.getLong("vela.seeds", 40), Scenarios.named("broker"));
    }

    @Test
    void aSeedReplaysExactly() {
        List<List<String>> stories = List.of(storyOf(1), storyOf(2));

        assertThat(stories).doesNotHaveDuplicates().containsExactly(storyOf(1), storyOf(2));
        assertThat(stories.get(0).size() + stories.get(1).size()).isGreaterThan(500);
    }

    /** Left to the seeds the case is so rare that any change of the schedule can lose it, so the settings steer there. */
    @Test
    void someSeedRestoresAMergedSegmentWithUnackedMessages() {
        Map<String, String> manySmallSegments = Map.of(
                "managedLedgerMaxEntriesPerLedger", "1",
                "managedLedgerOffloadAutoTriggerSizeThresholdBytes", "0",
                "offloadSegmentSize", "256M",
                "ttlDurationDefaultInSeconds", "0");

        assertThat(LongStream.rangeClosed(1, 100).anyMatch(seed -> {
                    try (Scenario scenario = new Scenario(seed, manySmallSegments)) {
                        scenario.run();
                        return scenario.disaster().metMergedSegment()
                                && scenario.disaster().metUnacked();
                    }
                }))
                .isTrue();
    }

    @Test
    void aRemovedSyncIsCaught() {
        long caught = LongStream.rangeClosed(1, 10)
                .filter(seed -> failsWithoutSyncs(seed) && failureOf(seed).isEmpty())
                .count();
        assertThat(caught)
                .as("seeds that pass with the disk's syncs and fail without")
                .isGreaterThanOrEqualTo(5);
    }

    private static boolean failsWithoutSyncs(long seed) {
        try (Scenario scenario = new Scenario(seed)) {
            scenario.world().server().stores().disk().ignoreSyncs(true);
            scenario.run();
            return false;
        } catch (AssertionError caught) {
            return true;
        }
    }

    private static List<String> storyOf(long seed) {
        try (Scenario scenario = new Scenario(seed)) {
            scenario.run();
            World world = scenario.world();
            world.trace().log("scheduler", world.simulation().fingerprint());
            return world.trace().lines();
        }
    }

    private static Optional<AssertionError> failureOf(long seed) {
        return Seeds.failureOf("broker", seed, Scenarios.named("broker"), new Milestones());
    }
}
