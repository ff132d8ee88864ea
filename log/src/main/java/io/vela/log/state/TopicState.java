package io.vela.log.state;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.vela.log.LogName;
import io.vela.log.cursor.Cursor;
import io.vela.log.cursor.CursorChange;
import io.vela.log.cursor.OffsetSet;
import io.vela.log.entry.TransactionId;
import io.vela.log.root.StatePointer;
import io.vela.log.state.StateRecord.CheckpointDropped;
import io.vela.log.state.StateRecord.CheckpointSet;
import io.vela.log.state.StateRecord.CursorChanged;
import io.vela.log.state.StateRecord.CursorDeleted;
import io.vela.log.state.StateRecord.CursorOpened;
import io.vela.log.state.StateRecord.EntriesAborted;
import io.vela.log.state.StateRecord.SettlementsForgotten;
import io.vela.log.state.StateRecord.TransactionSettled;
import io.vela.log.tenure.LogServices;
import io.vela.platform.format.DamagedDataException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A topic's durable cursors, checkpoints and outcomes of transactions, as its state records make them. A change shows at once, and is durable when
 * {@link StateLog#sync} says so.
 */
public final class TopicState {
    private record Named(String name, Cursor cursor) {}

    private final Map<Integer, Named> cursorsById = new TreeMap<>();
    private final Map<String, Cursor> cursors = new TreeMap<>();
    private final TreeMap<String, Checkpoint> checkpoints = new TreeMap<>();
    private final OffsetSet aborted = new OffsetSet();
    private final Map<TransactionId, Long> settlements = new LinkedHashMap<>(0);
    private Consumer<StateRecord> journal = record -> {};
    private int nextCursorId;
    private boolean repaired;
    private long changes;
    private long rewinds;

    /** Rebuilds the state that a root points to, and fences whoever wrote it. It blocks. */
    public static TopicState recover(LogServices services, LogName name, StatePointer pointer) throws IOException {
        TopicState state = new TopicState();
        String source = "The state log of " + name;
        if (pointer.snapshot().length > 0) {
            state.replay(Unpooled.wrappedBuffer(pointer.snapshot()), source);
        }
        int entries = pointer.isInLedger()
                ? services.ledgerStore().seal(pointer.locator()).entries()
                : 0;
        for (int next = 0; next < entries; ) {
            List<ByteBuf> read = services.awaitRead(
                    services.ledgerStore().read(pointer.locator(), next, entries - next, 4 << 20),
                    ByteBuf::release,
                    source);
            try {
                for (ByteBuf entry : read) {
                    state.replay(entry, source);
                }
            } finally {
                read.forEach(ByteBuf::release);
            }
            next += read.size();
        }
        return state;
    }

    /** By name. */
    public Map<String, Cursor> cursors() {
        return Collections.unmodifiableMap(cursors);
    }

    public Cursor openCursor(String name, long firstUnacked, Map<String, String> properties) {
        record(new CursorOpened(nextCursorId, name, firstUnacked, properties));
        return requireNonNull(cursors.get(name));
    }

    public void deleteCursor(String name) {
        cursorsById.entrySet().stream()
                .filter(entry -> entry.getValue().name.equals(name))
                .map(Map.Entry::getKey)
                .findFirst()
                .ifPresent(id -> record(new CursorDeleted(id)));
    }

    public @Nullable Checkpoint checkpoint(String name) {
        return checkpoints.get(name);
    }

    public Map<String, Checkpoint> checkpointsStartingWith(String prefix) {
        return Collections.unmodifiableMap(checkpoints.subMap(prefix, prefix + Character.MAX_VALUE));
    }

    /** A number that grows with every change. */
    public long changes() {
        return changes;
    }

    /** A number that grows whenever a cursor is made, moved by a seek or deleted. */
    public long rewinds() {
        return rewinds;
    }

    public void setCheckpoint(String name, Checkpoint checkpoint) {
        record(new CheckpointSet(name, checkpoint));
    }

    public void dropCheckpoint(String name) {
        if (checkpoints.containsKey(name)) {
            record(new CheckpointDropped(name));
        }
    }

    /** The entries of aborted transactions. What follows from the log itself may be added or removed without a record. */
    public OffsetSet aborted() {
        return aborted;
    }

    public void abortEntries(OffsetSet offsets) {
        offsets.split().forEach(part -> record(new EntriesAborted(part)));
    }

    /** For each transaction that has ended since the last checkpoint, where the log ended then. */
    public Map<TransactionId, Long> settlements() {
        return Collections.unmodifiableMap(settlements);
    }

    public void settle(TransactionId transaction, long belowOffset) {
        record(new TransactionSettled(transaction, belowOffset));
    }

    public void forgetSettlements() {
        if (!settlements.isEmpty()) {
            record(new SettlementsForgotten());
        }
    }

    /** Makes a record that changes nothing, so that the next sync has to write. */
    public void touch() {
        journal.accept(new CheckpointDropped(""));
    }

    /**
     * Forgets what is known of entries from an offset on, because the log has lost them and their offsets will be used
     * again. It is for recovery, and says whether there was anything.
     */
    public boolean cutAt(long endOffset) {
        cursors.values().forEach(cursor -> repaired |= cursor.cutAt(endOffset));
        repaired |= aborted.nextPresent(endOffset) != OffsetSet.NONE;
        aborted.removeFrom(endOffset);
        settlements.replaceAll((transaction, belowOffset) -> {
            repaired |= belowOffset > endOffset;
            return Math.min(endOffset, belowOffset);
        });
        checkpoints.replaceAll((name, checkpoint) -> {
            repaired |= checkpoint.coveredBelow() > endOffset;
            return new Checkpoint(Math.min(endOffset, checkpoint.coveredBelow()), checkpoint.content());
        });
        return repaired;
    }

    /** Whether it differs from what is stored, though nothing was journalled. */
    boolean isRepaired() {
        return repaired;
    }

    /** The cursors alone, as entries of a state log. Pending acks are left out: nobody would decide them elsewhere. */
    public List<byte[]> exportCursors() {
        List<StateRecord> records = cursorRecords();
        records.removeIf(record ->
                record instanceof CursorChanged changed && changed.change() instanceof CursorChange.AckPending);
        return StateEntries.encode(records);
    }

    /** Exported cursors as they would be if the log ended at an offset. */
    public static List<byte[]> cursorsCutAt(List<byte[]> exported, long endOffset) throws DamagedDataException {
        TopicState state = ofExported(exported);
        state.cutAt(endOffset);
        return state.exportCursors();
    }

    /** The reverse of {@link #exportCursors}. */
    public static TopicState ofExported(List<byte[]> exported) throws DamagedDataException {
        TopicState state = new TopicState();
        for (byte[] entry : exported) {
            state.replay(Unpooled.wrappedBuffer(entry), "The cursors of a manifest");
        }
        return state;
    }

    void journalTo(Consumer<StateRecord> newJournal) {
        journal = newJournal;
    }

    /** The records that rebuild this state from nothing. */
    List<StateRecord> snapshot() {
        List<StateRecord> records = cursorRecords();
        checkpoints.forEach((name, checkpoint) -> records.add(new CheckpointSet(name, checkpoint)));
        aborted.split().forEach(part -> records.add(new EntriesAborted(part)));
        settlements.forEach(
                (transaction, belowOffset) -> records.add(new TransactionSettled(transaction, belowOffset)));
        return records;
    }

    void replay(ByteBuf entry, String source) throws DamagedDataException {
        StateEntries.decode(entry, source).forEach(this::apply);
    }

    private List<StateRecord> cursorRecords() {
        List<StateRecord> records = new ArrayList<>();
        cursorsById.forEach((id, named) -> {
            records.add(new CursorOpened(id, named.name, named.cursor.firstUnacked(), named.cursor.properties()));
            named.cursor.snapshot().forEach(change -> records.add(new CursorChanged(change, id)));
        });
        return records;
    }

    private void record(StateRecord record) {
        apply(record);
        onChanged(record);
    }

    private void onChanged(StateRecord record) {
        changes++;
        if (record instanceof CursorOpened
                || record instanceof CursorDeleted
                || (record instanceof CursorChanged changed && changed.change() instanceof CursorChange.Reset)) {
            rewinds++;
        }
        journal.accept(record);
    }

    private void apply(StateRecord record) {
        if (record instanceof CursorChanged changed) {
            Named named = cursorsById.get(changed.cursorId());
            if (named != null) {
                named.cursor.apply(changed.change());
            }
        } else if (record instanceof CursorOpened opened) {
            int id = opened.cursorId();
            Cursor cursor = new Cursor(
                    opened.firstUnacked(), opened.properties(), change -> onChanged(new CursorChanged(change, id)));
            apply(new CursorDeleted(id));
            if (cursors.containsKey(opened.name())) {
                cursorsById.values().removeIf(named -> named.name.equals(opened.name()));
            }
            cursorsById.put(id, new Named(opened.name(), cursor));
            cursors.put(opened.name(), cursor);
            nextCursorId = Math.max(nextCursorId, id + 1);
        } else if (record instanceof CursorDeleted deleted) {
            Named named = cursorsById.remove(deleted.cursorId());
            if (named != null) {
                cursors.remove(named.name);
            }
        } else if (record instanceof CheckpointSet set) {
            checkpoints.put(set.name(), set.checkpoint());
        } else if (record instanceof EntriesAborted entries) {
            aborted.addAll(entries.offsets());
        } else if (record instanceof TransactionSettled settled) {
            settlements.put(settled.transaction(), settled.belowOffset());
        } else if (record instanceof SettlementsForgotten) {
            settlements.clear();
        } else {
            checkpoints.remove(((CheckpointDropped) record).name());
        }
    }
}
