package io.vela.cli.perf;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vela.cli.command.CommandFailure;
import io.vela.settings.TextFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;

/** What a load's messages hold. They take these in turn. */
record Payloads(List<byte[]> all) {
    static final String LINE_END = "\\n";

    /** Enough different payloads that a batch does not compress by repeating one. */
    private static final int RANDOM_POOL_BYTES = 4 << 20;

    private static final int MAX_RANDOM_PAYLOADS = 4096;
    private static final int MAX_FILE_MIB = 64;
    private static final int MAX_PAYLOADS_IN_FILE = 1_000_000;

    static Payloads random(int size) {
        int count = Math.max(1, Math.min(MAX_RANDOM_PAYLOADS, RANDOM_POOL_BYTES / Math.max(1, size)));
        byte[][] payloads = new byte[count][size];
        Arrays.stream(payloads).forEach(ThreadLocalRandom.current()::nextBytes);
        return new Payloads(List.of(payloads));
    }

    /** @param delimiter as typed: plain text, in which {@code \n} is any system's line end and {@code \t} a tab */
    static Payloads in(Path file, String delimiter) {
        if (delimiter.isEmpty()) {
            throw new CommandFailure("--payload-delimiter is empty");
        }
        String text = withPlainLineEnds(TextFiles.decode(read(file)));
        String separator = withPlainLineEnds(
                delimiter.replace("\\r", "\r").replace(LINE_END, "\n").replace("\\t", "\t"));
        List<byte[]> payloads = Pattern.compile(separator, Pattern.LITERAL)
                .splitAsStream(text.endsWith("\n") ? text.substring(0, text.length() - 1) : text)
                .filter(payload -> !payload.isEmpty())
                .limit(MAX_PAYLOADS_IN_FILE + 1)
                .map(payload -> payload.getBytes(UTF_8))
                .toList();
        if (payloads.isEmpty()) {
            throw refusal(file, "has no payloads");
        }
        if (payloads.size() > MAX_PAYLOADS_IN_FILE) {
            throw refusal(file, "has more than " + MAX_PAYLOADS_IN_FILE + " payloads");
        }
        return new Payloads(payloads);
    }

    byte[] of(long messageNumber) {
        return all.get((int) (messageNumber % all.size()));
    }

    int largestBytes() {
        return all.stream().mapToInt(payload -> payload.length).max().orElseThrow();
    }

    private static String withPlainLineEnds(String text) {
        return text.replace("\r\n", "\n").replace('\r', '\n');
    }

    private static byte[] read(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_FILE_MIB << 20);
            if (in.read() >= 0) {
                throw refusal(file, "is larger than " + MAX_FILE_MIB + " MiB");
            }
            return bytes;
        } catch (IOException e) {
            throw refusal(file, "cannot be read (" + e.getClass().getSimpleName() + ")");
        }
    }

    private static CommandFailure refusal(Path file, String problem) {
        return new CommandFailure("--payload-file " + file + " " + problem);
    }
}
