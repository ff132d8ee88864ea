package io.vela.simulator.server;

import io.netty.buffer.ByteBufAllocator;
import io.vela.broker.Broker;
import io.vela.broker.admin.Admin;
import io.vela.broker.archive.Archives;
import io.vela.broker.archive.RestoreJob;
import io.vela.broker.catalog.BucketScope;
import io.vela.broker.catalog.Catalog;
import io.vela.broker.catalog.Cluster;
import io.vela.broker.cluster.Alone;
import io.vela.broker.cluster.Reach;
import io.vela.broker.control.MessageControl;
import io.vela.broker.control.TopicControl;
import io.vela.broker.naming.NamespaceName;
import io.vela.broker.naming.TopicName;
import io.vela.broker.policy.PolicyCatalog;
import io.vela.broker.policy.PolicyValues;
import io.vela.broker.policy.Retention;
import io.vela.broker.refusal.Refusal;
import io.vela.broker.replication.Remote;
import io.vela.broker.wire.TransactionSettings;
import io.vela.local.LocalLedgerStore;
import io.vela.log.offload.TieredStorage;
import io.vela.log.tenure.LedgerIds;
import io.vela.log.topic.LogStore;
import io.vela.platform.Loop;
import io.vela.settings.Settings;
import io.vela.storage.DriverContext;
import io.vela.storage.ledger.LedgerStore;
import io.vela.storage.ledger.LedgerTag;
import io.vela.storage.object.Buckets;
import io.vela.testkit.SimulatedPlatform;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.apache.pulsar.common.policies.data.stats.SubscriptionStatsImpl;

/** One life of the server: the real broker, log, ledger store and cold tier, put together as a standalone one is. */
public final class ServerProcess {
    private static final String SERVICE_URL = "pulsar://simulated:6650";
    private static final String CLUSTER = "standalone";
    private static final int POLL_MS = 100;

    private final SimulatedPlatform platform;
    private final LedgerStore ledgers;
    private final TieredStorage coldTier;
    private final LogStore logs;
    private final Catalog catalog;
    private final Broker broker;
    private final List<Loop> loops;
    private final Settings settings;
    private final Buckets buckets;

    /** Blocks until it is ready. */
    ServerProcess(SimulatedPlatform platform, ByteBufAllocator allocator, Configuration configuration, Stores stores)
            throws IOException {
        this.platform = platform;
        settings = configuration.settings();
        buckets = stores.bucket.asBuckets();
        DriverContext context = new DriverContext(platform, allocator, settings, Path.of("/data"));
        ledgers = LocalLedgerStore.open(context, stores.metadata, stores.disk);
        LedgerIds ledgerIds = new LedgerIds(platform, stores.metadata);
        coldTier = new TieredStorage(
                platform,
                allocator,
                configuration.offloadLimits(),
                CLUSTER,
                ledgers,
                buckets,
                ledgerIds::ceiling,
                stores.milestones());
        logs = new LogStore(platform, settings, ledgers, stores.metadata, ledgerIds, coldTier);
        catalog = new Catalog(platform, stores.metadata, settings);
        catalog.bootstrap(Cluster.plain(SERVICE_URL, "http://simulated:8080"));
        if (settings.get(TransactionSettings.ENABLED)) {
            catalog.foundCoordinators(TransactionSettings.initialCoordinators(settings, true));
        }
        ensureNamespace(true, new Retention(Retention.INFINITE, Retention.INFINITE));
        ensureNamespace(false, configuration.briefRetention());
        loops = Stream.generate(platform::newLoop).limit(configuration.loops()).toList();
        broker = new Broker(
                platform,
                allocator,
                settings,
                catalog,
                logs,
                loops,
                Alone.at(Cluster.plain(SERVICE_URL, "http://simulated:8080")),
                Reach.HERE,
                "simulated",
                Optional.empty(),
                Remote.Dialer.NONE);
        broker.start();
    }

    private void ensureNamespace(boolean keepsAll, Retention retention) throws IOException {
        NamespaceName name = Server.namespace(keepsAll);
        if (catalog.namespaces().find(name).isEmpty()) {
            catalog.namespaces().create(name, 1, PolicyValues.NONE.with(PolicyCatalog.RETENTION, retention));
        }
        if (catalog.partitionedTopics().find(Server.partitionedTopic(keepsAll)).isEmpty()) {
            catalog.partitionedTopics().create(Server.partitionedTopic(keepsAll), 3, Map.of());
        }
    }

    public TopicControl topics() {
        return broker.control();
    }

    public MessageControl messages() {
        return broker.messages();
    }

    public Controls controls() {
        return Controls.of(platform, broker);
    }

    /** Restores all that the bucket has. */
    RestoreJob.Status restore(boolean adopt) throws IOException {
        try (Admin admin = new Admin(platform, catalog, topics(), messages(), null, settings);
                Archives archives = new Archives(
                        platform,
                        catalog,
                        broker.archives(),
                        Reach.HERE,
                        admin.partitions(),
                        buckets,
                        loops.get(0),
                        settings)) {
            archives.restore(new BucketScope(CLUSTER, "", PolicyValues.NONE), "", adopt);
            while (archives.restoreStatus(0).running()) {
                platform.sleep(POLL_MS);
            }
            return archives.restoreStatus(0);
        }
    }

    public Catalog catalog() {
        return catalog;
    }

    /** Empty if there is no such subscription yet. */
    public OptionalLong backlogOf(TopicName topic, String subscription) throws IOException {
        SubscriptionStatsImpl stats = topics().stats(topic).subscriptions.get(subscription);
        return stats == null ? OptionalLong.empty() : OptionalLong.of(stats.msgBacklog);
    }

    public void deleteIfPresent(TopicName topic) throws IOException {
        try {
            topics().delete(topic, true);
        } catch (Refusal refusal) {
            if (refusal.kind() != Refusal.Kind.NOT_FOUND) {
                throw refusal;
            }
        }
    }

    /** Runs the hourly search for orphans now, and returns the ledgers that are left. */
    public SortedMap<Long, LedgerTag> collectOrphans() throws IOException {
        logs.collectOrphans();
        return ledgers.list(-1, 100);
    }

    void accept(Socket socket, ByteBufAllocator allocator, SplittableRandom random) {
        socket.accept(loops.get(random.nextInt(loops.size())), allocator, broker::accept);
    }

    void close() throws IOException {
        try (ledgers;
                catalog;
                coldTier;
                logs;
                broker) {
            // Last named, first closed; and each even if another fails.
        }
    }
}
