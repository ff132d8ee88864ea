package io.vela.embedded;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A whole Vela server in this JVM, on free ports of 127.0.0.1. Any number can run side by side.
 *
 * <pre>{@code
 * try (EmbeddedVela vela = EmbeddedVela.start();
 *         PulsarClient client = PulsarClient.builder().serviceUrl(vela.serviceUrl()).build()) {
 *     ...
 * }
 * }</pre>
 */
public final class EmbeddedVela implements AutoCloseable {
    private final IsolatedServer server;
    private final Path dataFolder;
    private final boolean temporary;
    private boolean closed;

    private EmbeddedVela(Map<String, String> settings, @Nullable Path given) throws IOException {
        temporary = given == null;
        dataFolder = given == null ? Files.createTempDirectory("vela-data") : given.toAbsolutePath();
        try {
            server = new IsolatedServer(settings, dataFolder);
        } catch (IOException | RuntimeException e) {
            deleteIfTemporary();
            throw e;
        }
    }

    /** Starts a server with the default settings, on a temporary folder. */
    public static EmbeddedVela start() {
        return builder().start();
    }

    public static Builder builder() {
        return new Builder(Map.of(), null);
    }

    /** For Pulsar's clients, such as {@code pulsar://127.0.0.1:40123}. */
    public String serviceUrl() {
        return server.serviceUrl();
    }

    /** For Pulsar's admin client and the rest of the HTTP API, such as {@code http://127.0.0.1:40124}. */
    public String adminUrl() {
        return server.httpUrl();
    }

    /**
     * Stops the server, and starts it on the same data and ports. Clients reconnect by themselves.
     *
     * @throws IllegalStateException if it is closed
     * @throws UncheckedIOException if it cannot start again
     */
    public synchronized void restart() {
        if (closed) {
            throw new IllegalStateException("The server is closed");
        }
        server.restart();
    }

    /**
     * Stops the server, and deletes its data folder if that is a temporary one. A second call does nothing.
     *
     * @throws IllegalStateException if the server had stopped itself over an internal fault, which is the cause
     */
    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            try {
                server.close();
            } finally {
                deleteIfTemporary();
            }
        }
    }

    Path dataFolder() {
        return dataFolder;
    }

    private void deleteIfTemporary() {
        if (!temporary) {
            return;
        }
        try (Stream<Path> files = Files.walk(dataFolder)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.deleteIfExists(file);
            }
        } catch (IOException | UncheckedIOException e) {
            // Windows keeps SQLite's loaded library, and that must not fail a test.
            System.getLogger(EmbeddedVela.class.getName())
                    .log(System.Logger.Level.WARNING, "Cannot delete all of " + dataFolder + ": " + e);
        }
    }

    /** What to start a server with. It never changes: each method returns another, so one can be shared. */
    public static final class Builder {
        private final Map<String, String> settings;
        private final @Nullable Path dataFolder;

        private Builder(Map<String, String> settings, @Nullable Path dataFolder) {
            this.settings = settings;
            this.dataFolder = dataFolder;
        }

        /** Any of the server's settings, written as in its configuration file. */
        public Builder set(String key, String value) {
            Map<String, String> changed = new HashMap<>(settings);
            changed.put(requireNonNull(key, "key"), requireNonNull(value, "value"));
            return new Builder(changed, dataFolder);
        }

        /** Keeps the data in this folder, which is made if need be and never deleted. */
        public Builder dataFolder(Path folder) {
            if (folder.toString().isBlank()) {
                throw new IllegalArgumentException("The data folder's name is empty");
            }
            return new Builder(settings, folder);
        }

        /**
         * Returns once a first send would work. If it throws, nothing is left running.
         *
         * @throws IllegalArgumentException if a setting is unknown or has a bad value
         * @throws UncheckedIOException if a port, the data folder or something that a setting names cannot be used
         */
        public EmbeddedVela start() {
            try {
                return new EmbeddedVela(settings, dataFolder);
            } catch (IOException e) {
                throw new UncheckedIOException("Vela cannot start: " + e, e);
            }
        }
    }
}
