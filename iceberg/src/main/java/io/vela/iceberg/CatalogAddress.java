package io.vela.iceberg;

import io.vela.broker.refusal.Refusal;
import io.vela.platform.Extra;
import io.vela.platform.Failures;
import io.vela.settings.Settings;
import io.vela.settings.TextFiles;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Which catalog lists the tables, and how it is reached. It may hold secrets. */
final class CatalogAddress {
    private static final int MAX_FILE_BYTES = 1 << 20;
    private static final Pattern SECRET_KEY =
            Pattern.compile("(?i).*(password|credential|token|secret|authorization|key).*");
    private static final Pattern SECRET_IN_URI =
            Pattern.compile("(?i)(?:password|token|secret)=([^&;]+)|//[^/:@]*:([^/@]+)@");

    private final String uri;
    private final String name;
    private final String propertiesFile;

    private CatalogAddress(String uri, String name, String propertiesFile) {
        this.uri = uri;
        this.name = name;
        this.propertiesFile = propertiesFile;
    }

    /** It checks the settings, and does not touch the catalog. */
    static CatalogAddress of(Settings settings, boolean alone, Path dataFolder) throws IOException {
        String given = settings.get(IcebergSettings.URI);
        if (!given.isEmpty() && !given.matches("(https?://|jdbc:).+")) {
            throw new IOException(IcebergSettings.URI.key() + " must start with http://, https:// or jdbc:");
        }
        CatalogAddress address = new CatalogAddress(
                given.isEmpty() && alone
                        ? "jdbc:sqlite:" + dataFolder.resolve("iceberg.db").toUri()
                        : given,
                settings.get(IcebergSettings.NAME),
                settings.get(IcebergSettings.PROPERTIES));
        address.fileProperties();
        return address;
    }

    void require() {
        Extra.ICEBERG.require(Refusal.Kind.PRECONDITION::because);
        if (uri.isEmpty()) {
            throw Refusal.Kind.PRECONDITION.because(
                    "A cluster needs " + IcebergSettings.URI.key() + " to keep topics as Iceberg tables");
        }
    }

    boolean isJdbc() {
        return uri.startsWith("jdbc:");
    }

    String name() {
        return name;
    }

    /** Neither Iceberg nor the drivers limit their waits by themselves. */
    Map<String, String> properties() throws IOException {
        require();
        Map<String, String> all = new HashMap<>();
        if (!isJdbc()) {
            all.putAll(Map.of("rest.client.connection-timeout-ms", "10000", "rest.client.socket-timeout-ms", "60000"));
        } else if (uri.startsWith("jdbc:postgresql:")) {
            all.putAll(Map.of("jdbc.connectTimeout", "10", "jdbc.socketTimeout", "60"));
        } else if (uri.startsWith("jdbc:sqlite:")) {
            all.putAll(Map.of("jdbc.busy_timeout", "30000", "jdbc.synchronous", "EXTRA"));
        }
        all.putAll(fileProperties());
        all.put("uri", uri);
        return all;
    }

    /** One line for a person. Iceberg and the drivers repeat the URI in their messages. */
    String describe(Throwable failure) {
        Throwable cause = Failures.unwrap(failure);
        Throwable root = cause;
        for (int depth = 0; root.getCause() != null && depth < 10; depth++) {
            root = root.getCause();
        }
        String outer = Failures.describe(cause).lines().findFirst().orElse("");
        String inner = Failures.describe(root).lines().findFirst().orElse("");
        String text = outer.contains(inner) ? outer : outer + ": " + inner;
        for (String secret : secrets()) {
            text = secret.isEmpty()
                    ? text
                    : text.replace(secret, secret.equals(uri) ? IcebergSettings.URI.key() : "***");
        }
        return text;
    }

    private List<String> secrets() {
        List<String> secrets = new ArrayList<>(List.of(uri));
        SECRET_IN_URI.matcher(uri).results().forEach(found -> secrets.add(found.group(found.group(1) == null ? 2 : 1)));
        try {
            fileProperties()
                    .forEach((key, value) -> secrets.add(SECRET_KEY.matcher(key).matches() ? value : ""));
        } catch (IOException unreadable) {
            // Then nothing of it was used.
        }
        return secrets;
    }

    private Map<String, String> fileProperties() throws IOException {
        if (propertiesFile.isEmpty()) {
            return Map.of();
        }
        Properties read = new Properties();
        try (InputStream in = Files.newInputStream(Path.of(propertiesFile))) {
            byte[] bytes = in.readNBytes(MAX_FILE_BYTES + 1);
            if (bytes.length > MAX_FILE_BYTES) {
                throw new IOException("it has more than " + MAX_FILE_BYTES + " bytes");
            }
            read.load(new StringReader(TextFiles.decode(bytes)));
        } catch (IOException | IllegalArgumentException e) {
            throw new IOException("Cannot read " + IcebergSettings.PROPERTIES.key() + ": " + Failures.describe(e), e);
        }
        return read.stringPropertyNames().stream()
                .collect(Collectors.toMap(
                        key -> key, key -> read.getProperty(key).strip()));
    }
}
