package io.vela.broker.admin;

import static org.assertj.core.api.Assertions.assertThat;

import io.vela.broker.catalog.Catalog;
import io.vela.broker.catalog.Cluster;
import io.vela.broker.control.MessageControl;
import io.vela.broker.naming.NamespaceName;
import io.vela.broker.naming.TopicName;
import io.vela.broker.naming.TopicName.Domain;
import io.vela.broker.policy.PolicyCatalog;
import io.vela.broker.policy.PolicyValues;
import io.vela.broker.refusal.Refusal;
import io.vela.broker.schema.SchemaDefinition;
import io.vela.broker.schema.SchemaKind;
import io.vela.log.entry.Position;
import io.vela.platform.Action;
import io.vela.platform.Job;
import io.vela.settings.Settings;
import io.vela.testkit.Fault;
import io.vela.testkit.MemoryMetadataStore;
import io.vela.testkit.SimulatedPlatform;
import io.vela.testkit.Simulation;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.pulsar.common.api.proto.MessageMetadata;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Crashes at every step, and calls that race, under the seeded simulation. */
class AdminSimulationTest {
    private static final int SEEDS = 150;
    private static final TopicName WIDE = TopicName.parse("wide");
    private static final TopicName PLAIN = TopicName.parse("plain");
    private static final NamespaceName NAMESPACE = WIDE.namespace();
    private static final Settings SETTINGS =
            Settings.of(Map.of("forceDeleteNamespaceAllowed", "true", "forceDeleteTenantAllowed", "true"));

    private Simulation simulation;
    private MemoryMetadataStore metadata;
    private SimulatedPlatform platform;
    private Catalog catalog;
    private Admin admin;

    private void reset(long seed) throws IOException {
        close();
        simulation = new Simulation(seed);
        metadata = new MemoryMetadataStore(simulation);
        restart();
    }

    private void restart() throws IOException {
        platform = simulation.newPlatform();
        catalog = platform.call(() -> new Catalog(platform, metadata, SETTINGS));
        admin = new Admin(platform, catalog, new PaperTopics(catalog, metadata), null, null, SETTINGS);
    }

    private void bootstrap() throws IOException {
        catalog.bootstrap(Cluster.plain("pulsar://a:1", "http://a:2"));
    }

    private void populate() throws IOException {
        bootstrap();
        admin.partitions().create(WIDE, 2, Map.of());
        admin.subscriptions().create(WIDE, "audit", Position.LATEST, Map.of());
        admin.topics().create(PLAIN, Map.of());
        for (TopicName topic : List.of(WIDE, PLAIN)) {
            catalog.policies().change(topic, set -> set.with(PolicyCatalog.DEDUPLICATION, true));
            admin.schemas().upload(topic, new SchemaDefinition(SchemaKind.STRING, new byte[0], Map.of()));
        }
    }

    @AfterEach
    void close() {
        if (simulation != null) {
            simulation.close();
        }
    }

    private void crashAtEveryStep(Action before, Action interrupted, Action afterRestart) throws IOException {
        boolean finished = false;
        for (int steps = 0; !finished; steps++) {
            reset(steps);
            platform.run(before);
            CompletableFuture<?> result = platform.submit(interrupted.asJob());
            for (int step = 0; step < steps; step++) {
                simulation.step();
            }
            finished = result.isDone();
            assertThat(result).isNotCompletedExceptionally();
            platform.crash();
            restart();
            platform.run(afterRestart);
        }
    }

    private List<String> contents() {
        return metadata.keys().stream()
                .filter(key -> !key.startsWith("clusters/") && !key.startsWith("founding/"))
                .map(key -> key.replaceFirst("\\.\\p{XDigit}{16}$", ".random"))
                .toList();
    }

    @Test
    void schemasGoWithTheirTopicAndNeverBeforeItOrOnToTheNext() throws IOException {
        Action delete = () -> {
            admin.topics().delete(PLAIN, false);
            admin.partitions().delete(WIDE, false);
        };
        crashAtEveryStep(this::populate, delete, () -> {
            admin.resumeDeletions();
            for (TopicName topic : List.of(WIDE, PLAIN)) {
                boolean survived = catalog.exists(topic)
                        || catalog.partitionedTopics().find(topic).isPresent();
                assertThat(admin.schemas().all(topic)).hasSize(survived ? 1 : 0);
                if (!survived) {
                    if (topic.equals(WIDE)) {
                        admin.partitions().create(topic, 1, Map.of());
                    } else {
                        admin.topics().create(topic, Map.of());
                    }
                    assertThat(contents())
                            .noneMatch(key -> key.startsWith("schemas/public/default/" + topic.localName()));
                }
            }
        });
    }

    @Test
    void aSendGoesToNoPartitionThatIsOnlyPlanned() throws IOException {
        MessageControl storing = (MessageControl) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {MessageControl.class},
                (proxy, method, arguments) -> new Position(1, 0));
        crashAtEveryStep(this::populate, () -> admin.partitions().grow(WIDE, 4), () -> {
            MessageAdmin messages = new Admin(
                            platform, catalog, new PaperTopics(catalog, metadata), storing, null, SETTINGS)
                    .messages();
            assertThat(messages.send(WIDE, new MessageMetadata().setPartitionKey("c"), new byte[0]))
                    .endsWith(":" + 'c' % catalog.partitionedTopics().get(WIDE).partitions());
        });
    }

    @Test
    void aFirstStartThatIsKilledIsFinishedByTheNext() throws IOException {
        crashAtEveryStep(() -> {}, this::bootstrap, () -> {
            bootstrap();
            assertThat(contents()).containsExactly("namespaces/public/default", "tenants/public");
        });
    }

    @Test
    void aForcedDeletionDoesNothingOrEverything() throws IOException {
        List<List<String>> untouched = new ArrayList<>();
        Action before = () -> {
            populate();
            untouched.add(contents());
        };
        Set<Boolean> emptied = new TreeSet<>();
        crashAtEveryStep(before, () -> admin.namespaces().deleteTenant("public", true), () -> {
            admin.resumeDeletions();
            assertThat(contents()).isIn(untouched.get(0), List.of());
            emptied.add(contents().isEmpty());
        });
        assertThat(emptied).containsExactly(false, true);
        crashAtEveryStep(before, () -> admin.namespaces().delete(NAMESPACE, true), () -> {
            admin.resumeDeletions();
            assertThat(contents()).isIn(untouched.get(0), List.of("tenants/public"));
        });
    }

    @Test
    void aPartitionedTopicIsDeletedWholeOrNotAtAll() throws IOException {
        crashAtEveryStep(this::populate, () -> admin.partitions().delete(WIDE, false), () -> {
            admin.resumeDeletions();
            if (catalog.partitionedTopics().find(WIDE).isEmpty()) {
                assertThat(catalog.topicsOf(NAMESPACE, Domain.PERSISTENT)).containsExactly(PLAIN);
                admin.partitions().create(WIDE, 2, Map.of());
                assertThat(catalog.policies().setOn(WIDE)).isEqualTo(PolicyValues.NONE);
            } else {
                assertThat(catalog.policies().setOn(WIDE)).isNotEqualTo(PolicyValues.NONE);
                assertSubscribedOnEveryVisiblePartition();
            }
        });
    }

    @Test
    void clientsSeeNoPartitionBeforeItsSubscriptions() throws IOException {
        crashAtEveryStep(this::populate, () -> admin.partitions().grow(WIDE, 4), () -> {
            assertSubscribedOnEveryVisiblePartition();
            admin.partitions().grow(WIDE, 4);
            assertThat(catalog.partitionsOf(WIDE, false)).isEqualTo(4);
            assertSubscribedOnEveryVisiblePartition();
        });
    }

    private void assertSubscribedOnEveryVisiblePartition() throws IOException {
        for (TopicName partition : Targets.partitions(WIDE, catalog.partitionsOf(WIDE, false))) {
            assertThat(admin.subscriptions().list(partition)).containsExactly("audit");
        }
    }

    @Test
    void racingCallsLeaveNothingWithoutItsParent() throws IOException {
        List<Action> calls = List.of(
                () -> admin.topics().create(WIDE, Map.of()),
                () -> admin.topics().delete(WIDE, false),
                () -> admin.partitions().create(WIDE, 2, Map.of()),
                () -> admin.partitions().grow(WIDE, 3),
                () -> admin.partitions().delete(WIDE, false),
                () -> new PaperTopics(catalog, metadata).create(WIDE.partition(1), Map.of()),
                () -> catalog.namespaces().create(NAMESPACE, 1, PolicyValues.NONE),
                () -> admin.namespaces().delete(NAMESPACE, false),
                () -> admin.namespaces().delete(NAMESPACE, true),
                () -> catalog.tenants().create("public", List.of(), List.of("standalone")),
                () -> admin.namespaces().deleteTenant("public", false));
        for (int seed = 0; seed < SEEDS; seed++) {
            reset(seed);
            platform.run(this::bootstrap);
            if (seed % 2 == 0) {
                metadata.faults().atRandom(0.1, Fault.FAIL_BEFORE, Fault.LOSE_REPLY);
            }
            List<CompletableFuture<?>> results = new ArrayList<>();
            for (int i = 0; i < 12; i++) {
                results.add(platform.submit(
                        calls.get(simulation.random().nextInt(calls.size())).asJob()));
            }
            simulation.runUntil(() -> {
                assertEveryRecordHasItsParent();
                return results.stream().allMatch(CompletableFuture::isDone);
            });
            for (CompletableFuture<?> result : results) {
                Throwable failure = result.handle((value, thrown) -> thrown).join();
                assertThat(failure == null
                                || failure instanceof Refusal
                                || failure.getMessage().startsWith("Injected"))
                        .as("seed %d: %s", seed, failure)
                        .isTrue();
            }
        }
    }

    private void assertEveryRecordHasItsParent() {
        List<String> keys = contents();
        String partitioned = "partitioned-topics/public/default/persistent/wide";
        for (String key : keys) {
            String parent = key.contains("-partition-")
                    ? partitioned
                    : key.contains("wide") ? "namespaces/public/default" : "tenants/public";
            assertThat(keys).as("seed %d", simulation.seed()).contains(parent);
        }
        assertThat(keys.contains(partitioned) && keys.contains(WIDE.logName().rootKey()))
                .as("seed %d: a name of both kinds", simulation.seed())
                .isFalse();
    }

    @Test
    void differentTopicsAreCreatedAtTheSameTime() throws IOException {
        reset(1);
        platform.run(this::populate);
        Job<Boolean> slowCreation = ((Action) () -> platform.sleep(1000)).asJob();
        long startMs = simulation.elapsedMs();
        List<TopicName> topics = new ArrayList<>(Targets.partitions(WIDE, 2));
        IntStream.range(0, 32).forEach(index -> topics.add(TopicName.parse("topic" + index)));
        simulation.await(CompletableFuture.allOf(topics.stream()
                .map(topic -> platform.submit(() -> catalog.admit(topic, true, slowCreation)))
                .toArray(CompletableFuture[]::new)));
        assertThat(simulation.elapsedMs() - startMs).isEqualTo(1000);
    }
}
