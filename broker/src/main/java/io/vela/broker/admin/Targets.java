package io.vela.broker.admin;

import io.vela.broker.catalog.Catalog;
import io.vela.broker.catalog.NameLocks;
import io.vela.broker.catalog.PartitionedTopic;
import io.vela.broker.naming.TopicName;
import io.vela.broker.refusal.Refusal;
import io.vela.platform.Action;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Finds the topics that a name stands for, and keeps two operators from changing the same ones at once. */
final class Targets {
    private final Catalog catalog;

    /** Apart from the catalog's own locks, which are taken again and again inside one of these. */
    private final NameLocks turns;

    Targets(Catalog catalog) {
        this.catalog = catalog;
        this.turns = catalog.newLocks("admin");
    }

    void inTurn(Object name, Action change) throws IOException {
        turns.alone(name, change);
    }

    boolean isPartitioned(TopicName topic) throws IOException {
        catalog.namespaces().get(topic.namespace());
        return catalog.partitionedTopics().find(topic).isPresent();
    }

    /** Refuses a name that is not a plain topic or a partition. */
    TopicName single(TopicName topic, String insteadForPartitioned) throws IOException {
        if (isPartitioned(topic)) {
            throw Refusal.Kind.NOT_FOUND.because(topic + " is a partitioned topic. Use " + insteadForPartitioned);
        }
        if (!catalog.exists(topic)) {
            throw Catalog.missing(topic);
        }
        return topic;
    }

    /** As {@link #single}, with the status that Pulsar gives a call about messages on a partitioned topic. */
    TopicName unpartitioned(TopicName topic, String action) throws IOException {
        if (isPartitioned(topic)) {
            throw Refusal.Kind.NOT_ALLOWED.because(action
                    + " is not allowed on a partitioned topic. Name one partition, such as " + topic.partition(0));
        }
        return single(topic, "one partition");
    }

    /** The topic itself, or every partition that it may have. Some partitions may not exist. */
    List<TopicName> members(TopicName topic) throws IOException {
        Optional<PartitionedTopic> partitioned = catalog.partitionedTopics().find(topic);
        return partitioned.isPresent()
                ? partitions(topic, partitioned.get().plannedPartitions())
                : List.of(single(topic, "its partitions"));
    }

    /** The topic itself, or the partitions that clients are told of. A planned one may still lack its subscriptions. */
    List<TopicName> inService(TopicName topic) throws IOException {
        Optional<PartitionedTopic> partitioned = catalog.partitionedTopics().find(topic);
        return partitioned.isPresent() ? partitions(topic, partitioned.get().partitions()) : members(topic);
    }

    static List<TopicName> partitions(TopicName topic, int count) {
        return IntStream.range(0, count).mapToObj(topic::partition).toList();
    }
}
