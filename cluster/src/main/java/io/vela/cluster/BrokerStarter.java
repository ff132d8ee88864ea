package io.vela.cluster;

import io.vela.cli.server.Role;
import io.vela.cli.server.Started;
import io.vela.cli.server.Starter;
import io.vela.cluster.port.Ports;
import io.vela.server.ClusterBroker;
import io.vela.settings.SettingGroup;
import io.vela.settings.Settings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** {@code vela broker}. */
public final class BrokerStarter implements Starter {
    @Override
    public Role role() {
        return Role.BROKER;
    }

    @Override
    public List<SettingGroup> settingGroups() {
        return ClusterBroker.settingGroups();
    }

    @Override
    public Started start(Settings settings, Path dataFolder) throws IOException {
        ClusterBroker broker = ClusterBroker.start(BrokerAddress.chosenIn(settings, Ports::facing), dataFolder);
        Started started = new Started(broker::close)
                .show("Clients", broker.serviceUrl(), broker.tlsServiceUrl())
                .show("Admin", broker.httpUrl(), broker.httpsUrl())
                .showConsole(broker.httpUrl())
                .show("Offload", broker.offloadBucket());
        broker.onStopRequest(started::requestStop);
        return started;
    }
}
