package io.vela.log.segment;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.vela.fuzz.Findings;
import io.vela.fuzz.Inputs;
import io.vela.fuzz.Target;
import io.vela.log.LogName;
import io.vela.log.entry.Entry;
import io.vela.log.entry.EntryHeader;
import io.vela.log.entry.TransactionId;
import io.vela.log.root.LedgerSummary;
import io.vela.log.root.ObjectName;
import io.vela.platform.format.Checksums;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** A whole segment: its footer, and then every entry of every block. */
public final class SegmentTarget implements Target {
    private static final ObjectName NAME = new ObjectName("b", "s");
    private static final int TRAILER_BYTES = 8;

    private final UnpooledByteBufAllocator allocator = new UnpooledByteBufAllocator(true, true);

    @Override
    public List<byte[]> validInputs() throws IOException {
        return List.of(segment(0, 2, 40), segment(0, 200, 500), segment(Inputs.WIDE, 2, 1000));
    }

    @Override
    public boolean accepts(byte[] input) throws IOException {
        boolean accepted =
                Findings.isUndamaged(() -> read(Unpooled.wrappedBuffer(Inputs.content(input)), !Inputs.isRaw(input)));
        Findings.requireNoLeak(allocator);
        return accepted;
    }

    private void read(ByteBuf segment, boolean mend) throws IOException {
        int size = segment.readableBytes();
        long footerBytes = size < TRAILER_BYTES ? size : segment.getUnsignedInt(size - TRAILER_BYTES) + TRAILER_BYTES;
        ByteBuf stored =
                segment.slice().skipBytes((int) Math.max(0, size - footerBytes)).slice();
        if (mend && size >= TRAILER_BYTES) {
            Inputs.mend(stored.slice(0, stored.readableBytes() - TRAILER_BYTES));
        }
        Footer footer = Findings.readTwice(
                stored,
                bytes -> Footer.decode(bytes, NAME),
                read -> Unpooled.wrappedBuffer(read.encode()),
                read -> List.of(read.topic(), read.ledgers(), read.blocks()));
        for (BlockInfo block : footer.blocks()) {
            for (Run run : block.runs()) {
                Findings.require(
                        footer.ledgers().stream().anyMatch(ledger -> ledger.id() == run.ledgerId()),
                        "A run belongs to no ledger");
            }
        }
        for (LedgerSummary ledger : footer.ledgers()) {
            int entries = 0;
            for (Footer.Place place : footer.placesFrom(ledger.id(), 0)) {
                Block block = decode(segment, place.block(), mend);
                try {
                    entries += readRun(block, place);
                } finally {
                    block.release();
                }
            }
            Findings.require(entries == ledger.entries(), "A ledger has not the entries that it should");
        }
    }

    private Block decode(ByteBuf segment, BlockInfo info, boolean mend) throws IOException {
        int start = (int) Math.min(segment.capacity(), info.position());
        int length = Math.min(info.storedBytes(), segment.capacity() - start);
        ByteBuf stored = allocator.directBuffer(length).writeBytes(segment, start, length);
        try {
            int checksum = mend ? Checksums.crc32c(stored, 0, length) : info.checksum();
            BlockInfo mended = new BlockInfo(
                    info.position(), info.storedBytes(), info.plainBytes(), info.compressed(), checksum, info.runs());
            return Block.decode(stored, mended, NAME, allocator);
        } finally {
            stored.release();
        }
    }

    private static int readRun(Block block, Footer.Place place) throws IOException {
        List<Entry> entries = block.read(place, 0, place.run().firstEntry(), Integer.MAX_VALUE, Integer.MAX_VALUE);
        try {
            Findings.require(!entries.isEmpty(), "A reader would get no further");
            for (Entry entry : entries) {
                Findings.readTwice(
                        stored(entry.header()), EntryHeader::readFrom, SegmentTarget::stored, Function.identity());
            }
            for (TimeKind kind : TimeKind.values()) {
                block.find(place, kind, kind.highestIn(place.run()));
            }
            return entries.size();
        } finally {
            Entry.releaseAll(entries);
        }
    }

    private static ByteBuf stored(EntryHeader header) {
        ByteBuf stored = Unpooled.wrappedBuffer(new byte[header.encodedSize()]).clear();
        header.writeTo(stored);
        return stored;
    }

    private byte[] segment(long base, int bodyBytes, int blockBytes) throws IOException {
        List<byte[]> parts = new ArrayList<>();
        try (SegmentWriter writer =
                new SegmentWriter(allocator, blockBytes, bytes -> parts.add(ByteBufUtil.getBytes(bytes)))) {
            for (int id = 0; id < 2; id++) {
                writer.startLedger(new LedgerSummary(base + id, base + 2L * id, 2, base, 2, base, base, base, base));
                for (TransactionId transaction : new TransactionId[] {null, new TransactionId(1, base)}) {
                    EntryHeader header = new EntryHeader(0, base, base, 1, base + 1, base + 2, 9L * id, transaction);
                    writer.add(Unpooled.wrappedBuffer(stored(header).array(), new byte[bodyBytes]));
                }
            }
            writer.finish(NAME.key(), new LogName("persistent", "t", "n", "o"));
        }
        return Inputs.of(0, ByteBufUtil.getBytes(Unpooled.wrappedBuffer(parts.toArray(byte[][]::new))));
    }
}
