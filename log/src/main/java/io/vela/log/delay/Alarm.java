package io.vela.log.delay;

import io.vela.platform.format.DamagedDataException;
import io.vela.platform.format.FieldReader;
import io.vela.platform.format.FieldWriter;

/**
 * A time at which something happens to a delayed entry.
 *
 * @param guard false when the entry falls due; true when, after that, its time to live is over
 */
record Alarm(long timeMs, long offset, boolean guard) implements Comparable<Alarm> {
    static final Alarm ORIGIN = new Alarm(0, 0, false);

    /** Below it, twice the distance of two offsets fits in a number. */
    private static final long OFFSET_LIMIT = 1L << 62;

    @Override
    public int compareTo(Alarm other) {
        int byTime = Long.compare(timeMs, other.timeMs);
        return byTime != 0 ? byTime : Long.compare(offset, other.offset);
    }

    void writeAfter(Alarm before, FieldWriter out) {
        out.number(timeMs - before.timeMs).signed((offset - before.offset) << 1 | (guard ? 1 : 0));
    }

    static Alarm readAfter(Alarm before, FieldReader in) throws DamagedDataException {
        long timeMs = before.timeMs + in.number();
        long step = in.signed();
        long offset = before.offset + (step >> 1);
        if (offset < 0 || offset >= OFFSET_LIMIT) {
            throw in.damage("no entry can have the offset " + offset);
        }
        return new Alarm(timeMs, offset, (step & 1) != 0);
    }
}
