package io.vela.broker.topic;

import io.vela.broker.control.Pulse;
import io.vela.broker.subscription.Subscription;
import io.vela.broker.wire.Meter;
import io.vela.log.ledger.Ledgers;
import io.vela.log.root.SealedLedger;
import java.io.IOException;
import java.util.Comparator;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.TreeMap;

/** Sums the figures of the loaded topics, in memory that does not grow with their number. */
public final class PulseTaker {
    private static final int BUSIEST = 10;
    private static final Comparator<Pulse.Busy> BY_ACTIVITY = Comparator.<Pulse.Busy>comparingDouble(
                    each -> each.rateIn() + each.rateOut())
            .thenComparingLong(Pulse.Busy::backlog)
            .thenComparingLong(Pulse.Busy::bytes);

    private final Map<String, Pulse.Remote> remotes = new TreeMap<>();
    private final PriorityQueue<Pulse.Busy> busiest = new PriorityQueue<>(BY_ACTIVITY);
    private final Meter in = new Meter();
    private final Meter out = new Meter();
    private long topics;
    private long producers;
    private long subscriptions;
    private long consumers;
    private long backlog;
    private long hotBytes;
    private long coldBytes;

    private PulseTaker() {}

    /** It blocks. The loops add to the sums in turn, each while this thread waits for it. */
    public static Pulse take(TopicTour tour) throws IOException {
        PulseTaker sums = new PulseTaker();
        tour.visit(sums::add, sums::rank);
        return new Pulse(
                sums.topics,
                sums.producers,
                sums.subscriptions,
                sums.consumers,
                sums.in.messages(),
                sums.out.messages(),
                sums.in.bytes(),
                sums.out.bytes(),
                sums.backlog,
                sums.hotBytes,
                sums.coldBytes,
                sums.remotes,
                sums.busiest.stream().sorted(BY_ACTIVITY.reversed()).toList());
    }

    private Pulse.Busy add(Topic topic) {
        topics++;
        producers += topic.intake().publishers().size();
        Meter stored = topic.intake().stored();
        in.record(stored.messages(), stored.bytes());
        Meter gone = topic.subscriptions().deliveredByDeleted();
        out.record(gone.messages(), gone.bytes());
        long ownBacklog = 0;
        double rateOut = 0;
        for (Subscription subscription : topic.subscriptions().all()) {
            Meter delivered = subscription.traffic().delivered;
            out.record(delivered.messages(), delivered.bytes());
            rateOut += delivered.messageRate();
            ownBacklog += subscription.backlog();
            subscriptions++;
            consumers += subscription.subscribers().size();
        }
        backlog += ownBacklog;
        ReplicationStatistics.of(topic)
                .forEach((cluster, link) -> remotes.merge(
                        cluster,
                        new Pulse.Remote(
                                1,
                                link.connected || link.inboundConnection != null ? 1 : 0,
                                link.replicationBacklog,
                                link.msgRateOut,
                                link.msgRateIn),
                        Pulse.Remote::plus));
        long bytes = topic.name().isPersistent() ? addStorage(topic.log().ledgers()) : 0;
        return new Pulse.Busy(topic.name().toString(), stored.messageRate(), rateOut, ownBacklog, bytes);
    }

    private long addStorage(Ledgers ledgers) {
        hotBytes += ledgers.open().bytes();
        for (SealedLedger ledger : ledgers.sealed()) {
            hotBytes += ledger.isHot() ? ledger.summary().bytes() : 0;
            coldBytes += ledger.cold() == null ? 0 : ledger.summary().bytes();
        }
        return ledgers.totalBytes();
    }

    private void rank(Pulse.Busy topic) {
        busiest.add(topic);
        if (busiest.size() > BUSIEST) {
            busiest.remove();
        }
    }
}
