package io.vela.broker.subscription;

import io.vela.broker.refusal.Refusal;
import io.vela.log.cursor.OffsetSet;

/** Decides which consumer gets which entry. A subscription has one while it has consumers, all of one type. */
interface Dispatcher extends AutoCloseable {
    static Dispatcher of(DispatchContext context, SubscribeRequest first) {
        context.readCompacted(first.readCompacted());
        return switch (first.type()) {
            case Exclusive, Failover -> new SingleActiveDispatcher(context);
            case Shared -> new SharedDispatcher(context, KeyRouting.NONE);
            case Key_Shared ->
                new SharedDispatcher(
                        context, new HashOwners(first.keys(), context.config().consistentHashing()));
        };
    }

    /** @throws Refusal if this type of subscription has no place for it */
    void add(Subscriber subscriber);

    void remove(Subscriber subscriber);

    /** The consumer has asked for more. */
    default void onPermits(Subscriber subscriber) {}

    /** Delivers all that can be delivered now. */
    void dispatch();

    /** Takes back what a consumer was given: these entries, or all if there are none. Returns how many messages. */
    long redeliver(Subscriber subscriber, long[] offsets);

    /** The acks of these entries were aborted, so they are to be delivered again. */
    void giveBack(long[] offsets);

    /** The cursor has changed at this offset. */
    default void onAcked(long offset) {}

    /** The cursor has changed anywhere. */
    default void onCursorMoved() {}

    /** These delayed entries have fallen due. */
    default void onDue(OffsetSet offsets) {}

    boolean allowsCumulativeAcks();

    /** Where the entries begin that it has not looked at. */
    long readOffset();

    /** Where the entries begin that it is likely to ask for soon. */
    default long wantedFrom() {
        return readOffset();
    }

    DispatchView view();

    @Override
    void close();
}
