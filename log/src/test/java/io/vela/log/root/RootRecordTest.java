package io.vela.log.root;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.vela.platform.format.Checksums;
import io.vela.platform.format.DamagedDataException;
import io.vela.platform.format.StoredFormat;
import io.vela.storage.object.BucketOptions;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.LongSupplier;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class RootRecordTest {
    @Property(seed = "1", tries = 200)
    void aRecordSurvives(@ForAll long seed, @ForAll String text) throws IOException {
        RootRecord record = randomRecord(new Random(seed), text);
        assertThat(RootRecord.decode(record.encode(), "key"))
                .usingRecursiveComparison()
                .isEqualTo(record);
    }

    @Property(seed = "1", tries = 1000)
    void aChangedByteIsDamageAndBehindAValidChecksumStillNoCrash(@ForAll long seed) {
        Random random = new Random(seed);
        byte[] bytes = randomRecord(random, "text").encode();
        int checked = bytes.length - Integer.BYTES;
        bytes[random.nextInt(checked)] ^= (byte) (1 + random.nextInt(255));
        assertThatThrownBy(() -> RootRecord.decode(bytes, "key")).isInstanceOf(DamagedDataException.class);

        ByteBuf resealed = Unpooled.wrappedBuffer(bytes);
        resealed.setInt(checked, Checksums.crc32c(resealed, 0, checked));
        try {
            assertThat(RootRecord.decode(bytes, "key").head().incarnation()).isNotEmpty();
        } catch (DamagedDataException e) {
            assertThat(e).hasMessageContaining("The root record key");
        }
    }

    @Test
    void aRecordWithoutItsIdentityIsDamage() {
        byte[] hollow = new StoredFormat("VROT", 1).encode(out -> {});
        assertThatThrownBy(() -> RootRecord.decode(hollow, "key")).hasMessageContaining("lacks its identity");
    }

    @Test
    void ledgersOutOfOrderAreDamage() {
        SealedLedger ledger = new SealedLedger(new LedgerSummary(7, 0, 1, 1, 0, 1, 0, 0, 0), 1, null);
        Root root = Root.initial("i", 8, Map.of()).changed(draft -> draft.ledgers.addAll(List.of(ledger, ledger)));
        assertThatThrownBy(() -> RootRecord.decode(new RootRecord(root, List.of(), 1).encode(), "key"))
                .isInstanceOf(DamagedDataException.class)
                .hasMessageContaining("out of order");
    }

    private static RootRecord randomRecord(Random random, String text) {
        LongSupplier number = () -> random.nextLong() >>> (1 + random.nextInt(63));
        Root root = Root.initial("i" + text, number.getAsLong(), Map.of(text, text))
                .changed(draft -> {
                    draft.epoch = number.getAsLong();
                    draft.access = new WriteAccess(random.nextInt(3) - 1L, random.nextBoolean());
                    draft.deleting = random.nextBoolean();
                    draft.nextDueMs = number.getAsLong();
                    draft.state = random.nextBoolean()
                            ? StatePointer.inLedger(number.getAsLong())
                            : StatePointer.inRoot(text.getBytes(UTF_8));
                    draft.offloadRequest = random.nextBoolean() ? 0 : number.getAsLong();
                    draft.manifestDigest = random.nextBoolean() ? 0 : random.nextLong();
                    draft.origin = random.nextBoolean()
                            ? null
                            : new Origin(new ObjectName(text, "f/"), random.nextBoolean(), number.getAsLong());
                    long id = -1;
                    for (int left = random.nextInt(4); left > 0; left--) {
                        draft.reachBucket(text + left, new BucketOptions(Map.of("key", text, "k" + text, "")));
                        long[] n = LongStream.generate(number).limit(9).toArray();
                        id += 1 + n[0] / 4;
                        LedgerSummary summary = new LedgerSummary(id, n[1], left, n[2], n[3], n[4], n[5], n[6], -n[7]);
                        SealedLedger ledger = new SealedLedger(summary, n[8], null);
                        ColdCopy cold = new ColdCopy(
                                new ObjectName("bucket", text), Math.max(n[1], left), left, n[2], random.nextLong());
                        draft.ledgers.add(
                                random.nextBoolean()
                                        ? ledger
                                        : ledger.withColdCopy(cold).withoutHotCopy());
                        draft.deadLocators.add(number.getAsLong());
                        draft.current = new CurrentLedger(n[0], n[1], n[2], n[3], n[4]);
                        draft.offload = draft.offload.afterTrimming(List.of(cold.segment()));
                    }
                });
        return new RootRecord(root, List.of(number.getAsLong()), random.nextLong());
    }
}
