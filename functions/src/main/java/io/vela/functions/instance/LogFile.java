package io.vela.functions.instance;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vela.platform.Failures;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An instance's log. When it is full it replaces the one before, {@code NAME.1}. */
public final class LogFile extends OutputStream {
    private static final Logger LOG = LoggerFactory.getLogger(LogFile.class);

    private final Path file;
    private final long maxBytes;
    private boolean failing;

    public LogFile(Path file, long maxBytes) {
        this.file = file;
        this.maxBytes = maxBytes;
    }

    @Override
    public void write(int next) {
        write(new byte[] {(byte) next}, 0, 1);
    }

    /** The last whole lines within this many bytes. Empty if nothing was logged. */
    public synchronized String tail(int bytes) {
        try (SeekableByteChannel in = Files.newByteChannel(file, StandardOpenOption.READ, LinkOption.NOFOLLOW_LINKS)) {
            long start = Math.max(0, in.size() - bytes);
            String text = new String(Channels.newInputStream(in.position(start)).readNBytes(bytes), UTF_8);
            int firstEnd = text.indexOf('\n');
            return start == 0 || firstEnd == text.length() - 1 ? text : text.substring(firstEnd + 1);
        } catch (NoSuchFileException none) {
            return "";
        } catch (IOException e) {
            return "The log cannot be read: " + Failures.describe(e);
        }
    }

    /** What cannot be written is dropped: a full disk must not stop the instance too. */
    @Override
    public synchronized void write(byte[] bytes, int offset, int length) {
        try {
            if (!Files.exists(file)) {
                Files.createDirectories(file.getParent());
            } else if (Files.size(file) + length > maxBytes) {
                Files.move(file, file.resolveSibling(file.getFileName() + ".1"), StandardCopyOption.REPLACE_EXISTING);
            }
            try (OutputStream out = Files.newOutputStream(file, StandardOpenOption.CREATE, StandardOpenOption.APPEND)) {
                out.write(bytes, offset, length);
            }
            failing = false;
        } catch (IOException e) {
            if (!failing) {
                LOG.warn("The log {} cannot be written: {}", file, Failures.describe(e));
            }
            failing = true;
        }
    }
}
