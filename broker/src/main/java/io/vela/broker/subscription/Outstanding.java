package io.vela.broker.subscription;

import com.carrotsearch.hppc.IntObjectHashMap;
import com.carrotsearch.hppc.LongArrayList;
import com.carrotsearch.hppc.LongObjectHashMap;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The entries that consumers of a shared subscription hold. All counts of unacked messages follow from it, and so does
 * who holds each key hash.
 */
final class Outstanding {
    /** One consumer's deliveries are linked, so that finding them costs nothing for those of the others. */
    static final class Delivery {
        private final Subscriber holder;
        private final int messages;
        private final int heldHash;
        private long offset;
        private @Nullable Delivery older;
        private @Nullable Delivery newer;

        /** @param heldHash the hash that nobody else may get meanwhile, or {@link KeyRouting#NO_HASH} */
        Delivery(Subscriber holder, int messages, int heldHash) {
            this.holder = holder;
            this.messages = messages;
            this.heldHash = heldHash;
        }

        Subscriber holder() {
            return holder;
        }

        int messages() {
            return messages;
        }

        int heldHash() {
            return heldHash;
        }
    }

    private static final class Hold {
        final Subscriber holder;
        int entries;

        Hold(Subscriber holder) {
            this.holder = holder;
        }
    }

    private final LongObjectHashMap<Delivery> deliveries = new LongObjectHashMap<>();
    private final IntObjectHashMap<Hold> holds = new IntObjectHashMap<>(0);
    private final IntConsumer onHashFreed;
    private final KeyRouting routing;
    private long messages;

    Outstanding(KeyRouting routing, IntConsumer onHashFreed) {
        this.routing = routing;
        this.onHashFreed = onHashFreed;
    }

    long messages() {
        return messages;
    }

    @Nullable
    Delivery get(long offset) {
        return deliveries.get(offset);
    }

    @Nullable
    Subscriber holderOf(int hash) {
        Hold hold = holds.get(hash);
        return hold == null ? null : hold.holder;
    }

    void put(long offset, Delivery delivery) {
        delivery.offset = offset;
        link(delivery);
        count(delivery, 1);
        forget(deliveries.put(offset, delivery));
    }

    void remove(long offset) {
        forget(deliveries.remove(offset));
    }

    /** In order. */
    long[] offsets() {
        return sorted(deliveries.keys().toArray());
    }

    /** In order. */
    long[] heldBy(Subscriber subscriber) {
        LongArrayList offsets = new LongArrayList();
        for (Delivery delivery = subscriber.newestDelivery; delivery != null; delivery = delivery.older) {
            offsets.add(delivery.offset);
        }
        return sorted(offsets.toArray());
    }

    /** For each consumer, the hashes that it holds but does not own, and how many entries of each. */
    Map<Subscriber, Map<Integer, Integer>> draining() {
        Map<Subscriber, Map<Integer, Integer>> draining = new LinkedHashMap<>();
        for (var hold : holds) {
            if (!hold.value.holder.equals(routing.ownerOf(hold.key))) {
                draining.computeIfAbsent(hold.value.holder, unused -> new TreeMap<>())
                        .put(hold.key, hold.value.entries);
            }
        }
        return draining;
    }

    private static long[] sorted(long[] offsets) {
        Arrays.sort(offsets);
        return offsets;
    }

    private static void link(Delivery delivery) {
        delivery.older = delivery.holder.newestDelivery;
        if (delivery.older != null) {
            delivery.older.newer = delivery;
        }
        delivery.holder.newestDelivery = delivery;
    }

    private void forget(@Nullable Delivery delivery) {
        if (delivery == null) {
            return;
        }
        if (delivery.older != null) {
            delivery.older.newer = delivery.newer;
        }
        if (delivery.newer != null) {
            delivery.newer.older = delivery.older;
        } else {
            delivery.holder.newestDelivery = delivery.older;
        }
        count(delivery, -1);
    }

    private void count(Delivery delivery, int sign) {
        delivery.holder.unackedMessages += sign * delivery.messages;
        messages += (long) sign * delivery.messages;
        if (delivery.heldHash != KeyRouting.NO_HASH) {
            Hold hold = holds.get(delivery.heldHash);
            if (hold == null) {
                hold = new Hold(delivery.holder);
                holds.put(delivery.heldHash, hold);
            }
            hold.entries += sign;
            if (hold.entries == 0) {
                holds.remove(delivery.heldHash);
                if (!hold.holder.equals(routing.ownerOf(delivery.heldHash))) {
                    hold.holder.drainedHashes++;
                }
                onHashFreed.accept(delivery.heldHash);
            }
        }
    }
}
