package io.vela.sqlite;

import io.vela.platform.format.DamagedDataException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Looks for damage in the write-ahead log that a crash left. SQLite takes the first bad frame for the end, and so would
 * drop every later commit without a word. A transaction is begun only when the one before is synced, so a bad frame is
 * no torn write if a commit and the start of another transaction follow it.
 *
 * <pre>
 * header: magic, version, page size, checkpoint count, salt (8 bytes), checksum (8 bytes)
 * frame:  page number, the database's pages if it is a commit, salt, checksum that goes on from the last one, page
 * </pre>
 */
final class JournalCheck {
    private static final int HEADER_BYTES = 32;
    private static final int HEADER_PAGE_SIZE = 8;
    private static final int HEADER_SALT = 16;
    private static final int HEADER_CHECKSUM = 24;
    private static final int FRAME_COMMIT = 4;
    private static final int FRAME_SALT = 8;
    private static final int FRAME_CHECKSUM = 16;
    private static final int FRAME_PAGE = 24;
    private static final int MAX_PAGE_BYTES = 1 << 16;

    private JournalCheck() {}

    static void run(Path journal) throws IOException {
        // The header is synced before the first frame is written.
        if (!Files.exists(journal) || Files.size(journal) <= HEADER_BYTES) {
            return;
        }
        try (InputStream in = Files.newInputStream(journal)) {
            ByteBuffer header = ByteBuffer.wrap(in.readNBytes(HEADER_BYTES));
            ByteOrder order = (header.getInt(0) & 1) == 0 ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN;
            int pageBytes = header.getInt(HEADER_PAGE_SIZE);
            long checksum = header.getLong(HEADER_CHECKSUM);
            if (checksum != sum(0, header.slice(0, HEADER_CHECKSUM).order(order))
                    || pageBytes <= 0
                    || pageBytes > MAX_PAGE_BYTES) {
                throw damaged(journal, 0);
            }
            ByteBuffer frame = ByteBuffer.allocate(FRAME_PAGE + pageBytes);
            long firstBad = -1;
            boolean afterCommit = false;
            for (long offset = HEADER_BYTES;
                    in.readNBytes(frame.array(), 0, frame.capacity()) == frame.capacity();
                    offset += frame.capacity()) {
                long expected = sum(
                        sum(checksum, frame.slice(0, FRAME_SALT).order(order)),
                        frame.slice(FRAME_PAGE, pageBytes).order(order));
                checksum = frame.getLong(FRAME_CHECKSUM);
                boolean intact = checksum == expected && frame.getLong(FRAME_SALT) == header.getLong(HEADER_SALT);
                boolean commit = frame.getInt(FRAME_COMMIT) != 0;
                // A commit may be repeated to fill a sector.
                if (firstBad >= 0 && afterCommit && intact && !commit) {
                    throw damaged(journal, firstBad);
                }
                if (!intact && firstBad < 0) {
                    firstBad = offset;
                }
                afterCommit = intact && commit;
            }
        }
    }

    /** SQLite's two running sums, as one number. */
    private static long sum(long before, ByteBuffer words) {
        int first = (int) (before >>> Integer.SIZE);
        int second = (int) before;
        while (words.remaining() >= Long.BYTES) {
            first += words.getInt() + second;
            second += words.getInt() + first;
        }
        return ((long) first << Integer.SIZE) | Integer.toUnsignedLong(second);
    }

    private static DamagedDataException damaged(Path journal, long offset) {
        return new DamagedDataException("The metadata's journal " + journal + " is damaged at offset " + offset
                + ", and confirmed changes follow. Nothing was changed. Restore the data folder from a backup");
    }
}
