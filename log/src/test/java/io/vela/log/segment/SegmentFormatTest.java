package io.vela.log.segment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.vela.log.LogName;
import io.vela.log.entry.Entry;
import io.vela.log.entry.EntryHeader;
import io.vela.log.root.LedgerSummary;
import io.vela.log.root.ObjectName;
import io.vela.platform.format.Checksums;
import io.vela.platform.format.DamagedDataException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Random;
import java.util.function.ToLongFunction;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class SegmentFormatTest {
    private static final LogName TOPIC = new LogName("persistent", "t", "n", "orders");
    private static final ObjectName NAME = new ObjectName("bucket", "a/b.segment");

    private final UnpooledByteBufAllocator allocator = new UnpooledByteBufAllocator(true, true);

    private record Stored(EntryHeader header, String bodyHex) {}

    @Property(seed = "1", tries = 100)
    void entriesReadBackAndTheFooterDescribesThem(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        List<List<Stored>> ledgers = randomLedgers(random);
        int blockBytes = 50 + random.nextInt(3000);
        byte[] segment = write(ledgers, blockBytes);

        assertThat(read(segment)).isEqualTo(ledgers);
        assertThat(footerOf(segment).topic()).isEqualTo(TOPIC);
        for (BlockInfo block : footerOf(segment).blocks()) {
            assertThat(block.plainBytes() <= blockBytes || block.entries() == 1).isTrue();
            for (Run run : block.runs()) {
                List<Stored> entries = ledgers.get((int) run.ledgerId()).subList(run.firstEntry(), run.endEntry());
                assertThat(run.messages())
                        .isEqualTo(over(entries, EntryHeader::messageCount).getSum());
                assertThat(run.publish()).isEqualTo(range(over(entries, EntryHeader::publishTimeMs)));
                assertThat(run.broker()).isEqualTo(range(over(entries, EntryHeader::brokerTimeMs)));
                assertThat(run.delivery()).isEqualTo(range(over(entries, EntryHeader::deliverAtMs)));
            }
        }
        assertThat(allocator.metric().usedDirectMemory()).isZero();
    }

    @Property(seed = "2", tries = 300)
    void anyChangedBitIsReportedByName(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        byte[] segment = write(randomLedgers(random), 500);
        // The magic at the start is only for people and tools; no entry depends on it.
        int reach = random.nextBoolean() ? segment.length - 4 : 60;
        segment[segment.length - 1 - random.nextInt(reach)] ^= (byte) (1 << random.nextInt(8));

        assertThatThrownBy(() -> read(segment))
                .isInstanceOf(DamagedDataException.class)
                .hasMessageContaining(NAME.key());
        assertThat(allocator.metric().usedDirectMemory()).isZero();
    }

    @Property(seed = "3", tries = 500)
    void nonsenseUnderAValidChecksumFailsCleanlyOrChangesNoEntry(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        List<List<Stored>> ledgers = randomLedgers(random);
        byte[] segment = write(ledgers, 500);
        ByteBuf bytes = Unpooled.wrappedBuffer(segment);
        int checked = bytes.getInt(segment.length - 8) - 4;
        int start = segment.length - 12 - checked;
        bytes.setByte(start + random.nextInt(checked), random.nextInt(256));
        bytes.setInt(start + checked, Checksums.crc32c(bytes, start, checked));

        try {
            assertThat(read(segment)).isEqualTo(ledgers);
        } catch (DamagedDataException refused) {
            assertThat(refused).hasMessageContaining(NAME.key());
        }
        assertThat(allocator.metric().usedDirectMemory()).isZero();
    }

    @Test
    void compressesOnlyWhereItPays() throws IOException {
        byte[] noise = new byte[200_000];
        new Random(1).nextBytes(noise);
        List<List<Stored>> ledgers = List.of(List.of(entry(0, noise), entry(1, new byte[200_000])));
        byte[] segment = write(ledgers, 250_000);

        assertThat(footerOf(segment).blocks()).extracting(BlockInfo::compressed).containsExactly(false, true);
        assertThat(segment.length).isLessThan(201_000);
        assertThat(read(segment)).isEqualTo(ledgers);
    }

    @Test
    void refusesToFinishALedgerThatLacksEntries() {
        try (SegmentWriter writer = new SegmentWriter(allocator, 100, bytes -> {})) {
            writer.startLedger(summary(0, 1));
            assertThatThrownBy(() -> writer.finish(NAME.key(), TOPIC)).hasMessageContaining("every entry");
        }
    }

    /** These bytes were written by the first release. They must open for ever. */
    @Test
    void readsVersionOne() throws IOException {
        List<List<Stored>> ledgers =
                List.of(List.of(entry(5, new byte[] {1, 2}), entry(6, new byte[200])), List.of(entry(7, new byte[0])));
        String stored = "565345470e0b00010505068c8d0605961f010228b52ffd20d4a5000068d201090000060607888d060600010044"
                + "0a7c010c0b0001070708848d0607c20f565345470103220b612f622e7365676d656e740a70657273697374656e"
                + "740174016e066f72646572730515020900000200000000000009010001000000000000074c0318040f0f009093"
                + "9ec506010d00000106968d06000a00a01f0018131dd4010198a88cac0b010c00010107948d06000c0000001830"
                + "0d0d00bcbc9fcc08010d01000108928d06000e00d00f006d9d11e30000009256534547";

        assertThat(read(HexFormat.of().parseHex(stored))).isEqualTo(ledgers);
    }

    @Test
    void aFooterThatNoWriterCouldMakeIsDamage() {
        Run run = new Run(0, 0, 1, 1, TimeRange.ALL, TimeRange.ALL, TimeRange.ALL);
        Run empty = new Run(0, 1, 0, 0, TimeRange.ALL, TimeRange.ALL, TimeRange.ALL);
        for (BlockInfo block : List.of(
                new BlockInfo(4, 20, 100 << 20, true, 0, List.of(run)),
                new BlockInfo(4, 20, 20, false, 0, List.of(run, empty)))) {
            byte[] footer = new Footer(NAME.key(), TOPIC, List.of(summary(0, 1)), List.of(block)).encode();
            assertThatThrownBy(() -> footerOf(footer)).isInstanceOf(DamagedDataException.class);
        }
    }

    private static List<List<Stored>> randomLedgers(Random random) {
        List<List<Stored>> ledgers = new ArrayList<>();
        for (int left = 1 + random.nextInt(4); left > 0; left--) {
            List<Stored> entries = new ArrayList<>();
            for (int more = 1 + random.nextInt(12); more > 0; more--) {
                byte[] body = new byte[random.nextInt(random.nextInt(8) == 0 ? 4000 : 150)];
                if (random.nextBoolean()) {
                    random.nextBytes(body);
                }
                entries.add(entry(random.nextInt(100_000), body));
            }
            ledgers.add(entries);
        }
        return ledgers;
    }

    private static Stored entry(int n, byte[] body) {
        return new Stored(
                new EntryHeader(0, n, n, 1 + n % 9, 50_000 - n, 50_000, n % 3 * 1000L),
                HexFormat.of().formatHex(body));
    }

    private static LedgerSummary summary(int id, int entries) {
        return new LedgerSummary(id, 0, entries, 0, 0, 0, 0, 0, 0);
    }

    private byte[] write(List<List<Stored>> ledgers, int blockBytes) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try (SegmentWriter writer =
                new SegmentWriter(allocator, blockBytes, bytes -> out.write(ByteBufUtil.getBytes(bytes)))) {
            for (int id = 0; id < ledgers.size(); id++) {
                writer.startLedger(summary(id, ledgers.get(id).size()));
                for (Stored entry : ledgers.get(id)) {
                    ByteBuf stored = Unpooled.buffer();
                    entry.header.writeTo(stored);
                    writer.add(stored.writeBytes(HexFormat.of().parseHex(entry.bodyHex)));
                }
            }
            assertThat(writer.finish(NAME.key(), TOPIC).bytes()).isEqualTo(out.size());
        }
        return out.toByteArray();
    }

    /** Finds the footer from the object alone. */
    private static Footer footerOf(byte[] segment) throws IOException {
        long length = Unpooled.wrappedBuffer(segment).getUnsignedInt(segment.length - 8) + 8;
        int start = (int) Math.max(0, segment.length - length);
        return Footer.decode(Unpooled.wrappedBuffer(segment, start, segment.length - start), NAME);
    }

    private List<List<Stored>> read(byte[] segment) throws IOException {
        Footer footer = footerOf(segment);
        List<List<Stored>> ledgers = new ArrayList<>();
        for (LedgerSummary ledger : footer.ledgers()) {
            List<Stored> entries = new ArrayList<>();
            for (Footer.Place place : footer.placesFrom(ledger.id(), 0)) {
                Block block = decode(segment, place.block());
                for (Entry entry : block.read(place, 0, entries.size(), Integer.MAX_VALUE, Integer.MAX_VALUE)) {
                    entries.add(new Stored(entry.header(), ByteBufUtil.hexDump(entry.body())));
                    entry.release();
                }
                block.release();
            }
            ledgers.add(entries);
        }
        return ledgers;
    }

    private Block decode(byte[] segment, BlockInfo info) throws IOException {
        int start = (int) Math.min(segment.length, info.position());
        ByteBuf stored = allocator
                .directBuffer()
                .writeBytes(segment, start, Math.min(info.storedBytes(), segment.length - start));
        try {
            return Block.decode(stored, info, NAME, allocator);
        } finally {
            stored.release();
        }
    }

    private static LongSummaryStatistics over(List<Stored> entries, ToLongFunction<EntryHeader> field) {
        return entries.stream().map(Stored::header).mapToLong(field).summaryStatistics();
    }

    private static TimeRange range(LongSummaryStatistics times) {
        return new TimeRange(times.getMin(), times.getMax());
    }
}
