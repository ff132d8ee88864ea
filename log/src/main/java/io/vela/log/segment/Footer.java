package io.vela.log.segment;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.vela.log.LogName;
import io.vela.log.root.LedgerSummary;
import io.vela.log.root.ObjectName;
import io.vela.platform.format.DamagedDataException;
import io.vela.platform.format.FieldReader;
import io.vela.platform.format.StoredFormat;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The end of a segment, which says what the segment is and where each entry lies.
 *
 * <pre>
 * segment  "VSEG", the blocks, the footer
 * footer   a VSEG record, version 1, then its length (4 bytes, big-endian) and "VSEG"
 * 1  identity  the segment's key; the topic's domain, tenant, namespace and local name
 * 2  ledgers   count, then each summary
 * 3  blocks    count, then each as a group: position, stored bytes, plain bytes, codec, CRC32C, count of runs, the runs
 * </pre>
 */
public final class Footer {
    static final String MAGIC = "VSEG";

    private static final StoredFormat FORMAT = new StoredFormat(MAGIC, 1);
    private static final int TRAILER_BYTES = 8;
    private static final int IDENTITY = 1;
    private static final int LEDGERS = 2;
    private static final int BLOCKS = 3;

    /**
     * Where a run is.
     *
     * @param entriesBefore how many entries its block holds before it
     */
    public record Place(BlockInfo block, int entriesBefore, Run run) {}

    private final String key;
    private final LogName topic;
    private final List<LedgerSummary> ledgers;
    private final List<BlockInfo> blocks;
    private final Map<Long, List<Place>> placesByLedger = new HashMap<>();

    Footer(String key, LogName topic, List<LedgerSummary> ledgers, List<BlockInfo> blocks) {
        this.key = key;
        this.topic = topic;
        this.ledgers = List.copyOf(ledgers);
        this.blocks = List.copyOf(blocks);
        for (BlockInfo block : blocks) {
            int entriesBefore = 0;
            for (Run run : block.runs()) {
                placesByLedger
                        .computeIfAbsent(run.ledgerId(), id -> new ArrayList<>())
                        .add(new Place(block, entriesBefore, run));
                entriesBefore += run.entries();
            }
        }
    }

    public LogName topic() {
        return topic;
    }

    public List<LedgerSummary> ledgers() {
        return ledgers;
    }

    public List<BlockInfo> blocks() {
        return blocks;
    }

    /** The runs of a ledger in order, from the one that holds {@code entryId}. None if the segment lacks that entry. */
    public List<Place> placesFrom(long ledgerId, int entryId) {
        List<Place> places = placesByLedger.getOrDefault(ledgerId, List.of());
        int low = 0;
        int high = places.size();
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (places.get(middle).run().endEntry() <= entryId) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return Collections.unmodifiableList(places.subList(low, places.size()));
    }

    byte[] encode() {
        byte[] record = FORMAT.encode(out -> {
            out.section(IDENTITY, fields -> topic.writeTo(fields.text(key)));
            out.section(LEDGERS, fields -> fields.list(ledgers, LedgerSummary::writeTo));
            out.section(BLOCKS, fields -> fields.list(blocks, BlockInfo::writeTo));
        });
        return ByteBuffer.allocate(record.length + TRAILER_BYTES)
                .put(record)
                .putInt(record.length)
                .put(MAGIC.getBytes(UTF_8))
                .array();
    }

    /** Reads the footer that fills {@code stored}, and checks that it is that of {@code segment}. */
    public static Footer decode(ByteBuf stored, ObjectName segment) throws DamagedDataException {
        String source = "The segment " + segment;
        int recordBytes = stored.readableBytes() - TRAILER_BYTES;
        int trailer = stored.readerIndex() + recordBytes;
        if (recordBytes < 0
                || stored.getInt(trailer) != recordBytes
                || !stored.toString(trailer + Integer.BYTES, MAGIC.length(), UTF_8)
                        .equals(MAGIC)) {
            throw new DamagedDataException(source + " is damaged: its footer is not where it was written");
        }
        FieldReader in = FORMAT.open(stored.slice(stored.readerIndex(), recordBytes), source);
        Decoder found = new Decoder();
        in.sections(found);
        if (found.topic == null || !found.key.equals(segment.key())) {
            throw in.damage("it was written as \"" + found.key + "\"");
        }
        Footer footer = new Footer(found.key, found.topic, found.ledgers, found.blocks);
        if (!footer.isWhole()) {
            throw in.damage("its blocks do not add up to its ledgers");
        }
        return footer;
    }

    /** Whether the runs cover each ledger once, in order, and nothing else. */
    boolean isWhole() {
        for (LedgerSummary ledger : ledgers) {
            long next = 0;
            for (Place place : placesByLedger.getOrDefault(ledger.id(), List.of())) {
                if (place.run().firstEntry() != next || place.run().entries() == 0) {
                    return false;
                }
                next += place.run().entries();
            }
            if (next != ledger.entries()) {
                return false;
            }
        }
        return placesByLedger.size() == ledgers.size()
                && ledgers.stream()
                        .map(LedgerSummary::id)
                        .collect(Collectors.toSet())
                        .equals(placesByLedger.keySet());
    }

    private static final class Decoder implements FieldReader.SectionHandler {
        String key = "";

        @Nullable
        LogName topic;

        List<LedgerSummary> ledgers = List.of();
        List<BlockInfo> blocks = List.of();

        @Override
        public boolean read(int tag, FieldReader fields) throws DamagedDataException {
            switch (tag) {
                case IDENTITY -> {
                    key = fields.text();
                    topic = LogName.readFrom(fields);
                }
                case LEDGERS -> ledgers = fields.list(LedgerSummary::readFrom);
                case BLOCKS -> blocks = fields.list(BlockInfo::readFrom);
                default -> {
                    return false;
                }
            }
            return true;
        }
    }
}
