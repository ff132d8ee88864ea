package io.vela.s3;

import io.vela.settings.Setting;
import io.vela.settings.Settings;
import io.vela.storage.object.BucketRefusedException;
import io.vela.storage.object.BucketSettings;
import io.vela.storage.object.CloudAddress;
import io.vela.storage.object.ObjectKeys;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where a bucket is. As text: {@code s3://BUCKET[/PREFIX]?region=REGION&style=path|host[&endpoint=URL]}, with {@code
 * oss://} for Aliyun. Stored records hold that text, so it has to parse for ever.
 *
 * @param prefix empty, or a folder with its closing {@code /}
 * @param endpoint null for the usual one of an AWS region
 */
record S3Address(
        boolean aliyun,
        String bucket,
        String prefix,
        String region,
        boolean pathStyle,
        @Nullable URI endpoint) {
    /** What S3's 1,024 bytes leave beside the longest key and a slash. */
    static final int MAX_PREFIX_BYTES = 1024 - ObjectKeys.MAX_KEY_BYTES - 1;

    private static final String DEFAULT_REGION = "us-east-1";
    private static final Pattern BUCKET = Pattern.compile("[A-Za-z0-9][\\w.-]{0,254}");
    private static final Pattern REGION = Pattern.compile("[A-Za-z0-9][\\w-]{0,62}");
    private static final Pattern AWS_HOST = Pattern.compile(".+\\.amazonaws\\.com(\\.cn)?");
    private static final Pattern REGION_IN_HOST = Pattern.compile("[.-]([a-z]{2}(-gov)?-[a-z]+-\\d+)\\.");
    private static final Pattern TEXT = Pattern.compile("(?<scheme>s3|oss)://(?<bucket>[^/?]+)(/(?<prefix>[^?]+))?"
            + "\\?region=(?<region>[^&]+)&style=(?<style>path|host)(&endpoint=(?<endpoint>.+))?");

    /** @param driver one of the names of {@link S3Driver} */
    static S3Address of(String driver, Settings settings) throws BucketRefusedException {
        boolean aliyun = driver.equals(S3Driver.ALIYUN);
        Setting<String> endpointSetting = choose(S3Settings.ENDPOINT, BucketSettings.ENDPOINT, aliyun, settings);
        URI endpoint = Endpoints.read(endpointSetting, settings);
        String bucket = bucket(choose(S3Settings.BUCKET, BucketSettings.BUCKET, aliyun, settings), settings);
        if (endpoint == null && !driver.equals(S3Driver.AWS)) {
            throw new BucketRefusedException(endpointSetting.key() + " is not set, and the " + driver
                    + " driver needs it. Set it to the store's URL");
        }
        String region = region(choose(S3Settings.REGION, BucketSettings.REGION, aliyun, settings), settings, endpoint);
        String style = settings.get(S3Settings.ADDRESS_STYLE);
        boolean pathStyle = style.equals("auto") ? !aliyun && !isAws(endpoint) : style.equals("path");
        return new S3Address(
                aliyun, bucket, CloudAddress.prefixIn(settings, MAX_PREFIX_BYTES), region, pathStyle, endpoint);
    }

    /** Null if the text is not an address of this driver. */
    static @Nullable S3Address parse(String text) {
        Matcher parts = TEXT.matcher(text);
        if (!parts.matches()) {
            return null;
        }
        String prefix = parts.group("prefix");
        String endpoint = parts.group("endpoint");
        try {
            return new S3Address(
                    parts.group("scheme").equals("oss"),
                    parts.group("bucket"),
                    prefix == null ? "" : prefix + "/",
                    parts.group("region"),
                    parts.group("style").equals("path"),
                    endpoint == null ? null : new URI(endpoint));
        } catch (URISyntaxException e) {
            return null;
        }
    }

    boolean isAws() {
        return isAws(endpoint);
    }

    /** The store's name for a key or a folder. */
    String nameOf(String key) {
        return prefix + key;
    }

    /** The key that one of the store's names stands for, or null if Vela cannot have written it. */
    @Nullable
    String keyOf(String name) {
        if (!name.startsWith(prefix)) {
            return null;
        }
        String key = name.substring(prefix.length());
        return key.length() <= ObjectKeys.MAX_KEY_BYTES
                        && Arrays.stream(key.split("/", -1)).allMatch(ObjectKeys::isPart)
                ? key
                : null;
    }

    @Override
    public String toString() {
        return (aliyun ? "oss://" : "s3://") + bucket
                + (prefix.isEmpty() ? "" : "/" + prefix.substring(0, prefix.length() - 1))
                + "?region=" + region + "&style=" + (pathStyle ? "path" : "host")
                + (endpoint == null ? "" : "&endpoint=" + endpoint);
    }

    /** The common keys are Aliyun's own. */
    private static Setting<String> choose(
            Setting<String> s3, Setting<String> common, boolean aliyun, Settings settings) {
        return aliyun ? BucketSettings.either(common, s3, settings) : BucketSettings.either(s3, common, settings);
    }

    private static boolean isAws(@Nullable URI endpoint) {
        return endpoint == null || AWS_HOST.matcher(endpoint.getHost()).matches();
    }

    private static String bucket(Setting<String> setting, Settings settings) throws BucketRefusedException {
        String bucket = settings.get(setting);
        if (bucket.isEmpty()) {
            throw new BucketRefusedException(setting.key() + " is not set. Set it to a bucket that exists");
        }
        if (!BUCKET.matcher(bucket).matches()) {
            throw new BucketRefusedException(setting.key() + " must be a bucket's name alone: up to 255 letters,"
                    + " digits, dots, dashes and underscores. A folder goes in " + BucketSettings.KEY_PREFIX.key());
        }
        if (bucket.endsWith("--x-s3")) {
            throw new BucketRefusedException(setting.key() + " names a directory bucket, which does not list keys in"
                    + " order. Use a general purpose bucket");
        }
        return bucket;
    }

    private static String region(Setting<String> setting, Settings settings, @Nullable URI endpoint)
            throws BucketRefusedException {
        String region = settings.get(setting);
        if (REGION.matcher(region).matches()) {
            return region;
        }
        if (!region.isEmpty() || endpoint == null) {
            throw new BucketRefusedException(setting.key() + (region.isEmpty() ? " is not set" : " is not a name")
                    + ". Set it to the bucket's region, such as eu-west-1");
        }
        Matcher inHost = REGION_IN_HOST.matcher(endpoint.getHost());
        return isAws(endpoint) && inHost.find() ? inHost.group(1) : DEFAULT_REGION;
    }
}
