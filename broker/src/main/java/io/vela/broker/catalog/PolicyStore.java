package io.vela.broker.catalog;

import io.vela.broker.naming.NamespaceName;
import io.vela.broker.naming.TopicName;
import io.vela.broker.policy.Policies;
import io.vela.broker.policy.PolicyCatalog;
import io.vela.broker.policy.PolicyValues;
import io.vela.platform.Action;
import io.vela.storage.metadata.MetadataStore;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** The policies that namespaces and topics set. A partition has those of its partitioned topic. */
public final class PolicyStore {
    private final Tables tables;
    private final Namespaces namespaces;
    private final DynamicSettings settings;
    private final List<Consumer<NamespaceName>> listeners = new CopyOnWriteArrayList<>();

    private final List<Consumer<TopicName>> topicListeners = new CopyOnWriteArrayList<>();

    /** Whom to tell when changes were missed, since a watcher may not block to list them. */
    private final Set<NamespaceName> consulted = new ConcurrentSkipListSet<>(
            Comparator.comparing(NamespaceName::tenant).thenComparing(NamespaceName::localName));

    PolicyStore(Tables tables, Namespaces namespaces, DynamicSettings settings) {
        this.tables = tables;
        this.namespaces = namespaces;
        this.settings = settings;
        MetadataStore.Watcher watcher = new MetadataStore.Watcher() {
            @Override
            public void onChange(String key) {
                announce(Tables.namespaceOf(key));
            }

            @Override
            public void onResynchronise() {
                consulted.forEach(PolicyStore.this::announce);
            }
        };
        tables.namespaces.watch(watcher);
        tables.topicPolicies.watch(new MetadataStore.Watcher() {
            @Override
            public void onChange(String key) {
                TopicName topic = Tables.topicOf(key);
                topicListeners.forEach(listener -> listener.accept(topic));
            }

            @Override
            public void onResynchronise() {
                watcher.onResynchronise();
            }
        });
        tables.settings.watch(new MetadataStore.Watcher() {
            @Override
            public void onChange(String key) {
                watcher.onResynchronise();
            }

            @Override
            public void onResynchronise() {
                watcher.onResynchronise();
            }
        });
    }

    Policies inForce(TopicName topic) throws IOException {
        consulted.add(topic.namespace());
        Policies set = inForce(topic.namespace()).overriddenBy(stored(topic));
        return topic.isPersistent() ? set : set.overriddenBy(PolicyCatalog.KEEPING_NOTHING);
    }

    /** What a topic of the namespace has in force unless it sets its own. */
    public Policies inForce(NamespaceName namespace) throws IOException {
        return settings.defaults().overriddenBy(setOn(namespace));
    }

    void listen(Consumer<NamespaceName> listener) {
        listeners.add(listener);
    }

    /** Hears of changes to a topic's own policies. Those that were missed count as changes of its namespace. It must not block. */
    public void listenToTopics(Consumer<TopicName> listener) {
        topicListeners.add(listener);
    }

    public PolicyValues setOn(NamespaceName namespace) throws IOException {
        return namespaces.get(namespace).policies();
    }

    /** The persistent topics that set some policy of their own. One that was just deleted may be among them. */
    public List<TopicName> topicsWithOwn(NamespaceName namespace) throws IOException {
        return Tables.topicsIn(tables.topicPolicies, namespace, TopicName.Domain.PERSISTENT);
    }

    public PolicyValues setOn(TopicName topic) throws IOException {
        requireExisting(topic);
        return stored(topic);
    }

    public void change(NamespaceName namespace, UnaryOperator<PolicyValues> change) throws IOException {
        tables.namespaces.update(
                tables.key(namespace),
                old -> new Namespace(old.bundles(), change.apply(old.policies()), old.deleting(), old.splits()),
                () -> Namespaces.missing(namespace));
    }

    public void change(TopicName topic, UnaryOperator<PolicyValues> change) throws IOException {
        Action write = () -> {
            requireExisting(topic);
            tables.topicPolicies.change(
                    key(topic),
                    current -> Optional.of(change.apply(current.orElse(PolicyValues.NONE)))
                            .filter(values -> !values.isEmpty()));
        };
        tables.withTopic(topic.withoutPartition(), write.asJob());
    }

    /**
     * Changes a setting for every topic, loaded or not.
     *
     * @param text empty brings back the value that the server started with
     */
    public void changeDefault(String setting, Optional<String> text) throws IOException {
        settings.change(setting, text);
        for (String tenant : tables.tenants.names(tables.tenants.key())) {
            for (String name : tables.namespaces.names(tables.namespaces.key(tenant))) {
                NamespaceName namespace = new NamespaceName(tenant, name);
                // The watcher has told of the others.
                if (!consulted.contains(namespace)) {
                    announce(namespace);
                }
            }
        }
    }

    /** Call this after deleting a topic. It leaves the policies of one that exists, perhaps again. */
    public void forgetDeleted(TopicName topic) throws IOException {
        tables.locks.alone(topic, () -> {
            tables.dropOrphanedPolicies(topic);
            tables.dropOrphanedGrants(topic);
        });
    }

    private PolicyValues stored(TopicName topic) throws IOException {
        return tables.topicPolicies.get(key(topic)).orElse(PolicyValues.NONE);
    }

    private void requireExisting(TopicName topic) throws IOException {
        namespaces.get(topic.namespace());
        if (!tables.exists(topic)) {
            throw Catalog.missing(topic);
        }
    }

    private String key(TopicName topic) {
        return Tables.key(tables.topicPolicies, topic.withoutPartition());
    }

    private void announce(NamespaceName namespace) {
        listeners.forEach(listener -> listener.accept(namespace));
    }
}
