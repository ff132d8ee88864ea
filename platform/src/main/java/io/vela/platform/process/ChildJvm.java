package io.vela.platform.process;

import java.io.File;
import java.net.URI;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Starts another JVM like this one, for work that must not be able to harm it. */
public final class ChildJvm {
    private static final Path NICE = Path.of("/usr/bin/nice");

    private ChildJvm() {}

    /** The start of a command that takes only the time which the server leaves. */
    public static List<String> lowPriority() {
        return Files.isExecutable(NICE) ? List.of(NICE.toString()) : List.of();
    }

    /** The command up to the main class. The JVM writes nothing to standard output, which is left for a pipe. */
    public static List<String> command(long heapBytes, Path temporaryFolder) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx" + heapBytes / 1024 + "k",
                "-XX:+ExitOnOutOfMemoryError",
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData",
                "-XX:+DisplayVMOutputToStderr",
                "-Xlog:disable",
                "-Dfile.encoding=UTF-8",
                "-Djava.io.tmpdir=" + temporaryFolder));
        if (Runtime.version().feature() >= 23) {
            command.addAll(List.of("--enable-native-access=ALL-UNNAMED", "--sun-misc-unsafe-memory-access=allow"));
        }
        return command;
    }

    /** The server's, as it holds in any folder. That of an embedded server is not the JVM's. */
    public static String classPath() {
        Stream<Path> entries = ChildJvm.class.getClassLoader() instanceof URLClassLoader own
                ? Stream.of(own.getURLs()).map(url -> Path.of(URI.create(url.toString())))
                : Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                        .filter(entry -> !entry.isEmpty())
                        .map(Path::of);
        return entries.map(entry -> entry.toAbsolutePath().toString()).collect(Collectors.joining(File.pathSeparator));
    }
}
