package io.vela.simulator;

import io.vela.simulator.bank.BankScenario;
import io.vela.simulator.bank.LoneSite;
import io.vela.simulator.cluster.ClusterScenario;
import io.vela.simulator.cluster.FleetSite;
import io.vela.simulator.server.Seeds;
import java.util.Map;

/** The scenarios by their names. */
final class Scenarios {
    private Scenarios() {}

    static Seeds.Story named(String name) {
        return switch (name) {
            case "broker" -> (simulation, trace) -> new Scenario(simulation, trace, Map.of()).run();
            case "bank" ->
                (simulation, trace) -> new BankScenario(simulation, trace, new LoneSite(simulation, trace)).run();
            case "cluster" -> (simulation, trace) -> new ClusterScenario(simulation, trace.milestones()).run();
            case "cluster-bank" ->
                (simulation, trace) -> new BankScenario(simulation, trace, new FleetSite(simulation, trace)).run();
            default ->
                throw new IllegalArgumentException(
                        "There is no scenario " + name + ". Choose broker, bank, cluster or cluster-bank");
        };
    }
}
