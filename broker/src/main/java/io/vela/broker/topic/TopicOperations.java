package io.vela.broker.topic;

import io.vela.broker.control.LedgerRun;
import io.vela.broker.control.TopicControl;
import io.vela.broker.naming.TopicName;
import io.vela.broker.naming.UserText;
import io.vela.broker.refusal.Refusal;
import io.vela.broker.subscription.Subscription;
import io.vela.log.chore.OffloadStatus;
import io.vela.log.compaction.CompactionStatus;
import io.vela.log.entry.Position;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.apache.pulsar.common.policies.data.PersistentTopicInternalStats;
import org.apache.pulsar.common.policies.data.stats.TopicStatsImpl;

/** Carries an operator's requests to the loops of their topics. */
public final class TopicOperations implements TopicControl {
    private static final int ATTEMPTS = 3;

    private final Topics topics;
    private final TopicStatistics statistics;

    public TopicOperations(Topics topics) {
        this.topics = topics;
        this.statistics = new TopicStatistics(
                topics.services().platform(), topics.services().ownership());
    }

    @Override
    public boolean create(TopicName topic, Map<String, String> properties) throws IOException {
        return topics.create(topic, UserText.checkProperties(properties));
    }

    @Override
    public void delete(TopicName topic, boolean force) throws IOException {
        topics.delete(topic, force);
    }

    @Override
    public void unload(TopicName topic) throws IOException {
        topics.unload(topic);
    }

    @Override
    public Map<String, String> properties(TopicName topic) throws IOException {
        return ask(topic, loaded -> loaded.log().root().properties());
    }

    @Override
    public TopicStatsImpl stats(TopicName topic) throws IOException {
        return ask(topic, statistics::of);
    }

    @Override
    public TopicStatsImpl statsWithAges(TopicName topic) throws IOException {
        return topics.await(ask(topic, loaded -> BacklogAges.addTo(statistics.of(loaded), loaded, nowMs())), topic);
    }

    @Override
    public Map<TopicName, TopicStatsImpl> statsOfLoaded() throws IOException {
        return askLoaded(statistics::of);
    }

    @Override
    public void checkBacklogQuotas() throws IOException {
        askLoaded(topic -> {
            topic.quotas().onTick(nowMs());
            return true;
        });
    }

    @Override
    public Map<String, Object> storedRecord(TopicName topic) throws IOException {
        return ask(topic, LogRecord::of);
    }

    @Override
    public boolean swapProperties(TopicName topic, Map<String, String> expected, Map<String, String> wanted)
            throws IOException {
        AtomicBoolean swapped = new AtomicBoolean();
        ask(topic, Topic::log).changeProperties(present -> {
            swapped.set(present.equals(expected));
            return swapped.get() ? wanted : present;
        });
        return swapped.get();
    }

    @Override
    public PersistentTopicInternalStats internalStats(TopicName topic) throws IOException {
        return ask(topic, LogStatistics::of);
    }

    @Override
    public List<LedgerRun> ledgers(TopicName topic) throws IOException {
        return ask(topic, LedgerRuns::of);
    }

    @Override
    public List<String> subscriptions(TopicName topic) throws IOException {
        return ask(
                topic,
                loaded -> loaded.subscriptions().all().stream()
                        .map(Subscription::name)
                        .toList());
    }

    @Override
    public void createSubscription(TopicName topic, String subscription, Position start, Map<String, String> properties)
            throws IOException {
        UserText.checkSubscription(subscription);
        UserText.checkProperties(properties);
        run(topic, loaded -> loaded.subscriptions().create(subscription, start, properties));
    }

    @Override
    public void deleteSubscription(TopicName topic, String subscription, boolean force) throws IOException {
        run(
                topic,
                loaded -> CompactionRequests.namesTheView(loaded, subscription)
                        ? CompactionRequests.discardView(loaded)
                        : loaded.subscriptions().delete(loaded.subscriptions().get(subscription), force));
    }

    @Override
    public void setReplicated(TopicName topic, String subscription, boolean replicated) throws IOException {
        run(topic, loaded -> {
            loaded.replication().setReplicated(loaded.subscriptions().get(subscription), replicated);
            return loaded.log().sync();
        });
    }

    @Override
    public void followPolicies(TopicName name) throws IOException {
        topics.services().catalog().catchUp();
        Optional<Topic> loaded = topics.onceLoaded(name);
        if (loaded.isPresent()) {
            topics.await(loaded.get().ask(() -> loaded.get().followPolicies().thenApply(durable -> true)), name);
        }
    }

    @Override
    public void compact(TopicName topic) throws IOException {
        ask(topic, CompactionRequests::start);
    }

    @Override
    public CompactionStatus compactionStatus(TopicName topic) throws IOException {
        return ask(topic, loaded -> loaded.log().compactor().status());
    }

    @Override
    public void offload(TopicName topic, Position cut) throws IOException {
        if (!topics.await(ask(topic, loaded -> loaded.offload(cut)), topic)) {
            throw Refusal.Kind.CONFLICT.because("Offload already in progress. Wait for it with offload-status -w");
        }
    }

    @Override
    public OffloadStatus offloadStatus(TopicName topic) throws IOException {
        return ask(topic, loaded -> loaded.log().housekeeper().offloading().status());
    }

    @Override
    public Position terminate(TopicName topic) throws IOException {
        return topics.await(ask(topic, Topic::terminate), topic);
    }

    @Override
    public void trim(TopicName topic) throws IOException {
        run(topic, Topic::trim);
    }

    void run(TopicName name, Function<Topic, CompletableFuture<?>> request) throws IOException {
        topics.await(ask(name, request), name);
    }

    /** Runs a request on the topic's loop, loading the topic again if it closes just before. */
    <T> T ask(TopicName name, Function<Topic, T> request) throws IOException {
        for (int attempt = 1; attempt <= ATTEMPTS; attempt++) {
            Optional<T> answer = askIfOpen(topics.load(name), request);
            if (answer.isPresent()) {
                return answer.get();
            }
        }
        throw Refusal.Kind.UNAVAILABLE.because("Topic " + name + " is being closed. Try again");
    }

    /** One topic at a time, so that no loop is kept from its traffic. */
    private <T> Map<TopicName, T> askLoaded(Function<Topic, T> request) throws IOException {
        Map<TopicName, T> answers = new LinkedHashMap<>();
        for (Topic topic : topics.allLoaded()) {
            askIfOpen(topic, request).ifPresent(answer -> answers.put(topic.name(), answer));
        }
        return answers;
    }

    private <T> Optional<T> askIfOpen(Topic topic, Function<Topic, T> request) throws IOException {
        return topics.await(
                topic.loop().submit(() -> topic.isOpen() ? Optional.of(request.apply(topic)) : Optional.<T>empty()),
                topic.name());
    }

    private long nowMs() {
        return topics.services().platform().nowMs();
    }
}
