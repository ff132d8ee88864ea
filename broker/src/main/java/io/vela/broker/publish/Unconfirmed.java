package io.vela.broker.publish;

import io.vela.log.entry.Entry;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/** The sends that a topic's log has and has not confirmed, oldest first, each with the replies that wait for its receipt. */
final class Unconfirmed {
    /** @param inDoubt runs instead of the reply if the log ends first, so that no request goes unanswered */
    private record Follower(Runnable reply, Runnable inDoubt) {}

    private static final class Waiting {
        final Send send;
        /** As it was charged. The log may have let go of the body by the time that this is given back. */
        final long cost;

        List<Follower> followers = List.of();

        Waiting(Send send) {
            this.send = send;
            this.cost = send.cost();
        }
    }

    private final ArrayDeque<Waiting> sends = new ArrayDeque<>(0);

    void add(Send send) {
        sends.add(new Waiting(send));
    }

    /** Runs the reply once every send that is here now has its receipt. */
    void thenReply(Runnable reply, Runnable inDoubt) {
        Waiting last = sends.peekLast();
        if (last == null) {
            reply.run();
            return;
        }
        if (last.followers.isEmpty()) {
            last.followers = new ArrayList<>(2);
        }
        last.followers.add(new Follower(reply, inDoubt));
    }

    /** Has the oldest send confirmed as this entry, then runs what waited for it. Returns its cost. */
    long confirmOldest(Entry entry, BiConsumer<Send, Entry> confirm) {
        Waiting oldest = sends.remove();
        confirm.accept(oldest.send, entry);
        oldest.followers.forEach(follower -> follower.reply.run());
        return oldest.cost;
    }

    /** For a log that confirms nothing more. Returns the cost of all. */
    long giveUp() {
        long cost = 0;
        for (Waiting each = sends.poll(); each != null; each = sends.poll()) {
            cost += each.cost;
            each.followers.forEach(follower -> follower.inDoubt.run());
        }
        return cost;
    }
}
