package io.vela.acceptance.crash;

import static org.assertj.core.api.Assertions.assertThat;

import io.vela.acceptance.fixture.Folders;
import io.vela.acceptance.fixture.Messages;
import io.vela.acceptance.fixture.VelaOnly;
import io.vela.acceptance.process.ServerProcess;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.apache.pulsar.client.admin.PulsarAdmin;
import org.apache.pulsar.client.admin.PulsarAdminException;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.SubscriptionType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@VelaOnly
class KillTest {
    /** Four meet each kind of moment once. {@code .ci/run long} asks for twenty. */
    private static final int KILLS = Integer.getInteger("acceptance.kills", 4);

    private static final String TOPIC = "persistent://public/default/survivor";

    private final History history = new History();

    @TempDir
    Path scratch;

    @Test
    @Timeout(value = 10, unit = TimeUnit.MINUTES)
    void killsUnderLoadLoseRepeatAndReorderNothing() throws Exception {
        try (ServerProcess server = new ServerProcess(
                        scratch,
                        "brokerDeduplicationEnabled=true",
                        "defaultRetentionTimeInMinutes=-1",
                        "defaultRetentionSizeInMB=-1",
                        "managedLedgerMinLedgerRolloverTimeMinutes=0",
                        "managedLedgerMaxEntriesPerLedger=200",
                        "managedLedgerOffloadAutoTriggerSizeThresholdBytes=200000",
                        "managedLedgerOffloadDeletionLagMs=0");
                PulsarClient client = Messages.client(server.serviceUrl()).build();
                PulsarAdmin admin =
                        PulsarAdmin.builder().serviceHttpUrl(server.httpUrl()).build()) {
            server.start();
            try (Senders senders = new Senders(client, TOPIC, history, "producer", Duration.ofMillis(1))) {
                Random random = new Random(1);
                for (int life = 0; life < KILLS; life++) {
                    killUnderLoad(server, client, life, 100 + random.nextInt(1500), moment(server, admin, life));
                    server.start();
                }
                senders.finish();
            }
            Verdict.assertClean(history, client, admin, TOPIC, KILLS);
            assertThat(offloadedLedgers(admin)).isPositive();
        }
    }

    @Test
    void killsDuringTheFirstStartLeaveAFolderThatStarts() throws Exception {
        try (ServerProcess server = new ServerProcess(scratch)) {
            for (int files = 1; files <= 3; files++) {
                int wanted = files;
                server.launch();
                Messages.eventually()
                        .pollInterval(Duration.ofMillis(1))
                        .until(() -> Folders.files(server.dataDir()).size() >= wanted);
                server.kill();
            }
            server.start();

            try (PulsarClient client = Messages.client(server.serviceUrl()).build()) {
                Consumer<String> consumer = Messages.consumer(client, TOPIC, SubscriptionType.Exclusive)
                        .subscribe();
                client.newProducer(Messages.TEXT).topic(TOPIC).create().send("first");
                assertThat(Messages.receive(consumer).getValue()).isEqualTo("first");
            }
        }
    }

    /** The kill comes once this life has confirmed {@code work} sends, and as many acks on each subscription. */
    private void killUnderLoad(ServerProcess server, PulsarClient client, int life, int work, Callable<Boolean> moment)
            throws IOException {
        int confirmedBefore = history.confirmed.size();
        try (Receivers receivers = new Receivers(client, TOPIC, history, life, true)) {
            Messages.eventually()
                    .until(() ->
                            receivers.fewestReceipts() >= work && history.confirmed.size() >= confirmedBefore + work);
            Messages.eventually().pollInterval(Duration.ofMillis(5)).until(moment);
            server.kill();
        }
    }

    /** A life can be too short for an offload, so some end just as one has begun, and some just as one is committed. */
    private static Callable<Boolean> moment(ServerProcess server, PulsarAdmin admin, int life) throws Exception {
        if (life % 2 == 0) {
            return () -> true;
        }
        Path bucket = server.dataDir().resolve("offload");
        Callable<Object> watched =
                life % 4 == 1 ? () -> Set.copyOf(Folders.files(bucket)) : () -> offloadedLedgers(admin);
        Object before = watched.call();
        return () -> !watched.call().equals(before);
    }

    private static long offloadedLedgers(PulsarAdmin admin) throws PulsarAdminException {
        return admin.topics().getInternalStats(TOPIC).ledgers.stream()
                .filter(ledger -> ledger.offloaded)
                .count();
    }
}
