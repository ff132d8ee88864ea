package io.vela.local;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.vela.fuzz.Findings;
import io.vela.fuzz.Inputs;
import io.vela.fuzz.Target;
import io.vela.platform.format.Checksums;
import io.vela.platform.format.StoredFormat;
import io.vela.settings.Settings;
import io.vela.storage.DriverContext;
import io.vela.storage.disk.Disk;
import io.vela.storage.disk.DiskFile;
import io.vela.storage.ledger.LedgerEntry;
import io.vela.storage.ledger.LedgerStore;
import io.vela.storage.ledger.LedgerTag;
import io.vela.storage.ledger.LedgerWriter;
import io.vela.storage.metadata.MetadataStore;
import io.vela.testkit.MemoryMetadataStore;
import io.vela.testkit.SimulatedDisk;
import io.vela.testkit.SimulatedPlatform;
import io.vela.testkit.Simulation;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * A local store that was killed, with a sealed file and one that was being written. The input replaces one part of its
 * files or records. Then the store starts, recovers, and has all its entries read.
 */
public final class JournalTarget implements Target {
    /** On the simulated disk. */
    private static final Path DATA = Path.of("/data");

    /** @param replace gives the whole file or record, with an input in place of this part */
    private record Part(String name, byte[] valid, Function<byte[], byte[]> replace) {}

    private final Settings settings = Settings.of(Map.of()).with(LocalSettings.DISK_RESERVE, "0");
    private final Map<String, byte[]> stored = new TreeMap<>();
    private final List<Long> locators = new ArrayList<>();
    private final List<Part> parts = new ArrayList<>();

    public JournalTarget() throws IOException {
        try (Simulation simulation = new Simulation(1)) {
            SimulatedDisk disk = new SimulatedDisk(simulation);
            MemoryMetadataStore metadata = new MemoryMetadataStore(simulation);
            writeAndKill(simulation.newPlatform(), metadata, disk);
            writeAndKill(simulation.newPlatform(), metadata, disk);
            for (String key : metadata.keys()) {
                addRecord(key, metadata.peek(key).orElseThrow().value());
            }
            Path folder = DATA.resolve("ledgers");
            addRecord(folder + "/store", contentOf(disk, folder.resolve("store")));
            ManifestRecord manifest = ManifestRecord.decode(stored.get(Manifest.KEY), "The manifest");
            for (ManifestRecord.Item item : manifest.files()) {
                addFile(
                        disk,
                        new LogFile(folder, manifest.storeId(), item.kind(), item.id(), item.generation()),
                        item.sealed());
            }
        }
    }

    @Override
    public List<byte[]> validInputs() {
        return IntStream.range(0, parts.size())
                .mapToObj(i -> Inputs.of(i, parts.get(i).valid))
                .toList();
    }

    @Override
    public boolean accepts(byte[] input) throws IOException {
        Part part = parts.get(Inputs.kind(input, parts.size()));
        Map<String, byte[]> changed = new TreeMap<>(stored);
        changed.put(part.name, part.replace.apply(input));
        UnpooledByteBufAllocator allocator = new UnpooledByteBufAllocator(true, true);
        try (Simulation simulation = new Simulation(1)) {
            SimulatedDisk disk = new SimulatedDisk(simulation);
            MemoryMetadataStore metadata = new MemoryMetadataStore();
            install(changed, metadata, disk);
            DriverContext context = new DriverContext(simulation.newPlatform(), allocator, settings, DATA);
            boolean accepted = Findings.isUndamaged(() -> {
                List<String> recovered = startAndRead(context, metadata, disk);
                Findings.require(
                        recovered.equals(startAndRead(context, metadata, disk)), "A restart has changed entries");
            });
            Findings.requireNoLeak(allocator);
            Findings.require(disk.openFiles() == 0, "A file was left open");
            return accepted;
        }
    }

    /** These are the store's own parts, without its threads. */
    private List<String> startAndRead(DriverContext context, MetadataStore metadata, Disk disk) throws IOException {
        Folder folder = Folder.of(context, disk, new StartUp(context, metadata, disk).run());
        Ledgers ledgers = new Ledgers(folder, metadata);
        List<String> entries = new ArrayList<>();
        OpenFiles openFiles = folder.openFiles();
        try (openFiles) {
            for (long locator : locators) {
                int count = ledgers.seal(locator).entries();
                Findings.require(count >= 0, "A ledger has less than no entries");
                for (int next = 0; next < count; ) {
                    List<ByteBuf> read = EntryReader.read(folder, ledgers, locator, next, 3, 1 << 20);
                    Findings.require(!read.isEmpty(), "A reader would get no further");
                    read.forEach(entry -> entries.add(ByteBufUtil.hexDump(entry)));
                    read.forEach(ByteBuf::release);
                    next += read.size();
                }
            }
        }
        return entries;
    }

    private void writeAndKill(SimulatedPlatform process, MetadataStore metadata, Disk disk) throws IOException {
        LedgerStore store = LocalLedgerStore.open(
                new DriverContext(process, UnpooledByteBufAllocator.DEFAULT, settings, DATA), metadata, disk);
        for (int ledger = 0; ledger < 2; ledger++) {
            LedgerWriter writer = store.create(new LedgerTag("topic", LedgerTag.Kind.DATA));
            locators.add(writer.locator());
            for (int group = ledger; group < 2; group++) {
                process.await(
                        writer.append(List.of(LedgerEntry.of(new byte[3]), LedgerEntry.of(new byte[9]))),
                        60_000,
                        "an append");
            }
        }
        store.seal(locators.get(0));
        process.crash();
    }

    private void addRecord(String name, byte[] record) {
        stored.put(name, record);
        parts.add(new Part(name, record, Inputs::record));
    }

    private void addFile(Disk disk, LogFile file, boolean sealed) throws IOException {
        byte[] bytes = contentOf(disk, file.path());
        ByteBuf all = Unpooled.wrappedBuffer(bytes);
        String name = file.path().toString();
        stored.put(name, bytes);
        parts.add(new Part(name, ByteBufUtil.getBytes(all, Integer.BYTES, all.getInt(0)), input -> {
            byte[] record = Inputs.record(input);
            return withPage(bytes, 0, Inputs.isRaw(input) ? record : joined(lengthOf(record), record));
        }));
        try (DiskFile in = disk.openToRead(file.path())) {
            FileHeader header = FileHeader.read(in, file);
            for (int page = FileHeader.BYTES; page < bytes.length; page += GroupHeader.PAGE_BYTES) {
                int offset = page;
                GroupHeader group = GroupHeader.parse(all, offset, header, offset);
                if (group != null) {
                    parts.add(new Part(
                            name,
                            ByteBufUtil.getBytes(all, offset, GroupHeader.BYTES + group.bodyBytes()),
                            input -> withPage(bytes, offset, groupOf(input))));
                }
            }
            if (sealed) {
                addFooter(file, bytes, Footer.read(in, file).pages().get(0));
            } else {
                parts.add(new Part(name, new byte[0], input -> joined(bytes, groupOf(input))));
            }
        }
    }

    private void addFooter(LogFile file, byte[] bytes, Footer.Page page) {
        String name = file.path().toString();
        byte[] runs = Arrays.copyOf(bytes, (int) page.offset());
        byte[] index = Arrays.copyOfRange(bytes, runs.length, runs.length + page.bytes());
        parts.add(new Part(name, index, input -> {
            byte[] record = Inputs.record(input);
            byte[] summary = new StoredFormat("VIXS", 1)
                    .encode(Sections.only(fields -> fields.number(file.storeId())
                            .number(file.id())
                            .number(page.offset())
                            .number(1)
                            .number(record.length)
                            .number(page.lastLocator())
                            .number(page.endEntry())));
            return joined(runs, record, summary, lengthOf(summary));
        }));
        parts.add(new Part(
                name, Arrays.copyOfRange(bytes, runs.length + index.length, bytes.length - Integer.BYTES), input -> {
                    byte[] summary = Inputs.record(input);
                    return joined(runs, index, summary, Inputs.isRaw(input) ? new byte[0] : lengthOf(summary));
                }));
    }

    /** Mends the checksums of the runs, and the two in the header. */
    private static byte[] groupOf(byte[] input) {
        byte[] bytes = Inputs.content(input);
        if (Inputs.isRaw(input) || bytes.length < GroupHeader.BYTES) {
            return bytes;
        }
        ByteBuf group = Unpooled.wrappedBuffer(bytes);
        GroupHeader.BodyChecksum body = new GroupHeader.BodyChecksum();
        for (int index = GroupHeader.BYTES; bytes.length - index >= RunFormat.HEADER_BYTES; ) {
            int length = group.getInt(index + Integer.BYTES);
            if (length < RunFormat.HEADER_BYTES || length > bytes.length - index) {
                break;
            }
            group.setInt(index, Checksums.crc32c(group, index + Integer.BYTES, length - Integer.BYTES));
            body.add(group.getInt(index));
            index += length;
        }
        Inputs.mend(group.setInt(GroupHeader.BYTES - 2 * Integer.BYTES, body.value())
                .slice(0, GroupHeader.BYTES));
        return bytes;
    }

    private static void install(Map<String, byte[]> all, MetadataStore metadata, Disk disk) throws IOException {
        disk.createFolder(DATA.resolve("ledgers"));
        for (Map.Entry<String, byte[]> each : all.entrySet()) {
            if (Path.of(each.getKey()).startsWith(DATA)) {
                try (DiskFile out = disk.create(Path.of(each.getKey()))) {
                    out.write(0, ByteBuffer.wrap(each.getValue()));
                }
            } else {
                metadata.put(each.getKey(), each.getValue(), MetadataStore.ABSENT);
            }
        }
    }

    private static byte[] contentOf(Disk disk, Path path) throws IOException {
        try (DiskFile in = disk.openToRead(path)) {
            byte[] content = new byte[(int) in.size()];
            in.read(0, ByteBuffer.wrap(content));
            return content;
        }
    }

    private static byte[] withPage(byte[] file, int offset, byte[] content) {
        byte[] changed = file.clone();
        System.arraycopy(Arrays.copyOf(content, GroupHeader.PAGE_BYTES), 0, changed, offset, GroupHeader.PAGE_BYTES);
        return changed;
    }

    private static byte[] lengthOf(byte[] record) {
        return ByteBuffer.allocate(Integer.BYTES).putInt(record.length).array();
    }

    private static byte[] joined(byte[]... pieces) {
        return Unpooled.copiedBuffer(pieces).array();
    }
}
