package io.vela.simulator.cluster;

import io.vela.broker.Broker;
import io.vela.broker.admin.Admin;
import io.vela.broker.catalog.Bundle;
import io.vela.broker.catalog.Catalog;
import io.vela.broker.catalog.Cluster;
import io.vela.broker.cluster.BrokerInfo;
import io.vela.broker.naming.TopicName;
import io.vela.broker.ownership.Coordination;
import io.vela.broker.replication.Remote;
import io.vela.broker.wire.TransactionSettings;
import io.vela.log.offload.OffloadLimits;
import io.vela.log.offload.TieredStorage;
import io.vela.log.tenure.LedgerIds;
import io.vela.log.topic.LogStore;
import io.vela.platform.Loop;
import io.vela.settings.Settings;
import io.vela.simulator.server.Socket;
import io.vela.simulator.server.TrackingAllocator;
import io.vela.testkit.SimulatedPlatform;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One life of a broker, put together as a real one is. */
final class Member {
    final String id;
    final SimulatedPlatform platform;
    final Session session;
    final Catalog catalog;
    final Coordination coordination;
    final Broker broker;
    final Admin admin;
    final Loop loop;
    final TrackingAllocator memory = new TrackingAllocator();
    final List<Socket> sockets = new ArrayList<>();

    /** Blocks until it has joined. */
    Member(String host, SimulatedPlatform platform, Fleet fleet) throws IOException {
        Settings settings = fleet.settings;
        this.platform = platform;
        platform.onCrash(memory::reclaim);
        session = new Session(host, platform, fleet.records, fleet.takeovers);
        catalog = new Catalog(platform, session, settings);
        LedgerIds ledgerIds = new LedgerIds(platform, session);
        TieredStorage coldTier = new TieredStorage(
                platform,
                memory,
                OffloadLimits.of(settings),
                "simulated",
                fleet.ledgers,
                fleet.bucket.asBuckets(),
                ledgerIds::ceiling,
                fleet.milestones);
        LogStore logs = new LogStore(platform, settings, fleet.ledgers, session, ledgerIds, coldTier);
        coordination = new Coordination(
                platform, session, catalog, (other, request) -> fleet.carry(platform, other, request), settings);
        loop = platform.newLoop();
        broker = new Broker(
                platform,
                memory,
                settings,
                catalog,
                logs,
                List.of(loop),
                coordination.ownership(),
                coordination.peers(),
                "simulated",
                Optional.empty(),
                Remote.Dialer.NONE);
        admin = new Admin(platform, catalog, broker.control(), broker.messages(), broker.transactions(), settings);
        BrokerInfo self = BrokerInfo.of(Cluster.plain("pulsar://" + host, "http://" + host), Map.of());
        id = self.id();
        catalog.bootstrap(self.reached());
        if (settings.get(TransactionSettings.ENABLED)) {
            catalog.foundCoordinators(TransactionSettings.initialCoordinators(settings, false));
        }
        coordination.start(broker.tenancy(), loop, admin::resumeDeletions);
        coordination.ownership().join(self);
        broker.start();
    }

    void stop() throws IOException {
        try (coordination;
                broker) {
            coordination.handOver(0);
        }
    }

    Bundle bundleOf(TopicName topic) throws IOException {
        return catalog.namespaces().get(topic.namespace()).bundleOf(topic);
    }
}
