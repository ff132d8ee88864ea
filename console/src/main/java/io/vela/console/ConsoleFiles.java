package io.vela.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The console's files, and those of its libraries, as they lie on the class path. */
public final class ConsoleFiles {
    private static final String INDEX = "index.html";
    private static final Pattern NAME = Pattern.compile("(?:[a-z]+/)?[a-z-]+\\.([a-z]+)");
    private static final Pattern IMPORT_MAP =
            Pattern.compile("<script type=\"importmap\">(.*?)</script>", Pattern.DOTALL);
    private static final Map<String, String> TYPES = Map.of(
            "html", "text/html; charset=utf-8",
            "js", "text/javascript; charset=utf-8",
            "css", "text/css; charset=utf-8",
            "svg", "image/svg+xml");

    /** Nothing comes from elsewhere, no text can become markup, and no other site may frame the page. */
    private static final String POLICY =
            "default-src 'none'; style-src 'self'; img-src 'self' data:; connect-src 'self';"
                    + " base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script';"
                    + " script-src 'self'";

    public record File(String contentType, String securityPolicy, byte[] content) {}

    private ConsoleFiles() {}

    /** @param path below the console's root, and empty for its page */
    public static Optional<File> find(String path) {
        String name = path.isEmpty() ? INDEX : path;
        Matcher parts = NAME.matcher(name);
        String type = parts.matches() ? TYPES.get(parts.group(1)) : null;
        if (type == null) {
            return Optional.empty();
        }
        try (InputStream in = ConsoleFiles.class.getResourceAsStream(libraries().getProperty(name, "pages/" + name))) {
            if (in == null) {
                return Optional.empty();
            }
            byte[] content = in.readAllBytes();
            return Optional.of(new File(type, name.equals(INDEX) ? policyOf(content) : POLICY, content));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Properties libraries() throws IOException {
        Properties places = new Properties();
        try (InputStream in = ConsoleFiles.class.getResourceAsStream("libraries.properties")) {
            places.load(in);
        }
        return places;
    }

    /** Browsers take an import map only inline, so the policy names it by its hash. */
    private static String policyOf(byte[] page) {
        String map = IMPORT_MAP
                .matcher(new String(page, UTF_8))
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
        try {
            // A browser hashes what it has parsed, which has no carriage returns whatever the checkout did.
            byte[] hash = MessageDigest.getInstance("SHA-256")
                    .digest(map.replace("\r", "").getBytes(UTF_8));
            return POLICY + " 'sha256-" + Base64.getEncoder().encodeToString(hash) + "'";
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every Java has SHA-256", e);
        }
    }
}
