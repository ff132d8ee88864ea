package io.vela.broker.topic;

import io.vela.broker.control.BacklogCount;
import io.vela.broker.control.MessageAddress;
import io.vela.broker.control.MessageControl;
import io.vela.broker.control.StartingPoint;
import io.vela.broker.control.StoredEntry;
import io.vela.broker.naming.TopicName;
import io.vela.broker.naming.UserText;
import io.vela.broker.replication.Replicator;
import io.vela.broker.subscription.Subscription;
import io.vela.broker.wire.BrokerConfig;
import io.vela.log.cursor.CursorChange;
import io.vela.log.cursor.OffsetSet;
import io.vela.log.entry.Position;
import io.vela.platform.Platform;
import io.vela.storage.ledger.NoSuchLedgerException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;

/** Carries an operator's requests about messages and cursors to the loops of their topics. */
public final class MessageOperations implements MessageControl {
    private static final int READ_ATTEMPTS = 3;

    private final Platform platform;
    private final BrokerConfig config;
    private final Topics topics;
    private final TopicOperations operations;

    public MessageOperations(Platform platform, BrokerConfig config, Topics topics, TopicOperations operations) {
        this.platform = platform;
        this.config = config;
        this.topics = topics;
        this.operations = operations;
    }

    @Override
    public void skip(TopicName name, String subscription, long entries) throws IOException {
        run(name, topic -> {
            Subscription skipping = topic.subscriptions().get(subscription);
            long firstKept = new MessageFinder(topic).backlogOf(skipping).withRank(entries);
            skipping.skipBelow(Math.min(firstKept, topic.log().ledgers().endOffset()));
            return skipping.sync();
        });
    }

    @Override
    public Position send(TopicName name, byte[] body) throws IOException {
        if (body.length > config.maxBodyBytes()) {
            throw config.bodyTooLarge();
        }
        return topics.await(
                operations.ask(name, topic -> new GuestProducer(topic, body, platform.nowMs()).start()), name);
    }

    @Override
    public void clearBacklog(TopicName name, Optional<String> subscription) throws IOException {
        run(name, topic -> {
            long end = topic.log().ledgers().endOffset();
            Optional<Replicator> replicator = subscription.flatMap(topic.replication()::withCursor);
            if (replicator.isPresent()) {
                replicator.get().skipBelow(end);
                return topic.log().sync();
            }
            return change(topic, subscription, each -> each.skipBelow(end));
        });
    }

    @Override
    public void expireOlderThan(TopicName name, Optional<String> subscription, long ageMs) throws IOException {
        run(
                name,
                topic -> topic.log()
                        .search()
                        .byBrokerTime(platform.nowMs() - ageMs + 1)
                        .thenCompose(offset -> change(topic, subscription, each -> each.expireBelow(offset))));
    }

    @Override
    public void expireThrough(TopicName name, String subscription, MessageAddress last) throws IOException {
        run(
                name,
                topic -> new MessageFinder(topic)
                        .locate(new StartingPoint(last, true))
                        .thenCompose(kept -> change(
                                topic,
                                Optional.of(subscription),
                                each -> each.expireBelow(topic.log().ledgers().offsetAtOrAfter(kept.position())))));
    }

    @Override
    public void resetCursor(TopicName name, String subscription, long publishTimeMs) throws IOException {
        run(name, topic -> topic.subscriptions().seek(topic.subscriptions().get(subscription), publishTimeMs));
    }

    @Override
    public void resetCursor(TopicName name, String subscription, StartingPoint start) throws IOException {
        run(
                name,
                topic -> new MessageFinder(topic).locate(start).thenCompose(found -> seek(topic, subscription, found)));
    }

    @Override
    public void createSubscription(
            TopicName name, String subscription, StartingPoint start, Map<String, String> properties)
            throws IOException {
        UserText.checkSubscription(subscription);
        UserText.checkProperties(properties);
        run(
                name,
                topic -> new MessageFinder(topic).locate(start).thenCompose(found -> {
                    topic.checkOpen();
                    return CompletableFuture.allOf(
                            topic.subscriptions()
                                    .create(subscription, start.message().position(), properties),
                            seek(topic, subscription, found));
                }));
    }

    @Override
    public Map<String, String> subscriptionProperties(TopicName name, String subscription) throws IOException {
        return operations.ask(
                name, topic -> topic.subscriptions().get(subscription).cursor().properties());
    }

    @Override
    public void setSubscriptionProperties(TopicName name, String subscription, Map<String, String> properties)
            throws IOException {
        CursorChange set = new CursorChange.PropertiesSet(UserText.checkProperties(properties));
        run(
                name,
                topic -> change(
                        topic, Optional.of(subscription), each -> each.cursor().change(set)));
    }

    @Override
    public void truncate(TopicName name) throws IOException {
        run(
                name,
                topic -> topic.log().seal().thenCompose(done -> {
                    // What is sent from now on is left alone.
                    long end = topic.log().ledgers().open().firstOffset();
                    topic.replication().all().forEach(replicator -> replicator.skipBelow(end));
                    return CompactionRequests.discardView(topic)
                            .thenCompose(discarded -> CompletableFuture.allOf(
                                    change(topic, Optional.empty(), each -> each.skipBelow(end)),
                                    topic.log().housekeeper().deleteAckedBelow(end)));
                }));
    }

    @Override
    public StoredEntry peek(TopicName name, String subscription, long place) throws IOException {
        return read(
                name,
                topic -> new MessageFinder(topic).peek(topic.subscriptions().find(subscription), place));
    }

    @Override
    public StoredEntry examine(TopicName name, boolean fromLatest, long place) throws IOException {
        return read(name, topic -> new MessageFinder(topic).examine(fromLatest, place));
    }

    @Override
    public StoredEntry entry(TopicName name, Position position) throws IOException {
        return read(name, topic -> new MessageFinder(topic).entry(position));
    }

    @Override
    public Position findByPublishTime(TopicName name, long timeMs) throws IOException {
        return read(name, topic -> new MessageFinder(topic).byPublishTime(timeMs));
    }

    @Override
    public Position findByIndex(TopicName name, long index) throws IOException {
        return read(name, topic -> new MessageFinder(topic).byIndex(index));
    }

    @Override
    public MessageAddress lastMessage(TopicName name) throws IOException {
        return read(name, topic -> new MessageFinder(topic).last());
    }

    @Override
    public long bytesAfter(TopicName name, Position position) throws IOException {
        return operations.ask(name, topic -> new MessageFinder(topic).bytesAfter(position));
    }

    @Override
    public BacklogCount countBacklog(TopicName name, String subscription, Position from) throws IOException {
        OffsetSet backlog = operations.ask(name, topic -> {
            OffsetSet unacked =
                    new MessageFinder(topic).backlogOf(topic.subscriptions().get(subscription));
            unacked.removeBelow(topic.log().ledgers().offsetAtOrAfter(from));
            return unacked;
        });
        return BacklogScan.count(
                platform,
                config,
                backlog,
                (offset, maxEntries) -> read(
                        name,
                        topic -> topic.log()
                                .search()
                                .inspectFrom(
                                        offset, maxEntries, config.readLimits().maxBytes(), BacklogScan.Sighting::of)));
    }

    @Override
    public Map<String, Long> backlogStartTimesMs(TopicName name) throws IOException {
        Map<String, Long> timesMs = new TreeMap<>();
        for (String subscription : operations.subscriptions(name)) {
            read(
                            name,
                            topic -> topic.subscriptions()
                                    .find(subscription)
                                    .map(new MessageFinder(topic)::startTimeMs)
                                    .orElseGet(() -> CompletableFuture.completedFuture(Optional.empty())))
                    .ifPresent(timeMs -> timesMs.put(subscription, timeMs));
        }
        return timesMs;
    }

    /** It may follow a search, during which the topic can close and subscriptions can go. */
    private static CompletableFuture<?> change(
            Topic topic, Optional<String> subscription, Consumer<Subscription> change) {
        topic.checkOpen();
        subscription
                .map(one -> List.of(topic.subscriptions().get(one)))
                .orElseGet(() -> List.copyOf(topic.subscriptions().all()))
                .forEach(change);
        return topic.log().sync();
    }

    private static CompletableFuture<?> seek(Topic topic, String subscription, MessageFinder.Start start) {
        return topic.subscriptions()
                .seek(topic.subscriptions().get(subscription), start.position(), start.unackedInBatch());
    }

    private void run(TopicName name, Function<Topic, CompletableFuture<?>> request) throws IOException {
        operations.run(name, request);
    }

    /** A hot copy can be deleted under a read. The next attempt finds the cold one, or the gap. */
    private <T> T read(TopicName name, Function<Topic, CompletableFuture<T>> request) throws IOException {
        for (int attempt = 1; ; attempt++) {
            try {
                return topics.await(operations.ask(name, request), name);
            } catch (NoSuchLedgerException deleted) {
                if (attempt == READ_ATTEMPTS) {
                    throw deleted;
                }
            }
        }
    }
}
