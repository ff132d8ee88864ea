package io.vela.log.topic;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.Unpooled;
import io.vela.log.entry.TransactionId;
import io.vela.log.ledger.Ledgers;
import io.vela.log.ledger.NewEntry;
import io.vela.platform.format.DamagedDataException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class OpenTransactionsTest {
    private static final TransactionId FIRST = new TransactionId(0, 1);

    @Property(seed = "5", tries = 40)
    void whatIsOpenOrAbortedComesBackAfterACrash(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        Map<TransactionId, List<Long>> open = new HashMap<>();
        Set<Long> aborted = new TreeSet<>();
        long end = 0;
        try (LogRig rig = LogRig.withSmallLedgers()) {
            for (int step = 0; step < 80; step++) {
                // Ids come round again, as they do when a send is late.
                TransactionId id = new TransactionId(random.nextInt(2), (long) random.nextInt(3) << 40);
                switch (random.nextInt(10)) {
                    case 0 -> rig.await(() -> rig.log.checkpoint().thenApply(durable -> true));
                    case 1 -> {
                        rig.await(() -> rig.log.sync().thenApply(durable -> true));
                        rig.crashAndReopen();
                    }
                    case 2, 3, 4 -> {
                        boolean commit = random.nextBoolean();
                        rig.onLoop(() -> rig.log.transactions().end(id, commit));
                        aborted.addAll(commit ? List.of() : open.getOrDefault(id, List.of()));
                        open.remove(id);
                    }
                    default -> {
                        append(rig, id);
                        open.computeIfAbsent(id, unused -> new ArrayList<>()).add(end++);
                    }
                }

                Ledgers ledgers = rig.log.ledgers();
                assertThat(rig.log.transactions().ids()).isEqualTo(open.keySet());
                assertThat(ledgers.visibleEnd())
                        .isEqualTo(open.values().stream()
                                .mapToLong(offsets -> offsets.get(0))
                                .reduce(end, Math::min));
                assertThat(LongStream.range(0, end).filter(ledgers.aborted()::contains))
                        .containsExactlyElementsOf(aborted);
            }
        }
    }

    @Test
    void anyChangedByteOfACheckpointIsReportedAsDamage() throws IOException {
        try (LogRig rig = LogRig.withSmallLedgers()) {
            append(rig, FIRST);
            byte[] checkpoint = rig.log.transactions().checkpoint();

            for (int i = 0; i < checkpoint.length; i++) {
                byte[] damaged = checkpoint.clone();
                damaged[i] ^= 0x10;
                assertThatThrownBy(() -> rig.log.transactions().restore(damaged))
                        .isInstanceOf(DamagedDataException.class);
            }
        }
    }

    /** Recovery reads the cold copy, which no longer names the transaction. A later read may take the hot one. */
    @Test
    void anAbortThatOnlyTheColdCopyRemembersHidesTheHotCopyToo() throws IOException {
        try (LogRig rig = LogRig.withSmallLedgers(Map.of("managedLedgerDataReadPriority", "tiered-storage-first"))) {
            append(rig, FIRST);
            rig.onLoop(() -> rig.log.transactions().end(FIRST, false));
            rig.simulation.await(rig.requestOffload());
            rig.simulation.runUntilIdle();
            assertThat(rig.log.root().ledgers())
                    .singleElement()
                    .matches(ledger -> ledger.isHot() && ledger.cold() != null);

            for (int crash = 0; crash < 2; crash++) {
                rig.crashAndReopen();
                assertThat(rig.log.ledgers().storedOffsets().isEmpty()).isTrue();
                rig.await(() -> rig.log.checkpoint().thenApply(durable -> true));
            }
        }
    }

    @Test
    void anAbortIsRememberedUntilItsLedgerHasLeftTheRoot() throws IOException {
        try (LogRig rig = LogRig.withSmallLedgers()) {
            append(rig, FIRST);
            rig.onLoop(() -> rig.log.transactions().end(FIRST, false));
            rig.append(15);

            // The first two steps of a trim.
            Ledgers ledgers = rig.log.ledgers();
            rig.await(() -> {
                ledgers.hide(Set.of(ledgers.sealed().get(0).summary().id()));
                return rig.log.checkpoint().thenApply(durable -> true);
            });
            rig.crashAndReopen();

            assertThat(rig.log.ledgers().nextStored(0)).isEqualTo(1);
        }
    }

    private static void append(LogRig rig, TransactionId transaction) throws IOException {
        rig.onLoop(() -> {
            rig.log.append(
                    new NewEntry(0, 1, 1, 0, transaction, Unpooled.buffer().writeInt(0)));
            return true;
        });
        rig.simulation.runUntilIdle();
    }
}
