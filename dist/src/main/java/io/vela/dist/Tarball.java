package io.vela.dist;

import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;

/** A {@code .tar.gz} with one top folder. Everybody may read its files, whatever the umask of the build was. */
final class Tarball implements Closeable {
    static final int PROGRAM = 0755;
    static final int DATA = 0644;

    private static final int BUFFER_BYTES = 1 << 16;

    private final String top;
    private final Gzip gzip;
    private final TarArchiveOutputStream tar;
    private final Set<String> folders = new HashSet<>();

    private static final class Gzip extends GZIPOutputStream {
        Gzip(Path file) throws IOException {
            super(Files.newOutputStream(file), BUFFER_BYTES);
        }

        void setLevel(int level) {
            def.setLevel(level);
        }
    }

    Tarball(Path file, String top) throws IOException {
        this.top = top;
        gzip = new Gzip(file);
        tar = new TarArchiveOutputStream(new BufferedOutputStream(gzip, BUFFER_BYTES), "UTF-8");
        tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
    }

    void add(String name, Path file, int mode) throws IOException {
        begin(name, Files.size(file), mode);
        Files.copy(file, tar);
        tar.closeArchiveEntry();
    }

    void add(String name, byte[] content) throws IOException {
        begin(name, content.length, DATA);
        tar.write(content);
        tar.closeArchiveEntry();
    }

    @Override
    public void close() throws IOException {
        tar.close();
    }

    private void begin(String name, long size, int mode) throws IOException {
        String path = top + "/" + name;
        for (int slash = path.indexOf('/'); slash >= 0; slash = path.indexOf('/', slash + 1)) {
            String folder = path.substring(0, slash + 1);
            if (folders.add(folder)) {
                put(folder, 0, PROGRAM);
                tar.closeArchiveEntry();
            }
        }
        // Jars are compressed already. Doing it again takes most of the time, and saves little.
        gzip.setLevel(name.endsWith(".jar") ? Deflater.NO_COMPRESSION : Deflater.DEFAULT_COMPRESSION);
        put(path, size, mode);
    }

    private void put(String path, long size, int mode) throws IOException {
        TarArchiveEntry entry = new TarArchiveEntry(path);
        entry.setSize(size);
        entry.setMode(mode);
        entry.setModTime(System.currentTimeMillis() / 1000 * 1000); // A fraction would need a header of its own.
        tar.putArchiveEntry(entry);
    }
}
