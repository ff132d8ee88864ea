package io.vela.storage.disk;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The real file system. */
public final class SystemDisk implements Disk {
    @Override
    public void createFolder(Path folder) throws IOException {
        Path parent = folder.toAbsolutePath().getParent();
        if (parent == null) {
            return;
        }
        if (!Files.isDirectory(parent)) {
            createFolder(parent);
        }
        if (!Files.isDirectory(folder)) {
            Files.createDirectories(folder);
        }
        // Also when it was there: whoever made it may have died before syncing.
        syncFolder(parent);
    }

    @Override
    public List<String> list(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.map(file -> file.getFileName().toString()).sorted().toList();
        }
    }

    @Override
    public DiskFile create(Path file) throws IOException {
        delete(file);
        return new ChannelFile(file, FileChannel.open(file, CREATE_NEW, READ, WRITE));
    }

    @Override
    public DiskFile openToRead(Path file) throws IOException {
        return new ChannelFile(file, FileChannel.open(file, READ));
    }

    @Override
    public DiskFile openToWrite(Path file) throws IOException {
        return new ChannelFile(file, FileChannel.open(file, READ, WRITE));
    }

    @Override
    public void delete(Path file) throws IOException {
        Files.deleteIfExists(file);
    }

    @Override
    public void syncFolder(Path folder) throws IOException {
        try (FileChannel channel = FileChannel.open(folder, READ)) {
            channel.force(true);
        }
    }

    @Override
    public DiskSpace space(Path folder) throws IOException {
        // Files.getFileStore would parse the mount table on every call.
        File file = folder.toFile();
        long totalBytes = file.getTotalSpace();
        if (totalBytes == 0) {
            throw new IOException("The file system of " + folder + " does not tell its size");
        }
        return new DiskSpace(totalBytes - file.getFreeSpace(), file.getUsableSpace());
    }
}
