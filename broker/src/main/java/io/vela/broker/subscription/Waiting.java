package io.vela.broker.subscription;

import com.carrotsearch.hppc.IntObjectHashMap;
import com.carrotsearch.hppc.LongArrayList;
import com.carrotsearch.hppc.LongIntHashMap;
import io.vela.log.cursor.OffsetSet;
import io.vela.log.entry.Entry;
import io.vela.log.read.EntrySource;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The entries that were read but that only one consumer may get, and cannot yet. Each stands in that consumer's line,
 * or is parked under its hash while the hash has no owner or is held by a former one. Only offsets are kept.
 */
final class Waiting implements AutoCloseable {
    /** Each line has its own source, so that consumers at different places do not undo each other's reads. */
    static final class Line {
        final Subscriber subscriber;
        final OffsetSet offsets = new OffsetSet();
        private final EntrySource source;

        Line(Subscriber subscriber, EntrySource source) {
            this.subscriber = subscriber;
            this.source = source;
        }
    }

    interface Router {
        void route(long offset, int hint);
    }

    /**
     * Iterates in the same order in every run. The library varies it by a counter that the whole JVM shares, so the
     * order of the lines would follow that, and a simulator's seed would not replay.
     */
    private static final class Hints extends LongIntHashMap {
        Hints(int expected) {
            super(expected);
        }

        @Override
        protected int nextIterationSeed() {
            return 0;
        }
    }

    private final DispatchContext context;
    private final Map<Subscriber, Line> lines = new LinkedHashMap<>(0);
    /** The lines that may have entries in memory and permits, so that a crowd of busy consumers costs nothing. */
    private final Set<Line> moving = new LinkedHashSet<>(0);

    private final IntObjectHashMap<LongArrayList> parked = new IntObjectHashMap<>(0);
    /** The hash to route each by when owners change; {@link KeyRouting#NO_HASH} if it has to be read to tell. */
    private LongIntHashMap hints = new Hints(0);

    Waiting(DispatchContext context) {
        this.context = context;
    }

    int size() {
        return hints.size();
    }

    boolean contains(long offset) {
        return hints.containsKey(offset);
    }

    /** The first offset in any line, or {@link OffsetSet#NONE}. */
    long firstInLine() {
        long first = OffsetSet.NONE;
        if (!hints.isEmpty()) {
            for (Line line : lines.values()) {
                first = Math.min(first, line.offsets.nextPresent(0));
            }
        }
        return first;
    }

    /** A copy of the lines that have entries, and whose consumers have permits. */
    List<Line> linesToServe() {
        moving.removeIf(line -> line.offsets.isEmpty() || line.subscriber.permits() <= 0);
        return List.copyOf(moving);
    }

    /** Has its line served again, now that it has permits or entries to give. */
    void wake(Subscriber subscriber) {
        if (hasLine(subscriber)) {
            moving.add(lineOf(subscriber));
        }
    }

    boolean hasLine(Subscriber subscriber) {
        Line line = hints.isEmpty() ? null : lines.get(subscriber);
        return line != null && !line.offsets.isEmpty();
    }

    void queue(Subscriber subscriber, long offset, int hint) {
        hints.put(offset, hint);
        Line line = lineOf(subscriber);
        line.offsets.add(offset);
        moving.add(line);
    }

    void park(int hash, long offset, int hint) {
        hints.put(offset, hint);
        if (!parked.containsKey(hash)) {
            parked.put(hash, new LongArrayList());
        }
        parked.get(hash).add(offset);
    }

    boolean hasParked(int hash) {
        return parked.containsKey(hash);
    }

    void unpark(int hash, Subscriber owner) {
        Line line = lineOf(owner);
        for (var offset : parked.remove(hash)) {
            line.offsets.add(offset.value);
        }
        moving.add(line);
    }

    /** In order. */
    int[] parkedHashes() {
        int[] hashes = parked.keys().toArray();
        Arrays.sort(hashes);
        return hashes;
    }

    /** Null if it has to be fetched. The line is not served until then. */
    @Nullable
    Entry entryOf(Line line, long offset) {
        Entry entry = line.source.get(offset, line.offsets);
        if (entry == null) {
            moving.remove(line);
        }
        return entry;
    }

    void take(Line line, long offset) {
        line.offsets.remove(offset);
        hints.remove(offset);
    }

    /** Empties the lines, and has every entry routed afresh, in no particular order. */
    void reroute(Router router) {
        LongIntHashMap all = hints;
        hints = new Hints(all.size());
        parked.release();
        lines.values().forEach(line -> line.offsets.clear());
        for (var entry : all) {
            router.route(entry.key, entry.value);
        }
    }

    /** Has the entries that stood in it routed afresh. */
    void closeLineOf(Subscriber subscriber, Router router) {
        Line line = lines.remove(subscriber);
        if (line != null) {
            moving.remove(line);
            line.source.close();
            for (long offset = line.offsets.nextPresent(0);
                    offset != OffsetSet.NONE;
                    offset = line.offsets.nextPresent(offset + 1)) {
                router.route(offset, hints.remove(offset));
            }
        }
    }

    @Override
    public void close() {
        lines.values().forEach(line -> line.source.close());
    }

    private Line lineOf(Subscriber subscriber) {
        return lines.computeIfAbsent(
                subscriber, unused -> new Line(subscriber, context.newSource(() -> wake(subscriber))));
    }
}
