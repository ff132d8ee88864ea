package io.vela.storage.disk;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SystemDiskTest {
    private static final int PAGE = DiskFile.PAGE_BYTES;

    @TempDir
    Path folder;

    /** Some writes are not aligned, which the system refuses as a file system without uncached writes does. */
    @Test
    void aReaderSeesCachedAndUncachedWritesInAnyMix() throws IOException {
        Random random = new Random(1);
        ByteBuffer pages = ByteBuffer.allocateDirect(9 * PAGE).alignedSlice(PAGE);
        Disk disk = new SystemDisk();
        Path path = folder.resolve("file");
        try (DiskFile out = disk.create(path);
                DiskFile in = disk.openToRead(path)) {
            long end = 0;
            for (int write = 0; write < 60; write++) {
                byte[] bytes = new byte[PAGE * (1 + random.nextInt(8)) - (write == 50 ? 1 : 0)];
                random.nextBytes(bytes);
                pages.clear().put(bytes).flip();
                if (write == 50 || random.nextBoolean()) {
                    out.writeUncached(end, pages);
                } else {
                    out.write(end, pages);
                }
                ByteBuffer read = ByteBuffer.allocate(bytes.length);
                in.read(end, read);
                end += bytes.length;

                assertThat(read.array()).isEqualTo(bytes);
                assertThat(pages.remaining()).isZero();
                assertThat(out.size()).isEqualTo(end);
            }
        }
    }
}
