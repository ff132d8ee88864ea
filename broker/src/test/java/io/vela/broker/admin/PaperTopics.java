package io.vela.broker.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vela.broker.catalog.Catalog;
import io.vela.broker.control.LedgerRun;
import io.vela.broker.control.TopicControl;
import io.vela.broker.naming.TopicName;
import io.vela.broker.refusal.Refusal;
import io.vela.log.chore.OffloadStatus;
import io.vela.log.compaction.CompactionStatus;
import io.vela.log.entry.Position;
import io.vela.storage.metadata.ConflictException;
import io.vela.storage.metadata.MetadataStore;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.pulsar.common.policies.data.PersistentTopicInternalStats;
import org.apache.pulsar.common.policies.data.stats.SubscriptionStatsImpl;
import org.apache.pulsar.common.policies.data.stats.TopicStatsImpl;

/** Topics that are only a root record with the names of their subscriptions, so that a crash can fall on every step. */
record PaperTopics(Catalog catalog, MetadataStore metadata) implements TopicControl {
    static List<String> subscriptionsIn(MetadataStore.Stored root) {
        return new String(root.value(), UTF_8).lines().toList();
    }

    private MetadataStore.Stored root(TopicName topic) throws IOException {
        return metadata.get(topic.logName().rootKey()).orElseThrow(() -> Catalog.missing(topic));
    }

    @Override
    public boolean create(TopicName topic, Map<String, String> properties) throws IOException {
        return catalog.admit(topic, false, () -> {
            try {
                metadata.put(topic.logName().rootKey(), new byte[0], MetadataStore.ABSENT);
                return true;
            } catch (ConflictException exists) {
                return false;
            }
        });
    }

    @Override
    public void delete(TopicName topic, boolean force) throws IOException {
        root(topic);
        metadata.deleteIfPresent(topic.logName().rootKey());
    }

    @Override
    public TopicStatsImpl stats(TopicName topic) throws IOException {
        TopicStatsImpl stats = new TopicStatsImpl();
        for (String name : subscriptions(topic)) {
            SubscriptionStatsImpl subscription = new SubscriptionStatsImpl();
            subscription.isDurable = true;
            stats.subscriptions.put(name, subscription);
        }
        return stats;
    }

    @Override
    public List<String> subscriptions(TopicName topic) throws IOException {
        return subscriptionsIn(root(topic));
    }

    @Override
    public void createSubscription(TopicName topic, String name, Position start, Map<String, String> properties)
            throws IOException {
        MetadataStore.Stored root = root(topic);
        if (subscriptionsIn(root).contains(name)) {
            throw Refusal.Kind.CONFLICT.because(name + " exists");
        }
        byte[] names = (new String(root.value(), UTF_8) + name + "\n").getBytes(UTF_8);
        metadata.put(topic.logName().rootKey(), names, root.version());
    }

    @Override
    public void deleteSubscription(TopicName topic, String subscription, boolean force) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void unload(TopicName topic) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Map<String, String> properties(TopicName topic) {
        throw new UnsupportedOperationException();
    }

    @Override
    public PersistentTopicInternalStats internalStats(TopicName topic) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void setReplicated(TopicName topic, String subscription, boolean replicated) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void followPolicies(TopicName topic) {}

    @Override
    public void compact(TopicName topic) {
        throw new UnsupportedOperationException();
    }

    @Override
    public CompactionStatus compactionStatus(TopicName topic) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void offload(TopicName topic, Position cut) {
        throw new UnsupportedOperationException();
    }

    @Override
    public OffloadStatus offloadStatus(TopicName topic) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Position terminate(TopicName topic) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void trim(TopicName topic) {
        throw new UnsupportedOperationException();
    }

    @Override
    public TopicStatsImpl statsWithAges(TopicName topic) throws IOException {
        return stats(topic);
    }

    @Override
    public boolean swapProperties(TopicName topic, Map<String, String> expected, Map<String, String> wanted) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Map<TopicName, TopicStatsImpl> statsOfLoaded() {
        throw new UnsupportedOperationException();
    }

    @Override
    public void checkBacklogQuotas() {
        throw new UnsupportedOperationException();
    }

    @Override
    public Map<String, Object> storedRecord(TopicName topic) {
        throw new UnsupportedOperationException();
    }

    @Override
    public List<LedgerRun> ledgers(TopicName topic) {
        return List.of();
    }
}
