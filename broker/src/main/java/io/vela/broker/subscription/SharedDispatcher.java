package io.vela.broker.subscription;

import io.vela.broker.subscription.Outstanding.Delivery;
import io.vela.log.cursor.Cursor;
import io.vela.log.cursor.CursorChange;
import io.vela.log.cursor.OffsetSet;
import io.vela.log.entry.Entry;
import io.vela.log.read.EntrySource;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * For Shared and Key_Shared subscriptions. An unacked entry is in exactly one place: ahead of the head, in the delay
 * index, in {@link #replay}, {@link Waiting} for its consumer, or {@link Outstanding}.
 *
 * <p>The order of a key holds because each pass routes all of the replay before it serves a line, and serves a line
 * before it gives that consumer anything new. A consumer that stalls holds nobody up, since the head reads on past its
 * entries.
 */
final class SharedDispatcher implements Dispatcher {
    private final DispatchContext context;
    private final Cursor cursor;
    private final KeyRouting routing;
    private final Turns turns = new Turns(this::isReady);
    private final Chunks chunks;
    private final ReadHead head;
    /** Entries behind the head that were given back or have fallen due. */
    private final OffsetSet replay = new OffsetSet();
    /** Apart from the head's, so that a redelivery does not cost a subscription that is catching up its place. */
    private final EntrySource replaySource;

    private final Waiting waiting;
    private final Outstanding outstanding;

    SharedDispatcher(DispatchContext context, KeyRouting routing) {
        this.context = context;
        this.cursor = context.cursor();
        this.routing = routing;
        this.outstanding = new Outstanding(routing, this::onHashFreed);

        this.head =
                new ReadHead(cursor, context.newSource(), context.log().delays().waiting());
        this.replaySource = context.newSource();
        this.waiting = new Waiting(context);
        this.chunks = new Chunks(cursor, outstanding, waiting);
    }

    @Override
    public void add(Subscriber subscriber) {
        routing.add(subscriber);
        turns.add(subscriber);
        waiting.reroute(this::reroute);
    }

    @Override
    public void remove(Subscriber subscriber) {
        routing.remove(subscriber);
        turns.remove(subscriber);

        for (long offset : outstanding.heldBy(subscriber)) {
            takeBack(offset);
        }
        // Only its own hashes have new owners, and their entries are in its line or parked.
        waiting.closeLineOf(subscriber, this::reroute);
        for (int hash : waiting.parkedHashes()) {
            Subscriber owner = freeOwnerOf(hash);
            if (owner != null) {
                waiting.unpark(hash, owner);
            }
        }
    }

    @Override
    public void onPermits(Subscriber subscriber) {
        turns.add(subscriber);
        waiting.wake(subscriber);
    }

    @Override
    public void dispatch() {
        if (!routeReplay()) {
            return;
        }
        if (waiting.size() > 0) {
            waiting.linesToServe().forEach(this::serve);
        }
        for (Subscriber next = turns.peek();
                next != null && waiting.size() < context.config().maxWaitingEntries();
                next = turns.peek()) {
            Entry entry = head.peek();
            if (entry == null) {
                return;
            }
            head.advance();
            route(entry, next);
        }
    }

    @Override
    public long redeliver(Subscriber subscriber, long[] offsets) {
        long messages = 0;
        boolean followed = false;
        for (long offset : offsets.length == 0 ? outstanding.heldBy(subscriber) : offsets) {
            Delivery delivery = outstanding.get(offset);
            if (delivery != null && delivery.holder().equals(subscriber)) {
                messages += delivery.messages();
                cursor.change(new CursorChange.Redelivered(offset, cursor.redeliveryCount(offset) + 1));
                takeBack(offset);
                followed |= chunks.isFollowed(offset);
            }
        }
        if (followed) {
            waiting.reroute(this::reroute);
        }
        return messages;
    }

    @Override
    public void giveBack(long[] offsets) {
        boolean followed = false;
        for (long offset : offsets) {
            if (offset < head.offset() && !cursor.isAcked(offset) && !waiting.contains(offset)) {
                cursor.change(new CursorChange.Redelivered(offset, cursor.redeliveryCount(offset) + 1));
                takeBack(offset);
                followed |= chunks.isFollowed(offset);
            }
        }
        if (followed) {
            waiting.reroute(this::reroute);
        }
    }

    @Override
    public void onAcked(long offset) {
        settle(offset);
        if (chunks.isFollowed(offset)) {
            waiting.reroute(this::reroute);
        }
    }

    @Override
    public void onCursorMoved() {
        for (long offset : outstanding.offsets()) {
            settle(offset);
        }
        replay.removeBelow(cursor.firstUnacked());
        waiting.reroute(this::reroute);
    }

    @Override
    public void onDue(OffsetSet offsets) {
        for (long offset = offsets.nextPresent(0); offset < head.offset(); offset = offsets.nextPresent(offset + 1)) {
            // Another subscription may have put it back into the index, after the clock was set back.
            if (!cursor.isAcked(offset) && outstanding.get(offset) == null && !waiting.contains(offset)) {
                replay.add(offset);
            }
        }
    }

    @Override
    public boolean allowsCumulativeAcks() {
        return false;
    }

    @Override
    public long readOffset() {
        return head.offset();
    }

    @Override
    public long wantedFrom() {
        return Math.min(head.offset(), waiting.firstInLine());
    }

    @Override
    public DispatchView view() {
        return new DispatchView(null, replay.size() + waiting.size(), routing.ranges(), outstanding.draining());
    }

    @Override
    public void close() {
        head.close();
        replaySource.close();
        waiting.close();
    }

    private void settle(long offset) {
        BitSet unacked = cursor.unackedInBatch(offset);
        Delivery delivery = unacked == null ? null : outstanding.get(offset);
        if (unacked != null && delivery != null) {
            outstanding.put(
                    offset,
                    new Delivery(
                            delivery.holder(),
                            Math.min(delivery.messages(), unacked.cardinality()),
                            delivery.heldHash()));
        } else if (cursor.isAcked(offset)) {
            outstanding.remove(offset);
            replay.remove(offset);
        }
    }

    /** Says whether it got through all of it. */
    private boolean routeReplay() {
        while (!replay.isEmpty()) {
            long offset = replay.nextPresent(0);
            if (isWanted(offset)) {
                Subscriber next = turns.peek();
                Entry entry = next == null ? null : replaySource.get(offset);
                if (next == null || entry == null) {
                    return false;
                }
                route(entry, next);
            }
            replay.remove(offset);
        }
        return true;
    }

    private void serve(Waiting.Line line) {
        while (!line.offsets.isEmpty() && isReady(line.subscriber)) {
            long offset = line.offsets.nextPresent(0);
            if (isWanted(offset)) {
                Entry entry = waiting.entryOf(line, offset);
                if (entry == null) {
                    return;
                }
                deliver(entry, Chunk.of(entry), line.subscriber, routing.hashOf(entry));
            }
            waiting.take(line, offset);
        }
    }

    /** @param next whose turn it is, should the entry be for anyone */
    private void route(Entry entry, Subscriber next) {
        Chunk chunk = Chunk.of(entry);
        if (entry.header().deliverAtMs() != 0 && isEarly(entry, chunk)) {
            context.log().delays().add(entry);
            return;
        }
        long offset = entry.offset();
        if (chunk != null && !chunks.admit(chunk, offset)) {
            cursor.change(new CursorChange.Acked(new long[] {offset}));
            return;
        }
        int hash = routing.hashOf(entry);
        Subscriber receiver = chunk == null ? null : chunks.receiverOf(chunk, offset);
        if (receiver == null && hash == KeyRouting.NO_HASH) {
            deliver(entry, chunk, next, hash);
            turns.pass();
            return;
        }
        if (receiver == null) {
            receiver = freeOwnerOf(hash);
        }
        if (receiver != null && !waiting.hasLine(receiver) && isReady(receiver)) {
            deliver(entry, chunk, receiver, hash);
            return;
        }
        int hint = chunk == null ? hash : KeyRouting.NO_HASH;
        if (receiver == null) {
            waiting.park(hash, offset, hint);
        } else {
            waiting.queue(receiver, offset, hint);
        }
        if (chunk != null) {
            chunks.onHeldUp(chunk, offset);
        }
    }

    /** A chunk that is due still waits while its start may be in the index, or it would be taken for an orphan. */
    private boolean isEarly(Entry entry, @Nullable Chunk chunk) {
        return entry.header().deliverAtMs() > context.platform().nowMs()
                || (chunk != null && context.log().delays().hasAlarmBefore(entry));
    }

    private void reroute(long offset, int hint) {
        if (cursor.isAcked(offset)) {
            return;
        }
        Subscriber owner = hint == KeyRouting.NO_HASH ? null : freeOwnerOf(hint);
        if (hint == KeyRouting.NO_HASH) {
            replay.add(offset);
        } else if (owner == null) {
            waiting.park(hint, offset, hint);
        } else {
            waiting.queue(owner, offset, hint);
        }
    }

    private void deliver(Entry entry, @Nullable Chunk chunk, Subscriber receiver, int hash) {
        int messages = receiver.deliver(entry, cursor);
        // Half a message cannot be acked, so it must not count towards a limit that would hold back the other half.
        boolean complete = chunk == null || chunk.last();
        outstanding.put(
                entry.offset(),
                new Delivery(receiver, complete ? messages : 0, routing.keepsOrder() ? hash : KeyRouting.NO_HASH));
    }

    /** The owner of a hash, unless it has none or a former owner still holds some of it. */
    private @Nullable Subscriber freeOwnerOf(int hash) {
        Subscriber owner = routing.ownerOf(hash);
        Subscriber holder = outstanding.holderOf(hash);
        return holder == null || holder.equals(owner) ? owner : null;
    }

    private void onHashFreed(int hash) {
        Subscriber owner = waiting.hasParked(hash) ? routing.ownerOf(hash) : null;
        if (owner != null) {
            waiting.unpark(hash, owner);
        }
    }

    private boolean isReady(Subscriber subscriber) {
        return !context.unacked().blocksConsumer(subscriber.unackedMessages)
                && !context.unacked().blocksSubscription(outstanding.messages())
                && subscriber.isReady();
    }

    private boolean isWanted(long offset) {
        return !cursor.isAcked(offset) && !cursor.isSpokenFor(offset) && replaySource.nextStored(offset) == offset;
    }

    private void takeBack(long offset) {
        outstanding.remove(offset);
        replay.add(offset);
    }
}
