package io.vela.log.topic;

import static org.assertj.core.api.Assertions.assertThat;

import io.vela.log.chore.LogPolicy;
import io.vela.log.cursor.Cursor;
import io.vela.log.entry.EntryHeader;
import io.vela.log.read.EntrySource;
import io.vela.log.read.LogReader;
import io.vela.log.root.SealedLedger;
import io.vela.log.tenure.LogServices;
import io.vela.testkit.Fault;
import io.vela.testkit.MemoryLedgerStore;
import io.vela.testkit.MemoryObjectStore;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Reads of cold copies that are missing, damaged, out of reach or replaced. */
class LostDataTest {
    private static final LogPolicy NO_LAG =
            new LogPolicy(LogPolicy.NEVER, LogPolicy.NEVER, LogPolicy.NEVER, LogPolicy.NEVER, 0);

    private LogRig rig;

    @AfterEach
    void stop() {
        rig.close();
    }

    @Test
    void onlyTheLedgerOfAMissingSegmentIsSkipped() throws IOException {
        prepare(true, 3, 100);
        rig.bucket.alter(keyOf(1), null);

        assertThat(rig.readAll()).isEqualTo(numbers(30, number -> number / 10 != 1));
        assertThat(rig.skippedEntries).isEqualTo(10);
        Cursor cursor = Cursor.inMemory(0, Map.of());
        rig.log.ledgers().skipGaps(cursor);
        assertThat(cursor.backlog(30)).isEqualTo(20);
    }

    @Test
    void onlyTheDamagedBlockIsSkipped() throws IOException {
        prepare(true, 1, 400_000);
        flipAByteOf(keyOf(0));

        List<Integer> read = rig.readAll();

        assertThat(rig.skippedEntries).isBetween(1, 3);
        assertThat(read).isEqualTo(numbers(10, number -> number >= rig.skippedEntries));
    }

    @Test
    void damageThatASecondReadDoesNotShowSkipsNothing() throws IOException {
        prepare(true, 1, 100);
        flipAByteOf(keyOf(0));
        askFor(0, 1, 10);
        flipAByteOf(keyOf(0));

        assertThat(rig.readAll()).hasSize(10);
    }

    @Test
    void aTemporaryErrorSkipsNothing() throws IOException {
        prepare(true, 2, 100);
        rig.bucket.faults().always(MemoryObjectStore.Operation.READ, Fault.FAIL_BEFORE);
        askFor(0, 120, 1000);
        rig.heal();

        assertThat(rig.readAll()).hasSize(20);
    }

    @Test
    void withoutTheSettingAReaderWaitsForAMissingSegment() throws IOException {
        prepare(false, 2, 100);
        byte[] content = rig.bucket.peek(keyOf(0));
        rig.bucket.alter(keyOf(0), null);
        askFor(0, 120, 1000);
        rig.bucket.alter(keyOf(0), content);

        assertThat(rig.readAll()).hasSize(20);
    }

    @Test
    void aReaderAndASearchFollowASegmentThatIsReplacedUnderThem() throws IOException {
        rig = LogRig.withSmallLedgers(Map.of("autoSkipNonRecoverableData", "true"));
        rig.append(10);
        // A real merge would leave the old blocks in the cache, where the reader would still find them.
        SealedLedger replacement = offloadAnew();
        list(offloadAnew());
        String replaced = keyOf(0);
        rig.bucket.faults().next(MemoryObjectStore.Operation.READ, replaced::equals, Fault.HANG);
        try (EntrySource source = rig.log.newReader(new LogReader.Limits(7, 1 << 20), () -> {})) {
            assertThat(rig.onLoop(() -> source.get(0) == null)).isTrue();
            CompletableFuture<EntryHeader> search =
                    rig.onLoop(() -> rig.log.search().headerAt(3));
            rig.simulation.runUntilIdle();
            list(replacement);
            rig.bucket.alter(replaced, null);
            rig.heal();

            assertThat(rig.read(source, 0)).hasSize(10);
            assertThat(rig.simulation.await(search).firstIndex()).isEqualTo(3);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"tiered-storage-first", "bookkeeper-first"})
    void aReaderWhoseStoreHangsTurnsToTheOtherCopy(String priority) throws IOException {
        rig = LogRig.withSmallLedgers(Map.of("managedLedgerDataReadPriority", priority));
        rig.setPolicy(
                new LogPolicy(LogPolicy.NEVER, LogPolicy.NEVER, LogPolicy.NEVER, LogPolicy.NEVER, LogPolicy.NEVER));
        rig.append(10);
        rig.offloadAll();
        if (priority.equals("bookkeeper-first")) {
            rig.ledgerStore.faults().always(MemoryLedgerStore.Operation.READ, Fault.HANG);
        } else {
            rig.bucket.faults().always(MemoryObjectStore.Operation.READ, Fault.HANG);
        }

        try (EntrySource source = rig.log.newReader(new LogReader.Limits(7, 1 << 20), () -> {})) {
            for (long pauseMs : List.of(1000L, LogServices.TIMEOUT_MS + 1000, 1000L)) {
                assertThat(rig.onLoop(() -> source.get(0) == null)).isTrue();
                rig.simulation.advance(pauseMs);
            }
            assertThat(rig.onLoop(() -> source.get(0) != null)).isTrue();
        }
        rig.heal();
    }

    private SealedLedger offloadAnew() throws IOException {
        rig.run(() -> rig.log.follow(
                draft -> draft.ledgers.replaceAll(old -> new SealedLedger(old.summary(), old.locator(), null))));
        rig.offloadAll();
        return rig.log.root().ledgers().get(0);
    }

    private void list(SealedLedger ledger) throws IOException {
        rig.run(() -> rig.log.follow(draft -> draft.ledgers.set(0, ledger.withoutHotCopy())));
    }

    private void prepare(boolean skips, int segments, int entryBytes) throws IOException {
        rig = LogRig.withSmallLedgers(Map.of("autoSkipNonRecoverableData", Boolean.toString(skips)));
        rig.setPolicy(NO_LAG);
        for (int i = 0; i < segments; i++) {
            rig.append(10, entryBytes, entry -> 0);
            rig.offloadAll();
        }
        assertThat(rig.log.root().ledgers()).noneMatch(SealedLedger::isHot);
    }

    /** Keeps asking for an entry, which must not come. */
    private void askFor(long offset, int times, long pauseMs) throws IOException {
        try (EntrySource source = rig.log.newReader(new LogReader.Limits(7, 1 << 20), () -> {})) {
            for (int i = 0; i < times; i++) {
                assertThat(rig.onLoop(() -> source.get(offset) == null)).isTrue();
                rig.simulation.advance(pauseMs);
            }
        }
    }

    private void flipAByteOf(String key) {
        byte[] content = rig.bucket.peek(key);
        content[20] ^= 1;
        rig.bucket.alter(key, content);
    }

    private String keyOf(int ledger) {
        return rig.log.root().ledgers().get(ledger).cold().segment().key();
    }

    private static List<Integer> numbers(int end, IntPredicate kept) {
        return IntStream.range(0, end).filter(kept).boxed().toList();
    }
}
