package io.vela.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import io.vela.simulator.activity.Activities;
import io.vela.simulator.client.Client;
import io.vela.simulator.client.Producer;
import io.vela.simulator.client.Reader;
import io.vela.simulator.client.Receiver;
import io.vela.simulator.client.Subscriber;
import io.vela.simulator.model.SubscriptionModel;
import io.vela.simulator.model.Violation;
import io.vela.simulator.server.Trace;
import io.vela.testkit.Simulation;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** One seed's run: a time of random activity and faults, and then a calm in which everything has to come right. */
final class Scenario implements AutoCloseable {
    private static final int ACTIVITIES = 250;
    private static final long RECOVERY_MS = 180_000;
    private static final int POLL_MS = 50;

    private final Simulation simulation;
    private final Trace trace;
    private final World world;
    private final Disaster disaster;

    Scenario(long seed) {
        this(seed, Map.of());
    }

    /** @param settings those that the seed does not choose */
    Scenario(long seed, Map<String, String> settings) {
        this(new Simulation(seed), settings);
    }

    private Scenario(Simulation simulation, Map<String, String> settings) {
        this(simulation, new Trace(simulation), settings);
    }

    Scenario(Simulation simulation, Trace trace, Map<String, String> settings) {
        this.simulation = simulation;
        this.trace = trace;
        world = new World(simulation, trace, settings);
        disaster = new Disaster(world);
    }

    World world() {
        return world;
    }

    Disaster disaster() {
        return disaster;
    }

    void run() {
        world.server().start();
        if (world.random().nextInt(5) > 0) {
            await(world.server()::unfinished);
        }
        Activities activities = new Activities(world.random());
        beBusy(activities);

        trace.onFaultsStopped();
        world.server().recover();
        disaster.rehearse();
        world.library().startDraining();
        world.all(Producer.class).forEach(Producer::share);
        awaitClients();
        trace.log("---", "all delays are over");
        world.topics().forEach(topic -> world.clock().advanceTo(topic.model().lastDeliveryTimeMs()));
        drain();
        world.all(Producer.class).forEach(Producer::produce);
        drain();
        world.topics().forEach(topic -> topic.subscriptions().forEach(SubscriptionModel::checkAllDelivered));

        await(() -> world.all(Subscriber.class).stream()
                .flatMap(consumer -> consumer.untoldOfEnd().stream())
                .findFirst());
        if (world.server().timeToLiveMs() > 0) {
            letExpire();
        }

        boolean compacted = activities.includeCompaction() && world.random().nextBoolean();
        if (compacted) {
            compactEverything();
        }

        trace.log("---", "what is left must outlast a power cut");
        world.server().crash(true);
        List<Reader> auditors =
                world.topics().stream().map(TopicCast::startReader).toList();
        if (activities.includeCompaction()) {
            world.topics().forEach(topic -> topic.startTableReader(compacted));
        }
        simulation.advance(POLL_MS);
        drain();
        auditors.forEach(Reader::checkFoundEverything);

        trace.log("---", "nothing may be left behind");
        deleteEverything();
    }

    private void beBusy(Activities activities) {
        for (int i = 0; i < ACTIVITIES; i++) {
            activities.pick().perform(world);
            // Counted in turns, so that the next activity can fall between any two steps of the server.
            long until = simulation.turns() + world.random().nextInt(30);
            simulation.runUntil(
                    () -> simulation.turns() >= until, world.random().nextInt(POLL_MS));
        }
    }

    private void letExpire() {
        trace.log("---", "what nobody acks must expire");
        world.library().stopDraining();
        world.all(Producer.class).forEach(Producer::produce);
        await(() -> world.all(Producer.class).stream()
                .flatMap(producer -> producer.unfinished().stream())
                .findFirst());
        long latestMs = world.topics().stream()
                .mapToLong(topic -> topic.model().lastDeliveryTimeMs())
                .reduce(world.clock().highestSince(0), Math::max);
        world.clock().advanceTo(latestMs + world.server().timeToLiveMs());
        drain();
        world.library().startDraining();
    }

    private void compactEverything() {
        for (TopicCast topic : world.topics()) {
            world.server()
                    .insist(
                            "compact " + topic.name(),
                            process -> {
                                process.controls().compact(topic.name());
                                process.topics().trim(topic.name());
                            },
                            () -> {});
        }
        await(world.server()::unfinished);
    }

    private void drain() {
        awaitClients();
        for (TopicCast topic : world.topics()) {
            for (SubscriptionModel subscription : topic.subscriptions()) {
                world.server()
                        .insist(
                                "show no backlog for " + subscription,
                                process -> process.controls().requireNoBacklog(topic.name(), subscription.name()),
                                () -> {});
            }
        }
        awaitClients();
    }

    private void awaitClients() {
        await(() -> {
            world.all(Receiver.class).forEach(Receiver::keepFlowing);
            if (world.library().isDraining()) {
                world.all(Subscriber.class).forEach(Subscriber::ackAll);
            }
            return world.unfinished();
        });
    }

    private void deleteEverything() {
        world.all(Client.class).forEach(Client::retire);
        for (TopicCast topic : world.topics()) {
            world.server().insist("delete " + topic.name(), process -> process.deleteIfPresent(topic.name()), () -> {});
        }
        await(world.server()::unfinished);
        await(world.server().stores()::leftovers);
        world.server()
                .insist(
                        "collect orphans",
                        process -> assertThat(process.collectOrphans()).isEmpty(),
                        () -> {});
        await(world.server()::unfinished);
        world.server().stopCleanly(false);
        await(world.server()::unfinished);
    }

    private void await(Supplier<Optional<String>> unfinished) {
        long deadlineMs = simulation.elapsedMs() + RECOVERY_MS;
        for (Optional<String> waiting = unfinished.get(); waiting.isPresent(); waiting = unfinished.get()) {
            if (simulation.elapsedMs() > deadlineMs) {
                throw new Violation("Long after the last fault: " + waiting.get());
            }
            simulation.advance(POLL_MS);
        }
    }

    @Override
    public void close() {
        simulation.close();
    }
}
