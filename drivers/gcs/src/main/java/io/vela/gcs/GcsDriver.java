package io.vela.gcs;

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
import java.util.List;
import java.util.regex.Pattern;

/** Offloads to Google Cloud Storage. Its address is {@code gs://BUCKET[/PREFIX][?endpoint=URL]}. */
public final class GcsDriver implements ObjectDriver {
    private static final String SCHEME = "gs";
    private static final Pattern BUCKET = Pattern.compile("[a-z0-9][a-z0-9_.-]{1,220}[a-z0-9]");

    @Override
    public List<String> names() {
        return List.of("google-cloud-storage");
    }

    @Override
    public List<SettingGroup> settingGroups() {
        return List.of(GcsSettings.GROUP);
    }

    @Override
    public String address(String name, Settings settings) throws BucketRefusedException {
        Extra.GCS.require(BucketRefusedException::new);
        Setting<String> setting = BucketSettings.either(GcsSettings.BUCKET, BucketSettings.BUCKET, settings);
        String bucket = settings.get(setting);
        if (bucket.isEmpty()) {
            throw new BucketRefusedException(setting.key() + " is not set. Set it to a bucket that exists");
        }
        if (!BUCKET.matcher(bucket).matches()) {
            throw new BucketRefusedException(setting.key() + " must be a bucket's name alone: 3 to 222 lower-case"
                    + " letters, digits, dots, dashes and underscores. A folder goes in "
                    + BucketSettings.KEY_PREFIX.key());
        }
        if (settings.isSet(GcsSettings.KEY_FILE)) {
            KeyFile.read(settings);
        }
        Setting<String> endpoint = BucketSettings.either(GcsSettings.ENDPOINT, BucketSettings.ENDPOINT, settings);
        return CloudAddress.of(SCHEME, bucket, endpoint, settings).toString();
    }

    @Override
    public boolean opens(String address) {
        return address.startsWith(SCHEME + "://");
    }

    @Override
    public ObjectStore open(String address, DriverContext context) throws IOException {
        Extra.GCS.require(BucketRefusedException::new);
        return new GcsStore(CloudAddress.parse(address), context);
    }
}
