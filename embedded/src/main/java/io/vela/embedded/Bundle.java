package io.vela.embedded;

import java.io.IOException;
import java.io.InputStream;
import java.net.JarURLConnection;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The server and its libraries, which are packed as jars inside this one. They get a class loader that sees only the
 * JDK, because the caller's Pulsar client has classes of the same names, and its build chooses other versions of Netty
 * and Jackson.
 */
final class Bundle {
    /** One for all servers, so that only the first waits for classes to load. */
    static final Bundle SHARED = new Bundle();

    private static final String FOLDER = "META-INF/vela/lib/";

    private @Nullable ClassLoader loader;

    private Bundle() {}

    synchronized ClassLoader loader() throws IOException {
        if (loader == null) {
            List<URL> urls = new ArrayList<>();
            for (Path jar : jars()) {
                urls.add(jar.toUri().toURL());
            }
            loader = new URLClassLoader("vela", urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
        }
        return loader;
    }

    private static List<Path> jars() throws IOException {
        List<Path> jars = new ArrayList<>();
        for (URL folder : Collections.list(Bundle.class.getClassLoader().getResources(FOLDER))) {
            jars.addAll(folder.openConnection() instanceof JarURLConnection packed ? unpack(packed) : list(folder));
        }
        if (jars.isEmpty()) {
            throw new IOException(
                    "The server's jars are missing from " + FOLDER + ". Use vela-embedded's jar as it is");
        }
        jars.sort(Comparator.comparing(Path::getFileName));
        return jars;
    }

    /** They have to be files, which the processes of functions and SQL can also read. */
    private static List<Path> unpack(JarURLConnection packed) throws IOException {
        Path folder = Files.createTempDirectory("vela-lib");
        folder.toFile().deleteOnExit();
        List<Path> jars = new ArrayList<>();
        packed.setUseCaches(false);
        try (JarFile archive = packed.getJarFile()) {
            for (JarEntry entry : Collections.list(archive.entries())) {
                if (entry.getName().startsWith(FOLDER) && !entry.isDirectory()) {
                    Path jar = folder.resolve(Path.of(entry.getName()).getFileName());
                    jar.toFile().deleteOnExit();
                    try (InputStream bytes = archive.getInputStream(entry)) {
                        Files.copy(bytes, jar);
                    }
                    jars.add(jar);
                }
            }
        }
        return jars;
    }

    private static List<Path> list(URL folder) throws IOException {
        try (Stream<Path> jars = Files.list(Path.of(URI.create(folder.toString())))) {
            return jars.toList();
        }
    }
}
