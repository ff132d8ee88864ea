package io.vela.local;

import io.netty.buffer.ByteBuf;
import io.vela.platform.format.DamagedDataException;
import io.vela.storage.disk.DiskFile;
import io.vela.storage.ledger.LedgerStore;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Serves one read. It stays within one file and one index page, and reads only the runs that it returns entries of. */
final class EntryReader {
    /** Bounds a read whatever its caller allows. */
    private static final int MAX_BYTES = 8 << 20;

    private final Folder folder;
    private final long locator;
    private final int firstEntry;
    private final int endEntry;
    private final List<ByteBuf> entries = new ArrayList<>();
    private long bytesLeft;

    private EntryReader(Folder folder, long locator, int firstEntry, int endEntry, int maxBytes) {
        this.folder = folder;
        this.locator = locator;
        this.firstEntry = firstEntry;
        this.endEntry = endEntry;
        this.bytesLeft = Math.min(maxBytes, MAX_BYTES);
    }

    /** See {@link LedgerStore#read}. */
    static List<ByteBuf> read(
            Folder folder, Ledgers ledgers, long locator, int firstEntry, int maxEntries, int maxBytes)
            throws IOException {
        Placement placement = ledgers.placement(locator);
        if (firstEntry < 0 || maxEntries < 1 || firstEntry >= placement.entries()) {
            throw new IllegalArgumentException("Cannot read " + maxEntries + " entries from entry " + firstEntry
                    + " of ledger " + locator + ", which has " + placement.entries());
        }
        Placement.Piece piece = placement.pieceOf(firstEntry);
        int endEntry = (int) Math.min(piece.endEntry(), (long) firstEntry + maxEntries);
        try {
            return folder.onHolderOf(
                            placement.kind(),
                            piece.fileId(),
                            file -> new EntryReader(folder, locator, firstEntry, endEntry, maxBytes).readFrom(file))
                    .orElseThrow(() -> new DamagedDataException(
                            "Ledger " + locator + " has entries in file " + piece.fileId() + ", which is gone"));
        } catch (DamagedDataException e) {
            throw ledgers.deletedOr(locator, e);
        }
    }

    private List<ByteBuf> readFrom(LogFile file) throws IOException {
        List<Run> runs = wanted(folder.indexes().runsFrom(file, locator, firstEntry));
        if (runs.isEmpty() || runs.get(0).firstEntry() > firstEntry) {
            throw new DamagedDataException(
                    file + " is damaged: it has lost entry " + firstEntry + " of ledger " + locator);
        }
        try {
            return folder.openFiles().use(file, in -> readRuns(in, file, runs));
        } catch (IOException | RuntimeException e) {
            entries.forEach(ByteBuf::release);
            throw e;
        }
    }

    /** The first run, and those that follow it without a gap and are sure to fit. */
    private List<Run> wanted(List<Run> runs) {
        long bytes = 0;
        int count = 0;
        for (Run run : runs) {
            bytes += run.entryBytes();
            if (count > 0
                    && (run.firstEntry() >= endEntry
                            || run.firstEntry() != runs.get(count - 1).endEntry()
                            || bytes > bytesLeft)) {
                break;
            }
            count++;
        }
        return runs.subList(0, count);
    }

    private List<ByteBuf> readRuns(DiskFile in, LogFile file, List<Run> runs) throws IOException {
        for (int next = 0; next < runs.size(); ) {
            try (Span span = Span.read(in, file, runs.subList(next, runs.size()), folder.allocator())) {
                keep(span.bytes(), cut(span));
                next += span.runs().size();
            }
        }
        return entries;
    }

    /** Slices of the span's entries that belong in the result. They are not retained. */
    private List<ByteBuf> cut(Span span) {
        List<ByteBuf> slices = new ArrayList<>();
        for (Run run : span.runs()) {
            int index = span.indexOf(run) + RunFormat.HEADER_BYTES;
            for (int entry = run.firstEntry(); entry < Math.min(run.endEntry(), endEntry); entry++) {
                int size = span.bytes().getInt(index);
                index += Integer.BYTES;
                if (entry >= firstEntry) {
                    bytesLeft -= size;
                    if (bytesLeft < 0 && entry > firstEntry) {
                        return slices;
                    }
                    slices.add(span.bytes().slice(index, size));
                }
                index += size;
            }
        }
        return slices;
    }

    /** A slice holds on to its whole buffer, which its reader does not count. So entries that are thin in it move out. */
    private void keep(ByteBuf whole, List<ByteBuf> slices) {
        int bytes = slices.stream().mapToInt(ByteBuf::readableBytes).sum();
        if (bytes >= whole.readableBytes() / 2) {
            slices.forEach(slice -> entries.add(slice.retainedSlice()));
            return;
        }
        ByteBuf dense = folder.allocator().directBuffer(bytes);
        for (ByteBuf slice : slices) {
            int size = slice.readableBytes();
            entries.add(dense.writeBytes(slice).readRetainedSlice(size));
        }
        dense.release();
    }
}
