package io.vela.log.root;

import io.vela.fuzz.Findings;
import io.vela.storage.metadata.MetadataStore;
import io.vela.storage.object.BucketOptions;
import io.vela.testkit.MemoryMetadataStore;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/** Makes and reads root records and their pages, for targets in other packages. */
public final class RootRecords {
    private static final StatePointer NO_STATE = StatePointer.inLedger(0);
    private static final String FIRST_PAGE = "root/one.100000000";

    private RootRecords() {}

    /** Ledgers with cold copies, whose numbers start at {@code base}. */
    public static List<SealedLedger> ledgers(long base, int count) {
        return LongStream.range(0, count)
                .mapToObj(i -> new SealedLedger(
                        new LedgerSummary(base + i, base + 2 * i, 2, base + 3 * i, 3, base + 99, base, base, base),
                        Root.NO_LOCATOR,
                        new ColdCopy(new ObjectName(i % 2 == 0 ? "b" : "c", "t/" + i), base + 200, 50, base, base)))
                .toList();
    }

    public static byte[] validRoot(long base) {
        ObjectName folder = new ObjectName("b", "t/");
        Root root = Root.initial("one", base + 2, Map.of("k", "v")).changed(draft -> {
            draft.ledgers.addAll(ledgers(base, 2));
            draft.state = StatePointer.inRoot(new byte[] {1, 2});
            draft.deadLocators.add(base);
            draft.offload = OffloadState.NONE.writingTo(folder).uploading(new ObjectName("b", "t/2"));
            draft.reachBucket("b", new BucketOptions(Map.of("region", "r")));
            draft.offloadRequest = base + 1;
            draft.origin = new Origin(folder, false, base);
            draft.access = new WriteAccess(base, true);
            draft.view = new ViewState(base, 1, base, base, base + 1);
        });
        return new RootRecord(root, List.of(base), base).encode();
    }

    public static void readRoot(byte[] stored) throws IOException {
        Findings.readTwice(
                stored,
                bytes -> RootRecord.decode(bytes, "root"),
                RootRecord::encode,
                record -> List.of(
                        record.head().changed(draft -> draft.state = NO_STATE),
                        record.head().state().locator(),
                        ByteBuffer.wrap(record.head().state().snapshot()),
                        record.pageIds(),
                        record.writeToken()));
    }

    public static byte[] validPage() throws IOException {
        MemoryMetadataStore metadata = new MemoryMetadataStore();
        new LedgerPages(metadata, "root", "one")
                .paginate(rootOf(ledgers(0, LedgerPages.LEDGERS_PER_PAGE + 1)), List.of());
        return metadata.peek(FIRST_PAGE).orElseThrow().value();
    }

    /** Also does what the next change of the root would. */
    public static void readPage(byte[] stored) throws IOException {
        MemoryMetadataStore metadata = new MemoryMetadataStore();
        metadata.put(FIRST_PAGE, stored, MetadataStore.ABSENT);
        LedgerPages pages = new LedgerPages(metadata, "root", "one");
        List<LedgerPages.Page> read = pages.read(List.of(1L << Integer.SIZE)).orElseThrow();
        List<LedgerPages.Page> next =
                pages.paginate(rootOf(read.get(0).ledgers()).changed(draft -> draft.epoch++), read);
        Findings.require(next.equals(read), "A page that has not changed was not kept");
    }

    private static Root rootOf(List<SealedLedger> ledgers) {
        return Root.initial("one", 0, Map.of()).changed(draft -> draft.ledgers.addAll(ledgers));
    }
}
