package io.vela.simulator.cluster;

import io.vela.broker.cluster.BrokerInfo;
import io.vela.broker.naming.TopicName;
import io.vela.broker.refusal.Refusal;
import io.vela.platform.Failures;
import io.vela.platform.Loop;
import io.vela.platform.format.DamagedDataException;
import io.vela.settings.Settings;
import io.vela.simulator.server.Milestones;
import io.vela.simulator.server.Socket;
import io.vela.testkit.Fault;
import io.vela.testkit.MemoryLedgerStore;
import io.vela.testkit.MemoryMetadataStore;
import io.vela.testkit.MemoryObjectStore;
import io.vela.testkit.SimulatedPlatform;
import io.vela.testkit.Simulation;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** Brokers on shared stores. One that ends is started again under the same name. */
final class Fleet {
    private static final int MAX_DOWNTIME_MS = 1500;
    private static final long CALL_TIMEOUT_MS = 20_000;

    /** What an operator does at one broker. It blocks. */
    interface Request<T> {
        T run(Member member) throws IOException;
    }

    interface Step {
        void run(Member member) throws IOException;
    }

    final Simulation simulation;
    final Settings settings;
    final MemoryMetadataStore records;
    final MemoryLedgerStore ledgers;
    final MemoryObjectStore bucket;
    final Milestones milestones;
    final Takeovers takeovers;
    private final List<String> hosts;
    private final Loop clientLoop;
    private final Map<String, Member> running = new TreeMap<>();
    private final Set<Member> stopping = new HashSet<>();

    Fleet(Simulation simulation, int size, Map<String, String> settings) {
        this(simulation, size, settings, new Milestones());
    }

    Fleet(Simulation simulation, int size, Map<String, String> settings, Milestones milestones) {
        this.milestones = milestones;
        this.takeovers = new Takeovers(milestones);
        this.simulation = simulation;
        this.settings = Settings.of(settings);
        this.records = new MemoryMetadataStore(simulation);
        this.ledgers = new MemoryLedgerStore(simulation);
        this.bucket = new MemoryObjectStore(simulation);
        this.clientLoop = simulation.newPlatform().newLoop();
        this.hosts =
                IntStream.range(0, size).mapToObj(index -> "broker" + index).toList();
        hosts.forEach(this::start);
        awaitAll();
    }

    void awaitAll() {
        simulation.runUntil(() -> running.size() == hosts.size() && stopping.isEmpty());
    }

    List<Member> members() {
        return List.copyOf(running.values());
    }

    String anyHost() {
        return hosts.get(simulation.random().nextInt(hosts.size()));
    }

    Optional<Member> any() {
        return Optional.ofNullable(running.get(anyHost()));
    }

    /** It may be refused, meet a fault or die in a crash, but never meet a bug. */
    <T> CompletableFuture<T> ask(Member member, Request<T> request) {
        CompletableFuture<T> result = member.platform.submit(() -> request.run(member));
        member.platform.onCrash(() -> result.completeExceptionally(new IOException(member.id + " is gone")));
        result.whenComplete((done, failure) -> checkNoBug(failure));
        return result;
    }

    <T> T call(Member member, Request<T> request) throws IOException {
        return simulation.await(ask(member, request));
    }

    CompletableFuture<?> begin(Member member, Step step) {
        return ask(member, at -> {
            step.run(at);
            return true;
        });
    }

    void run(Member member, Step step) throws IOException {
        simulation.await(begin(member, step));
    }

    void crash(Member member) {
        if (running.remove(member.id, member)) {
            stopping.remove(member);
            member.sockets.forEach(Socket::reset);
            member.platform.crash();
            startLater(member.id);
        }
    }

    void stop(Member member) {
        if (stopping.add(member)) {
            ask(member, leaving -> {
                        leaving.stop();
                        return true;
                    })
                    .whenComplete((done, failure) -> clientLoop.execute(() -> crash(member)));
        }
    }

    Member ownerOf(TopicName topic) throws IOException {
        return running.get(
                call(members().get(0), member -> member.coordination.ownership().ownerOf(topic))
                        .id());
    }

    void expireUnnoticed(Member at, long forMs) {
        begin(at, member -> member.session.expireUnnoticed(member.id, forMs));
    }

    void moveBundle(Member at, TopicName topic) {
        Optional<String> destination = simulation.random().nextBoolean() ? Optional.of(anyHost()) : Optional.empty();
        begin(at, member -> member.coordination.unload(topic.namespace(), member.bundleOf(topic), destination));
    }

    void spoilAnyStore() {
        List.of(records.faults(), ledgers.faults(), bucket.faults())
                .get(simulation.random().nextInt(3))
                .atRandom(0.05, Fault.FAIL_BEFORE, Fault.LOSE_REPLY);
    }

    void heal() {
        records.faults().heal();
        ledgers.faults().heal();
        bucket.faults().heal();
    }

    Socket connect(String host, Socket.Peer peer) {
        Socket socket = new Socket(simulation, "socket to " + host, peer, clientLoop);
        Member member = running.get(host);
        if (member == null) {
            socket.reset();
        } else {
            member.sockets.add(socket);
            socket.accept(member.loop, member.memory, member.broker::accept);
        }
        return socket;
    }

    byte[] carry(SimulatedPlatform caller, BrokerInfo to, byte[] request) throws IOException {
        Member receiver = running.get(to.id());
        if (receiver == null) {
            throw Refusal.Kind.ELSEWHERE.because(to.id() + " cannot be reached");
        }
        return caller.await(
                ask(receiver, member -> member.coordination.peers().answer(request)), CALL_TIMEOUT_MS, to.id());
    }

    private void start(String host) {
        SimulatedPlatform life = simulation.newPlatform();
        life.submit(() -> running.put(host, new Member(host, life, this)) == null)
                .whenComplete((done, failure) -> {
                    checkNoBug(failure);
                    if (failure != null) {
                        clientLoop.execute(life::crash);
                        startLater(host);
                    }
                });
    }

    private void startLater(String host) {
        simulation.later(1 + simulation.random().nextInt(MAX_DOWNTIME_MS), () -> start(host));
    }

    private void checkNoBug(Throwable failure) {
        Throwable cause = failure == null ? null : Failures.unwrap(failure);
        if (cause instanceof DamagedDataException
                || !(cause == null || cause instanceof IOException || cause instanceof Refusal)) {
            simulation.fail("A call met a bug", cause);
        }
    }
}
