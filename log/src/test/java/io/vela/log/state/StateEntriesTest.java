package io.vela.log.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.Unpooled;
import io.vela.log.cursor.Cursor;
import io.vela.log.cursor.CursorChange;
import io.vela.log.cursor.OffsetSet;
import io.vela.log.entry.TransactionId;
import io.vela.platform.format.DamagedDataException;
import io.vela.platform.format.StoredFormat;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class StateEntriesTest {
    @Property(seed = "3", tries = 100)
    void whatIsJournalledOrSnapshottedIsWhatComesBack(@ForAll long seed) throws IOException {
        List<StateRecord> journal = new ArrayList<>();
        TopicState state = randomState(new Random(seed), journal);
        List<byte[]> snapshot = StateEntries.encode(state.snapshot());

        for (List<byte[]> entries : List.of(StateEntries.encode(journal), snapshot)) {
            TopicState recovered = new TopicState();
            for (byte[] entry : entries) {
                recovered.replay(Unpooled.wrappedBuffer(entry), "a test's entry");
            }
            assertThat(recovered.cursors().keySet()).isEqualTo(state.cursors().keySet());
            assertThat(recovered.settlements()).isEqualTo(state.settlements());
            assertThat(recovered.aborted().size()).isEqualTo(state.aborted().size());
            state.cursors()
                    .forEach((name, cursor) -> cursor.pending()
                            .transactions()
                            .forEach(transaction -> assertThat(recovered
                                            .cursors()
                                            .get(name)
                                            .pending()
                                            .of(transaction))
                                    .isEqualTo(cursor.pending().of(transaction))));
            assertThat(StateEntries.encode(recovered.snapshot())).containsExactlyElementsOf(snapshot);
        }
    }

    @Property(seed = "4", tries = 500)
    void anyChangedByteIsReportedAsDamage(@ForAll long seed) {
        Random random = new Random(seed);
        List<StateRecord> journal = new ArrayList<>();
        randomState(random, journal);
        byte[] entry = StateEntries.encode(journal).get(0);
        entry[random.nextInt(entry.length)] ^= (byte) (1 + random.nextInt(255));

        assertThatThrownBy(() -> StateEntries.decode(Unpooled.wrappedBuffer(entry), "The entry"))
                .isInstanceOf(DamagedDataException.class)
                .hasMessageStartingWith("The entry is damaged");
    }

    @Test
    void aRecordOfALaterReleaseIsRefused() {
        byte[] entry = new StoredFormat("VSTA", 1).encode(out -> out.section(999, fields -> fields.number(1)));

        assertThatThrownBy(() -> StateEntries.decode(Unpooled.wrappedBuffer(entry), "The entry"))
                .hasMessageContaining("section 999");
    }

    @Test
    void impossibleOffsetsAreDamage() {
        OffsetSet negative = new OffsetSet();
        negative.add(-1);
        for (StateRecord record : List.of(
                new StateRecord.EntriesAborted(negative),
                new StateRecord.CursorOpened(0, "s", -1, Map.of()),
                new StateRecord.CursorChanged(new CursorChange.Reset(-1), 0))) {
            assertThatThrownBy(() -> TopicState.ofExported(StateEntries.encode(List.of(record))))
                    .isInstanceOf(DamagedDataException.class);
        }
    }

    @Test
    void aCursorReplacesAnyWithItsIdOrItsName() throws IOException {
        TopicState state = TopicState.ofExported(StateEntries.encode(List.of(
                new StateRecord.CursorOpened(1, "a", 1, Map.of()),
                new StateRecord.CursorOpened(1, "b", 2, Map.of()),
                new StateRecord.CursorOpened(0, "b", 3, Map.of()))));
        assertThat(state.cursors()).containsOnlyKeys("b");
        assertThat(state.snapshot()).containsExactly(new StateRecord.CursorOpened(0, "b", 3, Map.of()));
    }

    private static TopicState randomState(Random random, List<StateRecord> journal) {
        TopicState state = new TopicState();
        state.journalTo(journal::add);
        for (int step = 0; step < 200; step++) {
            String name = "s\u00e9" + random.nextInt(4);
            long offset = random.nextInt(100);
            Cursor cursor = state.cursors().get(name);
            if (cursor == null) {
                state.openCursor(name, offset, Map.of("step", "" + step));
                continue;
            }
            TransactionId transaction = new TransactionId(random.nextInt(2), (long) random.nextInt(3) << 40);
            switch (random.nextInt(28)) {
                case 0 -> state.deleteCursor(name);
                case 1 -> cursor.change(new CursorChange.Reset(offset));
                case 2 -> cursor.change(new CursorChange.AckedBelow(offset));
                case 3 -> cursor.change(new CursorChange.PropertiesSet(Map.of("k", name)));
                case 4 -> state.setCheckpoint(name, new Checkpoint(offset, new byte[] {(byte) step}));
                case 5 -> state.dropCheckpoint(name);
                case 6, 7 -> cursor.change(new CursorChange.Redelivered(offset, step));
                case 8, 9 ->
                    cursor.change(
                            new CursorChange.AckedInBatch(offset, BitSet.valueOf(new long[] {random.nextLong()})));
                case 10, 11, 12 ->
                    cursor.change(new CursorChange.AckPending(
                            transaction,
                            offset,
                            BitSet.valueOf(new long[] {random.nextInt(4)}),
                            random.nextInt(5) == 0));
                case 13, 14 -> cursor.change(new CursorChange.PendingAcksEnded(transaction, random.nextBoolean()));
                case 15 -> {
                    OffsetSet entries = new OffsetSet();
                    random.longs(3, 0, 1L << 24).forEach(entries::add);
                    state.abortEntries(entries);
                }
                case 16, 17 -> state.settle(transaction, offset);
                case 18 -> state.forgetSettlements();
                default ->
                    cursor.change(new CursorChange.Acked(random.longs(3, 0, 100).toArray()));
            }
        }
        return state;
    }
}
