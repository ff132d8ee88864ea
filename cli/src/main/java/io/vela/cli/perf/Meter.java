package io.vela.cli.perf;

import org.HdrHistogram.Histogram;

/** Counts messages and their latencies, in memory that does not grow with them. Times are nanoseconds since the start. */
final class Meter {
    private static final int DIGITS = 3;

    private final long warmUpNs;
    private final Tally total = new Tally(0);
    private Tally interval = new Tally(0);
    private boolean warm;

    /** What happened in a stretch of time. */
    static final class Tally {
        final Histogram latenciesUs = new Histogram(DIGITS);
        final long startNs;
        long messages;
        long bytes;
        long failures;

        Tally(long startNs) {
            this.startNs = startNs;
        }

        private void add(int size, long latencyNs) {
            messages++;
            bytes += size;
            // A publisher's clock may be ahead of this one.
            latenciesUs.recordValue(Math.max(0, latencyNs / 1000));
        }
    }

    Meter(long warmUpNs) {
        this.warmUpNs = warmUpNs;
    }

    synchronized void onMessage(long nowNs, int size, long latencyNs) {
        if (!warm && nowNs >= warmUpNs) {
            warm = true;
            total.latenciesUs.reset();
        }
        total.add(size, latencyNs);
        interval.add(size, latencyNs);
    }

    /** Returns whether it is the first. */
    synchronized boolean onFailure() {
        interval.failures++;
        return total.failures++ == 0;
    }

    synchronized Tally endInterval(long nowNs) {
        Tally ended = interval;
        interval = new Tally(nowNs);
        return ended;
    }

    synchronized Tally total() {
        Tally copy = new Tally(0);
        copy.latenciesUs.add(total.latenciesUs);
        copy.messages = total.messages;
        copy.bytes = total.bytes;
        copy.failures = total.failures;
        return copy;
    }
}
