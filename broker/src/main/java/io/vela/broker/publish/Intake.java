package io.vela.broker.publish;

import io.vela.broker.naming.ReplicatorNames;
import io.vela.broker.policy.Policies;
import io.vela.broker.policy.PublishRate;
import io.vela.broker.policy.RatePolicies;
import io.vela.broker.refusal.Refusal;
import io.vela.broker.wire.Budget;
import io.vela.broker.wire.Meter;
import io.vela.broker.wire.Pace;
import io.vela.log.entry.Entry;
import io.vela.log.entry.EntryHeader;
import io.vela.log.entry.Position;
import io.vela.log.topic.TopicLog;
import io.vela.platform.Platform;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A topic's producers and their unconfirmed sends. Everything that a producer is told goes out in the order of its
 * requests, and once one of its sends is refused none of the later ones is taken.
 */
public final class Intake {

    private final Platform platform;
    private final TopicLog log;
    private final Repeats repeats;

    private final PublishRules rules;
    private final Throttle throttle;
    private final List<Budget> budgets;
    private final Map<String, Publisher> publishers = new LinkedHashMap<>(2);

    /** Those of other clusters. Access modes and limits are about this cluster's producers, and leave these out. */
    private final Map<String, Publisher> replicators = new TreeMap<>();

    private final Unconfirmed unconfirmed = new Unconfirmed();
    private final Meter stored = new Meter();
    private final Exclusivity exclusivity;
    private boolean hasStoredChunks;
    private boolean open = true;
    private @Nullable CompletableFuture<Boolean> termination;

    /** @param budgets what a connection charges for each send, and this gives back. The first is the topic's own */
    public Intake(
            Platform platform, TopicLog log, Repeats repeats, PublishRules rules, Pace pace, List<Budget> budgets) {
        this.platform = platform;
        this.log = log;
        this.repeats = repeats;

        this.rules = rules;
        this.throttle = new Throttle(pace, budgets.get(0));
        this.budgets = budgets;
        this.exclusivity = new Exclusivity(log);
        repeats.byProducer().onLoaded(platform.nowMs());
    }

    /** Any thread may ask. */
    public List<Budget> budgets() {
        return budgets;
    }

    public Collection<Publisher> publishers() {
        return publishers.values();
    }

    public Collection<Publisher> replicators() {
        return replicators.values();
    }

    public Meter stored() {
        return stored;
    }

    public Deduplication deduplication() {
        return repeats.byProducer();
    }

    public Exclusivity exclusivity() {
        return exclusivity;
    }

    /**
     * Confirms the producer, now or when its turn comes, or throws a refusal.
     *
     * @param prepared what else has to be durable before that
     */
    public void attach(Publisher publisher, CompletableFuture<?> prepared) {
        if (publisher.isReplicator()) {
            attachReplicator(publisher);
            return;
        }
        checkWritable();
        rules.checkNewcomer(publisher);
        exclusivity.checkNotReplaced(publisher);
        publisher.prepared = prepared;
        Publisher namesake = publishers.get(publisher.name());
        if (namesake != null && publisher.succeeds(namesake)) {
            evict(namesake);
            seat(publisher);
            return;
        }
        switch (exclusivity.judge(publisher, publishers.values())) {
            case WAIT -> exclusivity.enqueue(publisher);
            case OUST_THE_OTHERS -> {
                exclusivity.dismissWaiting(
                        Refusal.Kind.PRODUCER_FENCED.because("Fenced out by the producer " + publisher.name()));
                List.copyOf(publishers.values()).forEach(this::evict);
                seat(publisher);
            }
            case JOIN -> {
                if (namesake != null) {
                    throw Refusal.Kind.PRODUCER_BUSY.because(
                            "Producer with name '" + publisher.name() + "' is already connected to topic, from "
                                    + namesake.member().address());
                }
                rules.checkRoomBeside(publishers.size());
                seat(publisher);
            }
        }
    }

    /** {@code then} runs once the producer's sends are confirmed. */
    public void detach(Publisher publisher, Runnable then) {
        exclusivity.withdraw(publisher);
        unseat(publisher, then);
        seatNextInLine();
    }

    /** Takes no more sends, for good. The result completes on the loop once that, and each send before it, is durable. */
    public CompletableFuture<?> terminate() {
        checkNotAttached();
        if (termination == null) {
            evictAll(terminating());
            termination = whenConfirmed().thenCompose(all -> log.terminate()).thenApply(durable -> true);
        }
        return termination;
    }

    /** Completes on the loop once each send that was taken so far is durable. */
    public CompletableFuture<?> whenConfirmed() {
        CompletableFuture<Boolean> confirmed = new CompletableFuture<>();
        unconfirmed.thenReply(() -> confirmed.complete(true), () -> confirmed.completeExceptionally(closing()));
        return confirmed;
    }

    public void follow(Policies policies) {
        PublishRate rate = policies.get(RatePolicies.PUBLISH);
        throttle.pace().limit(rate.messages(), rate.bytes(), 1000);
        rules.follow(policies);
        dismissUnwanted();
    }

    /** Closes the producers that the rules would no longer let in. They learn why when they come back. */
    public void dismissUnwanted() {
        exclusivity.dismissWaitingIf(rules::objectionTo);
        seated().stream()
                .filter(publisher -> rules.objectionTo(publisher).isPresent())
                .forEach(this::evict);
        seatNextInLine();
    }

    /** How often a send has had to wait for the publish rate. */
    public long timesThrottled() {
        return throttle.pace().waits();
    }

    public void onSend(Send send) {
        if (throttle.isOpen()) {
            take(send);
        } else {
            throttle.pass(send, () -> take(send));
        }
    }

    private @Nullable Refusal objectionTo(Send send) {
        Refusal objection = rules.objectionTo(send);
        return objection == null ? repeats.objectionTo(send) : objection;
    }

    private void take(Send send) {
        Publisher publisher = send.publisher();
        Refusal objection = open && publisher.accepting ? objectionTo(send) : null;
        if (!open || !publisher.accepting) {
            discard(send);
        } else if (objection != null) {
            discard(send);
            refuseNow(publisher, send.sequenceId(), objection);
        } else if (repeats.admit(send, platform)) {
            unconfirmed.add(send);
            log.append(rules.entryOf(send));
        } else {
            discard(send);
            // The first copy may still be on its way to the disk. Clients know this id as "it was a duplicate".
            unconfirmed.thenReply(() -> publisher.confirm(send, -1, -1), () -> {});
        }
    }

    /**
     * Confirms a replicator's marker and acts on it, once all that came before it is durable.
     *
     * @param cost what the budgets were charged for it
     */
    public void onMarker(Publisher publisher, long sequenceId, long highestSequenceId, long cost, Runnable action) {
        throttle.pass(null, () -> {
            if (open && publisher.accepting) {
                unconfirmed.thenReply(
                        () -> {
                            Position last =
                                    log.ledgers().positionBefore(log.ledgers().endOffset());
                            publisher.confirm(sequenceId, highestSequenceId, last.ledgerId(), last.entryId());
                            giveBack(cost);
                            action.run();
                        },
                        () -> giveBack(cost));
            } else {
                giveBack(cost);
            }
        });
    }

    /** Refuses a send, and closes its producer so that the sends behind it cannot overtake it. */
    public void refuse(Publisher publisher, long sequenceId, Refusal refusal) {
        throttle.pass(null, () -> refuseNow(publisher, sequenceId, refusal));
    }

    private void refuseNow(Publisher publisher, long sequenceId, Refusal refusal) {
        if (open && publisher.accepting) {
            unconfirmed.thenReply(() -> publisher.refuse(sequenceId, refusal), () -> {});
            evict(publisher);
            seatNextInLine();
        }
    }

    public void onAppended(List<Entry> entries) {
        long cost = 0;
        BiConsumer<Send, Entry> confirm = this::onStored;
        for (Entry entry : entries) {
            cost += unconfirmed.confirmOldest(entry, confirm);
        }
        giveBack(cost);
    }

    private void onStored(Send send, Entry entry) {
        Publisher publisher = send.publisher();
        repeats.onStored(send, entry.header().brokerTimeMs());
        publisher.sent().record(entry.header().messageCount(), entry.body().readableBytes());
        stored.record(entry.header().messageCount(), entry.body().readableBytes());
        if (entry.header().has(EntryHeader.CHUNK)) {
            publisher.chunks().record(1, 0);
            hasStoredChunks = true;
        }
        publisher.confirm(send, entry.ledgerId(), entry.entryId());
    }

    /** Since the topic was loaded. */
    public boolean hasStoredChunks() {
        return hasStoredChunks;
    }

    public void sample(double elapsedSeconds) {
        stored.sample(elapsedSeconds);
        seated().forEach(publisher -> {
            publisher.sent().sample(elapsedSeconds);
            publisher.chunks().sample(elapsedSeconds);
        });
        repeats.forgetOld(platform.nowMs());
    }

    /** Takes no more sends, and closes the producers once those that were taken are confirmed. */
    public void drain(Runnable then) {
        open = false;
        throttle.flush();
        evictAll(closing());
        unconfirmed.thenReply(then, then);
    }

    /** The log confirms nothing more. Nobody knows what became of the unconfirmed sends, so their clients repeat them. */
    public void onLogEnded() {
        open = false;
        throttle.flush();
        exclusivity.dismissWaiting(closing());
        seated().forEach(Publisher::evict);
        publishers.clear();
        replicators.clear();
        giveBack(unconfirmed.giveUp());
    }

    /**
     * It takes the place of its namesake, whose connection may be dead or whose broker may have lost the topic. Should both
     * be alive, each sends the same entries in the same order, and the marks let one copy through.
     */
    private void attachReplicator(Publisher replicator) {
        try {
            checkWritable();
            rules.checkNewcomer(replicator);
            if (replicators.size() >= SourceMarks.MAX_SOURCES
                    || !repeats.bySource().hasRoomFor(ReplicatorNames.clusterIn(replicator.name()))) {
                throw Refusal.Kind.NOT_ALLOWED.because(
                        "A topic is replicated from at most " + SourceMarks.MAX_SOURCES + " clusters");
            }
        } catch (Refusal refusal) {
            throw replicator.asToldOf(refusal);
        }
        Publisher namesake = replicators.get(replicator.name());
        if (namesake != null) {
            evict(namesake);
        }
        replicators.put(replicator.name(), replicator);
        confirm(replicator);
    }

    private Map<String, Publisher> seatsFor(Publisher publisher) {
        return publisher.isReplicator() ? replicators : publishers;
    }

    /** A copy. */
    private List<Publisher> seated() {
        return Stream.concat(publishers.values().stream(), replicators.values().stream())
                .toList();
    }

    private void checkWritable() {
        checkNotAttached();
        if (log.isTerminated()) {
            throw Refusal.Kind.TERMINATED.because("Topic was already terminated, so it takes no more messages");
        }
        if (termination != null) {
            throw terminating();
        }
    }

    private void checkNotAttached() {
        if (log.root().isAttached()) {
            throw Refusal.Kind.NOT_ALLOWED.because(
                    "Topic " + log.name() + " is attached from another cluster's bucket, so it is read-only here");
        }
    }

    private void seat(Publisher publisher) {
        publishers.put(publisher.name(), publisher);
        CompletableFuture<?> ready = CompletableFuture.allOf(publisher.prepared, exclusivity.grant(publisher));
        if (ready.isDone() && !ready.isCompletedExceptionally()) {
            confirm(publisher);
        } else {
            log.when(ready, durable -> confirm(publisher), failure -> detach(publisher, publisher::evict));
        }
    }

    private void confirm(Publisher publisher) {
        publisher.accepting = isSeated(publisher);
        // The client numbers its messages on from this id, so no send under its name may still be undecided.
        unconfirmed.thenReply(
                () -> {
                    if (isSeated(publisher)) {
                        publisher.confirmAttached(repeats.of(publisher.name()).onConnected(publisher.name()));
                    } else {
                        publisher.turnAway(closing());
                    }
                },
                () -> publisher.turnAway(closing()));
    }

    private boolean isSeated(Publisher publisher) {
        return publisher.equals(seatsFor(publisher).get(publisher.name()));
    }

    private void seatNextInLine() {
        if (publishers.isEmpty()) {
            exclusivity.nextInLine().ifPresent(this::seat);
        }
    }

    private void unseat(Publisher publisher, Runnable then) {
        publisher.accepting = false;
        if (seatsFor(publisher).remove(publisher.name(), publisher)) {
            repeats.of(publisher.name()).onDisconnected(publisher.name(), platform.nowMs());
        }
        unconfirmed.thenReply(then, then);
    }

    private void evict(Publisher publisher) {
        unseat(publisher, publisher::evict);
    }

    /** @param why for those that are waiting; the others learn it when they come back */
    private void evictAll(Refusal why) {
        exclusivity.dismissWaiting(why);
        seated().forEach(this::evict);
    }

    private void discard(Send send) {
        giveBack(send.cost());
        send.entry().body().release();
    }

    private void giveBack(long cost) {
        budgets.forEach(budget -> budget.giveBack(cost));
    }

    private static Refusal closing() {
        return Refusal.Kind.UNAVAILABLE.because("The producer or its topic was closed meanwhile. Try again");
    }

    /** Not the final word, since a crash can still undo it. */
    private static Refusal terminating() {
        return Refusal.Kind.UNAVAILABLE.because("The topic is being terminated");
    }
}
