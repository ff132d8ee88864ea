package io.vela.functions.worker;

import io.vela.broker.catalog.Deployment;
import io.vela.broker.naming.DeploymentName;
import io.vela.functions.code.Folders;
import io.vela.functions.code.PackageFile;
import io.vela.functions.code.Packages;
import io.vela.functions.config.Config;
import io.vela.functions.instance.Instance;
import io.vela.functions.instance.Program;
import io.vela.functions.instance.Runtimes;
import io.vela.functions.setup.BrokerAccess;
import io.vela.functions.state.States;
import io.vela.platform.Failures;
import io.vela.platform.Platform;
import io.vela.settings.Settings;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes the instances of a worker, each with its package, its state, its log and a folder of its own.
 *
 * @param folder the worker's
 */
public record Launcher(
        Platform platform,
        Settings settings,
        String cluster,
        BrokerAccess brokers,
        Packages packages,
        States states,
        Path folder) {
    private static final Logger LOG = LoggerFactory.getLogger(Launcher.class);

    /**
     * @param cleared completes once the instance has ended, and what it used is let go
     * @param serviceUrl what its latest process was given, or empty before the first
     */
    record Launched(Instance instance, CompletableFuture<?> cleared, Supplier<String> serviceUrl) {}

    Launched launch(Deployment deployment, int index) {
        DeploymentName name = deployment.name();
        Path own = instancesFolder().resolve(new Slot(deployment.id(), index).toString());

        States.Use state = states.open(deployment);
        AtomicReference<String> serviceUrl = new AtomicReference<>("");
        Instance instance = new Instance(
                platform,
                settings,
                name + ":" + index,
                () -> {
                    Program program = prepare(deployment, index, own);
                    serviceUrl.set(program.launch().connection().serviceUrl());
                    return program;
                },
                state.log(),
                logs().open(deployment, index));
        CompletableFuture<?> cleared = instance.ended().thenRun(() -> clear(state, own));
        instance.start();
        return new Launched(instance, cleared, serviceUrl::get);
    }

    InstanceLogs logs() {
        return new InstanceLogs(folder);
    }

    /** Deletes the folders that a killed worker has left of deployments that are gone since. */
    void clearAbandoned(List<Deployment> deployments) throws IOException {
        if (Files.isDirectory(instancesFolder())) {
            try (var folders = Files.newDirectoryStream(instancesFolder())) {
                for (Path each : folders) {
                    if (deployments.stream()
                            .noneMatch(kept -> each.getFileName().toString().startsWith(kept.id()))) {
                        Folders.delete(each);
                    }
                }
            }
        }
    }

    /** From nothing each time, since the last process could write to all of it. */
    private Program prepare(Deployment deployment, int index, Path own) throws IOException {
        Folders.delete(own);
        Files.createDirectories(own.getParent());
        Files.createDirectory(own, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        Config config = Config.of(deployment);
        Deployment.Code stored = deployment.revision().code();
        Optional<PackageFile> code = stored.equals(Deployment.Code.NONE)
                ? Optional.empty()
                : Optional.of(packages.fetch(stored, own.resolve("package")));
        Runtimes.Identity identity = new Runtimes.Identity(
                deployment.id(), deployment.revision().version(), index, cluster, brokers.connectionOf(deployment));
        return new Runtimes(settings).prepare(identity, config, code, own);
    }

    private static void clear(Closeable state, Path own) {
        try (state) {
            Folders.delete(own);
        } catch (IOException e) {
            LOG.warn("{} is left behind: {}", own, Failures.describe(e));
        }
    }

    private Path instancesFolder() {
        return folder.resolve("instances");
    }
}
