package io.vela.cluster;

import io.vela.cli.server.Role;
import io.vela.cli.server.Started;
import io.vela.cli.server.Starter;
import io.vela.proxy.Proxy;
import io.vela.settings.SettingGroup;
import io.vela.settings.Settings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** {@code vela proxy}. */
public final class ProxyStarter implements Starter {
    @Override
    public Role role() {
        return Role.PROXY;
    }

    @Override
    public List<SettingGroup> settingGroups() {
        return Proxy.settingGroups();
    }

    @Override
    public Started start(Settings settings, Path dataFolder) throws IOException {
        Proxy proxy = Proxy.start(settings);
        return new Started(proxy::close)
                .show("Clients", proxy.serviceUrl(), proxy.tlsServiceUrl())
                .show("Admin", proxy.httpUrl(), proxy.httpsUrl())
                .showConsole(proxy.httpUrl());
    }
}
