package io.vela.broker.admin;

import io.vela.broker.catalog.Catalog;
import io.vela.broker.control.MessageControl;
import io.vela.broker.control.TopicControl;
import io.vela.broker.control.TransactionControl;
import io.vela.broker.refusal.Refusal;
import io.vela.broker.schema.SchemaRegistry;
import io.vela.platform.Platform;
import io.vela.settings.Settings;

/**
 * What an operator does that takes both the catalog and running topics. Every method blocks and is thread-safe, and a
 * caller's mistake is thrown as a {@link Refusal}.
 */
public final class Admin implements AutoCloseable {
    private final FanOut fanOut;
    private final TopicAdmin topics;
    private final PartitionAdmin partitions;
    private final SubscriptionAdmin subscriptions;
    private final TerminationAdmin termination;
    private final NamespaceAdmin namespaces;
    private final SchemaRegistry schemas;
    private final CursorAdmin cursors;
    private final MessageAdmin messages;
    private final BundleAdmin bundles;
    private final ServerAdmin server;
    private final TransactionAdmin transactions;

    public Admin(
            Platform platform,
            Catalog catalog,
            TopicControl control,
            MessageControl messageControl,
            TransactionControl transactionControl,
            Settings settings) {
        Targets targets = new Targets(catalog);
        fanOut = new FanOut(platform);
        topics = new TopicAdmin(catalog, control, targets, fanOut);
        partitions = new PartitionAdmin(catalog, control, targets, fanOut);
        subscriptions = new SubscriptionAdmin(catalog, control, targets, fanOut);
        termination = new TerminationAdmin(catalog, control, targets, fanOut);
        namespaces = new NamespaceAdmin(catalog, control, partitions, targets, fanOut, settings);
        schemas = new SchemaRegistry(platform, catalog);
        cursors = new CursorAdmin(catalog, messageControl, subscriptions, targets, fanOut);
        messages = new MessageAdmin(platform, messageControl, targets, fanOut);
        bundles = new BundleAdmin(catalog, control, fanOut);
        server = new ServerAdmin(catalog, control);
        transactions = new TransactionAdmin(catalog, transactionControl, partitions, targets, fanOut, settings);
    }

    /** Finishes the deletions that a crash cut short. Run it on a worker after each start; serving need not wait. */
    public void resumeDeletions() {
        NamespaceAdmin.attempt("this cluster", namespaces::resumeDeletions);
    }

    public TopicAdmin topics() {
        return topics;
    }

    public PartitionAdmin partitions() {
        return partitions;
    }

    public SubscriptionAdmin subscriptions() {
        return subscriptions;
    }

    public TerminationAdmin termination() {
        return termination;
    }

    public CursorAdmin cursors() {
        return cursors;
    }

    public MessageAdmin messages() {
        return messages;
    }

    public NamespaceAdmin namespaces() {
        return namespaces;
    }

    public BundleAdmin bundles() {
        return bundles;
    }

    public ServerAdmin server() {
        return server;
    }

    public TransactionAdmin transactions() {
        return transactions;
    }

    public SchemaRegistry schemas() {
        return schemas;
    }

    @Override
    public void close() {
        fanOut.close();
    }
}
