package io.vela.simulator.cluster;

import io.vela.broker.naming.NamespaceName;
import io.vela.broker.naming.TopicName;
import io.vela.broker.policy.PolicyCatalog;
import io.vela.broker.policy.PolicyValues;
import io.vela.broker.policy.Retention;
import io.vela.simulator.bank.Site;
import io.vela.simulator.server.Controls;
import io.vela.simulator.server.Route;
import io.vela.simulator.server.Server;
import io.vela.simulator.server.Socket;
import io.vela.simulator.server.Trace;
import io.vela.testkit.Simulation;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Three brokers for the bank, among which its topics and coordinators move. */
public final class FleetSite implements Site, Route {
    static final PolicyValues KEEPS_ALL =
            PolicyValues.NONE.with(PolicyCatalog.RETENTION, new Retention(Retention.INFINITE, Retention.INFINITE));

    private static final int COORDINATORS = 3;
    private static final int LOOKUP_RETRY_MS = 100;

    /** Longer than a topic waits before it asks about an open transaction. */
    private static final int LONGEST_PAUSE_MS = 20_000;

    /** For what was under way as the last fault ended. */
    private static final int AFTERMATH_MS = 1000;

    final Fleet fleet;

    private final Simulation simulation;
    private final SplittableRandom random;
    private final Trace trace;
    private long pausesEndMs;

    public FleetSite(Simulation simulation, Trace trace) {
        this.simulation = simulation;
        this.random = simulation.random();
        this.trace = trace;
        this.fleet = new Fleet(
                simulation,
                3,
                Map.of(
                        "transactionCoordinatorEnabled",
                        "true",
                        "transactionCoordinators",
                        Integer.toString(COORDINATORS),
                        "brokerDeduplicationEnabled",
                        "true",
                        "retentionCheckIntervalInSeconds",
                        "5",
                        "managedLedgerCacheSizeMB",
                        random.nextBoolean() ? "0" : "128",
                        "managedLedgerOffloadDeletionLagMs",
                        random.nextBoolean() ? "0" : "3000",
                        "managedLedgerMinLedgerRolloverTimeMinutes",
                        "0",
                        "managedLedgerMaxEntriesPerLedger",
                        random.nextBoolean() ? "5" : "50000"),
                trace.milestones());
        simulation.delayStoreCalls(new int[] {0, 2, 10}[random.nextInt(3)]);
        try {
            fleet.run(fleet.members().get(0), member -> {
                member.catalog.namespaces().create(namespace(true), 4, KEEPS_ALL);
                member.catalog.namespaces().create(namespace(false), 4, PolicyValues.NONE);
            });
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void locate(String topic, Consumer<String> onHost) {
        askAny(
                member -> member.coordination
                        .ownership()
                        .ownerOf(TopicName.parse(topic))
                        .id(),
                owner -> {
                    if (owner.isPresent()) {
                        onHost.accept(owner.get());
                    } else {
                        simulation.later(LOOKUP_RETRY_MS, () -> locate(topic, onHost));
                    }
                });
    }

    @Override
    public Socket connect(String host, Socket.Peer peer) {
        return fleet.connect(host, peer);
    }

    @Override
    public Route route() {
        return this;
    }

    @Override
    public boolean isAlone() {
        return false;
    }

    @Override
    public int coordinators() {
        return COORDINATORS;
    }

    @Override
    public NamespaceName namespace(boolean keepsAll) {
        return Server.namespace(keepsAll);
    }

    @Override
    public void attempt(String what, Request request, Consumer<Boolean> onEnd) {
        trace.log("operator", "asks:", what);
        askAny(
                member -> {
                    request.run(Controls.of(member.platform, member.broker));
                    return true;
                },
                result -> {
                    trace.log("operator", what, result.isPresent() ? "is done" : "failed");
                    onEnd.accept(result.isPresent());
                });
    }

    @Override
    public void misbehave(TopicName topic) {
        fleet.any().ifPresent(at -> {
            switch (random.nextInt(16)) {
                case 0, 1 -> tell(at, "is killed", () -> fleet.crash(at));
                case 2 -> tell(at, "stops", () -> fleet.stop(at));
                case 3, 4, 5, 6 -> {
                    int forMs = random.nextInt(LONGEST_PAUSE_MS);
                    pausesEndMs = Math.max(pausesEndMs, simulation.elapsedMs() + forMs);
                    tell(at, "loses its lease unnoticed for " + forMs, () -> fleet.expireUnnoticed(at, forMs));
                }
                case 7, 8 -> tell(at, "moves the bundle of " + topic, () -> fleet.moveBundle(at, topic));
                case 9, 10 -> tell(at, "sees a store go bad", fleet::spoilAnyStore);
                default -> tell(at, "sees the stores healed", fleet::heal);
            }
        });
    }

    @Override
    public void recover() {
        fleet.heal();
        simulation.advance(Math.max(0, pausesEndMs - simulation.elapsedMs()) + AFTERMATH_MS);
    }

    @Override
    public void crashAll() {
        fleet.members().forEach(fleet::crash);
    }

    private void tell(Member at, String what, Runnable mishap) {
        trace.log(at.id, what);
        mishap.run();
    }

    /** The answer is empty after any failure. */
    private <T> void askAny(Fleet.Request<T> request, Consumer<Optional<T>> onAnswer) {
        fleet.any()
                .map(at -> fleet.ask(at, request))
                .orElseGet(() -> CompletableFuture.completedFuture(null))
                .whenComplete(
                        (result, failure) -> simulation.later(0, () -> onAnswer.accept(Optional.ofNullable(result))));
    }
}
