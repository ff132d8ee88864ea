package io.vela.log.segment;

import io.vela.platform.format.DamagedDataException;
import io.vela.platform.format.FieldReader;
import io.vela.platform.format.FieldWriter;
import io.vela.storage.ledger.LedgerStore;
import java.util.List;

/**
 * What a footer says of one block.
 *
 * @param position where it starts in the segment
 * @param plainBytes its size before compression
 * @param checksum the CRC32C of its stored bytes. It is kept here, so that a block in the wrong place fails it too
 */
public record BlockInfo(
        long position, int storedBytes, int plainBytes, boolean compressed, int checksum, List<Run> runs) {
    private static final int MAX_BYTES = 2 * LedgerStore.MAX_ENTRY_BYTES;

    /** Its length, and a header of eight fields. */
    private static final int MIN_ENTRY_BYTES = 9;

    /** Zstandard needs at least 4 bytes for 128 KiB. */
    private static final long MAX_ZSTD_RATIO = 32 << 10;

    private static final int CODEC_NONE = 0;
    private static final int CODEC_ZSTD = 1;

    public int entries() {
        return runs.stream().mapToInt(Run::entries).sum();
    }

    void writeTo(FieldWriter out) {
        out.group(fields -> {
            fields.number(position).number(storedBytes).number(plainBytes);
            fields.number(compressed ? CODEC_ZSTD : CODEC_NONE).number(Integer.toUnsignedLong(checksum));
            fields.list(runs, Run::writeTo);
        });
    }

    static BlockInfo readFrom(FieldReader in) throws DamagedDataException {
        FieldReader fields = in.group();
        long position = fields.number();
        int storedBytes = fields.smallNumber();
        int plainBytes = fields.smallNumber();
        int codec = fields.smallNumber();
        if (codec > CODEC_ZSTD) {
            throw fields.damage("a block has codec " + codec + ", which this release cannot read");
        }
        int checksum = (int) fields.number();
        List<Run> runs = fields.list(Run::readFrom);
        long entries = runs.stream().mapToLong(Run::entries).sum();
        if (position < 0
                || Math.max(storedBytes, plainBytes) > MAX_BYTES
                || entries == 0
                || entries > plainBytes / MIN_ENTRY_BYTES
                || plainBytes > storedBytes * (codec == CODEC_ZSTD ? MAX_ZSTD_RATIO : 1)) {
            throw fields.damage("the block at byte " + position + " has impossible sizes");
        }
        return new BlockInfo(position, storedBytes, plainBytes, codec == CODEC_ZSTD, checksum, runs);
    }
}
