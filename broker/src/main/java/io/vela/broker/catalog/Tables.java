package io.vela.broker.catalog;

import io.vela.broker.naming.CoordinatorNames;
import io.vela.broker.naming.DeploymentName;
import io.vela.broker.naming.NamespaceName;
import io.vela.broker.naming.TopicName;
import io.vela.broker.naming.TopicName.Domain;
import io.vela.broker.policy.Grants;
import io.vela.broker.policy.PolicyValues;
import io.vela.broker.refusal.Refusal;
import io.vela.log.LogName;
import io.vela.platform.Job;
import io.vela.platform.Platform;
import io.vela.platform.format.FieldReader;
import io.vela.platform.format.StoredFormat;
import io.vela.storage.metadata.Keys;
import io.vela.storage.metadata.MetadataStore;
import io.vela.storage.metadata.VolatileMetadata;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * The catalog's records, their keys and the locks that order changes to more than one of them.
 *
 * <p>Whoever adds a child holds its parent's lock shared, and whoever deletes the parent holds it alone. Locks are taken
 * from the top down: clusters, tenant, namespace, topic. They hold among all the brokers of a cluster.
 */
final class Tables implements Closeable {
    /** No tenant, namespace or topic can have this name. */
    static final String CLUSTERS_LOCK = "the clusters";

    static final Table.Layout<PolicyValues> TOPIC_POLICIES =
            new Table.Layout<>("topic-policies", new StoredFormat("VPOL", 1), PolicyValues::write, PolicyValues::read);

    /** Texts that are written once: the cluster's name, last on the first start, and the function workers' secret. */
    static final Table.Layout<String> FOUNDING = new Table.Layout<>(
            "founding", new StoredFormat("VFND", 1), (name, out) -> out.text(name), FieldReader::text);

    final NameLocks locks;
    final Table<String> founding;
    final Table<Cluster> clusters;
    final Table<Tenant> tenants;
    final Table<Namespace> namespaces;
    final Table<PartitionedTopic> partitionedTopics;
    final Table<PolicyValues> topicPolicies;
    final Table<BucketScope> attachments;
    final Table<Map<String, String>> settings;
    final Table<List<Racks.Place>> racks;
    final Table<Owners> owners;
    final Table<Deployment> deployments;
    final SchemaRecords schemas;
    /** The root records of non-persistent topics. */
    final MetadataStore volatileRoots;

    private final Table<SchemaIndex> schemaIndexes;
    private final MetadataStore metadata;
    private final List<Closeable> rootWatches = new CopyOnWriteArrayList<>();

    Tables(Platform platform, MetadataStore metadata) {
        this.metadata = metadata;
        locks = new NameLocks(platform, metadata, "catalog");
        volatileRoots = metadata.isShared() ? new AnnouncedRoots(metadata) : new VolatileMetadata();
        founding = new Table<>(metadata, locks, FOUNDING);
        clusters = new Table<>(metadata, locks, Cluster.LAYOUT);
        tenants = new Table<>(metadata, locks, Tenant.LAYOUT);
        namespaces = new Table<>(metadata, locks, Namespace.LAYOUT);
        partitionedTopics = new Table<>(metadata, locks, PartitionedTopic.LAYOUT);
        topicPolicies = new Table<>(metadata, locks, TOPIC_POLICIES);
        attachments = new Table<>(metadata, locks, BucketScope.ATTACHMENTS);
        settings = new Table<>(metadata, locks, DynamicSettings.LAYOUT);
        racks = new Table<>(metadata, locks, Racks.LAYOUT);
        owners = new Table<>(metadata, locks, Owners.LAYOUT);
        deployments = new Table<>(metadata, locks, Deployment.LAYOUT);
        schemaIndexes = new Table<>(metadata, locks, SchemaIndex.LAYOUT);
        schemas = new SchemaRecords(platform, metadata, this, schemaIndexes);
    }

    List<Deployment> deploymentsIn(Predicate<NamespaceName> wanted) throws IOException {
        List<Deployment> found = new ArrayList<>();
        for (String name : deployments.names(Deployment.LAYOUT.root())) {
            if (wanted.test(DeploymentName.parse(name).namespace())) {
                deployments.get(deployments.key(name)).ifPresent(found::add);
            }
        }
        return found;
    }

    /** Deleting the namespace that holds them would leave the deployments without their packages and state. */
    void requireNothingStoredIn(NamespaceName name) throws IOException {
        if (name.equals(DeploymentName.STORAGE)
                && !deployments.names(Deployment.LAYOUT.root()).isEmpty()) {
            throw Refusal.Kind.CONFLICT.because("Namespace " + name
                    + " holds the packages and state of functions and connectors. Delete those first");
        }
    }

    String key(NamespaceName name) {
        return namespaces.key(name.tenant(), name.localName());
    }

    static String key(Table<?> table, TopicName topic) {
        return Keys.below(parentKey(table, topic.namespace(), topic.domain()), topic.localName());
    }

    /** The namespace that a key of {@link #namespaces}, or a topic's key in any table, belongs to. */
    static NamespaceName namespaceOf(String key) {
        String[] parts = key.split("/", -1);
        return new NamespaceName(Keys.unescape(parts[1]), Keys.unescape(parts[2]));
    }

    /** The reverse of {@link #key(Table, TopicName)}. */
    static TopicName topicOf(String key) {
        String[] parts = key.split("/", -1);
        return new TopicName(Domain.parse(Keys.unescape(parts[3])), namespaceOf(key), Keys.unescape(parts[4]));
    }

    private static String parentKey(Table<?> table, NamespaceName namespace, Domain domain) {
        return table.key(namespace.tenant(), namespace.localName(), domain.scheme());
    }

    static List<TopicName> topicsIn(Table<?> table, NamespaceName namespace, Domain domain) throws IOException {
        return table.names(parentKey(table, namespace, domain)).stream()
                .map(name -> new TopicName(domain, namespace, name))
                .toList();
    }

    /** The plain topics and the partitions that have a root record, in order. */
    List<TopicName> logsIn(NamespaceName namespace, Domain domain) throws IOException {
        return rootsOf(domain)
                .allChildren(LogName.rootsKey(domain.scheme(), namespace.tenant(), namespace.localName()))
                .stream()
                .map(Keys::unescape)
                .sorted()
                .map(name -> new TopicName(domain, namespace, name))
                .toList();
    }

    boolean hasLog(TopicName topic) throws IOException {
        return rootsOf(topic.domain()).get(topic.logName().rootKey()).isPresent();
    }

    /** So that the next topic of a deleted one's name is not open to the same roles. */
    void dropOrphanedGrants(TopicName topic) throws IOException {
        String key = key(topic.namespace());
        boolean granted = namespaces
                .get(key)
                .filter(namespace -> Grants.in(namespace.policies()).byTopic().containsKey(topic.toString()))
                .isPresent();
        if (granted && topic.isPersistent() && !exists(topic)) {
            namespaces.change(
                    key,
                    current -> current.map(old -> new Namespace(
                            old.bundles(),
                            Grants.change(old.policies(), grants -> grants.withoutTopic(topic)),
                            old.deleting(),
                            old.splits())));
        }
    }

    void watchLogs(Consumer<TopicName> onChange, Runnable onMissed) {
        rootWatches.add(metadata.watch(LogName.rootsKey(Domain.PERSISTENT.scheme()), new MetadataStore.Watcher() {
            @Override
            public void onChange(String key) {
                onChange.accept(TopicName.of(LogName.ofRootKey(key)));
            }

            @Override
            public void onResynchronise() {
                onMissed.run();
            }
        }));
    }

    private MetadataStore rootsOf(Domain domain) {
        return domain == Domain.PERSISTENT || metadata.isShared() ? metadata : volatileRoots;
    }

    Optional<PartitionedTopic> partitioned(TopicName topic) throws IOException {
        return partitionedTopics.get(key(partitionedTopics, topic));
    }

    /** Whether this is a plain or a partitioned topic. */
    boolean exists(TopicName topic) throws IOException {
        return partitioned(topic).isPresent() || hasLog(topic);
    }

    /**
     * Drops the policies of a topic that is gone. They outlive it for a moment, or across a crash, because a topic that
     * lost them first might delete what they keep. The caller holds the topic's lock alone.
     */
    void dropOrphanedPolicies(TopicName topic) throws IOException {
        String key = key(topicPolicies, topic);
        if (topicPolicies.get(key).isPresent() && !exists(topic)) {
            topicPolicies.remove(key);
        }
    }

    /** Runs the job while nobody can delete the topic's namespace, or create or change a topic of this name. */
    <T> T withTopic(TopicName topic, Job<T> job) throws IOException {
        return locks.shared(topic.namespace(), () -> locks.exclusive(topic, job));
    }

    @Override
    public void close() throws IOException {
        for (Closeable watch : rootWatches) {
            watch.close();
        }
        for (Table<?> table : List.of(
                founding,
                clusters,
                tenants,
                namespaces,
                partitionedTopics,
                topicPolicies,
                attachments,
                settings,
                racks,
                owners,
                deployments,
                schemaIndexes)) {
            table.close();
        }
    }

    void requireNoCoordinators() throws IOException {
        if (partitioned(CoordinatorNames.ALL).isPresent()) {
            throw CoordinatorNames.undeletable();
        }
    }
}
