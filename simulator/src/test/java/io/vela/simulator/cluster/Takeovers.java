package io.vela.simulator.cluster;

import io.vela.simulator.server.Milestone;
import io.vela.simulator.server.Milestones;
import java.util.HashMap;
import java.util.Map;

/** Sees topics change hands. Only its owner writes a topic's root record, so a new writer is a new owner. */
final class Takeovers {
    private static final String ROOTS = "topics/";

    private final Milestones milestones;
    private final Map<String, Session> lastWriters = new HashMap<>();

    Takeovers(Milestones milestones) {
        this.milestones = milestones;
    }

    void onWritten(String key, Session writer) {
        Session former = key.startsWith(ROOTS) ? lastWriters.put(key, writer) : null;
        if (former != null && !former.host.equals(writer.host)) {
            milestones.reach(Milestone.TAKEOVER);
            if (former.isStale()) {
                milestones.reach(Milestone.STALE_TAKEOVER);
            }
        }
    }
}
