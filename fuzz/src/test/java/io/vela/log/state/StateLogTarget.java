package io.vela.log.state;

import io.netty.buffer.Unpooled;
import io.vela.broker.publish.Deduplication;
import io.vela.broker.publish.SourceMarks;
import io.vela.broker.wire.MessageBody;
import io.vela.fuzz.Findings;
import io.vela.fuzz.Inputs;
import io.vela.fuzz.Target;
import io.vela.log.cursor.Cursor;
import io.vela.log.cursor.CursorChange;
import io.vela.log.cursor.OffsetSet;
import io.vela.log.delay.DelayIndex;
import io.vela.log.entry.Entry;
import io.vela.log.entry.EntryHeader;
import io.vela.log.entry.TransactionId;
import io.vela.log.root.RootRecords;
import io.vela.log.transaction.OpenTransactions;
import io.vela.platform.format.StoredFormat;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.pulsar.common.api.proto.MessageMetadata;

/** A topic's durable state: records and snapshots, the checkpoints in them, and the root that points to it all. */
public final class StateLogTarget implements Target {
    private enum Kind {
        RECORDS,
        ROOT,
        ROOT_PAGE,
        DELAYS,
        TRANSACTIONS,
        DEDUPLICATION,
        SOURCES
    }

    private static final TransactionId TRANSACTION = new TransactionId(0, 7);

    @Override
    public List<byte[]> validInputs() throws IOException {
        List<byte[]> inputs = new ArrayList<>();
        inputs.add(input(Kind.ROOT_PAGE, RootRecords.validPage()));
        for (long base : List.of(0L, Inputs.WIDE)) {
            List<StateRecord> journal = new ArrayList<>();
            TopicState state = stateWithEveryRecord(base, journal);
            inputs.add(input(Kind.RECORDS, StateEntries.encode(journal).get(0)));
            inputs.add(input(Kind.RECORDS, StateEntries.encode(state.snapshot()).get(0)));
            inputs.add(input(Kind.ROOT, RootRecords.validRoot(base)));
            inputs.add(input(Kind.DELAYS, checkpointOf(new DelayIndex(), 0, base)));
            inputs.add(input(Kind.DEDUPLICATION, checkpointOf(deduplication(), 0, base)));
            inputs.add(input(Kind.SOURCES, checkpointOf(new SourceMarks(), EntryHeader.REPLICA, base)));
            // Replaying an entry of a transaction would need a whole log.
            inputs.add(input(
                    Kind.TRANSACTIONS,
                    new StoredFormat("VTXN", 1)
                            .encode(out ->
                                    out.section(1, fields -> offsets(base).writeTo(TRANSACTION.writeTo(fields))))));
        }
        return inputs;
    }

    @Override
    public boolean accepts(byte[] input) throws IOException {
        byte[] record = Inputs.record(input);
        return Findings.isUndamaged(() -> {
            switch (Kind.values()[Inputs.kind(input, Kind.values().length)]) {
                case RECORDS -> readRecords(record);
                case ROOT -> RootRecords.readRoot(record);
                case ROOT_PAGE -> RootRecords.readPage(record);
                case DELAYS ->
                    restore(
                                    record,
                                    DelayIndex::new,
                                    index -> List.of(factsOf(index.waiting()), factsOf(index.guarded())))
                            .takeDue(Long.MAX_VALUE - 1);
                case TRANSACTIONS ->
                    restore(
                            record,
                            () -> new OpenTransactions(new TopicState(), null),
                            open -> open.ids().stream()
                                    .map(id -> List.of(id, open.firstOffsetOf(id)))
                                    .toList());
                case DEDUPLICATION -> restore(record, StateLogTarget::deduplication, StateLogTarget::textOf);
                case SOURCES -> restore(record, SourceMarks::new, StateLogTarget::textOf);
            }
        });
    }

    private static void readRecords(byte[] entry) throws IOException {
        TopicState state = Findings.readTwice(
                List.of(entry),
                StateLogTarget::replay,
                read -> StateEntries.encode(read.snapshot()),
                StateLogTarget::factsOf);
        state.cutAt(50);
        for (Cursor cursor :
                TopicState.ofExported(state.exportCursors()).cursors().values()) {
            Findings.require(cursor.backlog(50) >= 0 && cursor.backlog(50) <= 50, "A cursor lies outside its log");
        }
    }

    private static TopicState replay(List<byte[]> entries) throws IOException {
        TopicState state = new TopicState();
        for (byte[] entry : entries) {
            state.replay(Unpooled.wrappedBuffer(entry), "The input");
        }
        return state;
    }

    private static <P extends Projection> P restore(byte[] checkpoint, Supplier<P> empty, Function<P, ?> facts)
            throws IOException {
        return Findings.readTwice(
                List.of(checkpoint),
                parts -> {
                    P projection = empty.get();
                    for (byte[] part : parts) {
                        projection.restore(part);
                    }
                    return projection;
                },
                projection -> {
                    List<byte[]> parts = new ArrayList<>(projection.parts().values());
                    parts.add(projection.checkpoint());
                    parts.removeIf(part -> part.length == 0);
                    return parts;
                },
                facts);
    }

    private static List<Object> factsOf(TopicState state) {
        List<Object> facts = new ArrayList<>(List.of(factsOf(state.aborted()), state.settlements()));
        state.cursors().forEach((name, cursor) -> {
            facts.add(List.of(name, cursor.firstUnacked(), cursor.nextUnacked(0), cursor.properties()));
            cursor.snapshot()
                    .forEach(change ->
                            facts.add(change instanceof CursorChange.AckedSet set ? factsOf(set.offsets()) : change));
        });
        state.checkpointsStartingWith("")
                .forEach((name, checkpoint) -> facts.add(
                        List.of(name, checkpoint.coveredBelow(), HexFormat.of().formatHex(checkpoint.content()))));
        return facts;
    }

    private static List<Long> factsOf(OffsetSet set) {
        return List.of(set.size(), set.nextPresent(0), set.withRank(set.size() / 2));
    }

    private static String textOf(Projection projection) {
        return HexFormat.of().formatHex(projection.checkpoint());
    }

    /** Its settings matter only to a topic that runs. */
    private static Deduplication deduplication() {
        return new Deduplication(null, true);
    }

    private static TopicState stateWithEveryRecord(long base, List<StateRecord> journal) {
        TopicState state = new TopicState();
        state.journalTo(journal::add);
        state.openCursor("gone", base, Map.of());
        Cursor cursor = state.openCursor("s", base, Map.of("k", "v"));
        state.deleteCursor("gone");
        BitSet some = BitSet.valueOf(new long[] {5});
        List.of(
                        new CursorChange.Reset(base + 1),
                        new CursorChange.AckedBelow(base + 2),
                        new CursorChange.Acked(new long[] {base + 4, base + 2}),
                        new CursorChange.AckedSet(offsets(base)),
                        new CursorChange.AckedInBatch(base + 5, some),
                        new CursorChange.Redelivered(base + 6, 2),
                        new CursorChange.PropertiesSet(Map.of("a", "b")),
                        new CursorChange.AckPending(TRANSACTION, base + 3, some, true),
                        new CursorChange.PendingAcksEnded(TRANSACTION, true),
                        new CursorChange.AckPending(TRANSACTION, base + 7, some, false),
                        new CursorChange.ReadsCompacted(true),
                        new CursorChange.Replicated(true))
                .forEach(cursor::change);
        state.setCheckpoint("c", new Checkpoint(base, new byte[] {1}));
        state.setCheckpoint("d", new Checkpoint(base, new byte[] {2}));
        state.dropCheckpoint("c");
        state.abortEntries(offsets(base));
        state.settle(TRANSACTION, base);
        state.forgetSettlements();
        state.settle(TRANSACTION, base + 9);
        return state;
    }

    private static OffsetSet offsets(long base) {
        OffsetSet offsets = new OffsetSet();
        offsets.addRange(base + 20, base + 90);
        offsets.add(base + 70_000);
        offsets.add(base + 5_000_000);
        return offsets;
    }

    private static byte[] checkpointOf(Projection projection, int flags, long base) {
        for (int i = 0; i < 3; i++) {
            MessageMetadata metadata = new MessageMetadata()
                    .setProducerName("p" + i)
                    .setSequenceId(base + i)
                    .setPublishTime(base)
                    .setReplicatedFrom("c" + i);
            metadata.addProperty().setKey("__MSG_PROP_REPL_SOURCE_POSITION").setValue(base + ":" + i);
            if (i == 2) {
                metadata.setUuid("u").setChunkId(0).setNumChunksFromMsg(2);
            }
            EntryHeader header = new EntryHeader(flags, base, base + i, 1, base, base, base + 10 + i);
            projection.replay(new Entry(base + i, 1, i, header, MessageBody.of(metadata, new byte[1])));
        }
        return projection.checkpoint();
    }

    private static byte[] input(Kind kind, byte[] record) {
        return Inputs.of(kind.ordinal(), record);
    }
}
