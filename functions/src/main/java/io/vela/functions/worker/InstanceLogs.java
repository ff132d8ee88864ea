package io.vela.functions.worker;

import io.vela.broker.catalog.Deployment;
import io.vela.broker.naming.DeploymentName;
import io.vela.functions.code.Folders;
import io.vela.functions.instance.LogFile;
import io.vela.platform.Failures;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Where a worker keeps its instances' logs. They are filed by name and outlast a deletion, so each folder says which
 * deployment wrote it: whoever takes the name next may not read them.
 *
 * @param workerFolder holds them in {@code logs}
 */
record InstanceLogs(Path workerFolder) {
    private static final Logger LOG = LoggerFactory.getLogger(InstanceLogs.class);
    private static final long LOG_BYTES = 16 << 20;
    private static final String WRITER = ".deployment";

    /** Deletes what an earlier deployment of that name has logged. */
    LogFile open(Deployment deployment, int index) {
        Path folder = folderOf(deployment.name());
        try {
            if (isAnothers(deployment)) {
                Folders.delete(folder);
            }
            if (!Files.exists(folder.resolve(WRITER))) {
                Files.writeString(Files.createDirectories(folder).resolve(WRITER), deployment.id());
            }
        } catch (IOException e) {
            LOG.warn("The logs in {} cannot be taken over: {}", folder, Failures.describe(e));
        }
        return fileOf(deployment.name(), index);
    }

    String tail(Deployment deployment, int index, int bytes) {
        try {
            return isAnothers(deployment)
                    ? ""
                    : fileOf(deployment.name(), index).tail(bytes);
        } catch (IOException e) {
            return "The log cannot be read: " + Failures.describe(e);
        }
    }

    private boolean isAnothers(Deployment deployment) throws IOException {
        try {
            return !Files.readString(folderOf(deployment.name()).resolve(WRITER))
                    .equals(deployment.id());
        } catch (NoSuchFileException unclaimed) {
            return false;
        }
    }

    private LogFile fileOf(DeploymentName name, int index) {
        return new LogFile(folderOf(name).resolve(plain(name.localName()) + "-" + index + ".log"), LOG_BYTES);
    }

    private Path folderOf(DeploymentName name) {
        return workerFolder
                .resolve("logs")
                .resolve(plain(name.namespace().tenant()))
                .resolve(plain(name.namespace().localName()))
                .resolve(plain(name.localName()));
    }

    /** A name may be {@code ..}, and has no other character that a path cares about. */
    private static String plain(String name) {
        return name.replaceFirst("^\\.", "%2E");
    }
}
