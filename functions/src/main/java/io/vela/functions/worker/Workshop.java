package io.vela.functions.worker;

import io.vela.broker.catalog.Catalog;
import io.vela.broker.catalog.Deployment;
import io.vela.functions.code.Connectors;
import io.vela.functions.code.Packages;
import io.vela.functions.instance.InstanceStatus;
import io.vela.functions.journal.TopicJournals;
import io.vela.functions.setup.BrokerAccess;
import io.vela.functions.setup.FunctionSettings;
import io.vela.functions.state.States;
import io.vela.platform.Platform;
import io.vela.settings.Settings;
import io.vela.storage.metadata.MetadataStore;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The parts that running functions and managing them have in common. None does anything until it is used. */
public final class Workshop implements Closeable {
    private static final int LOG_BYTES = 64 << 10;

    private final Platform platform;
    private final Settings settings;
    private final Catalog catalog;
    private final BrokerAccess brokers;
    private final Board board;
    private final TopicJournals journals;
    private final Packages packages;
    private final States states;
    private final Path dataFolder;
    private volatile @Nullable Worker worker;

    public Workshop(
            Platform platform,
            Settings settings,
            Catalog catalog,
            MetadataStore metadata,
            BrokerAccess brokers,
            Path dataFolder) {
        this.platform = platform;
        this.settings = settings;
        this.catalog = catalog;
        this.brokers = brokers;
        this.dataFolder = dataFolder;
        board = new Board(metadata);
        journals = new TopicJournals(platform, catalog, brokers);
        packages = new Packages(platform, journals);
        states = new States(platform, catalog, journals, settings.get(FunctionSettings.STATE_BYTES));
    }

    /**
     * Returns the worker's id. That has a random end, so that it waits for no earlier worker's lease.
     *
     * @param address {@code HOST:PORT}
     */
    public String startWorker(String address) throws IOException {
        String id = address + "-" + HexFormat.of().toHexDigits((short) platform.randomLong());
        Launcher launcher = new Launcher(
                platform,
                settings,
                catalog.clusters().localName(),
                brokers,
                packages,
                states,
                dataFolder.resolve("functions"));
        Worker started = new Worker(id, catalog.deployments(), board, launcher);
        worker = started;
        started.start();
        return id;
    }

    /** Whether there is a worker here that the others know of. */
    public boolean isWorking() {
        Worker own = worker;
        return own != null && own.isMember();
    }

    /** By worker, the instances that it holds, each as {@code TENANT/NAMESPACE/NAME:INDEX}. */
    public Map<String, List<String>> assignments() throws IOException {
        Map<String, List<String>> held = new TreeMap<>();
        workers().forEach(id -> held.put(id, new ArrayList<>()));
        for (Deployment deployment : catalog.deployments().all()) {
            for (int index = 0; index < deployment.instances().size(); index++) {
                String instance = deployment.name() + ":" + index;
                board.holderOf(new Slot(deployment.id(), index))
                        .ifPresent(id -> held.computeIfAbsent(id, unused -> new ArrayList<>())
                                .add(instance));
            }
        }
        return held;
    }

    public List<Hosted> hosted() {
        Worker own = worker;
        return own == null ? List.of() : own.hosted();
    }

    public List<String> workers() throws IOException {
        Worker own = worker;
        return own != null && !board.isShared() ? List.of(own.id()) : board.workers();
    }

    public InstanceStatus statusOf(Deployment deployment, int index) throws IOException {
        Slot slot = new Slot(deployment.id(), index);
        Optional<InstanceStatus> here = Optional.ofNullable(worker).flatMap(own -> own.statusOf(slot));
        if (here.isPresent()) {
            return here.get();
        }
        Optional<String> holder = board.holderOf(slot);
        if (holder.isPresent()) {
            return board.postOf(slot, holder.get())
                    .map(Board.Posted::status)
                    .orElseGet(() -> InstanceStatus.notRunning(holder.get(), ""));
        }
        if (deployment.instances().get(index).stopped()) {
            return InstanceStatus.notRunning("", "It is stopped");
        }
        return InstanceStatus.notRunning("", workers().isEmpty() ? "No functions worker is running" : "");
    }

    /** The end of an instance's log. Of one that runs elsewhere it is the little that its worker posts. */
    public String logOf(Deployment deployment, int index) throws IOException {
        Slot slot = new Slot(deployment.id(), index);
        Optional<String> holder = board.holderOf(slot);
        Worker own = worker;
        if (holder.isPresent() && (own == null || !own.id().equals(holder.get()))) {
            return board.postOf(slot, holder.get()).map(Board.Posted::log).orElse("");
        }
        return new InstanceLogs(dataFolder.resolve("functions")).tail(deployment, index, LOG_BYTES);
    }

    public Platform platform() {
        return platform;
    }

    public Settings settings() {
        return settings;
    }

    public Catalog catalog() {
        return catalog;
    }

    public BrokerAccess brokers() {
        return brokers;
    }

    public Board board() {
        return board;
    }

    public Packages packages() {
        return packages;
    }

    public States states() {
        return states;
    }

    public Connectors connectors() {
        return new Connectors(dataFolder.resolve(settings.get(FunctionSettings.CONNECTORS)));
    }

    @Override
    public void close() throws IOException {
        try (journals) {
            Worker own = worker;
            if (own != null) {
                own.close();
            }
        }
    }
}
