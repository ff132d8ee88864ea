package io.vela.local;

import io.netty.buffer.ByteBuf;
import io.vela.platform.format.Checksums;
import io.vela.storage.disk.DiskFile;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Starts a group: the runs of one write and one sync. A group starts on a page of its own and is padded with zeros, so
 * a later write never touches a page that holds confirmed data.
 *
 * <pre>
 * salt        8  the file's; no client knows it, so no payload can pass for a group
 * file id     8
 * offset      8  of this group in the file
 * sequence    4  from 0 in each file
 * body bytes  4  of the runs that follow
 * body CRC32C 4  of the runs' checksums, in order
 * CRC32C      4  of the fields above
 * </pre>
 */
record GroupHeader(long offset, int sequence, int bodyBytes, int bodyChecksum) {
    static final int BYTES = 40;
    static final int PAGE_BYTES = DiskFile.PAGE_BYTES;
    static final int MAX_BODY_BYTES = 512 << 20;

    private static final int CHECKED_BYTES = BYTES - Integer.BYTES;

    /** Ties runs into one group without a second pass over their bytes. */
    static final class BodyChecksum {
        private final CRC32C crc = new CRC32C();

        void add(int runChecksum) {
            for (int shift = Integer.SIZE - Byte.SIZE; shift >= 0; shift -= Byte.SIZE) {
                crc.update(runChecksum >>> shift);
            }
        }

        int value() {
            return (int) crc.getValue();
        }
    }

    static int paddedBytes(int bodyBytes) {
        return (BYTES + bodyBytes + PAGE_BYTES - 1) & -PAGE_BYTES;
    }

    /** The header at {@code index}, or null unless it was written for this place in this file. */
    static @Nullable GroupHeader parse(ByteBuf buffer, int index, FileHeader file, long offset) {
        if (buffer.writerIndex() - index < BYTES
                || buffer.getLong(index) != file.salt()
                || Checksums.crc32c(buffer, index, CHECKED_BYTES) != buffer.getInt(index + CHECKED_BYTES)) {
            return null;
        }
        ByteBuf in = buffer.slice(index + Long.BYTES, CHECKED_BYTES - Long.BYTES);
        if (in.readLong() != file.fileId() || in.readLong() != offset) {
            return null;
        }
        GroupHeader header = new GroupHeader(offset, in.readInt(), in.readInt(), in.readInt());
        return header.bodyBytes > 0 && header.bodyBytes <= MAX_BODY_BYTES ? header : null;
    }

    long bodyOffset() {
        return offset + BYTES;
    }

    long nextOffset() {
        return offset + paddedBytes(bodyBytes);
    }

    void writeAtStartOf(ByteBuf group, FileHeader file) {
        ByteBuf out = group.slice(0, BYTES).clear();
        out.writeLong(file.salt()).writeLong(file.fileId()).writeLong(offset);
        out.writeInt(sequence).writeInt(bodyBytes).writeInt(bodyChecksum);
        out.writeInt(Checksums.crc32c(group, 0, CHECKED_BYTES));
    }
}
