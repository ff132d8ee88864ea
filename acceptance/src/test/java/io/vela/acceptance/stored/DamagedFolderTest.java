package io.vela.acceptance.stored;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.vela.acceptance.fixture.Folders;
import io.vela.acceptance.fixture.StandaloneOnly;
import io.vela.acceptance.fixture.TestServer;
import io.vela.acceptance.fixture.VelaOnly;
import io.vela.acceptance.messaging.RawConnection;
import io.vela.acceptance.tiering.Tiering;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.pulsar.common.api.proto.BaseCommand;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Starts servers on damaged copies of the {@link Sample}. {@code -Dacceptance.damageSeeds=N} tries every {@link Harm} in N
 * places.
 */
@VelaOnly
@StandaloneOnly("It damages a data folder")
class DamagedFolderTest {
    private static final String NAMES_THE_CAUSE = "(?s).*(damaged|has format|newer release|another program|Restore ).*";

    @TempDir
    static Path stopped;

    private static Survey truth;

    @RegisterExtension
    final TestServer server = new TestServer().set(Sample.settings());

    @BeforeAll
    static void surveyTheIntactSample() throws Exception {
        TestServer intact = new TestServer().set(Sample.settings());
        try {
            Sample.unpack(intact.dataDir());
            truth = new Survey(intact);
            intact.stop();
            Files.deleteIfExists(intact.dataDir().resolve("ballast"));
            Folders.copy(intact.dataDir(), stopped);
        } finally {
            intact.afterEach(null);
        }
    }

    static Stream<Arguments> harms() {
        int seeds = Integer.getInteger("acceptance.damageSeeds", 0);
        return seeds == 0
                ? Stream.of(
                                Harm.METADATA_FILE,
                                Harm.STORE_MANIFEST,
                                Harm.CRASHED_METADATA_JOURNAL,
                                Harm.CUT_LEDGER_FILE)
                        .map(harm -> Arguments.of(harm, 1))
                : IntStream.rangeClosed(1, seeds)
                        .boxed()
                        .flatMap(seed -> Stream.of(Harm.values()).map(harm -> Arguments.of(harm, seed)));
    }

    @ParameterizedTest
    @MethodSource("harms")
    void damageIsNamedOrHarmlessAndNothingIsDeletedBecauseOfIt(Harm harm, int seed) throws Exception {
        Path folder = server.dataDir();
        if (harm.followsACrash()) {
            Sample.unpack(folder);
        } else {
            Folders.copy(stopped, folder);
        }
        Path victim = harm.strike(
                folder,
                new Random(new SplittableRandom(seed * 100L + harm.name().hashCode()).nextLong()));
        if (harm.strikesManifests()) {
            checkRestore(folder);
            return;
        }

        try {
            server.httpUrl();
        } catch (IOException refusal) {
            assertThat(refusal).hasMessageMatching(NAMES_THE_CAUSE);
            if (!harm.followsACrash()) {
                putBack(victim);
                assertThat(truth.failuresOf(server)).isEmpty();
            }
            return;
        }
        assertThat(truth.failuresOf(server)).allMatch(failure -> failure.matches(NAMES_THE_CAUSE));
        if (harm.followsACrash()) {
            return;
        }

        Survey.trim(server);
        server.stop();
        if (victim.toString().equals(Harm.DATABASE)) {
            Harm.mendRecords(folder.resolve(victim), stopped.resolve(victim));
        } else if (Files.exists(folder.resolve(victim))) {
            putBack(victim);
        }
        assertThat(truth.failuresOf(server)).isEmpty();
    }

    @Test
    void aFullDiskRefusesSendsAndServesAllThatItHas() throws Exception {
        Sample.unpack(server.set("diskReserveMB=1000000000").dataDir());

        BaseCommand producer = new BaseCommand().setType(BaseCommand.Type.PRODUCER);
        producer.setProducer().setTopic(Sample.topic("orders")).setProducerId(0).setRequestId(0);
        try (RawConnection raw = new RawConnection(URI.create(server.serviceUrl()))) {
            raw.handshake();
            assertThat(raw.call(producer, BaseCommand.Type.ERROR).getError().getMessage())
                    .contains("disk is nearly full");
        }
        assertThat(truth.failuresOf(server)).isEmpty();
    }

    private void putBack(Path file) throws IOException {
        Files.copy(stopped.resolve(file), server.dataDir().resolve(file), StandardCopyOption.REPLACE_EXISTING);
    }

    private void checkRestore(Path folder) throws Exception {
        for (String lost : List.of("metadata", "ledgers")) {
            org.assertj.core.util.Files.delete(folder.resolve(lost).toFile());
        }
        List<File> segments = Tiering.objects(folder, ".segment");

        JsonNode outcomes = Tiering.restore(server, "{'adopt': true}");

        assertThat(outcomes)
                .filteredOn(outcome -> !outcome.path("state").asText().equals("RESTORED"))
                .anySatisfy(outcome -> assertThat(outcome.path("note").asText()).matches(NAMES_THE_CAUSE));
        server.stop();
        assertThat(segments).allMatch(File::exists);
    }
}
