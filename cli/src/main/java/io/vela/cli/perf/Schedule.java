package io.vela.cli.perf;

import java.util.concurrent.TimeUnit;

/** Says when each message is due. Times are nanoseconds since the start. */
final class Schedule {
    /** How far a receiver may catch up, which makes good the time that its sleeps overrun. */
    private static final long RECEIVER_SLACK_NS = TimeUnit.MILLISECONDS.toNanos(10);

    private final double gapNs;
    private final long slackNs;
    private double nextNs;

    private Schedule(double perSecond, long slackNs) {
        this.gapNs = perSecond == 0 ? 0 : 1e9 / perSecond;
        this.slackNs = perSecond == 0 ? 0 : slackNs;
    }

    /** A stall does not move the later messages, so each of them shows its wait. A rate of 0 means at once. */
    static Schedule ofSender(double perSecond) {
        return new Schedule(perSecond, Long.MAX_VALUE);
    }

    /** Idle time earns no burst. */
    static Schedule ofReceiver(double perSecond) {
        return new Schedule(perSecond, RECEIVER_SLACK_NS);
    }

    synchronized long next(long nowNs) {
        double dueNs = Math.max(nextNs, (double) (nowNs - slackNs));
        nextNs = dueNs + gapNs;
        return (long) dueNs;
    }

    /** How long the next message has been due, if there is a rate. */
    synchronized long lagNs(long nowNs) {
        return gapNs == 0 ? 0 : Math.max(0, nowNs - (long) nextNs);
    }
}
