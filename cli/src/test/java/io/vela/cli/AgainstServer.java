package io.vela.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.vela.server.Standalone;
import io.vela.settings.Settings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test class a real server, which keeps all messages. */
public abstract class AgainstServer {
    static final int MAX_MESSAGE_BYTES = 100_000;

    protected static Standalone server;
    static Path dataFolder;

    @BeforeAll
    static void startServer(@TempDir Path folder) throws IOException {
        dataFolder = folder;
        server = Standalone.start(
                Settings.of(Map.of(
                        "brokerServicePort",
                        "0",
                        "webServicePort",
                        "0",
                        "transactionCoordinatorEnabled",
                        "true",
                        "maxMessageSize",
                        "" + MAX_MESSAGE_BYTES,
                        "defaultRetentionTimeInMinutes",
                        "-1",
                        "defaultRetentionSizeInMB",
                        "-1")),
                dataFolder);
    }

    @AfterAll
    static void stopServer() {
        server.close();
    }

    static Map<String, String> environment() {
        return Map.of("VELA_URL", server.serviceUrl(), "VELA_ADMIN_URL", server.httpUrl());
    }

    static String admin(String line) {
        return vela("admin " + line).text();
    }

    static JsonNode json(String line) throws IOException {
        return new ObjectMapper().readTree(admin(line));
    }

    static Run vela(String line) {
        return vela(line, new byte[0]);
    }

    static Run vela(String line, byte[] input) {
        return Run.of(environment(), input, line.split(" "));
    }
}
