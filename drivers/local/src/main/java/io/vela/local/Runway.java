package io.vela.local;

import io.vela.storage.disk.DiskFile;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * Zeros that are written ahead of a file's small groups.
 *
 * <p>Syncing a file that has grown also has to store its size and blocks, which takes more requests to the disk than a
 * small group itself does. Overwriting zeros takes only the one. Merely allocating the space would not do, since the
 * first write to such a block changes the file system's records too.
 */
final class Runway {
    static final int MAX_BYTES = 256 << 10;

    /** For larger groups, writing each page twice would cost more than it saves. */
    static final int MAX_GROUP_BYTES = 16 << 10;

    private static final ByteBuffer ZEROS = ByteBuffer.allocateDirect(MAX_BYTES).asReadOnlyBuffer();

    private final DiskFile out;
    private long end;

    Runway(DiskFile out) {
        this.out = out;
    }

    boolean covers(long offset) {
        return offset < end;
    }

    /** To be synced with the group. It at most doubles the file, so a quiet server's stay small. */
    void extendBehind(long groupOffset, int groupBytes) throws IOException {
        long groupEnd = groupOffset + groupBytes;
        if (groupBytes <= MAX_GROUP_BYTES && groupEnd > end) {
            int bytes = (int) Math.min(MAX_BYTES, groupOffset);
            out.write(groupEnd, ZEROS.slice(0, bytes));
            end = groupEnd + bytes;
        }
    }

    /** Makes the file end at this offset. */
    void cutAt(long offset) throws IOException {
        end = 0;
        out.truncate(offset);
    }
}
