package io.vela.log.root;

import io.vela.platform.format.DamagedDataException;
import io.vela.platform.format.FieldReader;
import io.vela.platform.format.FieldWriter;
import io.vela.platform.format.StoredFormat;
import io.vela.storage.metadata.MetadataStore;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Keeps a topic's older ledgers in immutable records below its root, so that the root stays small however long the
 * history is. A page that changes is written anew under another id before the root that names it, and the old one is
 * deleted afterwards.
 */
final class LedgerPages {
    static final int LEDGERS_PER_PAGE = 64;

    private static final StoredFormat FORMAT = new StoredFormat("VPAG", 1);
    private static final int LEDGERS = 1;

    /** @param id the epoch of its writer in the high half, so that an owner can tell a later owner's pages */
    record Page(long id, List<SealedLedger> ledgers) {}

    private final MetadataStore metadata;
    private final String rootKey;
    private final String incarnation;
    private int pagesWritten;

    LedgerPages(MetadataStore metadata, String rootKey, String incarnation) {
        this.metadata = metadata;
        this.rootKey = rootKey;
        this.incarnation = incarnation;
    }

    /** The pages with these ids, or nothing if one is missing because the root has moved on. */
    Optional<List<Page>> read(List<Long> ids) throws IOException {
        List<Page> pages = new ArrayList<>();
        for (long id : ids) {
            Optional<MetadataStore.Stored> stored = metadata.get(key(id));
            if (stored.isEmpty()) {
                return Optional.empty();
            }
            List<SealedLedger> ledgers = new ArrayList<>();
            FORMAT.open(stored.get().value(), "The ledger page " + key(id)).sections((tag, fields) -> {
                if (tag == LEDGERS) {
                    readLedgers(fields, ledgers);
                }
                return tag == LEDGERS;
            });
            if (ledgers.isEmpty()) {
                throw new DamagedDataException("The ledger page " + key(id) + " is damaged: it lists no ledger");
            }
            pages.add(new Page(id, List.copyOf(ledgers)));
        }
        return Optional.of(pages);
    }

    /** Pages for all but the last few of a root's ledgers: the old ones that still hold, and new ones, which it stores. */
    List<Page> paginate(Root root, List<Page> oldPages) throws IOException {
        List<SealedLedger> ledgers = root.ledgers();
        List<Page> pages = new ArrayList<>();
        int start = 0;
        for (Page old : oldPages) {
            long lastId = old.ledgers.get(old.ledgers.size() - 1).summary().id();
            int end = start;
            while (end < ledgers.size() && ledgers.get(end).summary().id() <= lastId) {
                end++;
            }
            List<SealedLedger> content = ledgers.subList(start, end);
            if (!content.isEmpty()) {
                pages.add(content.equals(old.ledgers) ? old : write(root.epoch(), content));
            }
            start = end;
        }
        for (; ledgers.size() - start > LEDGERS_PER_PAGE; start += LEDGERS_PER_PAGE) {
            pages.add(write(root.epoch(), ledgers.subList(start, start + LEDGERS_PER_PAGE)));
        }
        return pages;
    }

    /** Deletes the pages that are not in use, apart from those that an owner after {@code epoch} wrote. */
    void deleteUnused(List<Page> inUse, long epoch) throws IOException {
        Set<Long> kept = inUse.stream().map(Page::id).collect(Collectors.toSet());
        String prefix = incarnation + ".";
        for (String name : metadata.allChildren(rootKey)) {
            if (name.startsWith(prefix)) {
                long id = Long.parseLong(name.substring(prefix.length()), 16);
                if (!kept.contains(id) && id >>> Integer.SIZE <= epoch) {
                    metadata.deleteIfPresent(key(id));
                }
            }
        }
    }

    private Page write(long epoch, List<SealedLedger> ledgers) throws IOException {
        long id = epoch << Integer.SIZE | Integer.toUnsignedLong(pagesWritten++);
        byte[] value = FORMAT.encode(out -> out.section(LEDGERS, fields -> writeLedgers(ledgers, fields)));
        metadata.put(key(id), value, MetadataStore.ABSENT);
        return new Page(id, List.copyOf(ledgers));
    }

    private String key(long id) {
        return rootKey + "/" + incarnation + "." + Long.toHexString(id);
    }

    static void writeLedgers(List<SealedLedger> ledgers, FieldWriter out) {
        out.number(ledgers.size());
        ledgers.forEach(ledger -> ledger.writeTo(out));
    }

    static void readLedgers(FieldReader in, List<SealedLedger> into) throws DamagedDataException {
        for (int left = in.count(); left > 0; left--) {
            SealedLedger ledger = SealedLedger.readFrom(in);
            if (!into.isEmpty()
                    && ledger.summary().id()
                            <= into.get(into.size() - 1).summary().id()) {
                throw in.damage("its ledgers are out of order");
            }
            into.add(ledger);
        }
    }
}
