package io.vela.filesystem;

import io.vela.platform.Extra;
import io.vela.settings.SettingGroup;
import io.vela.settings.Settings;
import io.vela.storage.DriverContext;
import io.vela.storage.object.BucketRefusedException;
import io.vela.storage.object.ObjectDriver;
import io.vela.storage.object.ObjectStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Offloads to a folder, on this machine or in HDFS. Its address is that of its {@link Location}. */
public final class FilesystemDriver implements ObjectDriver {
    private static final Logger LOG = LoggerFactory.getLogger(FilesystemDriver.class);

    /** The settings are checked again for each offload. */
    private final Set<String> warned = ConcurrentHashMap.newKeySet();

    @Override
    public List<String> names() {
        return List.of("filesystem");
    }

    @Override
    public List<SettingGroup> settingGroups() {
        return List.of(FilesystemSettings.GROUP);
    }

    @Override
    public String address(String name, Settings settings) throws BucketRefusedException {
        String uri = settings.get(FilesystemSettings.URI);
        Location given = uri.isEmpty() ? null : Location.parse(uri, FilesystemSettings.URI.key());
        if (given != null && given.isLocal() && !given.isRoot()) {
            // Pulsar's stock configuration names a profile, which need not exist here.
            if (settings.isSet(FilesystemSettings.PROFILE)) {
                warnOnce(FilesystemSettings.PROFILE.key() + " has no effect, since " + FilesystemSettings.URI.key()
                        + " names a folder on this machine");
            }
            return given.address();
        }
        HadoopProfile profile = HadoopProfile.read(settings);
        if (!profile.mapFileKeys().isEmpty()) {
            warnOnce("These keys in " + FilesystemSettings.PROFILE.key()
                    + " have no effect, since Vela writes its own format and no MapFile: "
                    + String.join(", ", profile.mapFileKeys()));
        }
        Location folder = given != null && !given.isRoot() ? given : profile.folderOn(given);
        if (!folder.isLocal()) {
            Extra.HDFS.require(BucketRefusedException::new);
        }
        return folder.address();
    }

    @Override
    public boolean opens(String address) {
        return address.equals(DATA_FOLDER_ADDRESS)
                || address.startsWith(Location.LOCAL)
                || address.startsWith(Location.HDFS);
    }

    @Override
    public ObjectStore open(String address, DriverContext context) throws IOException {
        if (address.startsWith(Location.HDFS)) {
            Extra.HDFS.require(BucketRefusedException::new);
            return HdfsStore.open(Location.ofAddress(address), context);
        }
        Root root = address.equals(DATA_FOLDER_ADDRESS)
                ? new Root.Own(ownFolder(context.dataFolder()))
                : new Root.Configured(Path.of(Location.ofAddress(address).path()));
        return new FolderStore(root, context.platform());
    }

    @Override
    public String uri(String address, Path dataFolder) {
        return address.equals(DATA_FOLDER_ADDRESS)
                ? Location.LOCAL + ownFolder(dataFolder).normalize()
                : address;
    }

    private static Path ownFolder(Path dataFolder) {
        return dataFolder.resolve("offload").toAbsolutePath();
    }

    private void warnOnce(String warning) {
        if (warned.add(warning)) {
            LOG.warn("{}", warning);
        }
    }
}
