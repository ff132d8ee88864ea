package io.vela.simulator.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.vela.broker.catalog.Bundle;
import io.vela.broker.control.StoredEntry;
import io.vela.broker.naming.NamespaceName;
import io.vela.broker.naming.TopicName;
import io.vela.log.entry.Position;
import io.vela.platform.Action;
import io.vela.simulator.server.Milestones;
import io.vela.testkit.Simulation;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.pulsar.common.api.proto.MessageMetadata;
import org.apache.pulsar.common.protocol.Commands;

/** One seed's run of three brokers: a time of sends, moves and faults, and then a calm in which all has to come right. */
public final class ClusterScenario {
    private static final int ACTIVITIES = 150;
    private static final long RECOVERY_MS = 180_000;
    private static final NamespaceName NAMESPACE = new NamespaceName("public", "default");

    private final Simulation simulation;
    private final SplittableRandom random;
    private final Fleet fleet;
    private final List<TopicName> topics;
    private final List<Sender> senders = new ArrayList<>();
    private final Map<TopicName, Set<String>> confirmedProperties = new HashMap<>();
    private int propertiesAsked;

    public ClusterScenario(Simulation simulation, Milestones milestones) {
        this.simulation = simulation;
        this.random = simulation.random();
        simulation.delayStoreCalls(new int[] {0, 2, 10}[random.nextInt(3)]);
        fleet = new Fleet(
                simulation,
                3,
                Map.of(
                        "brokerDeduplicationEnabled", "true",
                        "defaultRetentionTimeInMinutes", "-1",
                        "defaultRetentionSizeInMB", "-1",
                        "managedLedgerMinLedgerRolloverTimeMinutes", "0",
                        "managedLedgerMaxEntriesPerLedger", random.nextBoolean() ? "5" : "50000"),
                milestones);
        topics = IntStream.range(0, 2)
                .mapToObj(index -> TopicName.parse("t" + random.nextInt(1000) + "-" + index))
                .toList();
        for (TopicName topic : topics) {
            confirmedProperties.put(topic, new HashSet<>());
            senders.add(new Sender(fleet, "first", topic));
            senders.add(new Sender(fleet, "second", topic));
        }
    }

    public void run() throws IOException {
        for (int i = 0; i < ACTIVITIES; i++) {
            fleet.any().ifPresent(this::act);
            simulation.advance(random.nextInt(60));
        }
        fleet.milestones.onFaultsStopped();
        fleet.heal();
        fleet.awaitAll();
        simulation.advance(20_000);
        senders.forEach(Sender::send);
        assertThat(simulation.runUntil(() -> senders.stream().allMatch(Sender::isSettled), RECOVERY_MS))
                .as("every send is confirmed in the end")
                .isTrue();
        for (TopicName topic : topics) {
            checkServedOnce(topic);
            Member anywhere = fleet.any().orElseThrow();
            checkHistory(topic, anywhere);
            assertThat(fleet.call(anywhere, member -> member.admin.topics().properties(topic))
                            .keySet())
                    .containsAll(confirmedProperties.get(topic));
        }
    }

    private void act(Member at) {
        TopicName topic = topics.get(random.nextInt(topics.size()));
        switch (random.nextInt(32)) {
            case 0 -> fleet.crash(at);
            case 1 -> fleet.stop(at);
            case 2, 3 -> fleet.expireUnnoticed(at, random.nextInt(3000));
            case 4 -> fleet.moveBundle(at, topic);
            case 5 ->
                command(at, () -> {
                    Bundle bundle = at.bundleOf(topic);
                    at.catalog.namespaces().split(NAMESPACE, bundle, List.of((bundle.low() + bundle.high()) / 2));
                });
            case 6 -> command(at, () -> at.admin.topics().unload(topic));
            case 7, 8 -> addProperty(at, topic);
            case 9 -> fleet.spoilAnyStore();
            case 10, 11, 12 -> fleet.heal();
            default -> senders.get(random.nextInt(senders.size())).send();
        }
    }

    private CompletableFuture<?> command(Member at, Action action) {
        return fleet.ask(at, member -> action.asJob().run());
    }

    private void addProperty(Member at, TopicName topic) {
        String key = "key" + propertiesAsked++;
        command(
                        at,
                        () -> at.admin.topics().changeProperties(topic, old -> {
                            Map<String, String> more = new TreeMap<>(old);
                            more.put(key, "set");
                            return more;
                        }))
                .thenRun(() -> confirmedProperties.get(topic).add(key));
    }

    private void checkServedOnce(TopicName topic) throws IOException {
        Set<String> owners = new TreeSet<>();
        List<String> holders = new ArrayList<>();
        for (Member each : fleet.members()) {
            owners.add(
                    fleet.call(each, member -> member.coordination.ownership().ownerOf(topic))
                            .id());
            if (fleet.call(each, member -> member.broker.control().statsOfLoaded())
                    .containsKey(topic)) {
                holders.add(each.id);
            }
        }
        assertThat(owners).as("the owners that the brokers name").hasSize(1);
        assertThat(holders).as("the brokers that have it loaded").containsExactlyElementsOf(owners);
    }

    private void checkHistory(TopicName topic, Member at) throws IOException {
        long count = fleet.call(at, member -> member.admin.topics().internalStats(topic)).numberOfEntries;
        Map<String, Map<Long, Position>> stored = new HashMap<>();
        for (long place = 1; place <= count; place++) {
            long wanted = place;
            StoredEntry entry =
                    fleet.call(at, member -> member.broker.messages().examine(topic, false, wanted));
            MessageMetadata metadata = Commands.parseMessageMetadata(entry.body());
            Map<Long, Position> own = stored.computeIfAbsent(metadata.getProducerName(), unused -> new HashMap<>());
            assertThat(metadata.getSequenceId())
                    .as("the next message of " + metadata.getProducerName())
                    .isEqualTo(own.size());
            own.put(metadata.getSequenceId(), entry.position());
        }
        for (Sender sender : senders) {
            if (sender.topic.equals(topic)) {
                assertThat(stored.get(sender.name)).hasSize((int) sender.sent()).containsAllEntriesOf(sender.receipts);
            }
        }
    }
}
