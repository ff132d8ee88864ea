package io.vela.broker.catalog;

import io.vela.broker.naming.CoordinatorNames;
import io.vela.broker.naming.NamespaceName;
import io.vela.broker.naming.TopicName;
import io.vela.broker.naming.TopicName.Domain;
import io.vela.broker.policy.Policies;
import io.vela.broker.policy.PolicyValues;
import io.vela.broker.refusal.Refusal;
import io.vela.platform.Job;
import io.vela.platform.Platform;
import io.vela.settings.Settings;
import io.vela.storage.metadata.MetadataStore;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * What exists: clusters, tenants, namespaces, topics and their policies. Every method is thread-safe and may block on
 * the metadata store. A caller's mistake is thrown as a {@link Refusal}.
 */
public final class Catalog implements Closeable {
    private final Platform platform;
    private final MetadataStore metadata;
    private final Tables tables;
    private final Clusters clusters;
    private final Tenants tenants;
    private final Namespaces namespaces;
    private final PartitionedTopics partitionedTopics;
    private final PolicyStore policies;
    private final Admission admission;
    private final DynamicSettings dynamicSettings;

    public Catalog(Platform platform, MetadataStore metadata, Settings settings) {
        this.platform = platform;
        this.metadata = metadata;
        tables = new Tables(platform, metadata);
        clusters = new Clusters(tables, settings.get(CatalogSettings.CLUSTER_NAME));
        tenants = new Tenants(tables, clusters);
        namespaces = new Namespaces(tables, tenants, clusters.localName());
        dynamicSettings = new DynamicSettings(tables.settings, settings);
        policies = new PolicyStore(tables, namespaces, dynamicSettings);
        TopicCount count = new TopicCount(tables, policies);
        partitionedTopics = new PartitionedTopics(tables, namespaces, count, settings);
        admission = new Admission(tables, namespaces, partitionedTopics, policies, count);
    }

    /**
     * Records where this cluster is reached and, until that has once succeeded, creates {@code public/default}. Call it
     * on every start, before serving anyone.
     */
    public void bootstrap(Cluster reached) throws IOException {
        tables.locks.alone(Tables.CLUSTERS_LOCK, () -> found(reached));
    }

    private void found(Cluster reached) throws IOException {
        String cluster = clusters.localName();
        Optional<String> founded = foundingName();
        if (founded.isPresent() && !founded.get().equals(cluster)) {
            throw new IOException("This data belongs to the cluster '" + founded.get() + "', but clusterName is '"
                    + cluster + "'. Set clusterName=" + founded.get() + ", or use other data");
        }
        // A cluster's address is its operator's to set, and should not follow whichever broker started last.
        if (!metadata.isShared() || !clusters.exists(cluster)) {
            clusters.advertise(reached);
        }
        if (founded.isEmpty()) {
            NamespaceName first = new NamespaceName("public", "default");
            Tenant tenant = new Tenant(List.of(), List.of(cluster), false);
            Namespace namespace = new Namespace(Namespace.DEFAULT_BUNDLES, PolicyValues.NONE, false);
            tables.tenants.change(tables.tenants.key(first.tenant()), unused -> Optional.of(tenant));
            tables.namespaces.change(tables.key(first), found -> found.or(() -> Optional.of(namespace)));
            tables.founding.change(foundingKey(), unused -> Optional.of(cluster));
        }
    }

    /** The name that the cluster got on its first start, if it has had one. */
    public Optional<String> foundingName() throws IOException {
        return tables.founding.get(foundingKey());
    }

    private String foundingKey() {
        return tables.founding.key("cluster");
    }

    /** Makes this many transaction coordinators, with their tenant and namespace, unless there are some. */
    public void foundCoordinators(int count) throws IOException {
        if (partitionedTopics.find(CoordinatorNames.ALL).isPresent()) {
            return;
        }
        namespaces.foundForSystem(
                CoordinatorNames.ALL.namespace(), Math.min(count, Namespace.MAX_BUNDLES), PolicyValues.NONE);
        partitionedTopics.create(CoordinatorNames.ALL, count, Map.of());
    }

    /**
     * Answers a client's question about a topic's partitions: 0 for a plain topic, for a partition, and for a topic that
     * would be created as a plain one. Where new topics are partitioned, {@code mayCreate} creates it.
     */
    public int partitionsOf(TopicName topic, boolean mayCreate) throws IOException {
        catchUp();
        return admission.partitionsOf(topic, mayCreate);
    }

    /** Returns once no change that another broker had finished is hidden by a cache. */
    public void catchUp() throws IOException {
        metadata.catchUp();
    }

    /** Locks that hold among all brokers, apart from the catalog's own. */
    public NameLocks newLocks(String family) {
        return new NameLocks(platform, metadata, family);
    }

    /**
     * Runs {@code create}, which writes the topic's root record, if the topic may exist. Meanwhile its namespace and its
     * partitioned topic cannot be deleted, nor its name be taken. The job may read policies but change nothing here.
     *
     * @param automatic whether a client caused this by using the topic
     */
    public <T> T admit(TopicName topic, boolean automatic, Job<T> create) throws IOException {
        return admission.admit(topic, automatic, create);
    }

    /** Whether this plain topic or partition has a root record. */
    public boolean exists(TopicName topic) throws IOException {
        return tables.hasLog(topic);
    }

    /** The plain topics and the partitions, in order. */
    public List<TopicName> topicsOf(NamespaceName namespace, Domain domain) throws IOException {
        namespaces.get(namespace);
        return tables.logsIn(namespace, domain);
    }

    public List<TopicName> topicsOf(NamespaceName namespace, Domain domain, Bundle bundle) throws IOException {
        return topicsOf(namespace, domain).stream().filter(bundle::holds).toList();
    }

    /** For patterns: their consumers may start before the namespace exists, and outlast it. */
    public List<TopicName> topicsOrNone(NamespaceName namespace, Domain domain) throws IOException {
        return namespaces.find(namespace).isPresent() ? tables.logsIn(namespace, domain) : List.of();
    }

    /** Topic over namespace over server, policy by policy. It throws sooner than guess at one that it cannot read. */
    public Policies policiesOf(TopicName topic) throws IOException {
        return policies.inForce(topic);
    }

    /**
     * Tells the listener that the policies of a namespace may have changed. It is called on any
     * thread, perhaps more than once, and must not block.
     */
    public void onPolicyChange(Consumer<NamespaceName> listener) {
        policies.listen(listener);
    }

    /**
     * Tells of each persistent topic that may have been created or deleted, or else that some may have been missed. Both
     * are called on any thread, also when nothing of the kind happened, and must not block.
     */
    public void onTopicChange(Consumer<TopicName> onChange, Runnable onMissed) {
        tables.watchLogs(onChange, onMissed);
    }

    /** Where the root records of non-persistent topics belong, so that those topics are listed and found. */
    public MetadataStore volatileRoots() {
        return tables.volatileRoots;
    }

    public Clusters clusters() {
        return clusters;
    }

    public Tenants tenants() {
        return tenants;
    }

    public Namespaces namespaces() {
        return namespaces;
    }

    public PartitionedTopics partitionedTopics() {
        return partitionedTopics;
    }

    public PolicyStore policies() {
        return policies;
    }

    public DynamicSettings settings() {
        return dynamicSettings;
    }

    public Deployments deployments() {
        return new Deployments(platform, tables, namespaces);
    }

    public Racks racks() {
        return new Racks(tables.racks);
    }

    public OwnerRecords owners() {
        return new OwnerRecords(tables.owners);
    }

    public Attachments attachments() {
        return new Attachments(tables.attachments);
    }

    public SchemaRecords schemas() {
        return tables.schemas;
    }

    public static Refusal missing(TopicName topic) {
        return Refusal.Kind.NOT_FOUND.because("Topic " + topic + " does not exist");
    }

    @Override
    public void close() throws IOException {
        tables.close();
    }
}
