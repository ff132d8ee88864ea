package io.vela.azure;

import io.vela.platform.Extra;
import io.vela.settings.Setting;
import io.vela.settings.SettingGroup;
import io.vela.settings.Settings;
import io.vela.storage.DriverContext;
import io.vela.storage.object.BucketRefusedException;
import io.vela.storage.object.BucketSettings;
import io.vela.storage.object.CloudAddress;
import io.vela.storage.object.ObjectDriver;
import io.vela.storage.object.ObjectStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Offloads to Azure Blob Storage. Its address is {@code azureblob://ACCOUNT.CONTAINER[/PREFIX][?endpoint=URL]}. */
public final class AzureDriver implements ObjectDriver {
    private static final String NAME = "azureblob";
    private static final Pattern ACCOUNT = Pattern.compile("[a-z0-9]{3,24}");
    private static final Pattern CONTAINER = Pattern.compile("(?!.*--)[a-z0-9][a-z0-9-]{1,61}[a-z0-9]");
    private static final Pattern BASE64 =
            Pattern.compile("(?=.{4,256}$)([A-Za-z0-9+/]{4})*+([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?");

    private final Map<String, String> environment;

    public AzureDriver() {
        this(System.getenv());
    }

    AzureDriver(Map<String, String> environment) {
        this.environment = environment;
    }

    @Override
    public List<String> names() {
        return List.of(NAME);
    }

    @Override
    public List<SettingGroup> settingGroups() {
        return List.of(AzureSettings.GROUP);
    }

    @Override
    public String address(String name, Settings settings) throws BucketRefusedException {
        Extra.AZURE.require(BucketRefusedException::new);
        String container = settings.get(BucketSettings.BUCKET);
        if (container.isEmpty()) {
            throw new BucketRefusedException(
                    BucketSettings.BUCKET.key() + " is not set. Set it to a container that exists");
        }
        if (!CONTAINER.matcher(container).matches()) {
            throw new BucketRefusedException(BucketSettings.BUCKET.key() + " must be a container's name alone: 3 to 63"
                    + " lower-case letters, digits and single dashes. A folder goes in "
                    + BucketSettings.KEY_PREFIX.key());
        }
        String account = require(
                settings,
                AzureSettings.ACCOUNT,
                AzureSettings.ACCOUNT_VARIABLE,
                ACCOUNT,
                "the storage account's name: 3 to 24 lower-case letters and digits");
        accessKey(settings);
        return CloudAddress.of(NAME, account + "." + container, BucketSettings.ENDPOINT, settings)
                .toString();
    }

    @Override
    public boolean opens(String address) {
        return address.startsWith(NAME + "://");
    }

    @Override
    public ObjectStore open(String address, DriverContext context) throws IOException {
        Extra.AZURE.require(BucketRefusedException::new);
        return new AzureStore(CloudAddress.parse(address), accessKey(context.settings()), context);
    }

    @Override
    public String uri(String address, Path dataFolder) throws BucketRefusedException {
        CloudAddress parsed = CloudAddress.parse(address);
        String[] accountAndContainer = parsed.bucket().split("\\.", 2);
        return "abfss://" + accountAndContainer[1] + "@" + accountAndContainer[0] + ".dfs.core.windows.net/"
                + parsed.prefix();
    }

    private String accessKey(Settings settings) throws BucketRefusedException {
        return require(
                settings,
                AzureSettings.ACCESS_KEY,
                AzureSettings.ACCESS_KEY_VARIABLE,
                BASE64,
                "one of the account's access keys, in Base64 as Azure shows it");
    }

    private String require(Settings settings, Setting<String> setting, String variable, Pattern form, String meaning)
            throws BucketRefusedException {
        String value = settings.isSet(setting)
                ? settings.get(setting)
                : environment.getOrDefault(variable, "").strip();
        if (value.isEmpty()) {
            throw new BucketRefusedException(
                    "Neither " + variable + " nor " + setting.key() + " is set. Set one to " + meaning);
        }
        if (!form.matcher(value).matches()) {
            throw new BucketRefusedException(
                    (settings.isSet(setting) ? setting.key() : variable) + " must be " + meaning);
        }
        return value;
    }
}
