package io.vela.log.manifest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.vela.log.LogName;
import io.vela.log.root.ColdCopy;
import io.vela.log.root.LedgerSummary;
import io.vela.log.root.ObjectName;
import io.vela.log.root.Root;
import io.vela.log.root.SealedLedger;
import io.vela.platform.format.DamagedDataException;
import io.vela.storage.object.NoSuchObjectException;
import io.vela.testkit.Fault;
import io.vela.testkit.MemoryObjectStore;
import io.vela.testkit.MemoryObjectStore.Operation;
import io.vela.testkit.Simulation;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class ManifestTest {
    private static final ObjectName FOLDER = new ObjectName("here", "topic/");
    private static final int PAGE = ManifestWriter.LEDGERS_PER_PAGE;

    private MemoryObjectStore store = new MemoryObjectStore();
    private ObjectName latest;
    private long sequence;

    @Test
    void oneMoreSegmentOrOneLessLeavesALongHistoryAlone() throws IOException {
        publish(1, ledgers(0, 20 * PAGE + 5));
        assertThat(store.faults().calls(Operation.PUT)).isEqualTo(21);

        publish(2, ledgers(0, 20 * PAGE + 6));
        assertThat(store.faults().calls(Operation.PUT)).as("a head").isEqualTo(22);

        publish(2, ledgers(PAGE + 1, 20 * PAGE + 6));
        assertThat(store.faults().calls(Operation.PUT)).as("a head and a page").isEqualTo(24);
        assertThat(store.keys()).hasSize(20);
        assertThat(read().ledgers()).isEqualTo(ledgers(PAGE + 1, 20 * PAGE + 6));
    }

    @Property(seed = "1", tries = 15)
    void followsAnyHistory(@ForAll long seed) throws IOException {
        store = new MemoryObjectStore();
        Random random = new Random(seed);
        List<SealedLedger> ledgers = new ArrayList<>();
        for (int round = 0, next = 0; round < 8; round++) {
            int added = 1 + random.nextInt(2 * PAGE);
            ledgers.addAll(ledgers(next, next + added));
            next += added;
            int from = random.nextBoolean() ? 0 : random.nextInt(ledgers.size());
            ledgers.subList(from, from + random.nextInt(ledgers.size() - from)).clear();

            ManifestWriter.Written written = publish(round, ledgers);

            assertThat(read().ledgers()).isEqualTo(ledgers);
            assertThat(store.keys()).hasSize(1 + written.pages().size());
        }
    }

    @Test
    void theHighestEpochWinsAndAFormerOwnerDeletesNothingOfIt() throws IOException {
        publish(16, ledgers(0, PAGE + 2));
        latest = null;
        publish(9, ledgers(0, 1));

        assertThat(read().version()).isEqualTo(new Manifest.Version(16, 1));
        assertThat(read().ledgers()).hasSize(PAGE + 2);
    }

    @Test
    void aCopiedBucketPointsAtItself() throws IOException {
        publish(1, ledgers(0, 2));

        Manifest copied = new ManifestReader(store, new ObjectName("copy", FOLDER.key()))
                .readLatest()
                .orElseThrow();

        assertThat(copied.ledgers())
                .extracting(ledger -> ledger.cold().segment().bucket())
                .containsExactly("former", "copy");
    }

    @Property(seed = "2", tries = 40)
    void damageIsNamedAndTheNextManifestMendsIt(@ForAll long seed) throws IOException {
        store = new MemoryObjectStore();
        Random random = new Random(seed);
        publish(1, ledgers(0, PAGE + 3));
        String key = store.keys().get(random.nextInt(2));
        byte[] content = store.peek(key);
        boolean cut = random.nextBoolean();
        if (cut) {
            content = Arrays.copyOf(content, random.nextInt(content.length - 4));
        } else {
            content[random.nextInt(content.length)] ^= (byte) (1 << random.nextInt(8));
        }
        store.alter(key, content);

        assertThatThrownBy(this::read).isInstanceOf(DamagedDataException.class).hasMessageContaining(key);
        // A page of the right size is shared without being read.
        if (cut || key.endsWith(".manifest")) {
            publish(1, ledgers(0, PAGE + 3));
            assertThat(read().ledgers()).hasSize(PAGE + 3);
        }
    }

    @Test
    void aReaderFollowsAManifestThatIsReplacedUnderItButReportsAMissingPage() throws IOException {
        try (Simulation simulation = new Simulation(1)) {
            store = new MemoryObjectStore(simulation);
            publish(1, ledgers(0, PAGE + 1));
            store.faults().next(Operation.READ, key -> key.endsWith(".page"), Fault.HANG);
            CompletableFuture<Manifest> reading = simulation.newPlatform().submit(this::read);
            simulation.runUntilIdle();
            publish(1, ledgers(1, PAGE + 1));
            store.faults().heal();
            assertThat(simulation.await(reading).ledgers()).hasSize(PAGE);

            String page = store.keys().get(0);
            store.alter(page, null);
            assertThatThrownBy(this::read)
                    .isInstanceOf(NoSuchObjectException.class)
                    .hasMessageContaining(page);
        }
    }

    /** These bytes were written by the first release. They must open for ever. */
    @Test
    void readsVersionOne() throws IOException {
        String stem = "topic/manifests/0000000000000003-0000000000000004";
        store.alter(
                stem + "-0.page",
                HexFormat.of()
                        .parseHex(
                                "564d504701032201200900000200036404050c01011306666f726d657207746f7069632f30c8013207fd13f3a2"));
        store.alter(
                stem + ".manifest",
                HexFormat.of()
                        .parseHex(
                                "564d414e01032201630a70657273697374656e740174016e066f7264657273036f6e650304059f8d0605050101"
                                        + "6b0176070501016101070932013028303030303030303030303030303030332d30303030303030303030303030"
                                        + "3030342d302e70616765002da2e7cfe80f0b2201200902040206036404050c01011306666f726d657207746f70"
                                        + "69632f32c80132075451aa07"));

        List<SealedLedger> ledgers = List.of(ledgers(0, 1).get(0), ledgers(2, 3).get(0));
        assertThat(read()).usingRecursiveComparison().isEqualTo(manifest(new Manifest.Version(3, 4), ledgers));
    }

    @Test
    void ledgersOutOfOrderAreDamage() throws IOException {
        publish(1, List.of(ledgers(1, 2).get(0), ledgers(0, 1).get(0)));
        assertThatThrownBy(this::read).hasMessageContaining("ledger 0 is out of order");
    }

    private ManifestWriter.Written publish(long epoch, List<SealedLedger> ledgers) throws IOException {
        ManifestWriter writer = new ManifestWriter(store, FOLDER);
        Manifest.Version version = new Manifest.Version(epoch, ++sequence);
        ManifestWriter.Written written = writer.write(manifest(version, ledgers), latest);
        writer.deleteBefore(version, written.pages());
        latest = written.head();
        return written;
    }

    private Manifest read() throws IOException {
        return new ManifestReader(store, FOLDER).readLatest().orElseThrow();
    }

    private static Manifest manifest(Manifest.Version version, List<SealedLedger> ledgers) {
        LogName topic = new LogName("persistent", "t", "n", "orders");
        return new Manifest(
                "c", topic, "one", version, 5, 99_999, Map.of("k", "v"), Map.of("a", new byte[] {7}), ledgers);
    }

    /** Those with even ids are in another bucket. */
    private static List<SealedLedger> ledgers(int firstId, int endId) {
        return IntStream.range(firstId, endId)
                .mapToObj(id -> new SealedLedger(
                        new LedgerSummary(id, 2L * id, 2, 3L * id, 3, 100, 4, 5, 6),
                        Root.NO_LOCATOR,
                        new ColdCopy(
                                new ObjectName(id % 2 == 0 ? "former" : "here", "topic/" + id),
                                200,
                                50,
                                7,
                                Long.MAX_VALUE)))
                .toList();
    }
}
