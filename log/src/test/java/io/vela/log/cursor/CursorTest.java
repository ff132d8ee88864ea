package io.vela.log.cursor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.vela.platform.format.DamagedDataException;
import io.vela.platform.format.FieldReader;
import io.vela.platform.format.FieldWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** Checks cursors and their sets against plain collections. */
class CursorTest {
    /** Offsets around a boundary between two bitmaps, and far beyond what an int holds. */
    private static final long BASE = (1L << 40) - 100;

    private static final int SPREAD = 200;

    @Test
    void aRunThatPassesTheEndOfItsContainerIsDamage() {
        // One container with one run, from 0xFFEC and 0x47 long.
        byte[] bitmap = HexFormat.of().parseHex("3b30000001" + "00004600" + "0100" + "ecff4600");
        ByteBuf stored = Unpooled.buffer();
        new FieldWriter(stored).number(1).number(0).bytes(bitmap);

        assertThatThrownBy(() -> OffsetSet.readFrom(new FieldReader(stored, "a set")))
                .isInstanceOf(DamagedDataException.class)
                .hasMessageContaining("out of its range");
    }

    @Property(seed = "1", tries = 200)
    void anOffsetSetBehavesLikeASortedSet(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        OffsetSet set = new OffsetSet();
        TreeSet<Long> model = new TreeSet<>();
        for (int step = 0; step < 500; step++) {
            long offset = BASE + random.nextInt(SPREAD);
            int choice = random.nextInt(100);
            if (choice < 85) {
                set.add(offset);
                model.add(offset);
            } else if (choice < 99) {
                set.remove(offset);
                model.remove(offset);
            } else if (random.nextBoolean()) {
                set.removeFrom(offset);
                model.tailSet(offset).clear();
            } else {
                set.removeBelow(offset);
                model.headSet(offset).clear();
            }
        }
        ByteBuf stored = Unpooled.buffer();
        set.writeTo(new FieldWriter(stored));
        OffsetSet read = OffsetSet.readFrom(new FieldReader(stored, "a set"));

        assertThat(read.size()).isEqualTo(model.size());
        assertThat(LongStream.range(0, model.size()).mapToObj(read::withRank)).containsExactlyElementsOf(model);
        assertThat(read.withRank(model.size())).isEqualTo(OffsetSet.NONE);
        for (long offset = BASE - 1; offset <= BASE + SPREAD; offset++) {
            assertThat(read.nextPresent(offset))
                    .isEqualTo(Objects.requireNonNullElse(model.ceiling(offset), OffsetSet.NONE));
            assertThat(read.nextAbsent(offset)).isEqualTo(firstAbsent(model, offset));
            assertThat(read.previousAbsent(offset))
                    .isEqualTo(LongStream.iterate(offset, below -> below - 1)
                            .filter(below -> !model.contains(below))
                            .findFirst()
                            .orElseThrow());
            long to = offset + random.nextInt(20);
            OffsetSet part = read.within(offset, to);
            assertThat(LongStream.range(0, part.size()).mapToObj(part::withRank))
                    .containsExactlyElementsOf(model.subSet(offset, to));
        }
    }

    @Test
    void nothingIsAbsentBelowARunFromZero() {
        OffsetSet set = new OffsetSet();
        set.addRange(0, 5_000_000);

        assertThat(set.previousAbsent(4_999_999)).isEqualTo(-1);
    }

    @Property(seed = "2", tries = 200)
    void journalAndSnapshotBothRebuildWhatWasAcked(@ForAll long seed) {
        Random random = new Random(seed);
        List<CursorChange> journal = new ArrayList<>();
        Cursor cursor = new Cursor(BASE, Map.of(), journal::add);
        Set<Long> acked = new HashSet<>();
        Map<Long, Set<Integer>> ackedIndexes = new HashMap<>();
        for (int step = 0; step < 300; step++) {
            long offset = BASE + random.nextInt(SPREAD);
            int choice = random.nextInt(100);
            if (choice < 40) {
                cursor.change(new CursorChange.Acked(new long[] {offset}));
                acked.add(offset);
            } else if (choice < 99) {
                int index = random.nextInt(2);
                cursor.change(new CursorChange.AckedInBatch(offset, BitSet.valueOf(new long[] {index == 0 ? 2 : 1})));
                ackedIndexes.computeIfAbsent(offset, unused -> new HashSet<>()).add(index);
                if (ackedIndexes.get(offset).size() == 2) {
                    acked.add(offset);
                }
            } else {
                cursor.change(new CursorChange.AckedBelow(offset));
                LongStream.range(BASE, offset).forEach(acked::add);
            }
        }
        Cursor replayed = Cursor.inMemory(BASE, Map.of());
        journal.forEach(replayed::apply);
        Cursor restored = Cursor.inMemory(cursor.firstUnacked(), Map.of());
        cursor.snapshot().forEach(restored::apply);

        for (Cursor each : List.of(cursor, replayed, restored)) {
            assertThat(each.firstUnacked()).isEqualTo(firstAbsent(acked, BASE));
            assertThat(each.backlog(BASE + SPREAD)).isEqualTo(SPREAD - acked.size());
            for (long offset = BASE; offset < BASE + SPREAD; offset++) {
                assertThat(each.isAcked(offset)).isEqualTo(acked.contains(offset));
                assertThat(each.unackedInBatch(offset) != null)
                        .isEqualTo(!acked.contains(offset) && ackedIndexes.containsKey(offset));
            }
        }
    }

    private static long firstAbsent(Set<Long> members, long from) {
        return LongStream.iterate(from, offset -> offset + 1)
                .filter(offset -> !members.contains(offset))
                .findFirst()
                .orElseThrow();
    }
}
