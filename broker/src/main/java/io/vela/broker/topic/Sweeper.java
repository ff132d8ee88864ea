package io.vela.broker.topic;

import io.vela.broker.catalog.Catalog;
import io.vela.broker.catalog.PartitionedTopic;
import io.vela.broker.naming.NamespaceName;
import io.vela.broker.naming.TopicName;
import io.vela.broker.refusal.Refusal;
import io.vela.platform.Action;
import io.vela.platform.Failures;
import io.vela.platform.Loop;
import io.vela.platform.Workers;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Loads the topics that have chores to do and that nobody else has loaded, one at a time. */
final class Sweeper {
    private static final Logger LOG = LoggerFactory.getLogger(Sweeper.class);
    private static final long FIRST_SWEEP_MS = 3000;
    private static final long MIN_WAKE_DELAY_MS = 1000;
    private static final long PRESSURE_CHECK_MS = 2000;
    private static final long ORPHAN_INTERVAL_MS = 3_600_000;

    private final TopicServices services;
    private final Loop timers;
    private final Predicate<TopicName> isLoaded;
    private final Waker waker;
    private final Workers worker;
    private final Set<NamespaceName> queuedNamespaces = ConcurrentHashMap.newKeySet();
    private final long intervalMs;
    private long nextOrphanPassMs = Long.MIN_VALUE;
    private volatile boolean closed;

    Sweeper(TopicServices services, Loop timers, Predicate<TopicName> isLoaded, Waker waker) {
        this.services = services;
        this.timers = timers;
        this.isLoaded = isLoaded;
        this.waker = waker;
        this.worker = services.platform().newWorkers("sweeper", 1);
        this.intervalMs = services.logs().config().retentionCheckMs();
    }

    void start() {
        sweepAfter(FIRST_SWEEP_MS);
        if (services.logs().pressure().isWatched()) {
            watchPressure(false);
        }
    }

    /** For a topic that was just closed, in case it is due before the next sweep. */
    void wakeWhenDue(TopicName name, long dueMs) {
        long delayMs = Math.max(MIN_WAKE_DELAY_MS, dueMs - services.platform().nowMs());
        if (name.isPersistent() && delayMs <= Math.max(intervalMs, MIN_WAKE_DELAY_MS) && !closed) {
            timers.schedule(delayMs, () -> worker.start(() -> visit(name, false)));
        }
    }

    /** For a namespace whose policies changed, which makes its topics' due times void. */
    void wakeAll(NamespaceName namespace) {
        if (queuedNamespaces.add(namespace)) {
            timers.schedule(
                    MIN_WAKE_DELAY_MS,
                    () -> worker.start(() -> {
                        queuedNamespaces.remove(namespace);
                        attempt(namespace, () -> visitAll(namespace, true));
                    }));
        }
    }

    /** The same for a topic whose own policies changed. */
    void wakeWithPartitions(TopicName topic) {
        timers.schedule(
                MIN_WAKE_DELAY_MS,
                () -> worker.start(() -> attempt(topic, () -> {
                    int partitions = services.catalog()
                            .partitionedTopics()
                            .find(topic)
                            .map(PartitionedTopic::plannedPartitions)
                            .orElse(0);
                    if (partitions == 0) {
                        visit(topic, true);
                    }
                    for (int index = 0; index < partitions; index++) {
                        visit(topic.partition(index), true);
                    }
                })));
    }

    void sweepSoon() {
        worker.start(() -> attempt("the unloaded topics", this::sweep));
    }

    void close() {
        closed = true;
        worker.close();
    }

    /** Unloaded topics hold hot data too, and must not wait for the next sweep while the disk fills. */
    private void watchPressure(boolean wasHigh) {
        timers.schedule(PRESSURE_CHECK_MS, () -> {
            boolean high = services.logs().pressure().isHigh();
            if (high && !wasHigh) {
                worker.start(() -> attempt("the unloaded topics", this::sweep));
            }
            if (!closed) {
                watchPressure(high);
            }
        });
    }

    private void sweepAfter(long delayMs) {
        timers.schedule(
                delayMs,
                () -> worker.start(() -> {
                    attempt("the unloaded topics", this::sweep);
                    sweepAfter(intervalMs);
                }));
    }

    private void sweep() throws IOException {
        Catalog catalog = services.catalog();
        for (String tenant : catalog.tenants().list()) {
            attempt(tenant, () -> {
                for (NamespaceName namespace : catalog.namespaces().list(tenant)) {
                    attempt(namespace, () -> visitAll(namespace, false));
                }
            });
        }
        if (services.platform().monotonicMs() >= nextOrphanPassMs
                && !closed
                && services.ownership().leads()) {
            services.logs().collectOrphans();
            nextOrphanPassMs = services.platform().monotonicMs() + ORPHAN_INTERVAL_MS;
        }
    }

    private void visitAll(NamespaceName namespace, boolean evenIfNotDue) throws IOException {
        for (TopicName name : services.catalog().topicsOf(namespace, TopicName.Domain.PERSISTENT)) {
            visit(name, evenIfNotDue);
        }
    }

    private void visit(TopicName name, boolean evenIfNotDue) {
        attempt(name, () -> {
            if (!isLoaded.test(name)
                    && services.ownership().looksAfter(name)
                    && (evenIfNotDue
                            || services.logs().nextDueMs(name.logName())
                                    <= services.platform().nowMs())) {
                waker.wake(name);
            }
        });
    }

    private void attempt(Object what, Action action) {
        try {
            if (!closed) {
                action.run();
            }
        } catch (Refusal deletedMeanwhile) {
            LOG.debug("Passing over {}: {}", what, deletedMeanwhile.reason());
        } catch (IOException | RuntimeException e) {
            LOG.warn("The chores of {} have to wait: {}", what, Failures.describe(e));
        }
    }
}
