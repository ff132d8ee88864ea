package io.vela.simulator.bank;

import static org.assertj.core.api.Assertions.assertThat;

import io.vela.simulator.server.Seeds;
import io.vela.simulator.server.Trace;
import io.vela.testkit.Simulation;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Runs transactions on one server under seeded faults. It takes the same properties as the broker's simulation. */
class BankSimulationTest {
    @Test
    @Timeout(value = 12, unit = TimeUnit.HOURS)
    void eachOrderTakesEffectExactlyOnce() {
        LongAdder committed = new LongAdder();

        Seeds.tellEach(
                "bank", Long.getLong("vela.seeds", 25), (simulation, trace) -> committed.add(run(simulation, trace)));

        assertThat(committed.sum()).isPositive();
    }

    @Test
    void aSeedReplaysExactly() throws IOException {
        assertThat(storyOf(1)).hasSizeGreaterThan(500).isEqualTo(storyOf(1));
    }

    private static List<String> storyOf(long seed) throws IOException {
        try (Simulation simulation = new Simulation(seed)) {
            Trace trace = new Trace(simulation);
            trace.log("bank", run(simulation, trace), simulation.fingerprint());
            return trace.lines();
        }
    }

    private static long run(Simulation simulation, Trace trace) throws IOException {
        return new BankScenario(simulation, trace, new LoneSite(simulation, trace)).run();
    }
}
