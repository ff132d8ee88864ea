package io.vela.fuzz;

import io.vela.broker.connection.FramesTarget;
import io.vela.local.JournalTarget;
import io.vela.log.manifest.ManifestTarget;
import io.vela.log.segment.SegmentTarget;
import io.vela.log.state.StateLogTarget;
import io.vela.settings.ConfigTarget;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Runs one target for the {@link Launcher}. */
public final class Fuzzer {
    private static Target target;

    private Fuzzer() {}

    /** @param folder the target's own, whose {@code corpus} gets the valid inputs */
    public static void start(String name, Path folder) throws IOException {
        target = targetNamed(name, folder);
        List<byte[]> inputs = target.validInputs();
        for (int i = 0; i < inputs.size(); i++) {
            Files.write(folder.resolve("corpus/valid-" + i), inputs.get(i));
        }
    }

    public static void test(byte[] input) throws IOException {
        if (input.length > 0) {
            target.accepts(input);
        }
    }

    static Target targetNamed(String name, Path folder) throws IOException {
        return switch (name) {
            case "frames" -> new FramesTarget();
            case "journal" -> new JournalTarget();
            case "state-log" -> new StateLogTarget();
            case "segment" -> new SegmentTarget();
            case "manifest" -> new ManifestTarget();
            case "config" -> new ConfigTarget(folder);
            default -> throw new IllegalArgumentException("There is no target " + name);
        };
    }
}
