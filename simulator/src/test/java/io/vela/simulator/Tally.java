package io.vela.simulator;

import io.vela.simulator.server.Milestone;
import io.vela.simulator.server.Milestones;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Counts the seeds of each scenario that have passed, and what they came to. */
final class Tally {
    private static final Set<Milestone> MIXED = EnumSet.complementOf(EnumSet.of(Milestone.STALE_TAKEOVER));

    private static final class Count {
        long inWholeRun;
        long underFaults;
    }

    private final Map<String, Count> counts = new LinkedHashMap<>();

    void add(String scenario, Milestones milestones) {
        count(scenario + ": seeds that passed", milestones, any -> true);
        for (Milestone milestone : Milestone.values()) {
            count(scenario + ": with " + milestone, milestones, reached -> reached.contains(milestone));
        }
        count(scenario + ": with all but the stale owner", milestones, reached -> reached.containsAll(MIXED));
        count(scenario + ": with all", milestones, reached -> reached.size() == Milestone.values().length);
    }

    /** Each has a label and two counts, with tabs between them, so that those of several shards can be added up. */
    List<String> lines() {
        return counts.entrySet().stream()
                .map(row -> row.getKey() + "\t" + row.getValue().inWholeRun + "\t" + row.getValue().underFaults)
                .toList();
    }

    private void count(String label, Milestones milestones, Predicate<Set<Milestone>> counted) {
        Count count = counts.computeIfAbsent(label, unused -> new Count());
        count.inWholeRun += counted.test(milestones.inWholeRun()) ? 1 : 0;
        count.underFaults += counted.test(milestones.underFaults()) ? 1 : 0;
    }
}
