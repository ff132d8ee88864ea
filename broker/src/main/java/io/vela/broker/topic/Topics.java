package io.vela.broker.topic;

import io.vela.broker.catalog.Catalog;
import io.vela.broker.catalog.NameLocks;
import io.vela.broker.cluster.Ownership;
import io.vela.broker.cluster.Reach;
import io.vela.broker.naming.CoordinatorNames;
import io.vela.broker.naming.TopicName;
import io.vela.broker.policy.BucketPolicies;
import io.vela.broker.refusal.Refusal;
import io.vela.broker.replication.Remotes;
import io.vela.broker.wire.BrokerConfig;
import io.vela.log.root.Root;
import io.vela.log.topic.LogStore;
import io.vela.platform.Action;
import io.vela.platform.Failures;
import io.vela.platform.Job;
import io.vela.platform.Loop;
import io.vela.platform.Platform;
import io.vela.platform.Workers;
import io.vela.storage.object.BucketOptions;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The loaded topics of a broker, and their loading, unloading and deletion. It is thread-safe. */
public final class Topics {
    private static final Logger LOG = LoggerFactory.getLogger(Topics.class);
    private static final int LOAD_THREADS = 32;
    private static final int POLICY_THREADS = 2;
    private static final long TIMEOUT_MS = 90_000;
    private static final long CLOSE_TIMEOUT_MS = 15_000;

    private record Opening(TopicName name, boolean mayCreate) {}

    private interface Closer {
        void close(TopicName name) throws IOException;
    }

    private final TopicServices services;
    private final List<TopicLoop> loops;
    private final Workers loaders;
    private final TopicTurns turns;

    /** Held, among all brokers, while a root that is being rebuilt looks like one that a crash left half deleted. */
    private final NameLocks rebuilds;

    private final Sweeper sweeper;
    private final OwnerCheck ownerCheck;
    private final IdleTopics idle;
    private final List<Consumer<TopicName>> deletionListeners = new CopyOnWriteArrayList<>();
    private final Map<TopicName, Topic> loaded = new ConcurrentHashMap<>();
    /** So that all the clients of a topic that is slow to load take one worker between them. */
    private final Map<Opening, CompletableFuture<Topic>> openings = new ConcurrentHashMap<>();

    private final AtomicInteger nextLoop = new AtomicInteger();
    private final PolicyChanges policyChanges;
    private volatile boolean closed;

    public Topics(
            Platform platform,
            BrokerConfig config,
            Catalog catalog,
            LogStore logs,
            Ownership ownership,
            Reach reach,
            Remotes remotes,
            List<? extends Loop> eventLoops) {
        this.services = new TopicServices(
                platform,
                config,
                catalog,
                ownership,
                logs,
                LogStore.keepingNothing(platform, catalog.volatileRoots()),
                new PublishBudgets(config.publishBufferBytes()),
                platform.newWorkers("policies", POLICY_THREADS),
                new TransactionRelay(platform, this, reach),
                remotes);
        long cacheBytes = logs.config().cacheBytes() / eventLoops.size();
        this.loops = eventLoops.stream()
                .map(loop -> new TopicLoop(platform, loop, cacheBytes))
                .toList();
        this.loaders = platform.newWorkers("topics", LOAD_THREADS);
        this.turns = new TopicTurns(platform);
        this.rebuilds = catalog.newLocks("rebuilds");
        this.sweeper = new Sweeper(
                services, eventLoops.get(0), loaded::containsKey, reach.everywhere(Waker.class, this::load));
        this.ownerCheck = new OwnerCheck(services, eventLoops.get(0), loaded::get, () -> loadedWhere(any -> true));
        this.idle = new IdleTopics(name -> loaders.start(() -> delete(name, false)));
        this.policyChanges = new PolicyChanges(catalog, this::loadedWhere, sweeper);
    }

    /** Starts looking after the topics that nobody loads. */
    public void start() {
        sweeper.start();
    }

    /** The listener hears of a deletion before the name can be used again. It must not block. */
    public void onDeleted(Consumer<TopicName> listener) {
        deletionListeners.add(listener);
    }

    /** A client's topic. It does not block. The topic may have begun to close by the time it is used. */
    public CompletableFuture<Topic> open(TopicName name, boolean mayCreate) {
        Topic topic = loaded.get(name);
        if (topic != null) {
            return CompletableFuture.completedFuture(topic);
        }
        Opening opening = new Opening(name, mayCreate);
        CompletableFuture<Topic> result = new CompletableFuture<>();
        CompletableFuture<Topic> earlier = openings.putIfAbsent(opening, result);
        if (earlier != null) {
            return earlier;
        }
        // A pattern subscription hears of a new topic's first partition, and at once asks for all of them.
        boolean creatable = mayCreate || name.partitionIndex() != TopicName.NOT_A_PARTITION;
        loaders.submit(() -> turns.inTurn(name, () -> openInTurn(name, creatable)))
                .whenComplete((opened, failure) -> {
                    openings.remove(opening);
                    if (failure == null) {
                        result.complete(opened);
                    } else {
                        logUnlessRefusal(name, failure);
                        result.completeExceptionally(failure);
                    }
                });
        return result;
    }

    Optional<Topic> ifLoaded(TopicName name) {
        return Optional.ofNullable(loaded.get(name));
    }

    /** Waits for one that is being loaded. It blocks. */
    Optional<Topic> onceLoaded(TopicName name) throws IOException {
        return turns.inTurn(name, () -> ifLoaded(name));
    }

    /** An existing topic. This and the methods below block. */
    Topic load(TopicName name) throws IOException {
        Topic topic = loaded.get(name);
        return topic != null ? topic : turns.inTurn(name, () -> openInTurn(name, false));
    }

    /** Creates a topic without loading it, and says whether it is new. */
    boolean create(TopicName name, Map<String, String> properties) throws IOException {
        return turns.inTurn(name, () -> {
            boolean isNew = find(name).isEmpty();
            if (isNew) {
                services.catalog()
                        .admit(name, false, () -> services.logsOf(name).create(name.logName(), properties));
                if (!name.isPersistent()) {
                    requireStillHere(name, () -> discard(name));
                } else if (!services.remotes()
                        .targetsOf(name, services.catalog().policiesOf(name))
                        .isEmpty()) {
                    // Its replicators create it in the other clusters.
                    sweeper.wakeWhenDue(name, 0);
                }
            }
            idle.spare(name);
            return isNew;
        });
    }

    /** Has a job make the topic's root, unless it has one, and says whether it did. It may be another broker's. */
    boolean createBy(TopicName name, Action creation) throws IOException {
        return turns.inTurn(name, () -> {
            boolean isNew = services.ownership().isHere(name) ? find(name).isEmpty() : isFreeElsewhere(name);
            if (isNew) {
                rebuilds.alone(name, creation);
                sweeper.wakeWhenDue(name, 0);
            }
            return isNew;
        });
    }

    /** Claiming a root that is being deleted finishes it off. Claiming any other would fence its owner. */
    private boolean isFreeElsewhere(TopicName name) throws IOException {
        Optional<Root> root = services.logs().peekHead(name.logName());
        return root.isEmpty() || (root.get().deleting() && claim(name).isEmpty());
    }

    /** Unloads the topic, and changes its root before anyone can load it again. */
    void changeClosed(TopicName name, Consumer<Root.Draft> change) throws IOException {
        turns.inTurn(name, () -> {
            services.ownership().requireHere(name);
            closeIfLoaded(name);
            services.logs().change(name.logName(), change);
            sweeper.wakeWhenDue(name, 0);
            return true;
        });
    }

    List<Topic> allLoaded() {
        return loadedWhere(any -> true);
    }

    TopicServices services() {
        return services;
    }

    void unload(TopicName name) throws IOException {
        turns.inTurn(name, () -> {
            Topic topic = loaded.get(name);
            if (topic != null) {
                close(topic);
                if (!name.isPersistent()) {
                    // Only a loaded topic is ever found idle.
                    find(name);
                }
            } else {
                services.ownership().requireHere(name);
                if (!services.catalog().exists(name)) {
                    throw Catalog.missing(name);
                }
            }
            return true;
        });
    }

    void delete(TopicName name, boolean force) throws IOException {
        turns.inTurn(name, () -> {
            services.ownership().requireHere(name);
            deleteInTurn(name, force);
            return true;
        });
    }

    private void deleteInTurn(TopicName name, boolean force) throws IOException {
        if (CoordinatorNames.isCoordinator(name)) {
            throw CoordinatorNames.undeletable();
        }
        Topic topic = loaded.get(name);
        if (topic != null) {
            await(topic.loop().submit(() -> drainForDeletion(topic, force)), name);
        }
        erase(name, topic);
    }

    /** Closes topics side by side, for another broker to load. One that fails to close is recovered there. */
    void vacate(List<TopicName> names) {
        closeAll(names, name -> {
            if (name.isPersistent()) {
                closeIfLoaded(name);
            } else {
                discard(name);
            }
        });
    }

    /** It does not block. */
    void abandon(Topic topic) {
        loaded.remove(topic.name(), topic);
        topic.log().abandon();
    }

    void sweepSoon() {
        sweeper.sweepSoon();
    }

    /** For a non-persistent topic, which is in this broker's memory whoever owns its name now. */
    private void discard(TopicName name) throws IOException {
        if (services.nonPersistentLogs().peekHead(name.logName()).isPresent()) {
            deleteInTurn(name, true);
        }
    }

    /** @param drained null unless the topic is loaded */
    private void erase(TopicName name, @Nullable Topic drained) throws IOException {
        if (drained != null) {
            loaded.remove(name, drained);
            await(drained.log().abandon(), name);
        }
        idle.onDeleted(name);
        BucketOptions destination =
                BucketPolicies.optionsOf(services.catalog().policiesOf(name).overrides());
        LogStore logs = services.logsOf(name);
        if (!(drained == null
                ? logs.delete(name.logName(), destination)
                : logs.deleteAbandoned(drained.log(), destination))) {
            throw Catalog.missing(name);
        }
        deletionListeners.forEach(listener -> listener.accept(name));
    }

    /** Whether it is still unused is asked again in its turn, since a client may have come meanwhile. */
    private CompletableFuture<?> onExpendable(Topic topic) {
        TopicName name = topic.name();
        return loaders.start(() -> {
            services.catalog().schemas().condemn(name);
            boolean deleted = turns.inTurn(name, () -> {
                boolean drained =
                        topic.equals(loaded.get(name)) && await(topic.loop().submit(topic::drainIfExpendable), name);
                if (drained) {
                    erase(name, topic);
                }
                return drained;
            });
            if (deleted) {
                LOG.info("Deleted the inactive topic {}", name);
                services.catalog().policies().forgetDeleted(name);
                services.catalog().schemas().forgetDeleted(name);
            }
        });
    }

    /** Closes every topic in order, for as long as a stop may take. What is left is recovered as after a crash. */
    public void close() {
        closed = true;
        sweeper.close();
        ownerCheck.close();
        AtomicBoolean outOfTime = new AtomicBoolean();
        closeAll(allLoaded().stream().map(Topic::name).toList(), name -> {
            if (!outOfTime.get()) {
                closeIfLoaded(name);
            }
        });
        outOfTime.set(true);
        loaders.close();
        services.relay().close();
        services.remotes().close();
        services.policyWorkers().close();
        services.nonPersistentLogs().close();
    }

    private void closeAll(List<TopicName> names, Closer closer) {
        CompletableFuture<?>[] closings = names.stream()
                .map(name -> loaders.start(() -> turns.inTurn(name, () -> {
                    closer.close(name);
                    return true;
                })))
                .toArray(CompletableFuture<?>[]::new);
        try {
            services.platform().await(CompletableFuture.allOf(closings), CLOSE_TIMEOUT_MS, "the topics to close");
        } catch (IOException | Refusal e) {
            LOG.warn("Some topics will be recovered when they are next loaded: {}", Failures.describe(e));
        }
    }

    private void closeIfLoaded(TopicName name) throws IOException {
        Topic topic = loaded.get(name);
        if (topic != null) {
            close(topic);
        }
    }

    <T> T await(CompletableFuture<T> result, TopicName name) throws IOException {
        return services.platform().await(result, TIMEOUT_MS, "topic " + name);
    }

    void forEachLoaded(Consumer<Topic> action) {
        loaded.values().forEach(action);
    }

    List<Loop> eventLoops() {
        return loops.stream().map(TopicLoop::loop).toList();
    }

    private Topic openInTurn(TopicName name, boolean mayCreate) throws IOException {
        Optional<Topic> existing = find(name);
        if (existing.isPresent()) {
            return existing.get();
        }
        if (!mayCreate) {
            throw Catalog.missing(name);
        }
        return start(
                name,
                services.catalog().admit(name, true, () -> services.logsOf(name).create(name.logName(), Map.of())));
    }

    private Optional<Topic> find(TopicName name) throws IOException {
        if (closed) {
            throw Refusal.Kind.UNAVAILABLE.because("The server is stopping");
        }
        Topic topic = loaded.get(name);
        if (topic != null) {
            return Optional.of(topic);
        }
        services.catalog().catchUp();
        services.ownership().requireHere(name);
        Optional<LogStore.Claim> claim = claim(name);
        return claim.isEmpty() ? Optional.empty() : Optional.of(start(name, claim.get()));
    }

    private Optional<LogStore.Claim> claim(TopicName name) throws IOException {
        LogStore logs = services.logsOf(name);
        Job<Optional<LogStore.Claim>> claim = () -> logs.claim(name.logName());
        boolean mayBeRebuiltElsewhere = !services.ownership().isAlone()
                && logs.peekHead(name.logName()).filter(Root::deleting).isPresent();
        return mayBeRebuiltElsewhere ? rebuilds.exclusive(name, claim) : claim.run();
    }

    private Topic start(TopicName name, LogStore.Claim claim) throws IOException {
        long changesBefore = policyChanges.count();

        TopicLoop home = loops.get(Math.floorMod(nextLoop.getAndIncrement(), loops.size()));
        Recovered recovered = Recovered.from(claim, services, name, home);
        CompletableFuture<Topic> started = home.loop()
                .submit(() -> {
                    Topic made = new Topic(services, name, home, recovered, this::onFailed, this::onExpendable);
                    // Recovery replays from a checkpoint, so there has to be one before the first send.
                    return made.log().checkpoint().thenApply(durable -> publish(made, changesBefore));
                })
                .thenCompose(published -> published);
        Topic topic = await(started, name);
        requireStillHere(name, () -> abandon(topic));
        return topic;
    }

    /** Whoever gave up its bundle while it was being made or loaded has not seen it, and so has not closed it. */
    private void requireStillHere(TopicName name, Action letGo) throws IOException {
        try {
            services.ownership().requireHere(name);
        } catch (IOException | Refusal moved) {
            letGo.run();
            throw moved;
        }
    }

    /** Runs on the topic's loop, so that it cannot cross with the topic's failure. */
    private Topic publish(Topic topic, long changesBefore) {
        topic.checkOpen();
        loaded.put(topic.name(), topic);
        ownerCheck.doubt(topic.name());
        idle.follow(topic);
        if (policyChanges.count() != changesBefore) {
            topic.onPoliciesChanged();
        }
        return topic;
    }

    private void close(Topic topic) throws IOException {
        loaded.remove(topic.name(), topic);
        try {
            topic.log().close(await(topic.loop().submit(topic::drain).thenCompose(drained -> drained), topic.name()));
        } finally {
            topic.log().abandon();
            sweeper.wakeWhenDue(topic.name(), topic.log().root().nextDueMs());
        }
    }

    private static boolean drainForDeletion(Topic topic, boolean force) {
        if (!force && topic.hasClients()) {
            throw Refusal.Kind.PRECONDITION.because(
                    "Topic " + topic.name() + " has connected producers or consumers. Close them, or use force");
        }
        if (!force && topic.replication().hasBacklog()) {
            throw Refusal.Kind.PRECONDITION.because(
                    "Topic " + topic.name() + " has messages that are not replicated yet. Wait for them, or use force");
        }
        topic.drain();
        return true;
    }

    private void onFailed(Topic topic) {
        loaded.remove(topic.name(), topic);
        if (topic.name().isPersistent()) {
            sweeper.wakeWhenDue(topic.name(), 0);
        } else {
            // Recovery would have to read entries.
            loaders.start(() -> turns.inTurn(topic.name(), () -> {
                discard(topic.name());
                return true;
            }));
        }
    }

    /** The map's own order differs from run to run, which a simulation must not. */
    private List<Topic> loadedWhere(Predicate<TopicName> wanted) {
        return loaded.values().stream()
                .filter(topic -> wanted.test(topic.name()))
                .sorted(Comparator.comparing((Topic topic) -> topic.name().localName())
                        .thenComparing(topic -> topic.name().toString()))
                .toList();
    }

    private static void logUnlessRefusal(TopicName name, Throwable failure) {
        if (!(Failures.unwrap(failure) instanceof Refusal)) {
            LOG.warn("Cannot load {}: {}", name, Failures.describe(failure));
        }
    }
}
