package io.vela.broker.subscription;

import static java.util.Objects.requireNonNull;

import io.vela.broker.refusal.Refusal;
import io.vela.broker.wire.BrokerConfig;
import io.vela.broker.wire.Meter;
import io.vela.broker.wire.Pace;
import io.vela.log.compaction.CompactedView;
import io.vela.log.cursor.Cursor;
import io.vela.log.cursor.CursorChange;
import io.vela.log.cursor.OffsetSet;
import io.vela.log.ledger.Ledgers;
import io.vela.log.topic.TopicLog;
import io.vela.platform.Platform;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.pulsar.common.api.proto.CommandSubscribe;
import org.jspecify.annotations.Nullable;

/** A cursor with a name, and the consumers that read from it. */
public final class Subscription {
    private final Platform platform;
    private final BrokerConfig config;
    private final TopicLog log;
    private final UnackedLimits unackedLimits;
    private final String name;
    private final boolean durable;
    private final Cursor cursor;
    private final List<Subscriber> subscribers = new ArrayList<>(1);
    private final Traffic traffic = new Traffic();
    private final DispatchPace pace;
    private long unusedSinceMs;
    /** Kept by {@link Subscriptions}. */
    int seeksBegun;

    private final Meter dropped = new Meter();
    private final Meter expired = new Meter();
    private long lastExpiryMs;
    private long stampedFirstUnacked;
    private long lastAdvanceMs;
    private @Nullable Dispatcher dispatcher;
    private CommandSubscribe.@Nullable SubType type;
    private int largestBatch;

    Subscription(
            Platform platform,
            BrokerConfig config,
            TopicLog log,
            UnackedLimits unackedLimits,
            Pace topicPace,
            String name,
            boolean durable,
            Cursor cursor) {
        this.platform = platform;
        this.config = config;
        this.log = log;
        this.unackedLimits = unackedLimits;
        this.name = name;
        this.durable = durable;
        this.cursor = cursor;
        this.stampedFirstUnacked = cursor.firstUnacked();
        this.pace = new DispatchPace(new Pace(platform, log.loop()), topicPace, this::dispatch);
        this.unusedSinceMs = platform.monotonicMs();
    }

    public String name() {
        return name;
    }

    public boolean isDurable() {
        return durable;
    }

    public Cursor cursor() {
        return cursor;
    }

    public List<Subscriber> subscribers() {
        return Collections.unmodifiableList(subscribers);
    }

    public Traffic traffic() {
        return traffic;
    }

    /** For how long it has had no consumer, counting from the loading of its topic. */
    public long unusedMs() {
        return subscribers.isEmpty() ? platform.monotonicMs() - unusedSinceMs : 0;
    }

    /** How often it has had to wait for its own dispatch rate. */
    public long timesThrottled() {
        return pace.own().waits();
    }

    public Throttling throttledByOwnRate() {
        return pace.byOwnRate;
    }

    public Throttling throttledByTopicRate() {
        return pace.byTopicRate;
    }

    /** When its first unacked entry last became a later one; 0 if not since the topic was loaded. */
    public long lastAdvanceMs() {
        return lastAdvanceMs;
    }

    /** Gives a time to what has happened since the last call, which spares the busy paths the clock. */
    public void stamp(long nowMs) {
        traffic.stampDeliveries(nowMs);
        subscribers.forEach(subscriber -> subscriber.traffic().stampDeliveries(nowMs));
        lastAdvanceMs = cursor.firstUnacked() > stampedFirstUnacked ? nowMs : lastAdvanceMs;
        stampedFirstUnacked = cursor.firstUnacked();
    }

    /** Null while it has no consumer. */
    @Nullable
    Dispatcher dispatcherIfAny() {
        return dispatcher;
    }

    DispatchPace pace() {
        return pace;
    }

    /** The type of its consumers, or of the last that it had since the topic was loaded. */
    public Optional<CommandSubscribe.SubType> type() {
        return Optional.ofNullable(type);
    }

    public long readOffset() {
        return dispatcher == null ? cursor.firstUnacked() : Math.max(cursor.firstUnacked(), dispatcher.readOffset());
    }

    /** How many entries are not wholly acked. */
    public long backlog() {
        long endOffset = log.ledgers().endOffset();
        CompactedView view = log.compactor().view();
        // What compaction has removed is acked only when a consumer comes to it. Until then this is an upper bound.
        return cursor.readsCompacted() && !hasNextInLog()
                ? Math.min(cursor.backlog(endOffset), view.state().entries() + endOffset - view.horizon())
                : cursor.backlog(endOffset);
    }

    /** How many of those are not due yet. Only shared subscriptions wait for that. */
    public long delayed() {
        return type == CommandSubscribe.SubType.Exclusive || type == CommandSubscribe.SubType.Failover
                ? 0
                : cursor.unackedAmong(log.delays().waiting()).size();
    }

    /** The messages of a non-persistent topic that no consumer could take. */
    public Meter dropped() {
        return dropped;
    }

    public Meter expired() {
        return expired;
    }

    /** 0 if nothing has expired since the topic was loaded. */
    public long lastExpiryMs() {
        return lastExpiryMs;
    }

    public boolean isBlocked(Subscriber subscriber) {
        return unackedLimits.blocksConsumer(subscriber.unackedMessages);
    }

    public boolean isBlocked() {
        return unackedLimits.blocksSubscription(
                subscribers.stream().mapToLong(Subscriber::unackedMessages).sum());
    }

    public DispatchView view() {
        return dispatcher == null ? DispatchView.IDLE : dispatcher.view();
    }

    /** Acks the entries below an offset, apart from delayed ones whose own time to live is not over. Returns how many. */
    public long expireBelow(long offset) {
        OffsetSet range = new OffsetSet();
        // The age of what only a compacted view still has is not known here, so that stays.
        range.addRange(
                log.ledgers().nextStored(cursor.firstUnacked()),
                Math.min(offset, log.ledgers().visibleEnd()));
        range.removeAll(log.delays().guarded());
        OffsetSet old = cursor.unackedAmong(range);
        long count = old.size();
        if (count > 0) {
            old.split().forEach(part -> cursor.change(new CursorChange.AckedSet(part)));
            expired.record(count, 0);
            lastExpiryMs = platform.nowMs();
            onCursorMoved();
        }
        return count;
    }

    /** Counts what the log no longer has as acked, and delivers what it can. */
    public void skipGaps() {
        log.ledgers().skipGaps(cursor);
        onCursorMoved();
    }

    /** Acks all entries below an offset, whoever holds them. */
    public void skipBelow(long offset) {
        if (offset > cursor.firstUnacked()) {
            cursor.change(new CursorChange.AckedBelow(offset));
            onCursorMoved();
        }
    }

    /** Acks entries or parts of them. Ids of entries that are not stored are passed over. */
    public void ack(Subscriber subscriber, MessageIds ids) {
        checkBits(ids);
        long[] whole = new long[ids.size()];
        int wholeCount = 0;
        for (int i = 0; i < ids.size(); i++) {
            long offset = offsetOf(subscriber, ids, i);
            if (offset == Ledgers.NOT_STORED || cursor.isAcked(offset)) {
                continue;
            }
            BitSet unacked = ids.unackedInBatch(i);
            if (unacked == null) {
                whole[wholeCount++] = offset;
            } else {
                cursor.change(new CursorChange.AckedInBatch(offset, unacked));
                dispatcher().onAcked(offset);
            }
        }
        if (wholeCount > 0) {
            cursor.change(
                    new CursorChange.Acked(wholeCount == whole.length ? whole : Arrays.copyOf(whole, wholeCount)));
            for (int i = 0; i < wholeCount; i++) {
                dispatcher().onAcked(whole[i]);
            }
        }
        afterAck(subscriber, ids.size());
    }

    /** Acks everything up to and including the one id. */
    public void ackThrough(Subscriber subscriber, MessageIds ids) {
        checkCumulative(ids);
        checkBits(ids);
        long offset = offsetOf(subscriber, ids, 0);
        long before = cursor.firstUnacked();
        if (offset != Ledgers.NOT_STORED && offset >= before) {
            BitSet unacked = ids.unackedInBatch(0);
            cursor.change(new CursorChange.AckedBelow(unacked == null ? offset + 1 : offset));
            if (unacked != null) {
                cursor.change(new CursorChange.AckedInBatch(offset, unacked));
            }
        }
        afterAck(subscriber, Math.toIntExact(Math.min(Integer.MAX_VALUE, cursor.firstUnacked() - before)));
    }

    public TransactionalAcks inTransactions() {
        return new TransactionalAcks(this);
    }

    /** Completes once the cursor is durable as it is now. */
    public CompletableFuture<?> sync() {
        return durable ? log.sync() : CompletableFuture.completedFuture(true);
    }

    void add(Subscriber subscriber) {
        CommandSubscribe.SubType wanted = subscriber.request().type();
        if (dispatcher == null) {
            dispatcher = Dispatcher.of(
                    new DispatchContext(platform, config, log, cursor, unackedLimits, this::dispatch),
                    subscriber.request());
            type = wanted;
        } else if (type != wanted) {
            throw Refusal.Kind.CONSUMER_BUSY.because("Subscription is of different type: its consumers are " + type);
        }
        try {
            dispatcher.add(subscriber);
        } catch (Refusal refusal) {
            if (subscribers.isEmpty()) {
                closeDispatcher();
            }
            throw refusal;
        }
        subscribers.add(subscriber);
        subscriber.subscription = this;
    }

    void remove(Subscriber subscriber) {
        subscriber.subscription = null;
        subscribers.remove(subscriber);
        if (subscribers.isEmpty()) {
            closeDispatcher();
        } else {
            dispatcher().remove(subscriber);
            dispatch();
        }
    }

    /** Has all consumers subscribe again, which makes them drop what they hold. */
    void evictAll() {
        for (Subscriber subscriber : subscribers) {
            subscriber.subscription = null;
            subscriber.closed = true;
            subscriber.evict();
        }
        subscribers.clear();
        closeDispatcher();
    }

    void dispatch() {
        if (dispatcher != null) {
            dispatcher.dispatch();
            if (log.isTerminated() && backlog() == 0) {
                subscribers.forEach(Subscriber::announceEndOfTopic);
            }
        }
    }

    /** Delivers what it can of the new messages, and then counts all of them as acked. */
    void dispatchOrDrop(long messages) {
        long before = traffic.delivered.messages();
        dispatch();
        dropped.record(messages - (traffic.delivered.messages() - before), 0);
        skipBelow(log.ledgers().endOffset());
    }

    void onDue(OffsetSet offsets) {
        if (dispatcher != null) {
            dispatcher.onDue(offsets);
            dispatch();
        }
    }

    long wantedFrom() {
        return dispatcher == null ? Long.MAX_VALUE : Math.max(cursor.firstUnacked(), dispatcher.wantedFrom());
    }

    void onFlow(Subscriber subscriber) {
        long nowMs = platform.nowMs();
        subscriber.traffic().onFlow(nowMs);
        traffic.onFlow(nowMs);
        dispatcher().onPermits(subscriber);
        dispatch();
    }

    void redeliver(Subscriber subscriber, MessageIds ids) {
        long[] offsets = new long[ids.size()];
        Arrays.setAll(offsets, i -> ids.offset(i, log.ledgers()));
        long messages = dispatcher().redeliver(subscriber, offsets);
        subscriber.traffic().redelivered.record(messages, 0);
        traffic.redelivered.record(messages, 0);
        dispatch();
    }

    void onTick(long nowMs) {
        // Only a reader can meet a gap that it has not acked, since it does not hold deletion back.
        if (!hasNextInLog()) {
            skipGaps();
        }
        stamp(nowMs);
    }

    void sample(double elapsedSeconds) {
        dropped.sample(elapsedSeconds);
        expired.sample(elapsedSeconds);
        traffic.sample(elapsedSeconds);
        subscribers.forEach(subscriber -> subscriber.traffic().sample(elapsedSeconds));
    }

    void checkCumulative(MessageIds ids) {
        if (ids.size() != 1 || !dispatcher().allowsCumulativeAcks()) {
            throw Refusal.Kind.BAD_REQUEST.because(
                    "A cumulative ack has one message id, and is not for " + type + " subscriptions");
        }
    }

    private boolean hasNextInLog() {
        return log.ledgers().nextStored(cursor.firstUnacked()) == cursor.firstUnacked();
    }

    /** A consumer that reads compacted also acks entries whose ledgers are gone, and that a newer view may lack. */
    long offsetOf(Subscriber subscriber, MessageIds ids, int index) {
        long offset = ids.offset(index, log.ledgers());
        CompactedView firstView = subscriber.firstView;
        return offset != Ledgers.NOT_STORED || firstView == null
                ? offset
                : Math.max(
                        firstView.offsetOf(ids.position(index)),
                        log.compactor().view().offsetOf(ids.position(index)));
    }

    void onDelivered(int messagesInBatch) {
        largestBatch = Math.max(largestBatch, messagesInBatch);
    }

    void checkBits(MessageIds ids) {
        ids.checkBitsWithin(largestBatch);
    }

    void afterAck(Subscriber subscriber, int count) {
        long nowMs = platform.nowMs();
        subscriber.traffic().onAck(count, nowMs);
        traffic.onAck(count, nowMs);
        dispatch();
    }

    private void onCursorMoved() {
        if (dispatcher != null) {
            dispatcher.onCursorMoved();
            dispatch();
        }
    }

    private void closeDispatcher() {
        if (dispatcher != null) {
            dispatcher.close();
            dispatcher = null;
            unusedSinceMs = platform.monotonicMs();
        }
    }

    private Dispatcher dispatcher() {
        return requireNonNull(dispatcher, "A subscription with a consumer has a dispatcher");
    }
}
