package io.vela.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.vela.platform.Job;
import io.vela.platform.format.DamagedDataException;
import io.vela.platform.format.StoredFormat;
import io.vela.storage.disk.DiskFile;
import io.vela.storage.ledger.LedgerTag;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.Supplier;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class FormatsTest {
    private static final String SEED = "20";

    @Property(seed = SEED, tries = 200)
    void anIndexPageKeepsItsRunsAndFindsEachEntry(@ForAll long seed) throws IOException {
        SplittableRandom random = new SplittableRandom(seed);
        List<Run> runs = new ArrayList<>();
        long locator = random.nextLong(1L << 62);
        int entry = 0;
        for (int left = random.nextInt(200); left > 0; left--) {
            if (random.nextInt(5) == 0) {
                locator += 1 + random.nextInt(1 << 20);
                entry = random.nextInt(1 << 28);
            }
            Run run = new Run(
                    locator, entry, 1 + random.nextInt(500), random.nextLong(1L << 32), random.nextInt(1 << 28));
            runs.add(run);
            entry = run.endEntry();
        }
        List<Run> decoded = IndexPage.decode(Unpooled.wrappedBuffer(IndexPage.encode(runs)), "a page");

        assertThat(decoded).isEqualTo(runs);
        for (Run run : runs) {
            assertThat(IndexPage.runsFrom(decoded, run.locator(), random.nextInt(run.firstEntry(), run.endEntry())))
                    .startsWith(run)
                    .allMatch(found -> found.locator() == run.locator());
        }
    }

    @Property(seed = SEED, tries = 200)
    void aLedgerRecordSurvives(
            @ForAll String owner, @ForAll LedgerTag.Kind kind, @ForAll boolean sealed, @ForAll long seed)
            throws IOException {
        SplittableRandom random = new SplittableRandom(seed);
        long firstFileId = random.nextLong(1L << 40);
        Placement placement = new Placement(kind, List.of());
        long fileId = firstFileId;
        for (int left = random.nextInt(30); left > 0; left--) {
            fileId += random.nextInt(3);
            placement.add(
                    fileId, new Run(1, placement.entries(), 1 + random.nextInt(99), 0, 1000 + random.nextInt(1 << 27)));
        }
        LedgerRecord record =
                new LedgerRecord(new LedgerTag(owner, kind), firstFileId, sealed ? placement.pieces() : null);

        assertThat(LedgerRecord.decode(record.encode(), "a record")).isEqualTo(record);
    }

    @Property(seed = SEED, tries = 200)
    void aManifestSurvives(@ForAll long storeId, @ForAll List<LedgerTag.Kind> kinds) throws IOException {
        SplittableRandom random = new SplittableRandom(storeId);
        List<ManifestRecord.Item> files = new ArrayList<>();
        long id = 0;
        for (LedgerTag.Kind kind : kinds) {
            id += 1 + random.nextInt(1000);
            files.add(new ManifestRecord.Item(id, kind, random.nextInt(300), random.nextBoolean()));
        }
        ManifestRecord manifest =
                new ManifestRecord(storeId, random.nextInt(1 << 30), id + 1, files, random.nextLong(1L << 62));

        assertThat(ManifestRecord.decode(manifest.encode(), "a manifest")).isEqualTo(manifest);
    }

    @Property(seed = SEED, tries = 500)
    void nonsenseWithAGoodChecksumIsAtWorstReportedAsDamage(@ForAll byte[] fields) {
        assertNoSurprise("VIXP", fields, record -> () -> IndexPage.decode(Unpooled.wrappedBuffer(record), "it"));
        assertNoSurprise("VLDG", fields, record -> () -> LedgerRecord.decode(record, "it"));
        assertNoSurprise("VLMF", fields, record -> () -> ManifestRecord.decode(record, "it"));
    }

    private static void assertNoSurprise(String magic, byte[] fields, Function<byte[], Job<?>> decoder) {
        byte[] record =
                new StoredFormat(magic, 1).encode(sections -> sections.number(3).bytes(fields));
        try {
            assertThat(decoder.apply(record).run()).isNotNull();
        } catch (IOException e) {
            assertThat(e).isInstanceOf(DamagedDataException.class);
        }
    }

    @Property(seed = SEED, tries = 50)
    void aRunIsRefusedIfAnyBitChangesOrItIsCutShort(@ForAll byte[] body, @ForAll long locator) {
        ByteBuf buffer = Unpooled.buffer()
                .writeZero(RunFormat.HEADER_BYTES)
                .writeInt(body.length)
                .writeBytes(body);
        int bytes = buffer.writerIndex();
        Run run = new Run(locator, 5, 1, 4136, bytes);
        RunFormat.finish(buffer, 0, run);

        assertThat(RunFormat.parse(buffer, 0, bytes - 1, run.offset())).isNull();
        assertEveryBitCounts(buffer, run, () -> RunFormat.parse(buffer, 0, bytes, run.offset()));
    }

    @Property(seed = SEED, tries = 50)
    void aGroupHeaderHoldsOnlyInItsOwnPlace(@ForAll long salt, @ForAll long fileId, @ForAll int checksum) {
        FileHeader file = new FileHeader(1, fileId, salt);
        GroupHeader header = new GroupHeader(8192, 1, 77, checksum);
        ByteBuf buffer = Unpooled.wrappedBuffer(new byte[GroupHeader.BYTES]);
        header.writeAtStartOf(buffer, file);

        assertThat(GroupHeader.parse(buffer, 0, file, 4096)).isNull();
        assertThat(GroupHeader.parse(buffer, 0, new FileHeader(1, fileId + 1, salt), 8192))
                .isNull();
        assertThat(GroupHeader.parse(buffer, 0, new FileHeader(1, fileId, salt + 1), 8192))
                .isNull();
        assertEveryBitCounts(buffer, header, () -> GroupHeader.parse(buffer, 0, file, 8192));
    }

    @Example
    void aRunWithAGoodChecksumIsRefusedUnlessItsEntriesFillIt() {
        for (int[] entriesAndSize : new int[][] {{1, -1}, {1, 3}, {1, 5}, {2, 4}, {0, 4}, {-1, 4}}) {
            ByteBuf buffer = Unpooled.buffer()
                    .writeZero(RunFormat.HEADER_BYTES)
                    .writeInt(entriesAndSize[1])
                    .writeZero(4);
            RunFormat.finish(buffer, 0, new Run(1, 0, entriesAndSize[0], 0, buffer.writerIndex()));
            assertThat(RunFormat.parse(buffer, 0, buffer.writerIndex(), 0)).isNull();
        }
    }

    @Example
    void countsThatOverflowAreDamage() {
        Placement.Piece full = new Placement.Piece(1, 0, Integer.MAX_VALUE, 0, 0);
        byte[] ledger = new LedgerRecord(Entries.DATA, 1, List.of(full, full)).encode();
        assertThatThrownBy(() -> LedgerRecord.decode(ledger, "it")).hasMessageContaining("more entries");
        byte[] manifest = new ManifestRecord(1, Integer.MAX_VALUE, 1, List.of(), 0).encode();
        assertThatThrownBy(() -> ManifestRecord.decode(manifest, "it")).hasMessageContaining("more starts");
    }

    @Example
    void anIndexThatPointsOutsideItsFileIsDamage() throws IOException {
        try (Machine machine = new Machine(1)) {
            LogFile file = new LogFile(Path.of("/data"), 1, LedgerTag.Kind.DATA, 1, 0);
            machine.disk.createFolder(Path.of("/data"));
            for (Run run :
                    List.of(new Run(1, 0, 1, -1, 30), new Run(1, 0, 1, 4096, 1 << 30), new Run(1, 0, 0, 4096, 30))) {
                try (DiskFile out = machine.disk.create(file.path())) {
                    Footer.write(out, file, 8192, List.of(run));
                    Footer.Page page = Footer.read(out, file).pages().get(0);
                    assertThatThrownBy(() -> page.read(out, file)).hasMessageContaining("cannot be there");
                }
            }
        }
    }

    private static <T> void assertEveryBitCounts(ByteBuf buffer, T written, Supplier<T> parser) {
        assertThat(parser.get()).isEqualTo(written);
        for (int bit = 0; bit < buffer.writerIndex() * Byte.SIZE; bit++) {
            byte original = buffer.getByte(bit / Byte.SIZE);
            buffer.setByte(bit / Byte.SIZE, original ^ (1 << (bit % Byte.SIZE)));
            assertThat(parser.get()).isNull();
            buffer.setByte(bit / Byte.SIZE, original);
        }
    }
}
