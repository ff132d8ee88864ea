package io.vela.storage.object;

import io.vela.settings.Setting;
import io.vela.settings.Settings;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where a bucket is. As text: {@code SCHEME://BUCKET[/PREFIX][?endpoint=URL]}. Stored records hold that text, so it has
 * to parse for ever.
 *
 * @param prefix empty, or a folder with its closing {@code /}
 * @param endpoint empty for the vendor's usual one; otherwise a URL with no closing {@code /}
 */
public record CloudAddress(String scheme, String bucket, String prefix, String endpoint) {
    /** With the longest key and the name of a temporary part, this fits in the stores' 1,024 bytes. */
    private static final int MAX_PREFIX_BYTES = 200;

    private static final Pattern PREFIX_PART = Pattern.compile("(?!\\.\\.?$)[\\w=.-]+");
    private static final Pattern TEXT = Pattern.compile("(\\w+)://([^/?]+)(?:/([^?]+))?(?:\\?endpoint=(.+))?");

    /** Takes the prefix and the endpoint from the settings. */
    public static CloudAddress of(String scheme, String bucket, Setting<String> endpoint, Settings settings)
            throws BucketRefusedException {
        return new CloudAddress(scheme, bucket, prefixIn(settings, MAX_PREFIX_BYTES), endpointIn(endpoint, settings));
    }

    public static CloudAddress parse(String text) throws BucketRefusedException {
        Matcher parts = TEXT.matcher(text);
        if (!parts.matches()) {
            throw new BucketRefusedException(text + " is not the address of a bucket");
        }
        return new CloudAddress(
                parts.group(1),
                parts.group(2),
                parts.group(3) == null ? "" : parts.group(3) + "/",
                parts.group(4) == null ? "" : parts.group(4));
    }

    /** The store's name for a key. */
    public String nameOf(String key) {
        return prefix + ObjectKeys.checkKey(key);
    }

    /** The start of the store's names for a folder. */
    public String namesIn(String folder) {
        return prefix + ObjectKeys.checkFolder(folder);
    }

    /** The key that one of the store's names stands for, or empty if Vela cannot have written it. */
    public String keyOf(String name) {
        String key = name.startsWith(prefix) ? name.substring(prefix.length()) : "";
        return key.length() <= ObjectKeys.MAX_KEY_BYTES
                        && Arrays.stream(key.split("/", -1)).allMatch(ObjectKeys::isPart)
                ? key
                : "";
    }

    @Override
    public String toString() {
        return scheme + "://" + bucket
                + (prefix.isEmpty() ? "" : "/" + prefix.substring(0, prefix.length() - 1))
                + (endpoint.isEmpty() ? "" : "?endpoint=" + endpoint);
    }

    /** Empty, or with a slash at its end. */
    public static String prefixIn(Settings settings, int maxBytes) throws BucketRefusedException {
        String prefix = settings.get(BucketSettings.KEY_PREFIX).replaceAll("^/|/$", "");
        if (prefix.isEmpty()) {
            return "";
        }
        if (prefix.length() > maxBytes
                || !Arrays.stream(prefix.split("/", -1)).allMatch(PREFIX_PART.asMatchPredicate())) {
            throw new BucketRefusedException(BucketSettings.KEY_PREFIX.key() + " must be a folder such as"
                    + " archive/vela: up to " + maxBytes + " letters, digits and the signs / - _ = .");
        }
        return prefix + "/";
    }

    /** No message repeats the value, which may hold a password or a signature. */
    private static String endpointIn(Setting<String> setting, Settings settings) throws BucketRefusedException {
        String text = settings.get(setting);
        if (text.contains("@") || text.contains("?") || text.contains("#")) {
            throw new BucketRefusedException(setting.key() + " must have no user, password, signature or other query,"
                    + " because it is stored with the data");
        }
        if (!text.isEmpty() && !isWebUrl(text)) {
            throw new BucketRefusedException(setting.key() + " must be a URL such as https://host:port");
        }
        return text.replaceAll("/+$", "");
    }

    private static boolean isWebUrl(String text) {
        try {
            URI url = new URI(text);
            return text.matches("https?://.+") && url.getHost() != null && url.getPort() <= 0xFFFF;
        } catch (URISyntaxException e) {
            return false;
        }
    }
}
