package io.vela.simulator.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.vela.broker.naming.NamespaceName;
import io.vela.broker.naming.TopicName;
import io.vela.broker.policy.PolicyValues;
import io.vela.simulator.server.Milestones;
import io.vela.simulator.server.Seeds;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Runs several brokers on shared stores. It takes the same properties as the simulation of one. */
class ClusterSimulationTest {
    private static final NamespaceName NAMESPACE = new NamespaceName("public", "default");

    @Test
    @Timeout(value = 12, unit = TimeUnit.HOURS)
    void noMoveOrFaultLosesRepeatsOrReordersAMessage() {
        Seeds.each(
                Long.getLong("vela.seeds", 60), simulation -> new ClusterScenario(simulation, new Milestones()).run());
    }

    @Test
    void aNamespaceIsNeverDeletedFromUnderATopicThatAnotherBrokerCreates() {
        Seeds.each(40, simulation -> {
            simulation.delayStoreCalls(3);
            Fleet fleet = new Fleet(simulation, 2, Map.of());
            TopicName topic = TopicName.parse("contested");
            CompletableFuture<?> creation = fleet.ask(
                    fleet.members().get(0), member -> member.broker.control().create(topic, Map.of()));
            simulation.advance(simulation.random().nextInt(25));
            CompletableFuture<?> deletion = fleet.ask(fleet.members().get(1), member -> {
                member.admin.namespaces().delete(NAMESPACE, false);
                return true;
            });
            simulation.runUntil(() -> creation.isDone() && deletion.isDone());
            assertThat(creation.isCompletedExceptionally())
                    .as("exactly one of the two fails")
                    .isNotEqualTo(deletion.isCompletedExceptionally());
        });
    }

    @Test
    void newBundlesAreSpreadEvenly() {
        Seeds.each(3, simulation -> {
            Fleet fleet = new Fleet(simulation, 3, Map.of());
            for (int i = 0; i < 200; i++) {
                TopicName topic = TopicName.parse("t" + i);
                fleet.call(
                        fleet.any().orElseThrow(),
                        member -> member.coordination.ownership().ownerOf(topic));
            }
            simulation.advance(100);
            for (Member each : fleet.members()) {
                List<String> bundles = fleet.call(
                        each,
                        member -> member.coordination.bundlesOf(
                                member.coordination.ownership().self()));
                assertThat(bundles).hasSizeBetween(9, 11);
            }
        });
    }

    @Test
    void theLeaderSplitsABundleWithTooManyTopics() {
        Seeds.each(1, simulation -> {
            Fleet fleet = new Fleet(
                    simulation,
                    2,
                    Map.of("loadBalancerNamespaceBundleMaxTopics", "3", "loadBalancerSheddingIntervalMinutes", "10s"));
            Member first = fleet.members().get(0);
            NamespaceName narrow = oneBundleAt(first, fleet);
            List<Sender> senders = sendersIn(narrow, 4, fleet);
            simulation.advance(15_000);
            assertThat(fleet.call(first, member -> member.catalog.namespaces().get(narrow))
                            .ranges())
                    .hasSize(2);
            assertThat(senders).allMatch(Sender::isSettled);
        });
    }

    @Test
    void theLeaderMovesABundleOffABusyBroker() {
        Seeds.each(1, simulation -> {
            Fleet fleet = new Fleet(
                    simulation,
                    2,
                    Map.of(
                            "loadBalancerNamespaceBundleMaxMsgRate",
                            "100",
                            "loadBalancerSheddingIntervalMinutes",
                            "6s"));
            List<Sender> senders = sendersIn(oneBundleAt(fleet.members().get(0), fleet), 6, fleet);
            Supplier<Boolean> bothServe = () -> fleet.members().stream()
                    .allMatch(member -> !loadedAt(member, fleet).isEmpty());
            simulation.advance(7000);
            assertThat(bothServe.get()).isFalse();
            for (int second = 0; second < 60 && !bothServe.get(); second++) {
                for (int i = 0; i < 1200; i++) {
                    senders.get(i % senders.size()).send();
                }
                simulation.advance(1000);
            }
            assertThat(bothServe.get()).isTrue();
        });
    }

    @Test
    void aCallWithoutTheReceiversSignatureIsRefused() {
        Seeds.each(1, simulation -> {
            Fleet fleet = new Fleet(simulation, 1, Map.of());
            for (int length : new int[] {0, 5, 32, 100}) {
                assertThatThrownBy(() -> fleet.call(
                                fleet.members().get(0),
                                member -> member.coordination.peers().answer(new byte[length])))
                        .hasMessageContaining("for the brokers of a cluster alone");
            }
        });
    }

    private static NamespaceName oneBundleAt(Member at, Fleet fleet) throws IOException {
        NamespaceName name = new NamespaceName("public", "narrow");
        return fleet.call(at, member -> {
            member.catalog.namespaces().create(name, 1, PolicyValues.NONE);
            return name;
        });
    }

    private static List<Sender> sendersIn(NamespaceName namespace, int count, Fleet fleet) {
        return IntStream.range(0, count)
                .mapToObj(index -> new Sender(fleet, "sender", TopicName.parse(namespace + "/t" + index)))
                .toList();
    }

    private static Set<TopicName> loadedAt(Member at, Fleet fleet) {
        try {
            return fleet.call(at, member -> member.broker.control().statsOfLoaded())
                    .keySet();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
