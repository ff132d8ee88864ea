package io.vela.simulator.model;

import io.vela.log.entry.TransactionId;
import java.util.ArrayList;
import java.util.List;

/** A transaction, and what has become known of its outcome. */
public final class Deal {
    private final TransactionId id;
    private final List<Order> orders = new ArrayList<>();
    private boolean commitAsked;
    private boolean committed;
    private boolean aborted;
    private boolean outcomeSeen;
    private long confirmedAtMs = Long.MAX_VALUE;

    Deal(TransactionId id) {
        this.id = id;
    }

    public TransactionId id() {
        return id;
    }

    /** A commit carries these orders out. */
    public void onCommitAsked(List<Order> carriedOut) {
        commitAsked = true;
        orders.addAll(carriedOut);
    }

    /** Its client will never ask for a commit, or only after its time is up. */
    public void onForsaken() {
        if (!commitAsked) {
            aborted = true;
        }
    }

    /** @param evidence what shows it */
    public void onOutcome(boolean commit, String evidence) {
        if (commit ? aborted || !commitAsked : committed) {
            throw new Violation(evidence + ", though " + this + " is " + status());
        }
        if (commit && !committed) {
            orders.forEach(order -> order.carryOutIn(this));
        }
        outcomeSeen = true;
        committed = commit;
        aborted = !commit;
    }

    /** The coordinator has said that the commit is complete. */
    public void onConfirmed(long atMs) {
        confirmedAtMs = Math.min(confirmedAtMs, atMs);
    }

    public boolean isCommitted() {
        return committed;
    }

    /** Whether a broker has said so. */
    public boolean isSeenAborted() {
        return outcomeSeen && aborted;
    }

    boolean wasConfirmedBefore(long atMs) {
        return confirmedAtMs < atMs;
    }

    private String status() {
        return committed ? "committed" : aborted ? "aborted" : "undecided";
    }

    @Override
    public String toString() {
        return "transaction " + id;
    }
}
