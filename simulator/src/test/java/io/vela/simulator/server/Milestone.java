package io.vela.simulator.server;

/** What a run can come to, and what a seed therefore may be said to have tested. */
public enum Milestone {
    OFFLOAD("a finished offload"),
    COLD_READ("a cold read"),
    COMPACTION("a finished compaction"),
    COMMIT("a committed transaction"),
    ABORT("an aborted transaction"),
    TAKEOVER("a takeover by another broker"),
    STALE_TAKEOVER("a takeover from a stale owner");

    private final String description;

    Milestone(String description) {
        this.description = description;
    }

    @Override
    public String toString() {
        return description;
    }
}
