package io.vela.server;

import io.vela.platform.Platform;
import io.vela.platform.SystemPlatform;
import io.vela.settings.SettingGroup;
import io.vela.settings.Settings;
import io.vela.storage.metadata.MetadataSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** A whole server in this JVM, on one data folder. */
public final class Standalone extends Server {
    private static final Profile PROFILE = new Profile(true, "sqlite:", "local", List::of);

    private Standalone(Assembly assembly) {
        super(assembly);
    }

    /** Returns once a first send would work. If it throws, nothing is left running. */
    public static Standalone start(Settings settings, Path dataFolder) throws IOException {
        return start(new SystemPlatform(), settings, dataFolder);
    }

    static Standalone start(Platform platform, Settings settings, Path dataFolder) throws IOException {
        // Pulsar's files name a metadata store even for one server.
        return new Standalone(Assembly.start(platform, PROFILE, settings.with(MetadataSettings.URL, ""), dataFolder));
    }

    /** Every setting that this server understands. */
    public static List<SettingGroup> settingGroups() {
        return PROFILE.settingGroups();
    }
}
