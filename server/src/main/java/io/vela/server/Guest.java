package io.vela.server;

import static java.util.Objects.requireNonNull;

import io.vela.platform.SystemPlatform;
import io.vela.settings.Setting;
import io.vela.settings.Settings;
import io.vela.settings.SettingsException;
import io.vela.settings.SettingsLoader;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A standalone server in a JVM that is someone else's, and that it therefore never halts. The module {@code embedded}
 * calls this by reflection from another class loader, so only the JDK's types come in and go out.
 */
public final class Guest implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Guest.class);
    private static final String ANY_PORT = "0";
    private static final String RESOLVER_PROPERTY = "vertx.disableDnsResolver";

    private final Path dataFolder;
    private final Settings settings;
    private final CompletableFuture<IllegalStateException> fault = new CompletableFuture<>();
    private final String serviceUrl;
    private final String httpUrl;
    private @Nullable Standalone server;

    /** @throws IllegalArgumentException if a setting is unknown or has a bad value */
    public Guest(Map<String, String> given, Path dataFolder) throws IOException {
        this.dataFolder = dataFolder;
        Settings wanted = check(given);
        Standalone first = start(wanted);
        settings = withPortsOf(first, wanted);
        serviceUrl = first.serviceUrl();
        httpUrl = first.httpUrl();
    }

    public String serviceUrl() {
        return serviceUrl;
    }

    public String httpUrl() {
        return httpUrl;
    }

    public synchronized void restart() throws IOException {
        close();
        start(settings);
    }

    /** @throws IllegalStateException if the server has met a fault for which one in a process of its own would halt */
    @Override
    public synchronized void close() {
        stop();
        if (fault.isDone()) {
            throw fault.join();
        }
    }

    /** The loop or worker that calls this has to go on, for the server to close. */
    void onBrokenInvariant(String reason, Throwable cause) {
        if (fault.complete(new IllegalStateException("Vela has stopped, because " + reason, cause))) {
            stopSoon();
        }
    }

    private synchronized Standalone start(Settings with) throws IOException {
        String hostsChoice = System.getProperty(RESOLVER_PROPERTY);
        try {
            server = Standalone.start(new SystemPlatform(this::onBrokenInvariant), with, dataFolder);
        } finally {
            // The server's choice would also count for the host's own Vert.x.
            if (hostsChoice == null) {
                System.clearProperty(RESOLVER_PROPERTY);
            } else {
                System.setProperty(RESOLVER_PROPERTY, hostsChoice);
            }
        }
        requireNonNull(server).onStopRequest(this::stopSoon);
        return server;
    }

    private void stopSoon() {
        new Thread(this::stop, "vela-stop").start();
    }

    private synchronized void stop() {
        if (server != null) {
            server.close();
            server = null;
        }
    }

    private static Settings check(Map<String, String> given) {
        Map<String, String> values = new HashMap<>(given);
        values.putIfAbsent(ServerSettings.BROKER_PORT.key(), ANY_PORT);
        values.putIfAbsent(ServerSettings.HTTP_PORT.key(), ANY_PORT);
        try {
            return new SettingsLoader(Standalone.settingGroups(), LOG::warn).loadStrictly(values);
        } catch (SettingsException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }

    private static Settings withPortsOf(Server server, Settings settings) {
        Map<Setting<?>, Optional<String>> urls = Map.of(
                ServerSettings.BROKER_PORT, Optional.of(server.serviceUrl()),
                ServerSettings.HTTP_PORT, Optional.of(server.httpUrl()),
                ServerSettings.BROKER_TLS_PORT, server.tlsServiceUrl(),
                ServerSettings.HTTP_TLS_PORT, server.httpsUrl());
        Map<String, String> ports = new HashMap<>();
        urls.forEach((port, url) -> url.filter(
                        unused -> settings.textOf(port.key()).equals(ANY_PORT))
                .ifPresent(taken ->
                        ports.put(port.key(), Integer.toString(URI.create(taken).getPort()))));
        return settings.with(ports);
    }
}
