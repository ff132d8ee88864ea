package io.vela.acceptance.functions;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vela.acceptance.functions.sample.Functions;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.stream.Stream;

/** Packs the package {@code sample} as users pack their code. */
public final class SamplePackages {
    private SamplePackages() {}

    public static String jar(Path folder) throws IOException, URISyntaxException {
        Path jar = folder.resolve("sample.jar");
        Path classes =
                Path.of(Functions.class.getResource("Functions.class").toURI()).getParent();
        String prefix = Functions.class.getPackageName().replace('.', '/') + "/";
        try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar));
                Stream<Path> files = Files.list(classes)) {
            for (Path file : files.toList()) {
                add(out, prefix + file.getFileName(), Files.readAllBytes(file));
            }
        }
        return jar.toString();
    }

    /** Its classes are in a bundled jar. */
    static String nar(Path folder, Class<?> source, Class<?> sink) throws IOException, URISyntaxException {
        Path nar = folder.resolve("sample.nar");
        String definition = "name: sample\nsourceClass: " + source.getName() + "\nsinkClass: " + sink.getName() + "\n";
        try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(nar))) {
            add(out, "META-INF/services/pulsar-io.yaml", definition.getBytes(UTF_8));
            add(out, "META-INF/bundled-dependencies/sample.jar", Files.readAllBytes(Path.of(jar(folder))));
        }
        return nar.toString();
    }

    private static void add(JarOutputStream out, String name, byte[] content) throws IOException {
        out.putNextEntry(new JarEntry(name));
        out.write(content);
    }
}
