package io.vela.broker.catalog;

import static io.vela.broker.policy.PolicyCatalog.DEDUPLICATION;
import static io.vela.broker.policy.PolicyCatalog.OFFLOAD_DELETION_LAG_MS;
import static io.vela.broker.policy.PolicyCatalog.OFFLOAD_THRESHOLD_BYTES;
import static io.vela.broker.policy.PolicyCatalog.RETENTION;
import static io.vela.broker.refusal.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.vela.broker.naming.NamespaceName;
import io.vela.broker.naming.TopicName;
import io.vela.broker.naming.TopicName.Domain;
import io.vela.broker.policy.Grants;
import io.vela.broker.policy.Policies;
import io.vela.broker.policy.Retention;
import io.vela.broker.refusal.Refusal.Kind;
import io.vela.platform.SystemPlatform;
import io.vela.platform.format.DamagedDataException;
import io.vela.settings.Settings;
import io.vela.storage.metadata.MetadataStore;
import io.vela.testkit.Fault;
import io.vela.testkit.MemoryMetadataStore;
import io.vela.testkit.MemoryMetadataStore.Operation;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CatalogTest {
    private static final TopicName TOPIC = TopicName.parse("orders");
    private static final NamespaceName NAMESPACE = TOPIC.namespace();
    private static final Retention FOR_EVER = new Retention(-1, -1);

    private final MemoryMetadataStore metadata = new MemoryMetadataStore();
    private Catalog catalog;

    @BeforeEach
    void startWithDefaults() throws IOException {
        catalog = start(Map.of());
    }

    private Catalog start(Map<String, String> settings) throws IOException {
        Catalog started = new Catalog(new SystemPlatform(), metadata, Settings.of(settings));
        started.bootstrap(Cluster.plain("pulsar://a:1", "http://a:2"));
        return started;
    }

    private void create(TopicName topic, boolean automatic) throws IOException {
        catalog.admit(
                topic, automatic, () -> metadata.put(topic.logName().rootKey(), new byte[1], MetadataStore.ABSENT));
    }

    @Test
    void aRestartRefreshesTheUrlsAndRevivesNothing() throws IOException {
        assertThat(catalog.namespaces().list("public")).containsExactly(NAMESPACE);
        catalog.namespaces().deleteEmpty(NAMESPACE);
        catalog.tenants().deleteEmpty("public");
        catalog.bootstrap(Cluster.plain("pulsar://b:3", "http://b:4"));
        assertThat(catalog.tenants().list()).isEmpty();
        assertThat(catalog.clusters().get("standalone").urls())
                .containsEntry(Cluster.BROKER_URL, "pulsar://b:3")
                .containsEntry(Cluster.HTTP_URL, "http://b:4");
    }

    @Test
    void anUnchangedRestartWritesNothing() throws IOException {
        int writes = metadata.faults().calls(Operation.PUT);
        start(Map.of());
        assertThat(metadata.faults().calls(Operation.PUT)).isEqualTo(writes);
    }

    @Test
    void refusesTheDataOfAnotherCluster() {
        assertThatThrownBy(() -> start(Map.of("clusterName", "east"))).hasMessageContaining("clusterName=standalone");
    }

    @Test
    void answersForEachKindOfName() throws IOException {
        TopicName partitioned = TopicName.parse("wide");
        catalog.partitionedTopics().create(partitioned, 3, Map.of());
        assertThat(catalog.partitionsOf(partitioned, false)).isEqualTo(3);
        assertThat(catalog.partitionsOf(partitioned.partition(2), false)).isZero();
        assertRefused(Kind.NOT_FOUND, () -> catalog.partitionsOf(partitioned.partition(3), true));
        assertRefused(Kind.NOT_FOUND, () -> catalog.partitionsOf(TopicName.parse("public/none/x"), true));
        assertThat(catalog.partitionsOf(TOPIC, true)).isZero();
        assertRefused(Kind.NOT_FOUND, () -> catalog.partitionsOf(TOPIC, false));
        create(TOPIC, true);
        assertThat(catalog.partitionsOf(TOPIC, false)).isZero();
    }

    @Test
    void createsPartitionedTopicsOnDemandWhenSetTo() throws IOException {
        create(TOPIC, false);
        catalog = start(Map.of("allowAutoTopicCreationType", "partitioned", "defaultNumPartitions", "5"));
        TopicName fresh = TopicName.parse("fresh");
        assertRefused(Kind.NOT_FOUND, () -> catalog.partitionsOf(fresh, false));
        assertThat(catalog.partitionsOf(fresh, true)).isEqualTo(5);
        assertThat(catalog.partitionsOf(TOPIC, true)).isZero();
        assertThat(catalog.partitionedTopics().list(NAMESPACE, Domain.PERSISTENT))
                .containsExactly(fresh);
    }

    @Test
    void withoutAutomaticCreationClientsStillGetPartitions() throws IOException {
        catalog = start(Map.of("allowAutoTopicCreation", "false"));
        assertRefused(Kind.NOT_FOUND, () -> create(TOPIC, true)).hasMessageContaining("allowAutoTopicCreation");
        assertRefused(Kind.NOT_FOUND, () -> catalog.partitionsOf(TOPIC, true));
        catalog.partitionedTopics().create(TOPIC, 1, Map.of());
        create(TOPIC.partition(0), true);
        assertThat(catalog.topicsOf(NAMESPACE, Domain.PERSISTENT)).containsExactly(TOPIC.partition(0));
    }

    @Test
    void admitsOnlyWhatMayExist() throws IOException {
        assertRefused(Kind.NOT_FOUND, () -> create(TOPIC.partition(0), true));
        catalog.partitionedTopics().create(TOPIC, 1, Map.of());
        assertRefused(Kind.CONFLICT, () -> create(TOPIC, false));
        catalog.partitionedTopics().plan(TOPIC, 2);
        assertRefused(Kind.NOT_FOUND, () -> create(TOPIC.partition(1), true));
        create(TOPIC.partition(1), false);
        assertRefused(Kind.NOT_FOUND, () -> create(TOPIC.partition(2), false));
        catalog.partitionedTopics().markDeleting(TOPIC);
        assertRefused(Kind.NOT_FOUND, () -> create(TOPIC.partition(0), true));
        catalog.namespaces().markDeleting(NAMESPACE);
        assertRefused(Kind.NOT_FOUND, () -> create(TopicName.parse("other"), false));
    }

    @Test
    void limitsPartitions() throws IOException {
        assertRefused(Kind.NOT_ACCEPTABLE, () -> catalog.partitionedTopics().create(TOPIC, 10_001, Map.of()));
        assertRefused(
                Kind.BAD_NAME, () -> catalog.partitionedTopics().create(TopicName.parse("x".repeat(505)), 1, Map.of()));
        catalog = start(Map.of("maxNumPartitionsPerPartitionedTopic", "2"));
        catalog.partitionedTopics().create(TOPIC, 2, Map.of());
        assertRefused(Kind.NOT_ACCEPTABLE, () -> catalog.partitionedTopics().plan(TOPIC, 3));
    }

    @Test
    void mergesTopicOverNamespaceOverServer() throws IOException {
        catalog = start(Map.of("brokerDeduplicationEnabled", "true"));
        catalog.partitionedTopics().create(TOPIC, 1, Map.of());
        catalog.policies()
                .change(NAMESPACE, set -> set.with(RETENTION, FOR_EVER).with(OFFLOAD_THRESHOLD_BYTES, 5L));
        catalog.policies().change(TOPIC, set -> set.with(OFFLOAD_THRESHOLD_BYTES, -1L));
        Policies policies = catalog.policiesOf(TOPIC.partition(0));
        assertThat(policies.get(OFFLOAD_THRESHOLD_BYTES)).isEqualTo(-1);
        assertThat(policies.get(RETENTION)).isEqualTo(FOR_EVER);
        assertThat(policies.get(DEDUPLICATION)).isTrue();
        assertThat(policies.get(OFFLOAD_DELETION_LAG_MS)).isEqualTo(TimeUnit.HOURS.toMillis(4));
    }

    @Test
    void cachesPoliciesUntilSomeoneChangesThem() throws IOException {
        catalog.policiesOf(TOPIC);
        int reads = metadata.faults().calls(Operation.GET);
        catalog.policiesOf(TOPIC);
        assertThat(metadata.faults().calls(Operation.GET)).isEqualTo(reads);

        List<NamespaceName> told = new ArrayList<>();
        catalog.onPolicyChange(told::add);
        start(Map.of()).policies().change(NAMESPACE, set -> set.with(RETENTION, FOR_EVER));
        assertThat(told).containsExactly(NAMESPACE);
        assertThat(catalog.policiesOf(TOPIC).get(RETENTION)).isEqualTo(FOR_EVER);
        told.clear();
        metadata.expireSession();
        assertThat(told).contains(NAMESPACE);
    }

    @Test
    void aTopicsOwnPolicyConcernsNoOtherTopic() throws IOException {
        TopicName topic = TopicName.parse("a b%c");
        catalog.partitionedTopics().create(topic, 2, Map.of());
        List<Object> told = new ArrayList<>();
        catalog.onPolicyChange(told::add);
        catalog.policies().listenToTopics(told::add);
        catalog.policies().change(topic, set -> set.with(RETENTION, FOR_EVER));
        assertThat(told).containsOnly(topic);
    }

    @Test
    void neverGuessesAPolicyThatItCannotRead() throws IOException {
        metadata.faults().next(Operation.GET, key -> key.startsWith("topic-policies"), Fault.FAIL_BEFORE);
        assertThatThrownBy(() -> catalog.policiesOf(TOPIC)).isInstanceOf(IOException.class);
        String key = "namespaces/public/default";
        metadata.put(key, new byte[20], metadata.peek(key).orElseThrow().version());
        assertThatThrownBy(() -> catalog.policiesOf(TOPIC)).isInstanceOf(DamagedDataException.class);
    }

    @Test
    void droppingADeletedTopicsGrantsKeepsTheBundles() throws IOException {
        NamespaceName name = TOPIC.namespace();
        catalog.namespaces()
                .split(name, catalog.namespaces().get(name).ranges().findFirst().orElseThrow(), List.of(1L));
        catalog.policies()
                .change(
                        name,
                        set -> Grants.change(set, old -> old.withRoleOn(TOPIC, "writer", List.of(Grants.PRODUCE))));
        catalog.policies().forgetDeleted(TOPIC);
        assertThat(Grants.in(catalog.policies().setOn(name)).byTopic()).isEmpty();
        assertThat(catalog.namespaces().get(name).splits()).containsExactly(1L);
    }

    @Test
    void aNewTopicDoesNotInheritFromADeletedOne() throws IOException {
        create(TOPIC, true);
        catalog.policies().change(TOPIC, set -> set.with(DEDUPLICATION, true));
        catalog.policies().forgetDeleted(TOPIC);
        assertThat(catalog.policiesOf(TOPIC).get(DEDUPLICATION)).isTrue();
        metadata.deleteIfPresent(TOPIC.logName().rootKey());
        create(TOPIC, true);
        assertThat(catalog.policiesOf(TOPIC).get(DEDUPLICATION)).isFalse();
    }

    @ParameterizedTest
    @EnumSource(names = {"FAIL_BEFORE", "LOSE_REPLY", "LAND_LATE"})
    void aSpoiledWriteIsNotTakenForSomeoneElses(Fault fault) throws IOException {
        metadata.faults().next(Operation.PUT, fault);
        catalog.tenants().create("acme", List.of("ops"), List.of("standalone"));
        metadata.faults().heal();
        assertThat(catalog.tenants().get("acme").adminRoles()).containsExactly("ops");
        metadata.faults().next(Operation.DELETE, fault);
        catalog.tenants().deleteEmpty("acme");
        assertThat(catalog.tenants().list()).containsExactly("public");
    }

    @Test
    void aDeletionThatMayStillLandLetsNoTopicIn() {
        for (int send = 0; send < 3; send++) {
            metadata.faults().next(Operation.DELETE, Fault.LAND_LATE);
        }
        assertThatThrownBy(() -> catalog.namespaces().deleteEmpty(NAMESPACE)).isInstanceOf(IOException.class);
        assertRefused(Kind.NOT_FOUND, () -> create(TOPIC, true));
    }

    @Test
    void aPartitionedTopicThatMayStillLandKeepsItsName() {
        for (int send = 0; send < 3; send++) {
            metadata.faults().next(Operation.PUT, Fault.LAND_LATE);
        }
        assertThatThrownBy(() -> catalog.partitionedTopics().create(TOPIC, 1, Map.of()))
                .isInstanceOf(IOException.class);
        assertRefused(Kind.CONFLICT, () -> create(TOPIC, true));
    }
}
