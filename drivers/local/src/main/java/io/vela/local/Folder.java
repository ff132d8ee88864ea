package io.vela.local;

import io.netty.buffer.ByteBufAllocator;
import io.vela.platform.Platform;
import io.vela.storage.DriverContext;
import io.vela.storage.disk.Disk;
import io.vela.storage.disk.DiskFile;
import io.vela.storage.ledger.LedgerTag;
import java.io.IOException;
import java.util.Optional;

/** The parts of an open store that its journals, its readers and its collector share. */
record Folder(
        Platform platform,
        ByteBufAllocator allocator,
        Disk disk,
        Manifest manifest,
        OpenFiles openFiles,
        Indexes indexes,
        SpaceGuard space,
        WriteBarrier barrier,
        long uncachedFromBytes) {
    static Folder of(DriverContext context, Disk disk, Manifest manifest) {
        OpenFiles openFiles = new OpenFiles(disk);
        return new Folder(
                context.platform(),
                context.allocator(),
                disk,
                manifest,
                openFiles,
                new Indexes(openFiles, context.settings().get(LocalSettings.INDEX_CACHE_SIZE)),
                new SpaceGuard(disk, manifest.folder(), context.settings()),
                new WriteBarrier(),
                context.settings().get(LocalSettings.UNCACHED_WRITE_SIZE));
    }

    /** Work on a file that is being made. */
    @FunctionalInterface
    interface Filling {
        void fill(DiskFile out) throws IOException;
    }

    /**
     * Makes a file, durable in content and name but not yet listed, and returns it open. A failure removes it, so none
     * of its syncs is ever tried again.
     */
    DiskFile create(LogFile file, FileHeader header, Filling filling) throws IOException {
        DiskFile out = disk.create(file.path());
        try {
            header.write(out);
            filling.fill(out);
            out.sync();
            barrier.stopUnless(manifest.folder(), () -> disk.syncFolder(manifest.folder()));
            return out;
        } catch (IOException | RuntimeException e) {
            try (out) {
                disk.delete(file.path());
            } catch (IOException leftForNextStart) {
                e.addSuppressed(leftForNextStart);
            }
            throw e;
        }
    }

    FileHeader newHeader(LogFile file) {
        return new FileHeader(file.storeId(), file.id(), platform.randomLong());
    }

    /** Runs a job on {@link Manifest#holderOf} the file, if there is one; again if compaction replaces it meanwhile. */
    <T> Optional<T> onHolderOf(LedgerTag.Kind kind, long fileId, FileJob<T> job) throws IOException {
        for (LogFile file = manifest.holderOf(kind, fileId); file != null; file = manifest.holderOf(kind, fileId)) {
            try {
                return Optional.of(job.run(file));
            } catch (IOException e) {
                if (!file.isRetired()) {
                    throw e;
                }
            }
        }
        return Optional.empty();
    }

    @FunctionalInterface
    interface FileJob<T> {
        T run(LogFile file) throws IOException;
    }
}
