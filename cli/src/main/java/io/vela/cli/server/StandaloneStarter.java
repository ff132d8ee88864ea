package io.vela.cli.server;

import io.vela.server.Standalone;
import io.vela.settings.SettingGroup;
import io.vela.settings.Settings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

final class StandaloneStarter implements Starter {
    @Override
    public Role role() {
        return Role.STANDALONE;
    }

    @Override
    public List<SettingGroup> settingGroups() {
        return Standalone.settingGroups();
    }

    @Override
    public Started start(Settings settings, Path dataFolder) throws IOException {
        Standalone server = Standalone.start(settings, dataFolder);
        Started started = new Started(server::close)
                .show("Clients", server.serviceUrl(), server.tlsServiceUrl())
                .show("Admin", server.httpUrl(), server.httpsUrl())
                .showConsole(server.httpUrl())
                .show("Data", dataFolder)
                .show("Offload", server.offloadBucket());
        server.onStopRequest(started::requestStop);
        return started;
    }
}
