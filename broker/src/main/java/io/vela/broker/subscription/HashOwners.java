package io.vela.broker.subscription;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vela.broker.refusal.Refusal;
import io.vela.log.entry.Entry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The owners of a Key_Shared subscription's hashes. Sticky consumers claim ranges. Others get points on a ring, each of
 * which owns the hashes up to it, so that a consumer who comes or goes moves only its own share.
 */
final class HashOwners implements KeyRouting {
    private static final int POINTS_PER_CONSUMER = 100;

    /** Stored under the last hash that it covers. A point on the ring reaches back to the point before. */
    private record Claim(int first, Subscriber owner) {}

    private final KeyPolicy policy;
    private final boolean consistent;
    private final KeyHasher hasher = new KeyHasher();
    private final TreeMap<Integer, Claim> claims = new TreeMap<>();
    private final Map<Subscriber, Set<Integer>> claimsByOwner = new HashMap<>();

    /** @param consistent whether a consumer gets many points that follow from its name, or one that halves a range */
    HashOwners(KeyPolicy policy, boolean consistent) {
        this.consistent = consistent;
        this.policy = policy;
    }

    @Override
    public void add(Subscriber subscriber) {
        KeyPolicy wanted = subscriber.request().keys();
        if (wanted.sticky() != policy.sticky()) {
            throw Refusal.Kind.CONSUMER_BUSY.because("Subscription is of different key_shared mode");
        }
        if (wanted.allowOutOfOrder() != policy.allowOutOfOrder()) {
            throw Refusal.Kind.CONSUMER_BUSY.because("Subscription "
                    + (policy.allowOutOfOrder() ? "allows" : "does not allow") + " out of order delivery");
        }
        if (policy.sticky()) {
            claimRanges(subscriber, wanted.ranges());
        } else if (claimsByOwner.size() == KeyPolicy.HASHES) {
            throw allTaken();
        } else if (consistent) {
            claimPoints(subscriber);
        } else {
            claimHalfOfWidest(subscriber);
        }
    }

    @Override
    public void remove(Subscriber subscriber) {
        Set<Integer> owned = claimsByOwner.remove(subscriber);
        if (owned != null) {
            owned.forEach(claims::remove);
        }
    }

    @Override
    public int hashOf(Entry entry) {
        return hasher.hashOf(entry);
    }

    @Override
    public @Nullable Subscriber ownerOf(int hash) {
        Map.Entry<Integer, Claim> claim = claims.ceilingEntry(hash);
        if (claim == null && !policy.sticky()) {
            claim = claims.firstEntry();
        }
        return claim == null || claim.getValue().first > hash ? null : claim.getValue().owner;
    }

    @Override
    public boolean keepsOrder() {
        return !policy.allowOutOfOrder();
    }

    @Override
    public Map<Subscriber, List<int[]>> ranges() {
        Map<Subscriber, List<int[]>> ranges = new LinkedHashMap<>();
        int next = 0;
        for (Map.Entry<Integer, Claim> claim : claims.entrySet()) {
            extend(ranges, claim.getValue().owner, Math.max(next, claim.getValue().first), claim.getKey());
            next = claim.getKey() + 1;
        }
        Subscriber wrapping = next < KeyPolicy.HASHES ? ownerOf(next) : null;
        if (wrapping != null) {
            extend(ranges, wrapping, next, KeyPolicy.HASHES - 1);
        }
        return ranges;
    }

    /** Adds a range behind its owner's others, and joins it to the last of them if they touch. */
    private static void extend(Map<Subscriber, List<int[]>> ranges, Subscriber owner, int first, int last) {
        List<int[]> owned = ranges.computeIfAbsent(owner, unused -> new ArrayList<>());
        if (!owned.isEmpty() && owned.get(owned.size() - 1)[1] == first - 1) {
            owned.get(owned.size() - 1)[1] = last;
        } else {
            owned.add(new int[] {first, last});
        }
    }

    private void claimRanges(Subscriber subscriber, List<KeyPolicy.Range> ranges) {
        if (ranges.isEmpty()) {
            throw Refusal.Kind.BAD_HASH_RANGE.because("A sticky consumer has to claim a hash range");
        }
        for (KeyPolicy.Range range : ranges) {
            Map.Entry<Integer, Claim> next = claims.ceilingEntry(range.first());
            if (next != null && next.getValue().first <= range.last()) {
                remove(subscriber);
                throw Refusal.Kind.BAD_HASH_RANGE.because("Range conflict with consumer '"
                        + next.getValue().owner.request().consumerName() + "', which has the hashes "
                        + next.getValue().first + " to " + next.getKey());
            }
            claim(range.last(), new Claim(range.first(), subscriber));
        }
    }

    /**
     * The points follow from the name, so a consumer that comes back gets its keys back. In a crowd each gets fewer, and
     * takes them also from those who have more than that, so that half of the ring is always to be had.
     */
    private void claimPoints(Subscriber subscriber) {
        int share = Math.max(1, Math.min(POINTS_PER_CONSUMER, KeyPolicy.HASHES / 2 / (claimsByOwner.size() + 1)));
        int claimed = 0;
        for (int attempt = 0; claimed < share && attempt < KeyPolicy.HASHES; attempt++) {
            // Consumers may share a name. The first takes the first points of its series, the next the ones behind.
            int point = KeyHasher.hashOf((subscriber.request().consumerName() + "\0" + attempt).getBytes(UTF_8));
            Claim taken = claims.get(point);
            if (taken == null || claimsOf(taken.owner).size() > share) {
                claim(point, new Claim(0, subscriber));
                claimed++;
            }
        }
        if (claimed == 0) {
            throw allTaken();
        }
    }

    private void claimHalfOfWidest(Subscriber subscriber) {
        int point = KeyPolicy.HASHES - 1;
        int widest = 0;
        int before = claims.isEmpty() ? 0 : claims.lastKey() - KeyPolicy.HASHES;
        for (int last : claims.keySet()) {
            if (last - before > widest) {
                widest = last - before;
                point = Math.floorMod(before + widest / 2, KeyPolicy.HASHES);
            }
            before = last;
        }
        claim(point, new Claim(0, subscriber));
    }

    private void claim(int last, Claim claim) {
        Claim replaced = claims.put(last, claim);
        if (replaced != null) {
            claimsOf(replaced.owner).remove(last);
        }
        claimsOf(claim.owner).add(last);
    }

    private Set<Integer> claimsOf(Subscriber owner) {
        return claimsByOwner.computeIfAbsent(owner, unused -> new HashSet<>());
    }

    private static Refusal allTaken() {
        return Refusal.Kind.CONSUMER_BUSY.because("The subscription's " + KeyPolicy.HASHES + " hashes are all taken");
    }
}
