package io.vela.log.cursor;

import static java.util.Objects.requireNonNull;

import io.vela.platform.format.DamagedDataException;
import io.vela.platform.format.FieldReader;
import io.vela.platform.format.FieldWriter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import org.roaringbitmap.ContainerPointer;
import org.roaringbitmap.RoaringBitmap;

/** A compact set of entry offsets, with no limit on their number or spread. */
public final class OffsetSet {
    public static final long NONE = Long.MAX_VALUE;

    /** A bitmap spans this many bits of offset, so that one is at most half a megabyte when stored. */
    private static final int SPAN_BITS = 22;

    private static final int SPAN = 1 << SPAN_BITS;

    /** No bitmap in here is empty. */
    private final TreeMap<Long, RoaringBitmap> spans = new TreeMap<>();

    public boolean isEmpty() {
        return spans.isEmpty();
    }

    public long size() {
        return spans.values().stream()
                .mapToLong(RoaringBitmap::getLongCardinality)
                .sum();
    }

    public boolean contains(long offset) {
        RoaringBitmap span = spans.isEmpty() ? null : spans.get(high(offset));
        return span != null && span.contains(low(offset));
    }

    public void add(long offset) {
        spans.computeIfAbsent(high(offset), unused -> new RoaringBitmap()).add(low(offset));
    }

    public void addAll(OffsetSet other) {
        other.spans.forEach((high, bits) ->
                spans.computeIfAbsent(high, unused -> new RoaringBitmap()).or(bits));
    }

    /** Adds the offsets from {@code from} up to, but not including, {@code to}. */
    public void addRange(long from, long to) {
        for (long start = from; start < to; start = (high(start) + 1) << SPAN_BITS) {
            spans.computeIfAbsent(high(start), unused -> new RoaringBitmap())
                    .add(low(start), Math.min(SPAN, to - (high(start) << SPAN_BITS)));
        }
    }

    public void removeAll(OffsetSet other) {
        spans.entrySet().removeIf(span -> {
            RoaringBitmap unwanted = other.spans.get(span.getKey());
            if (unwanted != null) {
                span.getValue().andNot(unwanted);
            }
            return span.getValue().isEmpty();
        });
    }

    public void remove(long offset) {
        RoaringBitmap span = spans.isEmpty() ? null : spans.get(high(offset));
        if (span != null && span.checkedRemove(low(offset)) && span.isEmpty()) {
            spans.remove(high(offset));
        }
    }

    public void removeBelow(long offset) {
        if (spans.isEmpty()) {
            return;
        }
        spans.headMap(high(offset)).clear();
        RoaringBitmap span = spans.get(high(offset));
        if (span != null) {
            span.remove(0L, (long) low(offset));
            if (span.isEmpty()) {
                spans.remove(high(offset));
            }
        }
    }

    public void removeFrom(long offset) {
        spans.tailMap(high(offset), false).clear();
        RoaringBitmap span = spans.get(high(offset));
        if (span != null) {
            span.remove((long) low(offset), (long) SPAN);
            if (span.isEmpty()) {
                spans.remove(high(offset));
            }
        }
    }

    /** A copy of the members from {@code from} up to, but not including, {@code to}. */
    public OffsetSet within(long from, long to) {
        OffsetSet part = new OffsetSet();
        for (long next = nextPresent(from); next < to; next = nextPresent(next + 1)) {
            part.add(next);
        }
        return part;
    }

    public void clear() {
        spans.clear();
    }

    /** The lowest member at or after {@code offset}, or {@link #NONE}. */
    public long nextPresent(long offset) {
        for (var span = spans.ceilingEntry(high(offset)); span != null; span = spans.higherEntry(span.getKey())) {
            long found = span.getValue().nextValue(span.getKey() == high(offset) ? low(offset) : 0);
            if (found >= 0) {
                return span.getKey() << SPAN_BITS | found;
            }
        }
        return NONE;
    }

    /** The lowest offset at or after {@code offset} that is no member. */
    public long nextAbsent(long offset) {
        long next = offset;
        while (contains(next)) {
            next = (high(next) << SPAN_BITS)
                    + requireNonNull(spans.get(high(next))).nextAbsentValue(low(next));
        }
        return next;
    }

    /** The highest offset at or before {@code offset} that is no member, which may be -1. */
    public long previousAbsent(long offset) {
        long previous = offset;
        while (previous >= 0 && contains(previous)) {
            previous = (high(previous) << SPAN_BITS)
                    + requireNonNull(spans.get(high(previous))).previousAbsentValue(low(previous));
        }
        return previous;
    }

    /** The member that has this many below it, or {@link #NONE}. */
    public long withRank(long rank) {
        long left = rank;
        for (var span : spans.entrySet()) {
            long members = span.getValue().getLongCardinality();
            if (left < members) {
                return span.getKey() << SPAN_BITS | span.getValue().select((int) left);
            }
            left -= members;
        }
        return NONE;
    }

    /** Copies that together equal this set, each small enough for one record. */
    public List<OffsetSet> split() {
        List<OffsetSet> parts = new ArrayList<>();
        spans.forEach((high, bits) -> {
            OffsetSet part = new OffsetSet();
            part.spans.put(high, bits.clone());
            parts.add(part);
        });
        return parts;
    }

    /** A count, then for each span its offset divided by 2^22 and its bits in Roaring's portable format. */
    public void writeTo(FieldWriter out) {
        out.number(spans.size());
        spans.forEach((high, bits) -> {
            bits.runOptimize();
            ByteBuffer stored = ByteBuffer.allocate(bits.serializedSizeInBytes());
            bits.serialize(stored);
            out.number(high).bytes(stored.array());
        });
    }

    public static OffsetSet readFrom(FieldReader in) throws DamagedDataException {
        OffsetSet set = new OffsetSet();
        for (int left = in.count(); left > 0; left--) {
            long high = in.number();
            RoaringBitmap bits = new RoaringBitmap();
            ByteBuffer stored = ByteBuffer.wrap(in.bytes());
            try {
                bits.deserialize(stored);
            } catch (IOException | RuntimeException e) {
                throw in.damage("a bitmap cannot be read: " + e);
            }
            if (bits.isEmpty() || !isSound(bits) || Integer.compareUnsigned(bits.last(), SPAN) >= 0) {
                throw in.damage("a bitmap is out of its range");
            }
            if (high < 0 || high >= high(NONE)) {
                throw in.damage("a bitmap holds offsets that no entry can have");
            }
            set.spans.put(high, bits);
        }
        return set;
    }

    /** Roaring's own check lets a run go past the end of its container. */
    private static boolean isSound(RoaringBitmap bits) {
        if (!bits.validate()) {
            return false;
        }
        for (ContainerPointer each = bits.getContainerPointer(); each.getContainer() != null; each.advance()) {
            if (each.getContainer().isEmpty() || each.getContainer().last() > Character.MAX_VALUE) {
                return false;
            }
        }
        return true;
    }

    /** Whether an entry can have this offset. The last span is left out, since it ends with {@link #NONE}. */
    public static boolean isPossible(long offset) {
        return high(offset) < high(NONE);
    }

    private static long high(long offset) {
        return offset >>> SPAN_BITS;
    }

    private static int low(long offset) {
        return (int) offset & (SPAN - 1);
    }
}
