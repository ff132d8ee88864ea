package io.vela.iceberg;

import io.vela.broker.catalog.Catalog;
import io.vela.broker.catalog.PolicyStore;
import io.vela.broker.cluster.Ownership;
import io.vela.broker.naming.NamespaceName;
import io.vela.broker.naming.TopicName;
import io.vela.broker.policy.ExportPolicies;
import io.vela.platform.Extra;
import io.vela.platform.Failures;
import io.vela.platform.Loop;
import io.vela.platform.Platform;
import io.vela.platform.Workers;
import io.vela.settings.Settings;
import io.vela.sql.table.ExportControl;
import io.vela.sql.table.TopicTables;
import io.vela.storage.object.Buckets;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the topics whose policy asks for an Iceberg table, and has each exported by the broker that owns its name. That
 * only spares work: two brokers that both try add no row twice. Iceberg's classes load with the first export.
 */
public final class Exports implements ExportControl, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Exports.class);
    private static final int THREADS = 2;
    private static final long FIRST_ROUND_MS = 3000;

    private final ExportServices services;
    private final Ownership ownership;
    private final Workers finder;
    private final Workers exporters;
    private final Map<TopicName, TopicExport> exports = new ConcurrentHashMap<>();
    private final Set<TopicName> busy = ConcurrentHashMap.newKeySet();
    private volatile boolean closed;

    public Exports(
            Platform platform,
            Settings settings,
            TopicTables tables,
            Buckets buckets,
            Ownership ownership,
            Path dataFolder)
            throws IOException {
        CatalogAddress catalog = CatalogAddress.of(settings, ownership.isAlone(), dataFolder);
        this.services = new ExportServices(
                platform,
                settings,
                tables,
                buckets,
                catalog,
                Runtime.getRuntime().maxMemory(),
                () -> closed);
        this.ownership = ownership;
        this.finder = platform.newWorkers("iceberg-find", 1);
        this.exporters = platform.newWorkers("iceberg", THREADS);
    }

    public void start(Loop timers) {
        roundAfter(timers, Math.min(FIRST_ROUND_MS, services.intervalMs()));
    }

    @Override
    public Status status(TopicName topic) throws IOException {
        Catalog catalog = services.tables().catalog();
        if (catalog.partitionedTopics().find(topic).isEmpty() && !catalog.exists(topic)) {
            throw Catalog.missing(topic);
        }
        TopicName whole =
                catalog.partitionedTopics().find(topic.withoutPartition()).isPresent()
                        ? topic.withoutPartition()
                        : topic;
        boolean enabled = isEnabled(whole);
        TopicExport export = exports.get(whole);
        return enabled && export != null
                ? export.status()
                : new Status(enabled, TableName.of(whole).toString(), "", 0, 0, "");
    }

    /** How many of this broker's exports failed at their last attempt. */
    public long failing() {
        return exports.values().stream()
                .filter(export -> !export.status().error().isEmpty())
                .count();
    }

    @Override
    public void requireCatalog() {
        services.catalog().require();
    }

    @Override
    public void close() {
        closed = true;
        finder.close();
        exporters.close();
    }

    private void roundAfter(Loop timers, long delayMs) {
        timers.schedule(
                delayMs,
                () -> finder.start(() -> {
                    try {
                        round();
                    } catch (IOException | RuntimeException e) {
                        if (!closed) {
                            LOG.warn("Cannot find the topics to export to Iceberg: {}", Failures.describe(e));
                        }
                    }
                    roundAfter(timers, services.intervalMs());
                }));
    }

    private void round() throws IOException {
        Set<TopicName> wanted = new HashSet<>();
        for (NamespaceName namespace : services.tables().namespaces()) {
            TopicTables.unlessDeleted(() -> addWanted(namespace, wanted));
        }
        exports.keySet().retainAll(wanted);
        if (!wanted.isEmpty()) {
            Extra.ICEBERG.require(IOException::new);
        }
        for (TopicName topic : wanted) {
            TopicExport export = exports.computeIfAbsent(topic, unused -> new TopicExport(services, topic));
            if (busy.add(topic)) {
                queue(topic, export);
            }
        }
    }

    private void addWanted(NamespaceName namespace, Set<TopicName> wanted) throws IOException {
        PolicyStore policies = services.tables().catalog().policies();
        boolean all = policies.inForce(namespace).get(ExportPolicies.ICEBERG);
        for (TopicName topic : all ? services.tables().namesIn(namespace) : policies.topicsWithOwn(namespace)) {
            if (!closed && isEnabled(topic) && ownership.isHere(topic)) {
                wanted.add(topic);
            }
        }
    }

    private boolean isEnabled(TopicName topic) throws IOException {
        return services.tables().catalog().policiesOf(topic).get(ExportPolicies.ICEBERG);
    }

    /** Each step queues anew, so that one long history does not keep other topics from the workers. */
    private void queue(TopicName topic, TopicExport export) {
        exporters
                .submit(() -> !closed && export.equals(exports.get(topic)) && export.step())
                .whenComplete((more, failure) -> {
                    if (failure == null && more) {
                        queue(topic, export);
                    } else {
                        busy.remove(topic);
                    }
                });
    }
}
