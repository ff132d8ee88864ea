package io.vela.broker.publish;

import static java.util.Objects.requireNonNull;

import io.vela.broker.wire.BrokerConfig;
import io.vela.broker.wire.MessageBody;
import io.vela.log.entry.Entry;
import io.vela.log.entry.EntryHeader;
import io.vela.log.root.SealedLedger;
import io.vela.log.state.Projection;
import io.vela.platform.format.DamagedDataException;
import io.vela.platform.format.StoredFormat;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.pulsar.common.api.proto.MessageMetadata;

/**
 * Remembers each producer's highest sequence id, so that what it sends again is stored once.
 *
 * <p>Checkpoint: {@code VDUP}, version 1, with a section 1 for each producer: name, sequence id, time last seen; and
 * an optional section 2 for each unfinished message: producer, sequence id, publish time, index of its last stored chunk.
 */
public final class Deduplication implements Projection {

    private static final StoredFormat FORMAT = new StoredFormat("VDUP", 1);
    private static final int PRODUCER = 1;
    private static final int UNFINISHED = 2;

    private static final class Mark {
        /** Of the entries that are durable. */
        final Progress stored = new Progress();
        /** Of those that were handed to the log. */
        final Progress accepted = new Progress();

        long lastSeenMs;
        boolean connected;
    }

    private final BrokerConfig config;
    private final Map<String, Mark> marks = new LinkedHashMap<>();
    /** Whether it is the one for entries with the flag {@link EntryHeader#ONCE}, or for all others. */
    private final boolean always;

    private boolean active;

    public Deduplication(BrokerConfig config, boolean active) {
        this(config, false, active);
    }

    /** It is always on, and forgets only past the limit on producers: a function may be stopped for any time. */
    public static Deduplication always(BrokerConfig config) {
        return new Deduplication(config, true, true);
    }

    private Deduplication(BrokerConfig config, boolean always, boolean active) {
        this.config = config;
        this.always = always;
        this.active = active;
    }

    public void setActive(boolean wanted) {
        active = wanted;
        if (!wanted) {
            marks.clear();
        }
    }

    /** Says whether an entry is new, and if so counts it as on its way. */
    boolean admit(String producer, Sequence sequence) {
        if (!active) {
            return true;
        }
        Mark mark = markOf(producer);
        mark.connected = true;
        if (mark.accepted.covers(sequence)) {
            return false;
        }
        mark.accepted.advance(sequence);
        return true;
    }

    boolean coversOnlyPartOf(String producer, Sequence sequence) {
        Mark mark = marks.get(producer);
        return mark != null && sequence.first() <= mark.accepted.highest() && mark.accepted.highest() < sequence.last();
    }

    void onStored(String producer, Sequence sequence, long brokerTimeMs) {
        if (active) {
            Mark mark = markOf(producer);
            mark.stored.advance(sequence);
            mark.accepted.raiseTo(mark.stored.highest());
            mark.lastSeenMs = brokerTimeMs;
        }
    }

    /** Returns the last sequence id that is stored for the producer. */
    long onConnected(String producer) {
        Mark mark = marks.get(producer);
        if (mark == null) {
            return Progress.NO_SEQUENCE_ID;
        }
        mark.connected = true;
        return mark.stored.highest();
    }

    void onDisconnected(String producer, long nowMs) {
        Mark mark = marks.get(producer);
        if (mark != null) {
            mark.connected = false;
            mark.lastSeenMs = nowMs;
        }
    }

    /** Forgets the producers that have been gone too long, and then those beyond the limit. */
    void forgetOld(long nowMs) {
        if (marks.isEmpty()) {
            return;
        }
        marks.values()
                .removeIf(
                        mark -> !always && !mark.connected && nowMs - mark.lastSeenMs > config.deduplicationMemoryMs());
        marks.entrySet().stream()
                .filter(producer -> !producer.getValue().connected)
                .sorted(Comparator.comparingLong(producer -> producer.getValue().lastSeenMs))
                .limit(Math.max(0, marks.size() - config.maxDeduplicatedProducers()))
                .map(Map.Entry::getKey)
                .toList()
                .forEach(marks::remove);
    }

    /** Starts the producers' time of grace afresh: while the topic was not loaded, they could not have come back. */
    void onLoaded(long nowMs) {
        marks.values()
                .forEach(mark ->
                        mark.lastSeenMs = Math.max(mark.lastSeenMs, nowMs - config.deduplicationMemoryMs() / 2));
    }

    @Override
    public String name() {
        return always ? "once" : "deduplication";
    }

    @Override
    public boolean isActive() {
        return active;
    }

    @Override
    public boolean coversHistory() {
        return always;
    }

    /** Only a restored log has entries beyond its checkpoints that are cold alone, and its functions are deployed anew. */
    @Override
    public boolean needs(SealedLedger ledger, long nowMs) {
        return !always || ledger.isHot();
    }

    @Override
    public void restore(byte[] checkpoint) throws DamagedDataException {
        FORMAT.open(checkpoint, "The deduplication checkpoint").sections((tag, fields) -> {
            if (tag == PRODUCER) {
                String producer = fields.text();
                long stored = fields.signed();
                recover(producer, new Sequence(stored, stored), fields.number());
            } else if (tag == UNFINISHED) {
                String producer = fields.text();
                long id = fields.signed();
                Sequence.Chunk chunk = new Sequence.Chunk(fields.signed(), (int) fields.signed(), false);
                recover(producer, new Sequence(id, id, chunk), markOf(producer).lastSeenMs);
            }
            return tag == PRODUCER || tag == UNFINISHED;
        });
    }

    @Override
    public void replay(Entry entry) {
        if (entry.header().has(EntryHeader.REPLICA) || entry.header().has(EntryHeader.ONCE) != always) {
            return;
        }
        MessageMetadata metadata = new MessageMetadata();
        MessageBody.parse(entry.body(), metadata);
        recover(
                metadata.getProducerName(),
                Sequence.of(metadata),
                entry.header().brokerTimeMs());
    }

    @Override
    public byte[] checkpoint() {
        if (always && marks.isEmpty()) {
            return new byte[0];
        }
        return FORMAT.encode(out -> marks.forEach((producer, mark) -> {
            out.section(
                    PRODUCER,
                    fields ->
                            fields.text(producer).signed(mark.stored.highest()).number(mark.lastSeenMs));
            for (Sequence part : mark.stored.unfinished()) {
                Sequence.Chunk chunk = requireNonNull(part.chunk());
                out.optionalSection(
                        UNFINISHED,
                        fields -> fields.text(producer)
                                .signed(part.first())
                                .signed(chunk.publishTimeMs())
                                .signed(chunk.index()));
            }
        }));
    }

    private void recover(String producer, Sequence sequence, long brokerTimeMs) {
        markOf(producer).accepted.advance(sequence);
        onStored(producer, sequence, brokerTimeMs);
    }

    private Mark markOf(String producer) {
        return marks.computeIfAbsent(producer, unused -> new Mark());
    }
}
