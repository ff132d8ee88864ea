package io.vela.broker.topic;

import io.vela.broker.catalog.Catalog;
import io.vela.broker.naming.NamespaceName;
import io.vela.broker.naming.TopicName;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Predicate;

/** Tells topics that their policies have changed, and wakes those that are not loaded. It is thread-safe. */
final class PolicyChanges {
    private final AtomicLong count = new AtomicLong();
    private final Function<Predicate<TopicName>, List<Topic>> loadedWhere;
    private final Sweeper sweeper;

    PolicyChanges(Catalog catalog, Function<Predicate<TopicName>, List<Topic>> loadedWhere, Sweeper sweeper) {
        this.loadedWhere = loadedWhere;
        this.sweeper = sweeper;
        catalog.onPolicyChange(this::onNamespaceChanged);
        catalog.policies().listenToTopics(this::onTopicChanged);
    }

    /** If this moves while a topic is being loaded, it may have missed a change. */
    long count() {
        return count.get();
    }

    private void onNamespaceChanged(NamespaceName namespace) {
        tell(name -> name.namespace().equals(namespace));
        sweeper.wakeAll(namespace);
    }

    private void onTopicChanged(TopicName topic) {
        tell(name -> name.localName().startsWith(topic.localName())
                && name.withoutPartition().equals(topic));
        sweeper.wakeWithPartitions(topic);
    }

    private void tell(Predicate<TopicName> concerned) {
        count.incrementAndGet();
        loadedWhere.apply(concerned).forEach(topic -> topic.loop().execute(topic::onPoliciesChanged));
    }
}
