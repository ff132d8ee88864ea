package io.vela.broker.control;

import java.io.IOException;
import java.util.List;
import java.util.Map;

/**
 * The figures of the topics that one broker has loaded, summed.
 *
 * @param messagesIn this and the next three count from when each topic was loaded, so they fall when one is unloaded
 * @param backlog in entries
 * @param coldBytes those that have a cold copy, with or without a hot one
 * @param remotes by the name of the other cluster
 * @param busiest by rate, then by backlog
 */
public record Pulse(
        long topics,
        long producers,
        long subscriptions,
        long consumers,
        long messagesIn,
        long messagesOut,
        long bytesIn,
        long bytesOut,
        long backlog,
        long hotBytes,
        long coldBytes,
        Map<String, Remote> remotes,
        List<Busy> busiest) {
    /** @param connected how many of the topics have a connection to it */
    public record Remote(long topics, long connected, long backlog, double rateOut, double rateIn) {
        public Remote plus(Remote other) {
            return new Remote(
                    topics + other.topics,
                    connected + other.connected,
                    backlog + other.backlog,
                    rateOut + other.rateOut,
                    rateIn + other.rateIn);
        }
    }

    public record Busy(String topic, double rateIn, double rateOut, long backlog, long bytes) {}

    /** What a broker offers to the others. */
    public interface Source {
        Pulse pulse() throws IOException;
    }
}
