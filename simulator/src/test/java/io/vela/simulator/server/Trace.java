package io.vela.simulator.server;

import io.vela.testkit.Simulation;
import java.util.ArrayList;
import java.util.List;

/** The story of a run: for the report of a failure, and for comparing two runs. */
public final class Trace {
    private final Simulation simulation;
    private final List<String> lines = new ArrayList<>();

    private final Milestones milestones;
    private final boolean keepsLines;

    public Trace(Simulation simulation) {
        this(simulation, new Milestones(), true);
    }

    /** @param keepsLines false where nobody will read them, since making them is a good part of a run's work */
    Trace(Simulation simulation, Milestones milestones, boolean keepsLines) {
        this.simulation = simulation;
        this.milestones = milestones;
        this.keepsLines = keepsLines;
    }

    public Milestones milestones() {
        return milestones;
    }

    public void onFaultsStopped() {
        log("---", "the faults stop");
        milestones.onFaultsStopped();
    }

    public void log(Object who, Object... words) {
        if (!keepsLines) {
            return;
        }
        StringBuilder line =
                new StringBuilder().append(simulation.elapsedMs()).append(' ').append(who);
        for (Object word : words) {
            line.append(' ').append(word);
        }
        lines.add(line.toString());
    }

    public List<String> lines() {
        return lines;
    }
}
