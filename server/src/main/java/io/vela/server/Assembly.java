package io.vela.server;

import io.netty.buffer.PooledByteBufAllocator;
import io.vela.broker.Broker;
import io.vela.broker.admin.Admin;
import io.vela.broker.admin.BookieAdmin;
import io.vela.broker.archive.Archives;
import io.vela.broker.auth.FunctionLogin;
import io.vela.broker.catalog.Catalog;
import io.vela.broker.catalog.Cluster;
import io.vela.broker.cluster.Alone;
import io.vela.broker.cluster.BrokerInfo;
import io.vela.broker.cluster.Ownership;
import io.vela.broker.cluster.Reach;
import io.vela.broker.control.Pulse;
import io.vela.broker.netty.Network;
import io.vela.broker.ownership.Coordination;
import io.vela.broker.peer.PeerLink;
import io.vela.broker.replication.ReplicationSettings;
import io.vela.broker.topic.PulseTaker;
import io.vela.broker.wire.TransactionSettings;
import io.vela.functions.admin.FunctionAdmin;
import io.vela.functions.worker.Workshop;
import io.vela.http.Backend;
import io.vela.http.Host;
import io.vela.http.HttpService;
import io.vela.iceberg.Exports;
import io.vela.log.offload.ColdTier;
import io.vela.log.offload.DriverBuckets;
import io.vela.log.offload.OffloadLimits;
import io.vela.log.offload.OffloadSettings;
import io.vela.log.offload.TieredStorage;
import io.vela.log.tenure.LedgerIds;
import io.vela.log.topic.LogStore;
import io.vela.metrics.Metrics;
import io.vela.metrics.OffloadMetrics;
import io.vela.platform.Failures;
import io.vela.platform.Loop;
import io.vela.platform.Platform;
import io.vela.platform.SystemPlatform;
import io.vela.platform.Workers;
import io.vela.server.remote.ClientRemote;
import io.vela.settings.Settings;
import io.vela.sql.query.Queries;
import io.vela.sql.table.ExportControl;
import io.vela.sql.table.TopicTables;
import io.vela.storage.DriverContext;
import io.vela.storage.disk.SystemDisk;
import io.vela.storage.ledger.LedgerStore;
import io.vela.storage.metadata.MetadataDriver;
import io.vela.storage.metadata.MetadataStore;
import io.vela.storage.object.Buckets;
import io.vela.storage.object.ObjectDriver;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts the parts of a server together. */
final class Assembly implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Assembly.class);
    private static final long PROBE_PAUSE_STEP_MS = 250;
    private static final long MAX_PROBE_PAUSE_MS = 3000;
    private static final int PROBES_PER_NOTICE = 10;

    final Cluster reached;
    final String offloadBucket;
    final CompletableFuture<Boolean> stopRequest = new CompletableFuture<>();
    private final Parts parts;

    private Assembly(
            Platform platform, Parts parts, Workers starters, Profile profile, Settings settings, Path dataFolder)
            throws IOException {
        this.parts = parts;
        PooledByteBufAllocator allocator = PooledByteBufAllocator.DEFAULT;
        DriverContext context = new DriverContext(platform, allocator, settings, dataFolder);
        Addresses addresses = Addresses.of(settings);
        Entrances entrances = parts.add(Entrances.of(platform, settings, addresses.bind()));
        Optional<PeerLink> link =
                profile.alone() ? Optional.empty() : Optional.of(new HttpPeerLink(settings, entrances));
        Ballast ballast = new Ballast(new SystemDisk(), dataFolder);
        if (profile.alone()) {
            parts.add(DataFolder.open(dataFolder));
            ballast.dropIfDiskIsFull();
        }

        // Loading classes is most of a start, and these three have few in common.
        Parts.Starting<Network> binding = parts.start(
                starters,
                "the broker's port",
                () -> new Network(platform, allocator, loopCount(settings), entrances.binary(), settings));
        Parts storage = parts.add(new Parts(platform));
        Parts.Starting<HttpService> httpBinding = parts.start(
                starters,
                "the HTTP port",
                () -> HttpService.start(platform, entrances.web(), entrances.authenticator(), settings));

        Buckets buckets = new DriverBuckets(DriverBuckets.installedDrivers(), context, profile.alone());
        MetadataStore metadata =
                storage.add(MetadataDriver.forUrl(profile.metadataUrl()).open(context));
        LedgerStore ledgers = storage.add(profile.ledgerDriver().open(context, metadata));
        Catalog catalog = storage.add(new Catalog(platform, metadata, settings));
        LedgerIds ledgerIds = new LedgerIds(platform, metadata);
        String clusterName = catalog.clusters().localName();
        OffloadMetrics offloadMetrics = new OffloadMetrics(platform, clusterName);
        ColdTier coldTier = storage.add(new TieredStorage(
                platform,
                allocator,
                OffloadLimits.of(settings),
                clusterName,
                ledgers,
                buckets,
                ledgerIds::ceiling,
                offloadMetrics));
        LogStore logs = storage.add(new LogStore(platform, settings, ledgers, metadata, ledgerIds, coldTier));
        Optional<Coordination> cluster =
                link.map(peers -> storage.add(new Coordination(platform, metadata, catalog, peers, settings)));
        Ownership ownership = cluster.map(Coordination::ownership).orElseGet(Alone::new);

        Reach reach = cluster.<Reach>map(Coordination::peers).orElse(Reach.HERE);
        Network network = binding.get();
        Loop timers = network.loops().get(0);
        String version = Version.current();
        Broker broker = storage.add(new Broker(
                platform,
                allocator,
                settings,
                catalog,
                logs,
                network.loops(),
                ownership,
                reach,
                version,
                entrances.authenticator(),
                other -> ClientRemote.dial(platform, other, settings.get(ReplicationSettings.CONNECTIONS))));
        Admin admin = storage.add(
                new Admin(platform, catalog, broker.control(), broker.messages(), broker.transactions(), settings));
        Archives archives = storage.add(new Archives(
                platform, catalog, broker.archives(), reach, admin.partitions(), buckets, timers, settings));
        BookieAdmin bookies = new BookieAdmin(catalog, ledgers.bookies());

        HttpService http = httpBinding.get();
        BrokerInfo self = addresses.describe(network.ports(), http.ports());
        reached = self.reached();
        catalog.bootstrap(reached);
        if (settings.get(TransactionSettings.ENABLED)) {
            catalog.foundCoordinators(TransactionSettings.initialCoordinators(settings, profile.alone()));
        }
        entrances.tls().ifPresent(tls -> tls.follow(timers));
        if (cluster.isPresent()) {
            awaitBookies(platform, logs);
            cluster.get().start(broker.tenancy(), timers, () -> {
                bookies.publish();
                admin.resumeDeletions();
            });
        }
        ownership.join(self);
        broker.start();
        archives.start();
        entrances.authenticator().ifPresent(logins -> logins.accept(new FunctionLogin(platform, catalog)));
        network.serve(broker::accept);
        parts.<AutoCloseable>add(network::stopAccepting);
        Host host = new Host(
                profile::settingGroups, profile.metadataUrl(), allocator, platform, () -> stopRequest.complete(true));
        // It closes before the broker does, so that instances can finish their round.
        Workshop workshop = parts.add(new Workshop(
                platform,
                settings,
                catalog,
                metadata,
                FunctionParts.brokers(settings, reached::serviceUrl),
                dataFolder));
        FunctionAdmin functions = storage.add(new FunctionAdmin(workshop, admin, broker.authorizer()));
        if (FunctionParts.runsWorker(settings, profile, addresses)) {
            workshop.startWorker(self.id());
        }
        functions.start();
        TopicTables tables = new TopicTables(catalog, admin.schemas(), broker.scans());
        Queries queries = parts.add(new Queries(platform, settings, tables, broker.authorizer(), timers));
        Exports exports = parts.add(new Exports(platform, settings, tables, buckets, ownership, dataFolder));
        exports.start(timers);
        http.serve(new Backend(
                catalog,
                admin,
                archives,
                bookies,
                functions,
                tables,
                queries,
                reach.everywhere(Pulse.Source.class, () -> PulseTaker.take(broker.tour())),
                reach.everywhere(ExportControl.class, exports),
                new Metrics(platform, settings, offloadMetrics, logs, broker, workshop::hosted, exports::failing),
                ownership,
                cluster,
                broker.authorizer(),
                version,
                new Health(logs, broker.tour()),
                host));

        if (cluster.isPresent()) {
            parts.<AutoCloseable>add(() -> cluster.get().handOver(0));
        } else {
            parts.add(platform.newWorkers("ballast", 1)).start(ballast::layIfThereIsRoom);
            storage.add(platform.newWorkers("deletions", 1)).start(admin::resumeDeletions);
        }

        offloadBucket = profile.alone() || settings.isSet(OffloadSettings.DRIVER)
                ? describe(buckets, logs, dataFolder)
                : "none";
    }

    static Assembly start(Profile profile, Settings settings, Path dataFolder) throws IOException {
        return start(new SystemPlatform(), profile, settings, dataFolder);
    }

    static Assembly start(Platform platform, Profile profile, Settings settings, Path dataFolder) throws IOException {
        Parts parts = new Parts(platform);
        try (Workers starters = platform.newWorkers("start", 2)) {
            return new Assembly(platform, parts, starters, profile, settings, dataFolder.toAbsolutePath());
        } catch (IOException | RuntimeException e) {
            parts.close();
            throw e;
        }
    }

    @Override
    public void close() {
        parts.close();
    }

    /** The roles of a cluster start in any order, so this has no deadline. */
    private static void awaitBookies(Platform platform, LogStore logs) throws IOException {
        for (long attempt = 0; ; attempt++) {
            try {
                logs.probe();
                return;
            } catch (IOException e) {
                if (attempt % PROBES_PER_NOTICE == 0) {
                    LOG.info("Waiting for the bookies: {}", Failures.describe(e));
                }
                platform.sleep(Math.min(MAX_PROBE_PAUSE_MS, (attempt + 1) * PROBE_PAUSE_STEP_MS));
            }
        }
    }

    private static String describe(Buckets buckets, LogStore logs, Path dataFolder) throws IOException {
        String bucket = buckets.configuredAddress();
        if (!bucket.equals(ObjectDriver.DATA_FOLDER_ADDRESS)) {
            return bucket;
        }
        if (logs.pressure().isWatched()) {
            LOG.warn("offloadDiskPressurePercent frees little while the bucket is in the data folder. Set a driver");
        }
        return dataFolder.resolve("offload").toString();
    }

    private static int loopCount(Settings settings) {
        int configured = settings.get(ServerSettings.LOOPS);
        return configured > 0 ? configured : Math.max(1, Runtime.getRuntime().availableProcessors() - 1);
    }
}
