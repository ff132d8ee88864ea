package io.vela.simulator.server;

import io.vela.log.LogName;
import io.vela.log.cold.ColdEvents;
import java.util.EnumSet;
import java.util.Set;

/** The milestones that one run has reached. */
public final class Milestones implements ColdEvents {
    private final Set<Milestone> reached = EnumSet.noneOf(Milestone.class);
    private Set<Milestone> beforeCalm = reached;

    public void reach(Milestone milestone) {
        reached.add(milestone);
    }

    public void onFaultsStopped() {
        beforeCalm = Set.copyOf(reached);
    }

    public Set<Milestone> inWholeRun() {
        return Set.copyOf(reached);
    }

    public Set<Milestone> underFaults() {
        return Set.copyOf(beforeCalm);
    }

    @Override
    public void onOffloaded(LogName topic, long bytes) {
        reach(Milestone.OFFLOAD);
    }

    @Override
    public void onBlockWanted(LogName topic, boolean hit) {
        reach(Milestone.COLD_READ);
    }
}
