package io.vela.cluster;

import com.google.common.io.Closer;
import io.vela.cli.server.Role;
import io.vela.cli.server.Started;
import io.vela.cli.server.Starter;
import io.vela.cluster.bookie.BookieNode;
import io.vela.cluster.worker.WorkerNode;
import io.vela.cluster.zookeeper.ZooKeeperNode;
import io.vela.proxy.Proxy;
import io.vela.server.ClusterBroker;
import io.vela.server.DataFolder;
import io.vela.settings.SettingGroup;
import io.vela.settings.Settings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** {@code vela cluster-local}: every role in this JVM. Only the proxy has fixed ports. */
public final class LocalClusterStarter implements Starter {
    @Override
    public Role role() {
        return Role.CLUSTER_LOCAL;
    }

    @Override
    public List<SettingGroup> settingGroups() {
        return LocalClusterSettings.groups();
    }

    @Override
    public Started start(Settings settings, Path dataFolder) throws IOException {
        Closer parts = Closer.create();
        try {
            return start(parts, new LocalClusterSettings(settings, dataFolder), dataFolder);
        } catch (IOException | RuntimeException e) {
            parts.close();
            throw e;
        }
    }

    private static Started start(Closer parts, LocalClusterSettings settings, Path dataFolder) throws IOException {
        Started started = new Started(parts);
        parts.register(DataFolder.open(dataFolder));
        ZooKeeperNode zooKeeper =
                parts.register(ZooKeeperNode.start(settings.forZooKeeper(), dataFolder.resolve("zookeeper")));
        zooKeeper.onFailure(started::fail);
        // Whoever had a session was part of an earlier run, and would otherwise keep its topics for a while.
        zooKeeper.expireSessions();
        String url = zooKeeper.url();

        List<String> bookies = new ArrayList<>();
        for (int number = 1; number <= settings.bookies(); number++) {
            String id = "bookie-" + number;
            // Only the last to start and first to stop, which never sees the others missing.
            boolean recovers = number == settings.bookies();
            parts.register(BookieNode.start(settings.forBookie(url, id, recovers), dataFolder.resolve(id)))
                    .onFailure(started::fail);
            bookies.add(id);
        }

        List<String> brokers = new ArrayList<>();
        for (int number = 1; number <= settings.brokers(); number++) {
            ClusterBroker broker = ClusterBroker.start(settings.forBroker(url), dataFolder);
            parts.register(broker::close);
            broker.onStopRequest(() -> new Thread(broker::close, "vela-stop").start());
            brokers.add(broker.httpUrl());
        }

        if (settings.runsWorker()) {
            parts.register(WorkerNode.start(settings.forWorker(url), dataFolder));
        }
        Proxy proxy = Proxy.start(settings.forProxy(url));
        parts.register(proxy::close);
        return started.show("Clients", proxy.serviceUrl(), proxy.tlsServiceUrl())
                .show("Admin", proxy.httpUrl(), proxy.httpsUrl())
                .showConsole(proxy.httpUrl())
                .show("Data", dataFolder)
                .show("Brokers", String.join(" ", brokers))
                .show("Bookies", String.join(" ", bookies))
                .show("Metadata", url);
    }
}
