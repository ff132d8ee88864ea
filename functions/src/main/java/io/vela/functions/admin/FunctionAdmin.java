package io.vela.functions.admin;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.vela.broker.admin.Admin;
import io.vela.broker.auth.Authorizer;
import io.vela.broker.catalog.Deployment;
import io.vela.broker.catalog.Deployments;
import io.vela.broker.catalog.NameLocks;
import io.vela.broker.naming.DeploymentName;
import io.vela.broker.naming.NamespaceName;
import io.vela.broker.naming.UserText;
import io.vela.broker.refusal.Refusal;
import io.vela.functions.code.Connectors;
import io.vela.functions.config.Config;
import io.vela.functions.config.Masks;
import io.vela.functions.instance.InstanceStatus;
import io.vela.functions.setup.FunctionSettings;
import io.vela.functions.state.States;
import io.vela.functions.worker.Slot;
import io.vela.functions.worker.Workshop;
import io.vela.platform.Action;
import io.vela.runner.protocol.Change;
import io.vela.runner.protocol.Commit;
import io.vela.runner.protocol.Kind;
import io.vela.runner.protocol.Value;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.pulsar.common.io.ConnectorDefinition;

/**
 * What an operator does with functions and connectors. Any broker can, whether or not it runs any. Every method blocks and is
 * thread-safe, and a caller's mistake is thrown as a {@link Refusal}.
 */
public final class FunctionAdmin implements AutoCloseable {
    /** Longer than a process is given to stop. */
    private static final long STOP_WAIT_MS = 20_000;

    private static final int STOP_POLL_MS = 50;

    private final Workshop workshop;
    private final Deployments deployments;
    private final InputTopics inputs;
    private final JournalSweeper sweeper;
    private final NameLocks locks;

    public FunctionAdmin(Workshop workshop, Admin admin, Authorizer authorizer) {
        this.workshop = workshop;
        deployments = workshop.catalog().deployments();
        inputs = new InputTopics(workshop.catalog(), admin, authorizer);
        sweeper = new JournalSweeper(workshop, admin);
        locks = workshop.catalog().newLocks("functions");
    }

    public void start() {
        sweeper.start();
    }

    public long maxPackageBytes() {
        return workshop.settings().get(FunctionSettings.PACKAGE_BYTES);
    }

    public List<String> workers() throws IOException {
        return workshop.workers();
    }

    public Map<String, List<String>> assignments() throws IOException {
        return workshop.assignments();
    }

    public List<ConnectorDefinition> builtIn(Kind kind) throws IOException {
        return workshop.connectors().of(kind).values().stream()
                .map(Connectors.Connector::definition)
                .toList();
    }

    public List<String> list(Kind kind, NamespaceName namespace) throws IOException {
        workshop.catalog().namespaces().get(namespace);
        return deployments.in(namespace).stream()
                .filter(each -> Config.kindOf(each) == kind)
                .map(each -> each.name().localName())
                .toList();
    }

    public Deployment get(Kind kind, DeploymentName name) throws IOException {
        return deployments
                .find(name)
                .filter(found -> Config.kindOf(found) == kind)
                .orElseThrow(() -> Refusal.Kind.NOT_FOUND.because("The " + kind + " " + name + " doesn't exist"));
    }

    /** Without its secrets. */
    public ObjectNode configOf(Deployment deployment) throws IOException {
        return Masks.hide(Config.of(deployment).json());
    }

    public void create(Kind kind, DeploymentName name, Submission submission) throws IOException {
        inTurn(name, () -> new Deployer(workshop, inputs).create(kind, name, submission));
    }

    public void update(Kind kind, DeploymentName name, Submission submission) throws IOException {
        inTurn(name, () -> {
            Deployment old = get(kind, name);
            new Deployer(workshop, inputs).update(old, submission);
            if (!get(kind, name).revision().code().equals(old.revision().code())) {
                sweeper.discard(old.revision().code());
            }
        });
    }

    /** The record goes last, so that a call which is cut short can be repeated. */
    public void delete(Kind kind, DeploymentName name) throws IOException {
        inTurn(name, () -> {
            Deployment deployment = get(kind, name);
            stop(deployment, OptionalInt.empty());
            Config config = Config.of(deployment);
            if (config.cleansUpSubscription()) {
                inputs.unsubscribe(name, config);
            }
            deployments.remove(deployment);
            sweeper.discard(deployment.revision().code());
        });
    }

    /** @param instance empty for all of them, here and below */
    public void start(Deployment deployment, OptionalInt instance) throws IOException {
        wish(deployment, instance, old -> new Deployment.Wish(false, old.restarts()));
    }

    public void restart(Deployment deployment, OptionalInt instance) throws IOException {
        wish(deployment, instance, old -> new Deployment.Wish(false, old.restarts() + 1));
    }

    /** Returns once the processes have ended, unless their worker does not answer. */
    public void stop(Deployment deployment, OptionalInt instance) throws IOException {
        wish(deployment, instance, old -> new Deployment.Wish(true, old.restarts()));
        long deadlineMs = workshop.platform().monotonicMs() + STOP_WAIT_MS;
        for (int index : indexesOf(deployment, instance)) {
            while (workshop.board().holderOf(new Slot(deployment.id(), index)).isPresent()
                    && workshop.platform().monotonicMs() < deadlineMs) {
                workshop.platform().sleep(STOP_POLL_MS);
            }
        }
    }

    public List<InstanceStatus> statusOf(Deployment deployment, OptionalInt instance) throws IOException {
        List<InstanceStatus> statuses = new ArrayList<>();
        for (int index : indexesOf(deployment, instance)) {
            statuses.add(workshop.statusOf(deployment, index));
        }
        return statuses;
    }

    public String logOf(Deployment deployment, OptionalInt instance) throws IOException {
        return workshop.logOf(deployment, indexesOf(deployment, instance).get(0));
    }

    public Optional<byte[]> trigger(Deployment deployment, Optional<String> topic, byte[] value) throws IOException {
        return Trigger.pull(workshop, deployment, topic, value);
    }

    public Value getState(Deployment deployment, String key) throws IOException {
        try (States.Use state = workshop.states().open(deployment)) {
            return state.log()
                    .getLatest(key)
                    .orElseThrow(
                            () -> Refusal.Kind.NOT_FOUND.because("key '" + UserText.forLog(key) + "' doesn't exist."));
        }
    }

    public void changeState(Deployment deployment, List<Change> changes) throws IOException {
        try (States.Use state = workshop.states().open(deployment)) {
            state.log().commit(new Commit(changes, Map.of()));
        }
    }

    @Override
    public void close() {
        sweeper.close();
    }

    private void wish(Deployment deployment, OptionalInt instance, UnaryOperator<Deployment.Wish> change)
            throws IOException {
        List<Integer> chosen = indexesOf(deployment, instance);
        deployments.change(
                deployment, now -> now.wishing(index -> instance.isEmpty() || chosen.contains(index), change));
    }

    private static List<Integer> indexesOf(Deployment deployment, OptionalInt instance) {
        int count = deployment.instances().size();
        if (instance.isEmpty()) {
            return IntStream.range(0, count).boxed().toList();
        }
        if (instance.getAsInt() < 0 || instance.getAsInt() >= count) {
            throw Refusal.Kind.BAD_REQUEST.because(
                    "The " + deployment.kind() + " " + deployment.name() + " has the instances 0 to " + (count - 1));
        }
        return List.of(instance.getAsInt());
    }

    /** By namespace, since its deployments share a limit. */
    private void inTurn(DeploymentName name, Action action) throws IOException {
        locks.alone(name.namespace(), () -> {
            workshop.catalog().catchUp();
            action.run();
        });
    }
}
