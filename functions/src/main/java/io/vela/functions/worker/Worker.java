package io.vela.functions.worker;

import io.vela.broker.catalog.Deployment;
import io.vela.broker.catalog.Deployments;
import io.vela.functions.config.Config;
import io.vela.functions.instance.InstanceStatus;
import io.vela.platform.Failures;
import io.vela.platform.Platform;
import io.vela.platform.Workers;
import io.vela.storage.metadata.MetadataStore;
import java.io.Closeable;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs this worker's share of the instances. Whenever anything changes, it compares what it runs with what it should.
 *
 * <p>It holds an instance by a lease, which it lets go only after the process has ended. With nothing to run, it has no
 * thread and no timer.
 */
public final class Worker implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(Worker.class);
    private static final long REVIEW_MS = 2_000;
    private static final long CLOSE_MS = 10_000;
    private static final int POSTED_LOG_BYTES = 4 << 10;

    /** An instance starts anew when any of this changes. */
    private record Order(long version, long restarts) {}

    private record Duty(Deployment deployment, Order order) {}

    private record Held(Duty duty, MetadataStore.Lease lease, Launcher.Launched launched) {}

    private final Platform platform;
    private final String id;
    private final Deployments deployments;
    private final Board board;
    private final Launcher launcher;
    private final Workers reviewer;
    private final List<Closeable> watches;
    private final Map<Slot, Held> held = new ConcurrentHashMap<>();
    private final Map<Slot, Board.Posted> posted = new HashMap<>();
    private final AtomicBoolean reviewDue = new AtomicBoolean();
    private final AtomicBoolean timerSet = new AtomicBoolean();
    private volatile MetadataStore.@Nullable Lease membership;
    private boolean tidied;
    private boolean failing;
    private volatile boolean closed;

    public Worker(String id, Deployments deployments, Board board, Launcher launcher) {
        this.platform = launcher.platform();
        this.id = id;
        this.deployments = deployments;
        this.board = board;
        this.launcher = launcher;
        this.reviewer = platform.newWorkers("functions", 1);
        this.watches = board.watch(this::wake);
    }

    /** In a cluster it returns once brokers can see that there is a worker. */
    public void start() throws IOException {
        if (board.isShared()) {
            platform.await(reviewer.start(this::join), CLOSE_MS, "the functions worker to join");
        }
        deployments.onChange(this::wake);
        wake();
    }

    public String id() {
        return id;
    }

    boolean isMember() {
        MetadataStore.Lease lease = membership;
        return !closed && lease != null && lease.isHeld();
    }

    /** Empty unless the instance is here. */
    public Optional<InstanceStatus> statusOf(Slot slot) {
        return Optional.ofNullable(held.get(slot))
                .map(each -> each.launched.instance().status(id));
    }

    /** One that was deleted may still be ending while another has its name. Only one of those is given. */
    List<Hosted> hosted() {
        Map<String, Hosted> byName = new TreeMap<>();
        held.forEach((slot, each) -> {
            Deployment deployment = each.duty.deployment;
            byName.merge(
                    deployment.name() + ":" + slot.index(),
                    new Hosted(
                            Config.kindOf(deployment),
                            deployment.name(),
                            slot.index(),
                            each.launched.instance().status(id)),
                    (one, other) -> one.status().running() ? one : other);
        });
        return List.copyOf(byName.values());
    }

    @Override
    public void close() throws IOException {
        closed = true;
        for (Closeable watch : watches) {
            watch.close();
        }
        reviewer.close();
        held.values().forEach(each -> each.launched.instance().stop());
        try {
            CompletableFuture<?>[] ends =
                    held.values().stream().map(each -> each.launched.cleared()).toArray(CompletableFuture[]::new);
            platform.await(CompletableFuture.allOf(ends), CLOSE_MS, "the functions to stop");
        } finally {
            held.values().forEach(each -> each.launched.instance().kill());
            if (membership != null) {
                membership.close();
            }
            for (Slot slot : held.keySet()) {
                release(slot);
            }
        }
    }

    private void wake() {
        if (!closed && reviewDue.compareAndSet(false, true)) {
            reviewer.start(this::reviewAndRepeat);
        }
    }

    private void reviewAndRepeat() {
        reviewDue.set(false);
        try {
            if (!closed) {
                review();
            }
            failing = false;
        } catch (IOException | RuntimeException e) {
            if (!failing) {
                LOG.warn("Functions cannot be placed for now: {}", Failures.describe(e));
            }
            failing = true;
        }
        if ((failing || (board.isShared() && !held.isEmpty())) && timerSet.compareAndSet(false, true)) {
            CompletableFuture.delayedExecutor(REVIEW_MS, TimeUnit.MILLISECONDS, Runnable::run)
                    .execute(() -> {
                        timerSet.set(false);
                        wake();
                    });
        }
    }

    private void review() throws IOException {
        List<Deployment> all = deployments.all();
        if (!tidied) {
            tidied = true;
            launcher.clearAbandoned(all);
        }
        Map<Slot, Duty> duties = dutiesAmong(all);
        launcher.brokers().follow();
        for (Map.Entry<Slot, Held> entry : held.entrySet()) {
            Duty duty = duties.get(entry.getKey());
            Held each = entry.getValue();
            if (each.launched.cleared().isDone()) {
                release(entry.getKey());
            } else if (!each.lease.isHeld()) {
                each.launched.instance().kill();
            } else if (duty == null || !duty.order.equals(each.duty.order) || isStranded(each)) {
                each.launched.instance().stop();
            }
        }
        for (Map.Entry<Slot, Duty> duty : duties.entrySet()) {
            if (!held.containsKey(duty.getKey())) {
                take(duty.getKey(), duty.getValue());
            }
        }
        if (board.isShared()) {
            postStatuses();
        }
    }

    /** A process keeps the addresses that it was started with, and a rolling restart may replace them all. */
    private boolean isStranded(Held each) {
        return launcher.brokers().leadsNowhere(each.launched.serviceUrl().get());
    }

    private Map<Slot, Duty> dutiesAmong(List<Deployment> all) throws IOException {
        List<String> workers = List.of(id);
        if (board.isShared()) {
            join();
            workers = board.workers();
        }
        Map<Slot, Duty> duties = new HashMap<>();
        for (Deployment deployment : all) {
            for (int index = 0; index < deployment.instances().size(); index++) {
                Slot slot = new Slot(deployment.id(), index);
                Deployment.Wish wish = deployment.instances().get(index);
                if (!wish.stopped()
                        && workers.contains(id)
                        && Placement.workerFor(slot, workers).equals(id)) {
                    duties.put(
                            slot,
                            new Duty(deployment, new Order(deployment.revision().version(), wish.restarts())));
                }
            }
        }
        return duties;
    }

    private void join() throws IOException {
        if (membership == null || !membership.isHeld()) {
            membership = board.join(id, this::wake);
        }
    }

    private void take(Slot slot, Duty duty) throws IOException {
        Optional<MetadataStore.Lease> lease = board.take(slot, id, () -> onLost(slot));
        if (lease.isPresent()) {
            Launcher.Launched launched = launcher.launch(duty.deployment, slot.index());
            held.put(slot, new Held(duty, lease.get(), launched));
            launched.cleared().whenComplete((done, failure) -> wake());
        }
    }

    /** A review may be waiting for the very store that has gone. */
    private void onLost(Slot slot) {
        Optional.ofNullable(held.get(slot))
                .ifPresent(each -> each.launched.instance().kill());
        wake();
    }

    private void release(Slot slot) throws IOException {
        Held each = held.remove(slot);
        if (each != null) {
            try (MetadataStore.Lease lease = each.lease) {
                if (posted.remove(slot) != null && lease.isHeld()) {
                    board.withdraw(slot);
                }
            }
        }
    }

    private void postStatuses() throws IOException {
        for (Map.Entry<Slot, Held> each : held.entrySet()) {
            Board.Posted post = new Board.Posted(
                    each.getValue().launched.instance().status(id),
                    launcher.logs()
                            .tail(each.getValue().duty.deployment, each.getKey().index(), POSTED_LOG_BYTES));
            if (each.getValue().lease.isHeld() && !post.equals(posted.get(each.getKey()))) {
                board.post(each.getKey(), post);
                posted.put(each.getKey(), post);
            }
        }
    }
}
