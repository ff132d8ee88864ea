package io.vela.broker.subscription;

import io.vela.broker.refusal.Refusal;
import io.vela.broker.wire.Member;
import io.vela.log.compaction.CompactedView;
import io.vela.log.cursor.Cursor;
import io.vela.log.entry.Entry;
import java.util.Arrays;
import java.util.BitSet;
import org.apache.pulsar.common.api.proto.BaseCommand;
import org.apache.pulsar.common.api.proto.CommandMessage;
import org.apache.pulsar.common.api.proto.CommandSubscribe;
import org.jspecify.annotations.Nullable;

/** A consumer that is attached to a subscription, or is about to be. Once made, it belongs to the topic's loop. */
public final class Subscriber {
    private final Member member;
    private final SubscribeRequest request;
    private final int partition;
    private final Traffic traffic = new Traffic();

    /** Null before it is attached and after it has left. */
    @Nullable
    Subscription subscription;

    boolean closed;
    /** Kept by {@link Outstanding}. */
    int unackedMessages;

    /** Kept by {@link Outstanding}. */
    Outstanding.@Nullable Delivery newestDelivery;

    /** The view as it was when this consumer began to read compacted. */
    @Nullable
    CompactedView firstView;

    /** Kept by {@link Outstanding}: how many hashes it has lost and then finished with. */
    long drainedHashes;

    private long permits;
    private long epoch;
    private boolean awaitingRoom;
    private boolean toldOfEnd;

    public Subscriber(Member member, SubscribeRequest request, int partition) {
        this.member = member;
        this.request = request;
        this.partition = partition;
        this.epoch = request.epoch();
    }

    public Member member() {
        return member;
    }

    public SubscribeRequest request() {
        return request;
    }

    public Traffic traffic() {
        return traffic;
    }

    public long permits() {
        return permits;
    }

    public int unackedMessages() {
        return unackedMessages;
    }

    public long drainedHashes() {
        return drainedHashes;
    }

    public int partition() {
        return partition;
    }

    /** From where on it gets the log's own entries, when it reads compacted and the topic has this view. */
    public long rawFrom(CompactedView view) {
        return firstView == null ? view.horizon() : Math.min(firstView.horizon(), view.horizon());
    }

    /** Its subscription, for a request that needs one. */
    public Subscription subscription() {
        if (subscription == null) {
            throw Refusal.Kind.CONSUMER_NOT_FOUND.because("The consumer is not attached to its topic");
        }
        return subscription;
    }

    public void onFlow(long morePermits) {
        permits += morePermits;
        if (subscription != null) {
            subscription.onFlow(this);
        }
    }

    /** Asks for the given entries again, or for all that are unacked if there are none. */
    public void onRedeliver(MessageIds ids, long newEpoch) {
        epoch = Math.max(epoch, newEpoch);
        if (subscription != null) {
            subscription.redeliver(this, ids);
        }
    }

    /** Whether it can take an entry now. If only its socket is in the way, dispatch resumes when that has drained. */
    boolean isReady() {
        if (permits <= 0) {
            return false;
        }
        if (member.outbox().hasRoom()) {
            return subscription == null || subscription.pace().admits();
        }
        if (!awaitingRoom) {
            awaitingRoom = true;
            member.outbox().whenRoom(() -> {
                awaitingRoom = false;
                if (subscription != null) {
                    subscription.dispatch();
                }
            });
        }
        return false;
    }

    /** Sends an entry, and returns how many of its messages are unacked. Permits count those. */
    int deliver(Entry entry, Cursor cursor) {
        CommandMessage message =
                member.outbox().begin(BaseCommand.Type.MESSAGE).setMessage().setConsumerId(member.id());
        message.setMessageId()
                .setLedgerId(entry.ledgerId())
                .setEntryId(entry.entryId())
                .setPartition(partition);
        int redeliveries = cursor.redeliveryCount(entry.offset());
        if (redeliveries > 0) {
            message.setRedeliveryCount(redeliveries);
        }
        if (epoch != SubscribeRequest.NO_EPOCH) {
            message.setConsumerEpoch(epoch);
        }
        int messages = entry.header().messageCount();
        subscription().onDelivered(messages);
        BitSet unacked = cursor.deliverableInBatch(entry.offset());
        if (unacked != null) {
            Arrays.stream(unacked.toLongArray()).forEach(message::addAckSet);
            messages = Math.min(messages, unacked.cardinality());
        }
        member.outbox().send(entry);
        permits -= messages;
        subscription().pace().take(messages, entry.body().readableBytes());
        traffic.onDelivery(entry, messages);
        subscription().traffic().onDelivery(entry, messages);
        return messages;
    }

    /** Tells a Failover consumer whether it is the one that gets the messages. */
    void announceActive(boolean active) {
        if (request.type() == CommandSubscribe.SubType.Failover) {
            member.outbox()
                    .begin(BaseCommand.Type.ACTIVE_CONSUMER_CHANGE)
                    .setActiveConsumerChange()
                    .setConsumerId(member.id())
                    .setIsActive(active);
            member.outbox().send();
        }
    }

    /** Says, once, that the topic is terminated and all of it is acked. */
    void announceEndOfTopic() {
        if (!toldOfEnd) {
            toldOfEnd = true;
            member.outbox()
                    .begin(BaseCommand.Type.REACHED_END_OF_TOPIC)
                    .setReachedEndOfTopic()
                    .setConsumerId(member.id());
            member.outbox().send();
        }
    }

    /** Has the client subscribe again. */
    public void evict() {
        member.forget().run();
        member.outbox()
                .begin(BaseCommand.Type.CLOSE_CONSUMER)
                .setCloseConsumer()
                .setConsumerId(member.id())
                .setRequestId(-1);
        member.outbox().send();
    }
}
