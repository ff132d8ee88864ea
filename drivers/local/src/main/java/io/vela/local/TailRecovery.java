package io.vela.local;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.util.ByteProcessor;
import io.vela.storage.disk.Disk;
import io.vela.storage.disk.DiskFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Seals a file that the last process was still writing.
 *
 * <p>A group is written only after the one before it was synced. So a bad group with no group behind it is a torn write
 * that nobody was told of, a bad group with one behind it is damage, and only the last group can be readable without
 * being durable. Syncing would not mend that after a failed sync, and writing it again in place would put confirmed
 * data at risk, so its runs are copied behind it and the index points at the copy.
 */
final class TailRecovery {
    private static final Logger LOG = LoggerFactory.getLogger(TailRecovery.class);
    private static final int WINDOW_BYTES = 1 << 20;
    private static final String TORN_SUFFIX = ".torn";
    private static final int MAX_TORN_FILES = 8;

    /**
     * The sound groups of a file.
     *
     * @param index the runs of all but the last
     * @param newestLocator the highest in any of them, or 0
     */
    record Scan(LogFile file, GrowingIndex index, @Nullable GroupHeader last, long end, long newestLocator) {}

    private final LogFile file;
    private final DiskFile handle;
    private final Disk disk;
    private final ByteBuf window;
    private final FileHeader header;
    private final long size;
    private long windowOffset;

    private TailRecovery(LogFile file, DiskFile handle, Disk disk, ByteBuf window) throws IOException {
        this.file = file;
        this.handle = handle;
        this.disk = disk;
        this.window = window;
        this.header = FileHeader.read(handle, file);
        this.size = handle.size();
    }

    /** Reads the file and changes nothing. */
    static Scan scan(LogFile file, Disk disk, ByteBufAllocator allocator) throws IOException {
        ByteBuf window = allocator.directBuffer();
        try (DiskFile handle = disk.openToRead(file.path())) {
            return new TailRecovery(file, handle, disk, window).scan();
        } finally {
            window.release();
        }
    }

    static void seal(Scan scan, Disk disk, ByteBufAllocator allocator) throws IOException {
        ByteBuf window = allocator.directBuffer();
        try (DiskFile handle = disk.openToWrite(scan.file.path())) {
            new TailRecovery(scan.file, handle, disk, window).seal(scan.index, scan.last, scan.end);
        } finally {
            window.release();
        }
    }

    private Scan scan() throws IOException {
        long newestLocator = 0;
        GrowingIndex index = new GrowingIndex();
        GroupHeader last = null;
        List<Run> lastRuns = List.of();
        long end = FileHeader.BYTES;
        for (int sequence = 0; ; sequence++) {
            GroupHeader group = groupAt(end);
            List<Run> runs = group != null && group.sequence() == sequence ? runsOf(group) : List.of();
            if (group == null || runs.isEmpty()) {
                break;
            }
            index.addAll(lastRuns);
            last = group;
            lastRuns = runs;
            for (Run run : runs) {
                newestLocator = Math.max(newestLocator, run.locator());
            }
            end = group.nextOffset();
        }
        checkNoGroupFollows(end);
        return new Scan(file, index, last, end, newestLocator);
    }

    private void seal(GrowingIndex index, @Nullable GroupHeader last, long end) throws IOException {
        if (end < size) {
            if (!isRunway(end)) {
                setAside(end);
            }
            handle.truncate(end);
        }
        if (last != null) {
            index.addAll(copyRuns(last, end));
        }
        Footer.write(handle, file, last == null ? end : end + last.bodyBytes(), index.inOrder());
        handle.sync();
        file.onSealed();
    }

    private List<Run> copyRuns(GroupHeader group, long offset) throws IOException {
        // Checked once more, because the system may by now have dropped pages that it never wrote.
        List<Run> runs = runsOf(group);
        if (runs.isEmpty()) {
            throw new IOException(file + " changed while it was being recovered. Check the disk, then start again");
        }
        handle.write(offset, window.nioBuffer(load(group.bodyOffset(), group.bodyBytes()), group.bodyBytes()));
        return runs.stream()
                .map(run -> run.at(run.offset() - group.bodyOffset() + offset))
                .toList();
    }

    private @Nullable GroupHeader groupAt(long offset) throws IOException {
        return offset + GroupHeader.BYTES > size
                ? null
                : GroupHeader.parse(window, load(offset, GroupHeader.BYTES), header, offset);
    }

    /** None unless the whole group is sound. */
    private List<Run> runsOf(GroupHeader group) throws IOException {
        if (group.bodyOffset() + group.bodyBytes() > size) {
            return List.of();
        }
        List<Run> runs = new ArrayList<>();
        GroupHeader.BodyChecksum checksum = new GroupHeader.BodyChecksum();
        int index = load(group.bodyOffset(), group.bodyBytes());
        int limit = index + group.bodyBytes();
        while (index < limit) {
            Run run = RunFormat.parse(window, index, limit, windowOffset + index);
            if (run == null) {
                return List.of();
            }
            runs.add(run);
            checksum.add(window.getInt(index));
            index += run.bytes();
        }
        return checksum.value() == group.bodyChecksum() ? runs : List.of();
    }

    private void checkNoGroupFollows(long badOffset) throws IOException {
        for (long offset = badOffset + GroupHeader.PAGE_BYTES; offset < size; offset += GroupHeader.PAGE_BYTES) {
            if (groupAt(offset) != null) {
                throw file.damage(
                        badOffset,
                        "confirmed entries there are unreadable, and more follow at offset " + offset
                                + ". Restore the file, or cut it at the first offset to give up all from there on");
            }
        }
    }

    /** Whether only zeros follow, which are no sign of a write. */
    private boolean isRunway(long offset) throws IOException {
        int bytes = (int) Math.min(size - offset, Runway.MAX_BYTES);
        return offset + bytes == size && window.forEachByte(load(offset, bytes), bytes, ByteProcessor.FIND_NON_NUL) < 0;
    }

    /** Keeps the bytes for a person to look at, since damage to the very last group looks the same as a torn write. */
    private void setAside(long offset) throws IOException {
        Path path = file.path().resolveSibling(file.name() + TORN_SUFFIX);
        Path folder = requireNonNull(path.getParent());
        List<String> older = disk.list(folder).stream()
                .filter(name -> name.endsWith(TORN_SUFFIX))
                .sorted(Comparator.comparing(name -> name.substring(name.indexOf('-') + 1)))
                .toList();
        for (int i = 0; i <= older.size() - MAX_TORN_FILES; i++) {
            disk.delete(folder.resolve(older.get(i)));
        }
        try (DiskFile out = disk.create(path)) {
            for (long next = offset; next < size; next += WINDOW_BYTES) {
                int length = (int) Math.min(WINDOW_BYTES, size - next);
                out.write(next - offset, window.nioBuffer(load(next, length), length));
            }
            out.sync();
        }
        disk.syncFolder(folder);
        LOG.warn(
                "{} ends in an unfinished write: set aside {} bytes from offset {} as {}",
                file,
                size - offset,
                offset,
                path);
    }

    /** Has the window hold a range of the file, and returns where in the window it starts. */
    private int load(long offset, int bytes) throws IOException {
        if (offset < windowOffset || offset + bytes > windowOffset + window.writerIndex()) {
            int length = (int) Math.max(bytes, Math.min(WINDOW_BYTES, handle.size() - offset));
            file.read(handle, offset, length, window.clear().ensureWritable(length));
            windowOffset = offset;
        }
        return (int) (offset - windowOffset);
    }
}
