package io.vela.broker.topic;

import static java.util.Objects.requireNonNull;

import io.vela.broker.naming.TopicName;
import io.vela.broker.policy.Policies;
import io.vela.broker.publish.Intake;
import io.vela.broker.publish.PublishRules;
import io.vela.broker.publish.Publisher;
import io.vela.broker.publish.Repeats;
import io.vela.broker.refusal.Refusal;
import io.vela.broker.replication.Replication;
import io.vela.broker.subscription.Subscription;
import io.vela.broker.subscription.Subscriptions;
import io.vela.broker.transaction.Coordinator;
import io.vela.broker.transaction.Participant;
import io.vela.broker.wire.Pace;
import io.vela.log.cursor.OffsetSet;
import io.vela.log.entry.Entry;
import io.vela.log.entry.Position;
import io.vela.log.topic.TopicLog;
import io.vela.platform.Failures;
import io.vela.platform.Loop;
import io.vela.platform.Platform;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A topic while it is loaded: a log, the producers that write to it and the subscriptions that read it. It belongs to
 * one loop. It is open, then perhaps draining, then ended; a topic that has ended is replaced by loading it again.
 */
public final class Topic implements TopicLog.Listener {
    private static final Logger LOG = LoggerFactory.getLogger(Topic.class);
    private static final int TICKS_UNTIL_REST = 5;

    private final TopicName name;
    private final TopicLoop home;
    private final TopicLog log;
    private final Intake intake;
    private final Subscriptions subscriptions;
    private final Participant participant;
    private final @Nullable Coordinator coordinator;
    private final Replication replication;
    private final BacklogQuotas quotas;
    private final Disuse disuse;
    private final ExportHold export;
    private final PolicyFollower policies;
    private final Function<Topic, CompletableFuture<?>> onExpendable;
    private CompletableFuture<?> expending = CompletableFuture.completedFuture(true);
    private final Consumer<Topic> onFailed;
    private final CompletableFuture<Boolean> drained = new CompletableFuture<>();
    private boolean open = true;
    private long changesAtLastTick;
    private int quietTicks;

    /** Made on its loop. */
    Topic(
            TopicServices services,
            TopicName name,
            TopicLoop home,
            Recovered recovered,
            Consumer<Topic> onFailed,
            Function<Topic, CompletableFuture<?>> onExpendable) {
        this.onExpendable = onExpendable;
        this.name = name;
        this.home = home;
        this.log = recovered.log();
        this.onFailed = onFailed;
        Platform platform = services.platform();
        Policies initial = recovered.policies();
        Repeats repeats = recovered.repeats();
        PublishRules rules = new PublishRules(
                platform,
                log,
                services.logsOf(name)::hasRoomForData,
                !services.ownership().isAlone());
        this.intake = new Intake(
                platform,
                log,
                repeats,
                rules,
                new Pace(platform, home.loop()),
                services.publishBudgets().forTopicOf(name.namespace().tenant()));
        this.subscriptions =
                new Subscriptions(platform, services.config(), log, name.isPersistent(), initial, intake.stored());
        this.replication = new Replication(
                services.remotes(), name, log, services.config().readLimits(), subscriptions, intake.stored());
        subscriptions.alsoDispatch(replication::dispatch);
        this.quotas = new BacklogQuotas(platform, log, subscriptions, replication, initial, intake::dismissUnwanted);
        this.disuse = new Disuse(platform, log, intake, subscriptions);
        this.export = new ExportHold(log);
        this.participant = new Participant(platform, log, intake, subscriptions, services.relay());
        this.coordinator = recovered.coordinator();
        rules.watch(quotas::objectionTo);
        rules.watchTransactions(participant::objectionTo);
        this.policies = new PolicyFollower(
                services,
                name,
                log,
                new PolicyFollower.Parts(intake, subscriptions, replication, quotas, disuse, export),
                initial);
        log.housekeeper().offloading().attachToManifests(new CatalogAttachments(services.catalog(), name));
        log.listen(this);
        home.add(this);
        if (coordinator != null) {
            coordinator.start();
        }
    }

    /** Any thread may ask for the name, the loop and the parts, though it may not use the parts. */
    public TopicName name() {
        return name;
    }

    public Loop loop() {
        return home.loop();
    }

    public TopicLog log() {
        return log;
    }

    public Intake intake() {
        return intake;
    }

    public Subscriptions subscriptions() {
        return subscriptions;
    }

    public Replication replication() {
        return replication;
    }

    public Participant participant() {
        return participant;
    }

    /** For the topics that {@link CoordinatorNames} names. */
    public Coordinator coordinator() {
        return requireNonNull(coordinator, "This topic is no transaction coordinator");
    }

    /** Runs a request on the topic's loop, unless the topic has begun to close. Any thread may call it. */
    public <T> CompletableFuture<T> ask(Supplier<CompletableFuture<T>> request) {
        return loop().submit(() -> {
                    checkOpen();
                    return request.get();
                })
                .thenCompose(answer -> answer);
    }

    /** Whether it has no messages, and no clients that take its messages to be of some schema or of none. */
    public boolean isUnused() {
        return log.ledgers().totalBytes() == 0
                && intake.publishers().isEmpty()
                && subscriptions.all().stream()
                        .flatMap(subscription -> subscription.subscribers().stream())
                        .allMatch(subscriber -> subscriber.request().followsAnySchema());
    }

    /** Refuses a request that reached the topic after it began to close. */
    public void checkOpen() {
        if (!open) {
            throw Refusal.Kind.UNAVAILABLE.because("Topic " + name + " is being closed. Try again");
        }
    }

    /** @param initialSubscription created first if it is missing, so that it keeps all that the producer sends */
    public void attach(Publisher publisher, Optional<String> initialSubscription) {
        disuse.noteUse();
        if (publisher.isReplicator()) {
            replication.onSourceConnected();
        }
        intake.attach(
                publisher,
                initialSubscription.isPresent() && name.isPersistent()
                        ? subscriptions.ensure(initialSubscription.get())
                        : CompletableFuture.completedFuture(true));
    }

    @Override
    public void onAppended(List<Entry> entries) {
        intake.onAppended(entries);
        log.releaseTailBelow(name.isPersistent() ? subscriptions.dispatch() : subscriptions.dispatchOrDrop(entries));
    }

    @Override
    public void onDue(OffsetSet offsets) {
        subscriptions.onDue(offsets);
    }

    @Override
    public void onEnded(Throwable cause) {
        if (open) {
            LOG.warn("Topic {} has failed and will be loaded again: {}", name, Failures.describe(cause));
            onFailed.accept(this);
        }
        open = false;
        policies.stop();
        if (coordinator != null) {
            coordinator.stop();
        }
        intake.onLogEnded();
        replication.close();
        subscriptions.close();
        home.remove(this);
        drained.complete(true);
    }

    boolean isOpen() {
        return open;
    }

    boolean hasClients() {
        return !intake.publishers().isEmpty()
                || subscriptions.all().stream()
                        .anyMatch(subscription -> !subscription.subscribers().isEmpty());
    }

    /**
     * Sends the clients away. The result completes once every send that was taken is confirmed, with the time at which the
     * topic next has something to expire, evict, delete, decide or replicate.
     */
    CompletableFuture<Long> drain() {
        open = false;
        replication.close();
        subscriptions.close();
        intake.drain(() -> drained.complete(true));
        boolean awaitsOutcomes = !participant.open().isEmpty()
                || (coordinator != null && !coordinator.unfinished().isEmpty());
        return drained.thenApply(done -> awaitsOutcomes || replication.hasBacklog()
                ? 0
                : Math.min(subscriptions.expiry().nextDueMs(), Math.min(quotas.nextDueMs(), disuse.nextDueMs())));
    }

    boolean drainIfExpendable() {
        boolean expendable = open && isExpendable();
        if (expendable) {
            drain();
        }
        return expendable;
    }

    ExportHold export() {
        return export;
    }

    BacklogQuotas quotas() {
        return quotas;
    }

    /** Completes with the position of the last entry. */
    CompletableFuture<Position> terminate() {
        return intake.terminate().thenApply(durable -> {
            loop().execute(subscriptions::dispatch);
            return log.ledgers().positionBefore(log.ledgers().endOffset());
        });
    }

    CompletableFuture<?> trim() {
        return policies.whenCurrent().thenCompose(current -> {
            checkOpen();
            return log.housekeeper().trimNow();
        });
    }

    /** Completes with false if the last request is still running. */
    CompletableFuture<Boolean> offload(Position cut) {
        return policies.whenCurrent().thenCompose(current -> {
            checkOpen();
            return log.housekeeper().offloading().request(cut);
        });
    }

    /** The source of an attached topic has added ledgers, or dropped some. */
    void onLedgersFollowed() {
        if (open) {
            subscriptions.all().forEach(Subscription::skipGaps);
        }
    }

    /** Completes once the policies as they are now are in force, and what they have made is durable. */
    CompletableFuture<?> followPolicies() {
        policies.refresh();
        return policies.whenCurrent().thenCompose(current -> {
            checkOpen();
            return log.sync();
        });
    }

    void onPoliciesChanged() {
        quietTicks = 0;
        policies.refresh();
    }

    /** Whether nothing was sent or acked for some ticks, and no delayed message is waiting for one. */
    boolean isAtRest() {
        return quietTicks == TICKS_UNTIL_REST
                && changesAtLastTick == changes()
                && log.delays().nextTimeMs() == Long.MAX_VALUE;
    }

    private long changes() {
        return log.ledgers().endOffset() + log.state().changes();
    }

    void onTick(long nowMs) {
        boolean quiet = changesAtLastTick == changes()
                && coordinator == null
                && replication.all().isEmpty();
        quietTicks = quiet ? Math.min(TICKS_UNTIL_REST, quietTicks + 1) : 0;
        changesAtLastTick = changes();
        if (open) {
            subscriptions.onTick(nowMs);
            replication.onTick();
            quotas.onTick(nowMs);
            disuse.onTick();
            policies.onTick();
            participant.onTick();
            if (coordinator != null) {
                coordinator.onTick();
            }
            if (expending.isDone() && isExpendable()) {
                expending = onExpendable.apply(this);
            }
        }
        log.onTick(nowMs);
    }

    private boolean isExpendable() {
        return coordinator == null
                && disuse.isTopicExpendable()
                && !export.holdsEntries()
                && replication.all().isEmpty()
                && intake.replicators().isEmpty()
                && participant.open().isEmpty();
    }

    void sample(double elapsedSeconds) {
        intake.sample(elapsedSeconds);
        subscriptions.sample(elapsedSeconds);
        replication.sample(elapsedSeconds);
    }
}
