package io.vela.local;

import io.vela.storage.disk.DiskFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Zeros that are written ahead of a file's small groups.
 *
 * <p>Syncing a file that has grown also has to store its size and blocks, which takes more requests to the disk than a
 * small group itself does. Overwriting zeros takes only the one. Merely allocating the space would not do, since the
 * first write to such a block changes the file system's records too.
 */
final class Runway {
    private static final Logger LOG = LoggerFactory.getLogger(Runway.class);

    static final int MAX_BYTES = 256 << 10;

    /** For larger groups, writing each page twice would cost more than it saves. */
    static final int MAX_GROUP_BYTES = 16 << 10;

    private static final ByteBuffer ZEROS = ByteBuffer.allocateDirect(MAX_BYTES).asReadOnlyBuffer();

    private final DiskFile out;
    private long end;

    /** After a failure, the next try waits until groups have filled the space that the zeros could not. */
    private long triedEnd;

    Runway(DiskFile out) {
        this.out = out;
    }

    boolean covers(long offset) {
        return offset < end;
    }

    /**
     * To be synced with the group. It at most doubles the file, so a quiet server's stay small.
     *
     * @return false if writing the zeros failed, after which the file has to be cut
     */
    boolean extendBehind(long groupOffset, int groupBytes) {
        long groupEnd = groupOffset + groupBytes;
        if (groupBytes <= MAX_GROUP_BYTES && groupEnd > Math.max(end, triedEnd)) {
            int bytes = (int) Math.min(MAX_BYTES, groupOffset);
            try {
                out.write(groupEnd, ZEROS.slice(0, bytes));
            } catch (IOException e) {
                LOG.debug("Going on without a runway", e);
                triedEnd = groupEnd + bytes;
                return false;
            }
            end = groupEnd + bytes;
        }
        return true;
    }

    /** Makes the file end at this offset. */
    void cutAt(long offset) throws IOException {
        end = 0;
        out.truncate(offset);
    }
}
