package io.vela.local;

import io.vela.platform.Action;
import io.vela.platform.Failures;
import io.vela.storage.disk.DiskFile;
import io.vela.storage.ledger.LedgerTag;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;

/** The file that a journal is writing. Only its commit thread uses it. */
final class ActiveFile implements Closeable {
    /** Bounds the heap of the index, and the pause for writing it. */
    private static final int MAX_RUNS = 200_000;

    private final Folder folder;
    private final LogFile file;
    private final Path path;
    private final FileHeader header;
    private final DiskFile out;
    private final Runway runway;
    private final GrowingIndex index = new GrowingIndex();
    private long end = FileHeader.BYTES;
    private int sequence;

    ActiveFile(Folder folder, LedgerTag.Kind kind) throws IOException {
        this.folder = folder;
        this.file = folder.manifest().newFile(kind);
        this.path = file.path();
        this.header = folder.newHeader(file);
        this.out = folder.create(file, header, made -> {});
        this.runway = new Runway(out);
        file.onGrowing(index);
        folder.manifest().put(file);
    }

    LogFile file() {
        return file;
    }

    boolean isFull(long maxBytes) {
        return end >= maxBytes || index.size() >= MAX_RUNS;
    }

    /** Makes the appends durable and readable, with one sync. */
    void commit(List<Append> appends, int maxBodyBytes, Group group) throws IOException {
        if (sequence == 0) {
            folder.manifest().save();
        }
        try {
            group.begin(end, maxBodyBytes);
            appends.forEach(group::add);
            GroupHeader written = group.finish(header, sequence);
            writeAndSync(() -> write(group.bytes()));
            group.publish(file.id(), index);
            long bytes = written.nextOffset() - end;
            end += bytes;
            sequence++;
            file.usage().onWritten(written.bodyBytes(), bytes);
            folder.space().onWritten(bytes);
        } finally {
            group.clear();
        }
    }

    /** Gives the file its footer. If that fails, it can still be written to. */
    void seal() throws IOException {
        // Should the process die now, only a listed file may be longer than its header.
        folder.manifest().save();
        writeAndSync(() -> {
            runway.cutAt(end);
            Footer.write(out, file, end, index.inOrder());
        });
        file.onSealed();
        folder.manifest().put(file);
    }

    private void write(ByteBuffer group) throws IOException {
        int bytes = group.remaining();
        // The runway's pages are in the cache, which a write past it would leave stale.
        if (bytes >= folder.uncachedFromBytes() && !runway.covers(end)) {
            out.writeUncached(end, group);
        } else {
            out.write(end, group.duplicate());
            if (!runway.extendBehind(end, bytes)) {
                // A file system that writes late may have reported the group's own failure, which no sync would repeat.
                cutBack();
                out.write(end, group);
            }
        }
    }

    private void writeAndSync(Action write) throws IOException {
        try {
            write.run();
        } catch (IOException e) {
            // Most likely the disk is full. Without the half that was written, the file is good for another try.
            cutBack();
            folder.space().look();
            throw new IOException("Could not write to " + file + ": " + Failures.describe(e), e);
        }
        folder.barrier().stopUnless(path, out::sync);
    }

    private void cutBack() throws IOException {
        folder.barrier().stopUnless(path, () -> {
            runway.cutAt(end);
            out.sync();
        });
    }

    @Override
    public void close() throws IOException {
        out.close();
    }
}
