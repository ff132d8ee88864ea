package io.vela.broker.admin;

import io.vela.broker.catalog.Catalog;
import io.vela.broker.control.LedgerRun;
import io.vela.broker.control.TopicControl;
import io.vela.broker.naming.NamespaceName;
import io.vela.broker.naming.TopicName;
import io.vela.broker.naming.UserText;
import io.vela.broker.refusal.Refusal;
import io.vela.log.chore.OffloadStatus;
import io.vela.log.compaction.CompactionStatus;
import io.vela.log.entry.Position;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.pulsar.common.policies.data.PersistentTopicInternalStats;
import org.apache.pulsar.common.policies.data.stats.TopicStatsImpl;

/** An operator's calls on a topic by name. Those that make sense for a partitioned topic reach all its partitions. */
public final class TopicAdmin {
    private static final int MAX_SWAPS = 100;
    private static final String EACH_PARTITION = "the name of one partition, which ends in -partition-N";

    private final Catalog catalog;
    private final TopicControl control;
    private final Targets targets;
    private final FanOut fanOut;

    TopicAdmin(Catalog catalog, TopicControl control, Targets targets, FanOut fanOut) {
        this.catalog = catalog;
        this.control = control;
        this.targets = targets;
        this.fanOut = fanOut;
    }

    public void create(TopicName topic, Map<String, String> properties) throws IOException {
        if (topic.partitionIndex() != TopicName.NOT_A_PARTITION) {
            TopicName parent = topic.withoutPartition();
            int partitions = targets.isPartitioned(parent)
                    ? catalog.partitionedTopics().get(parent).partitions()
                    : 0;
            if (topic.partitionIndex() >= partitions) {
                throw Refusal.Kind.PRECONDITION.because("A name that ends in -partition-N is kept for partitions, and "
                        + parent + " has " + partitions + " of them");
            }
        }
        if (targets.isPartitioned(topic) || !control.create(topic, properties)) {
            throw alreadyExists(topic);
        }
    }

    public void delete(TopicName topic, boolean force) throws IOException {
        if (targets.isPartitioned(topic)) {
            throw Refusal.Kind.CONFLICT.because(topic + " is a partitioned topic. Use delete-partitioned-topic");
        }
        catalog.schemas().condemn(targets.single(topic, "delete-partitioned-topic"));
        control.delete(topic, force);
        catalog.policies().forgetDeleted(topic);
        catalog.schemas().forgetDeleted(topic);
    }

    public void unload(TopicName topic) throws IOException {
        fanOut.each(targets.members(topic), control::unload);
    }

    /** Returns once each loaded partition follows the policies as they are now. */
    public void followPolicies(TopicName topic) throws IOException {
        fanOut.each(targets.members(topic), control::followPolicies);
    }

    /** The same for each topic of a namespace. */
    public void followPolicies(NamespaceName namespace) throws IOException {
        fanOut.each(catalog.topicsOf(namespace, TopicName.Domain.PERSISTENT), control::followPolicies);
    }

    public void trim(TopicName topic) throws IOException {
        fanOut.each(targets.members(topic), control::trim);
    }

    public Map<String, String> properties(TopicName topic) throws IOException {
        return targets.isPartitioned(topic)
                ? catalog.partitionedTopics().get(topic).properties()
                : control.properties(targets.single(topic, EACH_PARTITION));
    }

    public void changeProperties(TopicName topic, UnaryOperator<Map<String, String>> change) throws IOException {
        UnaryOperator<Map<String, String>> checked = old -> UserText.checkProperties(change.apply(old));
        if (targets.isPartitioned(topic)) {
            catalog.partitionedTopics().changeProperties(topic, checked);
            return;
        }
        targets.single(topic, EACH_PARTITION);
        // A function cannot be sent to the broker that has the topic.
        for (int attempt = 0; attempt < MAX_SWAPS; attempt++) {
            Map<String, String> present = control.properties(topic);
            if (control.swapProperties(topic, present, checked.apply(present))) {
                return;
            }
        }
        throw Refusal.Kind.UNAVAILABLE.because("The properties of " + topic + " keep changing. Try again");
    }

    /** For a partitioned topic, that of each partition. */
    public Map<String, Object> storedRecord(TopicName topic) throws IOException {
        return targets.isPartitioned(topic)
                ? Map.of("partitions", fanOut.ask(targets.members(topic), control::storedRecord))
                : control.storedRecord(targets.single(topic, EACH_PARTITION));
    }

    public TopicStatsImpl stats(TopicName topic) throws IOException {
        return control.statsWithAges(targets.single(topic, "partitioned-stats"));
    }

    public PersistentTopicInternalStats internalStats(TopicName topic) throws IOException {
        return control.internalStats(targets.single(topic, "partitioned-stats-internal, or " + EACH_PARTITION));
    }

    public List<LedgerRun> ledgers(TopicName topic) throws IOException {
        return control.ledgers(targets.single(topic, EACH_PARTITION));
    }

    public void compact(TopicName topic) throws IOException {
        fanOut.each(targets.members(topic), control::compact);
    }

    public CompactionStatus compactionStatus(TopicName topic) throws IOException {
        return control.compactionStatus(targets.single(topic, EACH_PARTITION));
    }

    public void offload(TopicName topic, Position cut) throws IOException {
        control.offload(targets.single(topic, EACH_PARTITION), cut);
    }

    public OffloadStatus offloadStatus(TopicName topic) throws IOException {
        return control.offloadStatus(targets.single(topic, EACH_PARTITION));
    }

    static Refusal alreadyExists(TopicName topic) {
        return Refusal.Kind.CONFLICT.because("Topic " + topic + " already exists");
    }
}
