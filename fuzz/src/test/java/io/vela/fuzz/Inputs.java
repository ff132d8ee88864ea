package io.vela.fuzz;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.vela.platform.format.Checksums;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** An input is one byte for its kind, and then its content. Checksums are mended unless that byte's top bit is set. */
public final class Inputs {
    /** Valid inputs also come with numbers this long, since a mutation cannot lengthen one and keep its groups whole. */
    public static final long WIDE = 1L << 57;

    private Inputs() {}

    public static byte[] of(int kind, byte[] content) {
        return ByteBuffer.allocate(1 + content.length)
                .put((byte) kind)
                .put(content)
                .array();
    }

    public static int kind(byte[] input, int kinds) {
        return (input[0] & Byte.MAX_VALUE) % kinds;
    }

    public static boolean isRaw(byte[] input) {
        return input[0] < 0;
    }

    public static byte[] content(byte[] input) {
        return Arrays.copyOfRange(input, 1, input.length);
    }

    /** The content as a stored record. */
    public static byte[] record(byte[] input) {
        byte[] record = content(input);
        if (!isRaw(input)) {
            mend(Unpooled.wrappedBuffer(record));
        }
        return record;
    }

    /** Gives a stored record the checksum that it should end with. */
    public static void mend(ByteBuf record) {
        int checkedBytes = record.readableBytes() - Integer.BYTES;
        if (checkedBytes >= 0) {
            record.setInt(checkedBytes, Checksums.crc32c(record, 0, checkedBytes));
        }
    }
}
