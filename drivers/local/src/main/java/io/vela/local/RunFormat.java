package io.vela.local;

import io.netty.buffer.ByteBuf;
import io.vela.platform.format.Checksums;
import org.jspecify.annotations.Nullable;

/**
 * How a run is stored. Numbers are big-endian. Nothing in it depends on its place, so it can be copied as it is.
 *
 * <pre>
 * CRC32C       4  of the rest of the run
 * bytes        4  of the whole run
 * locator      8
 * first entry  4
 * entries      4
 * each entry   4 bytes of length, then its bytes
 * </pre>
 */
final class RunFormat {
    static final int HEADER_BYTES = 24;

    /** A reader of one entry has to read and check its whole run, so only a single entry makes a longer one. */
    static final int TARGET_BYTES = 32 << 10;

    private static final int BYTES_AT = 4;
    private static final int LOCATOR_AT = 8;
    private static final int FIRST_ENTRY_AT = 16;
    private static final int ENTRIES_AT = 20;

    private RunFormat() {}

    /** Fills in the header of a run whose entries are in place, and returns its checksum. */
    static int finish(ByteBuf buffer, int index, Run run) {
        buffer.setInt(index + BYTES_AT, run.bytes())
                .setLong(index + LOCATOR_AT, run.locator())
                .setInt(index + FIRST_ENTRY_AT, run.firstEntry())
                .setInt(index + ENTRIES_AT, run.entries());
        int checksum = Checksums.crc32c(buffer, index + BYTES_AT, run.bytes() - BYTES_AT);
        buffer.setInt(index, checksum);
        return checksum;
    }

    /** The run at {@code index}, which is {@code offset} in its file, or null unless a sound one ends by {@code limit}. */
    static @Nullable Run parse(ByteBuf buffer, int index, int limit, long offset) {
        if (limit - index < HEADER_BYTES) {
            return null;
        }
        int bytes = buffer.getInt(index + BYTES_AT);
        if (bytes < HEADER_BYTES
                || bytes > limit - index
                || Checksums.crc32c(buffer, index + BYTES_AT, bytes - BYTES_AT) != buffer.getInt(index)) {
            return null;
        }
        Run run = new Run(
                buffer.getLong(index + LOCATOR_AT),
                buffer.getInt(index + FIRST_ENTRY_AT),
                buffer.getInt(index + ENTRIES_AT),
                offset,
                bytes);
        return run.isPossible() && isFilledByEntries(buffer, index, run) ? run : null;
    }

    private static boolean isFilledByEntries(ByteBuf buffer, int index, Run run) {
        int end = index + run.bytes();
        int next = index + HEADER_BYTES;
        for (int left = run.entries(); left > 0; left--) {
            int room = end - next - Integer.BYTES;
            int size = room < 0 ? -1 : buffer.getInt(next);
            if (size < 0 || size > room) {
                return false;
            }
            next += Integer.BYTES + size;
        }
        return next == end;
    }
}
