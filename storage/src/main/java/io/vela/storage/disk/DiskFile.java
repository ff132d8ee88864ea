package io.vela.storage.disk;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;

/** An open file. It has no position of its own, so threads can share it. */
public interface DiskFile extends Closeable {
    int PAGE_BYTES = 4096;

    long size() throws IOException;

    /**
     * Fills what remains of the buffer.
     *
     * @throws EOFException if the file ends first
     */
    void read(long offset, ByteBuffer into) throws IOException;

    /** Writes what remains of the buffer. After a failure any part of it may have been written. */
    void write(long offset, ByteBuffer from) throws IOException;

    /**
     * As {@link #write}, past the system's cache where that is possible. It takes whole pages at the file's end, in a direct
     * buffer that starts on a page.
     */
    default void writeUncached(long offset, ByteBuffer from) throws IOException {
        write(offset, from);
    }

    void truncate(long size) throws IOException;

    /**
     * Makes the content and the size durable. After a failure, what was written since the last sync may still be
     * readable and yet never reach the disk, even if a later sync succeeds.
     */
    void sync() throws IOException;
}
