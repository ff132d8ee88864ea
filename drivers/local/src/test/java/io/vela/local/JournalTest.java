package io.vela.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.vela.storage.ledger.LedgerEntry;
import io.vela.storage.ledger.LedgerStore;
import io.vela.storage.ledger.LedgerWriter;
import io.vela.testkit.Fault;
import io.vela.testkit.MemoryMetadataStore;
import io.vela.testkit.SimulatedDisk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JournalTest {
    private final Machine machine = new Machine(1);

    @AfterEach
    void close() {
        machine.close();
    }

    private int calls(SimulatedDisk.Operation operation) {
        return machine.disk.faults().calls(operation);
    }

    @Test
    void whateverIsWaitingGoesOutInOneWriteAndOneSyncWithoutDelay() throws IOException {
        machine.open();
        List<LedgerWriter> writers = List.of(machine.ledger(1, 100), machine.ledger(1, 100));
        int writes = calls(SimulatedDisk.Operation.WRITE);
        int syncs = calls(SimulatedDisk.Operation.SYNC);
        List<CompletableFuture<?>> appends = new ArrayList<>();
        for (int entry = 1; entry <= 500; entry++) {
            for (LedgerWriter writer : writers) {
                appends.add(writer.append(List.of(LedgerEntry.of(Entries.content(writer.locator(), entry, 100)))));
            }
        }
        machine.simulation.runUntilIdle();

        assertThat(appends).allMatch(CompletableFuture::isDone);
        assertThat(calls(SimulatedDisk.Operation.WRITE)).isEqualTo(writes + 1);
        assertThat(calls(SimulatedDisk.Operation.SYNC)).isEqualTo(syncs + 1);
        assertThat(machine.disk.usedBytes()).isLessThan(125_000);
        machine.assertHolds(writers.get(0), 501);
    }

    @Test
    void creatingALedgerCostsOneMetadataWriteAndNoFile() throws IOException {
        machine.open();
        int puts = machine.metadata.faults().calls(MemoryMetadataStore.Operation.PUT);
        machine.store.create(Entries.DATA);

        assertThat(machine.metadata.faults().calls(MemoryMetadataStore.Operation.PUT))
                .isEqualTo(puts + 1);
        assertThat(machine.logFiles()).isEmpty();
    }

    @Test
    void aFailedSyncStopsEveryWriteAndIsNeverTriedAgain() throws IOException {
        machine.open();
        LedgerWriter data = machine.ledger(3, 100);
        LedgerWriter state = machine.store.create(Entries.STATE);
        machine.disk.faults().next(SimulatedDisk.Operation.SYNC, Fault.FAIL_BEFORE);
        assertThatThrownBy(() -> Entries.append(machine.process, data, 3, 1, 100))
                .hasMessageContaining("could not be synced");
        assertThat(machine.store.hasStopped()).isTrue();
        int syncs = calls(SimulatedDisk.Operation.SYNC);

        assertThatThrownBy(() -> Entries.append(machine.process, state, 0, 1, 100))
                .hasMessageContaining("restart the server");
        assertThatThrownBy(() -> machine.store.create(Entries.DATA)).hasMessageContaining("Writes have stopped");
        machine.assertHolds(data, 3);
        machine.store.close();
        assertThat(calls(SimulatedDisk.Operation.SYNC)).isEqualTo(syncs);
        machine.open();
        machine.assertHolds(data, 3);
    }

    @Test
    void smallGroupsSeldomGrowTheFileAndASealedOneKeepsNoRunway() throws IOException {
        machine.open();
        int entries = 300;
        LedgerWriter writer = machine.ledger(1, 100);
        Path file = machine.logFiles().get(0);
        Set<Long> sizes = new HashSet<>();
        for (int entry = 1; entry < entries; entry++) {
            Entries.append(machine.process, writer, entry, 1, 100);
            sizes.add(machine.disk.files().get(file));
        }
        assertThat(sizes).hasSizeBetween(2, 12);

        machine.store.close();
        assertThat(machine.disk.files().get(file)).isLessThan((entries + 3L) * GroupHeader.PAGE_BYTES);
        machine.open();
        machine.assertHolds(writer, entries);
    }

    @Test
    void aWriteToAFullDiskFailsItsLedgerAndTheStoreGoesOn() throws IOException {
        machine.open();
        LedgerWriter unlucky = machine.ledger(2, 100);
        machine.disk.setCapacity(machine.disk.usedBytes() + 6000);
        assertThatThrownBy(() -> Entries.append(machine.process, unlucky, 2, 1, 20_000))
                .hasMessageContaining("No space left");
        machine.disk.setCapacity(1L << 30);

        assertThatThrownBy(() -> Entries.append(machine.process, unlucky, 3, 1, 1))
                .isInstanceOf(IOException.class);
        LedgerWriter next = machine.ledger(2, 100);
        machine.cutPower();
        machine.open();
        machine.assertHolds(unlucky, 2);
        machine.assertHolds(next, 2);
    }

    @Test
    void groupsThatFitOnTheDiskAreStoredThoughNoRunwayDoes() throws IOException {
        machine.open();
        LedgerWriter acks = machine.store.create(Entries.STATE);
        Entries.append(machine.process, acks, 0, 1, 300_000);
        int groups = 50;
        machine.disk.setCapacity(machine.disk.usedBytes() + (long) groups * GroupHeader.PAGE_BYTES);
        int writes = calls(SimulatedDisk.Operation.WRITE);

        Entries.append(machine.process, acks, 1, groups, 100);
        assertThat(calls(SimulatedDisk.Operation.WRITE) - writes)
                .as("one try for a runway, and its group again")
                .isEqualTo(groups + 2);
        machine.cutPower();
        machine.disk.setCapacity(1L << 30);
        machine.open();
        machine.assertHolds(acks, 1 + groups);
        assertThat(machine.disk.files().keySet())
                .noneMatch(path -> path.toString().endsWith(".torn"));
    }

    @Test
    void theRunwayComesBackOnceTheDiskHasRoom() throws IOException {
        machine.open();
        LedgerWriter writer = machine.ledger(1, 300_000);
        machine.disk.setCapacity(machine.disk.usedBytes() + GroupHeader.PAGE_BYTES);
        Entries.append(machine.process, writer, 1, 1, 100);
        machine.disk.setCapacity(1L << 30);
        int groups = 1 + Runway.MAX_BYTES / GroupHeader.PAGE_BYTES;
        Entries.append(machine.process, writer, 2, groups, 100);
        long usedBytes = machine.disk.usedBytes();

        Entries.append(machine.process, writer, 2 + groups, 10, 100);
        assertThat(machine.disk.usedBytes()).isEqualTo(usedBytes);
        machine.assertHolds(writer, 12 + groups);
    }

    @ParameterizedTest
    @CsvSource({"0.5, 0", "1, 1"})
    void sendsAreRefusedAtEitherLimitWhileAcksAndDeletionGoOn(String threshold, String reserveMb) throws IOException {
        machine.with(LocalSettings.DISK_USAGE_THRESHOLD, threshold).with(LocalSettings.DISK_RESERVE, reserveMb);
        machine.disk.setCapacity(2 << 20);
        machine.open();
        LedgerWriter data = machine.ledger(9, 100_000);
        assertThat(machine.store.hasRoomForData()).isTrue();
        Entries.append(machine.process, data, 9, 2, 100_000);
        assertThat(machine.store.hasRoomForData()).isFalse();

        Entries.append(machine.process, machine.store.create(Entries.STATE), 0, 5, 100);
        machine.store.delete(data.locator());
        machine.simulation.advance(2000);
        assertThat(machine.store.hasRoomForData()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(ints = {LedgerStore.MAX_ENTRY_BYTES + 1, 10, -100})
    void anEntryThatIsTooLargeOrLiesAboutItsSizeFailsWithAllBehindIt(int announcedBytes) throws IOException {
        machine.open();
        LedgerWriter writer = machine.ledger(1, 100);
        CompletableFuture<?> bad = writer.append(List.of(new LedgerEntry() {
            @Override
            public int storedSize() {
                return announcedBytes;
            }

            @Override
            public void writeTo(ByteBuf out) {
                out.writeZero(7);
            }
        }));

        assertThatThrownBy(() -> Entries.append(machine.process, writer, 2, 1, 1))
                .hasMessageContaining(announcedBytes + " bytes");
        assertThat(bad).isCompletedExceptionally();
        machine.assertHolds(writer, 1);
        machine.assertHolds(machine.ledger(1, 1), 1);
    }

    @Test
    void startUpReadsNoSealedFileAndReadersShareFewHandles() throws IOException {
        machine.with(LocalSettings.FILE_SIZE, "16K").open();
        LedgerWriter writer = machine.ledger(2 * OpenFiles.MAX_IDLE, 16_000);
        machine.store.close();
        int opens = calls(SimulatedDisk.Operation.OPEN);
        machine.open();
        assertThat(calls(SimulatedDisk.Operation.OPEN))
                .as("only the store file")
                .isEqualTo(opens + 1);

        machine.assertHolds(writer, 2 * OpenFiles.MAX_IDLE);
        assertThat(machine.disk.openFiles()).isEqualTo(OpenFiles.MAX_IDLE);
        machine.store.close();
        assertThat(machine.disk.openFiles()).isZero();
        assertThat(machine.allocator.metric().usedDirectMemory()).isZero();
    }

    @Test
    void aTrickleIsReadBackAcrossIndexPagesInFewCalls() throws IOException {
        machine.open();
        int entries = 2 * IndexPage.MAX_RUNS + 5;
        LedgerWriter writer = machine.ledger(entries, 100);
        machine.kill();
        machine.open();
        int reads = calls(SimulatedDisk.Operation.READ);

        machine.assertHolds(writer, entries);
        assertThat(calls(SimulatedDisk.Operation.READ) - reads).isLessThan(30);
    }
}
