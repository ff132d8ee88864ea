package io.vela.log.topic;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.Unpooled;
import io.vela.log.chore.LogPolicy;
import io.vela.log.cursor.Cursor;
import io.vela.log.cursor.CursorChange;
import io.vela.log.cursor.OffsetSet;
import io.vela.log.entry.Position;
import io.vela.log.ledger.Ledgers;
import io.vela.log.ledger.NewEntry;
import io.vela.log.read.EntrySource;
import io.vela.log.read.LogReader;
import io.vela.log.root.SealedLedger;
import io.vela.platform.DeadlineException;
import io.vela.storage.ledger.FencedException;
import io.vela.storage.ledger.LedgerTag;
import io.vela.testkit.Fault;
import io.vela.testkit.MemoryLedgerStore;
import io.vela.testkit.MemoryMetadataStore;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TopicLogTest {
    private LogRig rig;

    @BeforeEach
    void start() throws IOException {
        rig = LogRig.withSmallLedgers();
    }

    @AfterEach
    void stop() {
        rig.close();
    }

    @Test
    void aReadThatOutlastsItsDeadlineLeaksNothing() throws IOException {
        rig.append(5);
        rig.ledgerStore.faults().next(MemoryLedgerStore.Operation.READ, Fault.HANG);
        assertThatThrownBy(rig::crashAndReopen).isInstanceOf(DeadlineException.class);

        rig.ledgerStore.faults().heal();
        rig.simulation.runUntilIdle();
        assertThat(rig.ledgerStore.unreleasedBuffers()).isZero();
    }

    @Test
    void aFetchEndsWithTheLastEntryThatIsWanted() throws IOException {
        rig.append(9);
        OffsetSet wanted = new OffsetSet();
        LongStream.of(1, 3, 8).forEach(wanted::add);
        try (EntrySource source = rig.log.newReader(new LogReader.Limits(7, 1 << 20), () -> {})) {
            assertThat(rig.onLoop(() -> source.get(1, wanted) == null)).isTrue();
            rig.simulation.runUntilIdle();

            assertThat(rig.onLoop(() -> source.get(3, wanted) == null)).isFalse();
            assertThat(rig.onLoop(() -> source.get(4) == null)).isTrue();
            rig.simulation.runUntilIdle();
        }
    }

    @Test
    void positionsOnlyGrowAndMapToOffsetsAcrossRolloversAndCrashes() throws IOException {
        rig.append(25);
        rig.crashAndReopen();
        rig.append(7);

        assertThat(rig.confirmed).hasSize(32).isSorted().doesNotHaveDuplicates();
        assertThat(rig.readAll()).isEqualTo(IntStream.range(0, 32).boxed().toList());
        Ledgers ledgers = rig.log.ledgers();
        assertThat(ledgers.sealed())
                .extracting(ledger -> ledger.summary().entries())
                .containsExactly(10, 10, 5);
        for (int offset = 0; offset < 32; offset++) {
            Position position = rig.confirmed.get(offset);
            assertThat(ledgers.offsetOf(position.ledgerId(), position.entryId()))
                    .isEqualTo(offset);
            assertThat(ledgers.positionBefore(offset + 1L)).isEqualTo(position);
        }
        assertThat(ledgers.offsetAtOrAfter(Position.EARLIEST)).isZero();
        assertThat(ledgers.offsetAtOrAfter(new Position(rig.confirmed.get(0).ledgerId(), 999)))
                .isEqualTo(10);
        assertThat(ledgers.offsetAtOrAfter(Position.LATEST)).isEqualTo(32);
    }

    @Test
    void anOwnerThatWasReplacedConfirmsNothing() throws IOException {
        rig.append(3);
        TopicLog old = rig.log;
        rig.takeOver();

        rig.onLoop(() -> {
            old.append(new NewEntry(0, 1, 0, 0, Unpooled.buffer().writeInt(99)));
            return true;
        });
        rig.simulation.runUntilIdle();

        assertThat(rig.confirmed).hasSize(3);
        assertThat(rig.endings).singleElement().isInstanceOf(FencedException.class);
        assertThat(rig.readAll()).containsExactly(0, 1, 2);
    }

    @Test
    void aSearchByTimeSkipsNothingWhenProducersClocksDiffer() throws IOException {
        long[] times = new Random(5).longs(45, 0, 1000).toArray();
        Arrays.setAll(times, i -> times[i] + 30L * i);
        rig.append(times.length, 100, i -> times[i]);

        for (long time = 0; time < 2500; time += 37) {
            long wanted = time;
            int expected = IntStream.range(0, times.length)
                    .filter(i -> times[i] >= wanted)
                    .findFirst()
                    .orElse(times.length);
            assertThat(rig.await(() -> rig.log.search().byPublishTime(wanted))).isEqualTo(expected);
        }
    }

    @Test
    void brokerTimeNeverGoesBackWithTheClock() throws IOException {
        rig.append(1);
        long first = rig.await(() -> rig.log.search().headerAt(0)).brokerTimeMs();
        rig.simulation.shiftWallClock(-3_600_000);
        rig.crashAndReopen();
        rig.append(1);

        assertThat(rig.await(() -> rig.log.search().headerAt(1)).brokerTimeMs()).isEqualTo(first);
    }

    @Test
    void acksAreDurableWithinASecondAndAQuietTopicKeepsNoStateLog() throws IOException {
        rig.append(40);
        for (long offset = 1; offset < 40; offset += 2) {
            rig.change("s", new CursorChange.Acked(new long[] {offset}));
            rig.tick(1);
        }
        assertThat(rig.log.root().state().isInLedger()).isTrue();

        rig.crashAndReopen();
        rig.tick(40);

        assertThat(rig.ledgerStore.ledgers().values())
                .extracting(LedgerTag::kind)
                .doesNotContain(LedgerTag.Kind.STATE);
        rig.crashAndReopen();
        Cursor cursor = rig.log.state().cursors().get("s");
        assertThat(LongStream.range(0, 40)).allMatch(offset -> cursor.isAcked(offset) == (offset % 2 == 1));
    }

    @Test
    void aStoreThatHangsEndsTheLogInsteadOfHoldingSendsForEver() throws IOException {
        rig.append(1);
        rig.ledgerStore.faults().always(MemoryLedgerStore.Operation.APPEND, Fault.HANG);
        rig.append(1);
        rig.tick(65);

        assertThat(rig.confirmed).hasSize(1);
        assertThat(rig.endings).singleElement().isInstanceOf(DeadlineException.class);
    }

    @Test
    void aLedgerThatNoRootCameToListIsCollectedButOnlyOnceItsMakerIsGone() throws IOException {
        rig.ledgerStore.faults().next(MemoryLedgerStore.Operation.CREATE, Fault.LOSE_REPLY);
        rig.append(1);
        rig.run(rig.store::collectOrphans);
        assertThat(rig.ledgerStore.ledgers()).hasSize(1);

        rig.takeOver();
        rig.append(1);
        rig.run(rig.store::collectOrphans);

        assertThat(rig.ledgerStore.ledgers())
                .containsOnlyKeys(rig.log.root().current().locator());
    }

    @Test
    void messagesWhoseRootIsMissingAreNotCollected() throws IOException {
        rig.append(1);
        rig.run(() -> rig.metadata.deleteIfPresent(LogRig.NAME.rootKey()));
        rig.run(rig.store::collectOrphans);

        assertThat(rig.ledgerStore.ledgers()).hasSize(1);
    }

    @Test
    void aStateLogThatHangsEndsTheLog() throws IOException {
        rig.append(10);
        for (long offset = 0; offset < 6; offset++) {
            if (offset == 5) {
                rig.ledgerStore.faults().always(MemoryLedgerStore.Operation.APPEND, Fault.HANG);
            }
            rig.change("s", new CursorChange.AckedBelow(offset));
            rig.tick(1);
        }
        rig.tick(65);

        assertThat(rig.endings).singleElement().isInstanceOf(DeadlineException.class);
    }

    @Test
    void acksOfEntriesThatWereLostDoNotApplyToNewOnes() throws IOException {
        rig.append(3);
        rig.change("s", new CursorChange.Acked(new long[] {0, 4}));
        rig.await(() -> rig.log.sync().thenApply(durable -> true));

        rig.crashAndReopen();
        rig.await(() -> rig.log.sync().thenApply(durable -> true));
        rig.append(3);
        rig.crashAndReopen();

        assertThat(rig.log.state().cursors().get("s").backlog(6)).isEqualTo(5);
    }

    @Test
    void aLedgerAgesThoughTheClockIsSetBack() throws IOException {
        rig.append(1);
        rig.simulation.shiftWallClock(-86_400_000);
        rig.simulation.advance(5 * 3_600_000);
        rig.tick(2);

        assertThat(rig.log.ledgers().sealed()).hasSize(1);
    }

    @Test
    void searchesByBrokerTimeAndIndexWorkOnHotAndColdLedgers() throws IOException {
        List<Long> timesMs = new ArrayList<>();
        for (int i = 0; i < 25; i++) {
            rig.simulation.advance(100);
            timesMs.add(rig.simulation.nowMs());
            rig.append(1);
        }
        rig.setPolicy(new LogPolicy(LogPolicy.NEVER, LogPolicy.NEVER, 2000, LogPolicy.NEVER, 0));
        rig.tick(5);
        assertThat(rig.log.ledgers().sealed()).extracting(SealedLedger::isHot).containsExactly(false, true);

        for (int i = 0; i < 25; i++) {
            long offset = i;
            assertThat(rig.await(() -> rig.log.search().byBrokerTime(timesMs.get((int) offset))))
                    .isEqualTo(offset);
            assertThat(rig.await(() -> rig.log.search().byIndex(offset))).isEqualTo(offset);
        }
    }

    @Test
    void theDelayIndexComesBackFromItsCheckpointAndTheEntriesSince() throws IOException {
        long deliverAtMs = rig.simulation.nowMs() + 60_000;
        for (int round = 0; round < 2; round++) {
            rig.await(() -> rig.log.checkpoint().thenApply(durable -> true));
            rig.onLoop(() -> {
                rig.log.append(
                        new NewEntry(0, 1, 0, deliverAtMs, Unpooled.buffer().writeInt(0)));
                return true;
            });
            rig.append(12);
        }
        rig.crashAndReopen();
        rig.tick(55);
        assertThat(rig.log.delays().waiting().size()).isEqualTo(2);

        rig.tick(6);
        assertThat(rig.log.delays().waiting().isEmpty()).isTrue();
    }

    @Test
    void aCreationThatLandsAfterTheDeletionBringsBackNoUsedId() throws IOException {
        try (LogRig late = LogRig.withSmallLedgers()) {
            late.run(() -> late.store.delete(LogRig.NAME));
            late.metadata
                    .faults()
                    .next(MemoryMetadataStore.Operation.PUT, LogRig.NAME.rootKey()::equals, Fault.LAND_LATE);
            late.create();
            late.append(1);
            late.simulation.await(late.log.abandon());
            late.run(() -> late.store.delete(LogRig.NAME));

            late.heal();
            late.takeOver();
            late.append(1);

            assertThat(late.confirmed.get(1)).isGreaterThan(late.confirmed.get(0));
        }
    }
}
