package io.vela.simulator.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.vela.simulator.bank.BankScenario;
import io.vela.simulator.server.Milestone;
import io.vela.simulator.server.Milestones;
import io.vela.simulator.server.Seeds;
import io.vela.simulator.server.Trace;
import io.vela.testkit.Simulation;
import java.io.IOException;
import java.util.EnumSet;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Runs transactions whose coordinators and topics are on different brokers. */
class ClusterBankSimulationTest {
    @Test
    @Timeout(value = 12, unit = TimeUnit.HOURS)
    void eachOrderTakesEffectExactlyOnce() {
        Seeds.tellEach("cluster-bank", Long.getLong("vela.seeds", 20), ClusterBankSimulationTest::run);
    }

    @Test
    void oneSeedMixesOffloadCompactionTransactionsAndTakeover() {
        assertThat(LongStream.rangeClosed(1, 20).anyMatch(seed -> {
                    Milestones milestones = new Milestones();
                    assertThat(Seeds.failureOf("cluster-bank", seed, ClusterBankSimulationTest::run, milestones))
                            .isEmpty();
                    return milestones.underFaults().equals(EnumSet.allOf(Milestone.class));
                }))
                .isTrue();
    }

    private static void run(Simulation simulation, Trace trace) throws IOException {
        new BankScenario(simulation, trace, new FleetSite(simulation, trace)).run();
    }
}
