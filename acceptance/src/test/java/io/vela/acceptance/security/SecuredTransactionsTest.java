package io.vela.acceptance.security;

import static org.assertj.core.api.Assertions.assertThat;

import io.vela.acceptance.fixture.VelaOnly;
import io.vela.acceptance.messaging.RawConnection;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.pulsar.common.api.proto.BaseCommand;
import org.apache.pulsar.common.api.proto.CommandEndTxnResponse;
import org.apache.pulsar.common.api.proto.CommandNewTxnResponse;
import org.apache.pulsar.common.api.proto.TxnAction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SecuredTransactionsTest {
    private static final String COORDINATOR =
            "/admin/v2/persistent/pulsar/system/transaction_coordinator_assign-partition-0";

    @TempDir
    Path folder;

    @Test
    @VelaOnly
    void aCoordinatorOutlastsAGreedyRoleAndTheRoutesOfTopics() throws Exception {
        try (SecuredServer server = new SecuredServer(
                        folder, "transactionCoordinatorEnabled=true", "maxActiveTransactionsPerCoordinator=2");
                RawConnection greedy = server.raw();
                RawConnection other = server.raw()) {
            String root = server.token(SecuredServer.ROOT);
            greedy.call(SecuredServer.connect(server.token("shop-admin")), BaseCommand.Type.CONNECTED);
            other.call(SecuredServer.connect(server.token("other")), BaseCommand.Type.CONNECTED);
            server.call(
                    root,
                    "PUT",
                    "/admin/v2/tenants/shop",
                    "{'adminRoles':['shop-admin'],'allowedClusters':['standalone']}");
            server.call(root, "PUT", "/admin/v2/namespaces/shop/ns", "");
            assertThat(server.call(root, "PUT", "/admin/v2/persistent/shop/ns/split/partitions", "1")
                            .statusCode())
                    .isEqualTo(204);

            long held = begin(greedy, 0).getTxnidLeastBits();
            assertThat(begin(greedy, 0).getMessage()).contains("Role shop-admin has 1");
            assertThat(begin(other, 0).hasError()).isFalse();
            assertThat(commit(other, held).getMessage()).contains("not begun by role other");
            for (long missing : List.of(1L, -1L, Long.MAX_VALUE)) {
                assertThat(begin(other, missing).hasError()).isTrue();
            }

            BaseCommand join = new BaseCommand().setType(BaseCommand.Type.ADD_PARTITION_TO_TXN);
            join.setAddPartitionToTxn()
                    .setRequestId(0)
                    .setTxnidMostBits(0)
                    .setTxnidLeastBits(held)
                    .addAllPartitions(
                            List.of("shop/ns/none", "shop/none/none", "shop/ns/split", "shop/ns/split-partition-7"));
            assertThat(greedy.call(join, BaseCommand.Type.ADD_PARTITION_TO_TXN_RESPONSE)
                            .getAddPartitionToTxnResponse()
                            .hasError())
                    .isFalse();

            assertThat(server.call(root, "POST", COORDINATOR + "/terminate", "").statusCode())
                    .isLessThan(500);
            assertThat(server.call(root, "DELETE", COORDINATOR + "/truncate", "")
                            .statusCode())
                    .isLessThan(500);
            assertThat(server.call(root, "PUT", COORDINATOR + "/unload", "").statusCode())
                    .isEqualTo(204);

            assertThat(begin(greedy, 0).hasError()).isTrue();
            assertThat(commit(greedy, held).hasError()).isFalse();
            assertThat(begin(greedy, 0).hasError()).isFalse();
        }
    }

    private static CommandNewTxnResponse begin(RawConnection client, long coordinator) throws IOException {
        BaseCommand command = new BaseCommand().setType(BaseCommand.Type.NEW_TXN);
        command.setNewTxn().setRequestId(0).setTcId(coordinator).setTxnTtlMillis(3_600_000);
        return client.call(command, BaseCommand.Type.NEW_TXN_RESPONSE).getNewTxnResponse();
    }

    private static CommandEndTxnResponse commit(RawConnection client, long sequence) throws IOException {
        BaseCommand command = new BaseCommand().setType(BaseCommand.Type.END_TXN);
        command.setEndTxn()
                .setRequestId(0)
                .setTxnidMostBits(0)
                .setTxnidLeastBits(sequence)
                .setTxnAction(TxnAction.COMMIT);
        return client.call(command, BaseCommand.Type.END_TXN_RESPONSE).getEndTxnResponse();
    }
}
