package io.vela.storage.disk;

import com.sun.nio.file.ExtendedOpenOption;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A file of the real file system. One thread at a time writes it. */
final class ChannelFile implements DiskFile {
    private static final Logger LOG = LoggerFactory.getLogger(ChannelFile.class);

    private final Path path;
    private final FileChannel channel;
    private volatile @Nullable FileChannel uncached;
    private boolean takesUncachedWrites = true;

    ChannelFile(Path path, FileChannel channel) {
        this.path = path;
        this.channel = channel;
    }

    @Override
    public long size() throws IOException {
        return channel.size();
    }

    @Override
    public void read(long offset, ByteBuffer into) throws IOException {
        for (long next = offset; into.hasRemaining(); ) {
            int bytes = channel.read(into, next);
            if (bytes < 0) {
                throw new EOFException(path + " ends before offset " + (next + into.remaining()));
            }
            next += bytes;
        }
    }

    @Override
    public void write(long offset, ByteBuffer from) throws IOException {
        write(channel, offset, from);
    }

    /** Only trying tells whether a file system takes such writes. A real fault fails the plain write too. */
    @Override
    public void writeUncached(long offset, ByteBuffer from) throws IOException {
        // For any other buffer Java would make an aligned copy, and keep that for the thread's life.
        if (takesUncachedWrites && from.isDirect() && from.alignmentOffset(from.position(), PAGE_BYTES) == 0) {
            try {
                write(uncachedChannel(), offset, from.duplicate());
                from.position(from.limit());
                return;
            } catch (IOException | UnsupportedOperationException refused) {
                takesUncachedWrites = false;
                LOG.debug("{} is written through the cache", path, refused);
            }
        }
        write(offset, from);
    }

    @Override
    public void truncate(long size) throws IOException {
        channel.truncate(size);
    }

    /** A sync is of the file, whichever channel has written it. */
    @Override
    public void sync() throws IOException {
        channel.force(false);
    }

    @Override
    public void close() throws IOException {
        FileChannel second = uncached;
        try (second) {
            channel.close();
        }
    }

    private FileChannel uncachedChannel() throws IOException {
        FileChannel opened = uncached;
        if (opened == null) {
            opened = FileChannel.open(path, StandardOpenOption.WRITE, ExtendedOpenOption.DIRECT);
            uncached = opened;
        }
        return opened;
    }

    private static void write(FileChannel out, long offset, ByteBuffer from) throws IOException {
        for (long next = offset; from.hasRemaining(); ) {
            next += out.write(from, next);
        }
    }
}
