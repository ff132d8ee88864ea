package io.vela.s3;

import io.vela.platform.Extra;
import io.vela.settings.SettingGroup;
import io.vela.settings.Settings;
import io.vela.storage.DriverContext;
import io.vela.storage.object.BucketRefusedException;
import io.vela.storage.object.ObjectDriver;
import io.vela.storage.object.ObjectStore;
import java.io.IOException;
import java.util.List;

/** Offloads to Amazon S3, and to other stores that speak its API. */
public final class S3Driver implements ObjectDriver {
    static final String AWS = "aws-s3";
    static final String OTHER = "s3";
    static final String ALIYUN = "aliyun-oss";

    @Override
    public List<String> names() {
        return List.of(AWS, OTHER, ALIYUN);
    }

    @Override
    public List<SettingGroup> settingGroups() {
        return List.of(S3Settings.GROUP);
    }

    @Override
    public String address(String name, Settings settings) throws BucketRefusedException {
        Extra.S3.require(BucketRefusedException::new);
        S3Address address = S3Address.of(name, settings);
        // These two are read only to be checked, so that a mistake shows at start-up.
        CredentialSource.of(address, settings, System::getenv);
        WriteOptions.of(settings);
        return address.toString();
    }

    @Override
    public boolean opens(String address) {
        return S3Address.parse(address) != null;
    }

    @Override
    public ObjectStore open(String address, DriverContext context) throws IOException {
        Extra.S3.require(BucketRefusedException::new);
        S3Address parsed = S3Address.parse(address);
        if (parsed == null) {
            throw new BucketRefusedException(address + " is not the address of an S3 bucket");
        }
        return S3Store.open(parsed, context.settings());
    }
}
