package io.vela.functions.worker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.vela.broker.catalog.Deployment;
import io.vela.broker.naming.DeploymentName;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InstanceLogsTest {
    @Test
    void theNextDeploymentOfANameReadsNothingOfTheLast(@TempDir Path folder) throws IOException {
        InstanceLogs logs = new InstanceLogs(folder);
        Deployment first = deployment("aa");
        Deployment next = deployment("bb");
        logs.open(first, 0).write("one\n".getBytes(UTF_8));
        logs.open(first, 1).write("two\n".getBytes(UTF_8));
        assertThat(logs.tail(first, 0, 100)).isEqualTo("one\n");
        assertThat(logs.tail(next, 0, 100)).isEmpty();

        logs.open(next, 0).write("three\n".getBytes(UTF_8));

        assertThat(logs.tail(next, 0, 100)).isEqualTo("three\n");
        assertThat(logs.tail(next, 1, 100)).isEmpty();
    }

    private static Deployment deployment(String id) {
        return new Deployment(DeploymentName.parse("public/default/f"), "function", id, null, null, List.of(), "");
    }
}
