package io.vela.local;

import io.vela.platform.format.DamagedDataException;
import io.vela.platform.format.FieldReader;
import io.vela.platform.format.FieldWriter;
import io.vela.platform.format.StoredFormat;
import io.vela.storage.ledger.LedgerTag;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What the metadata store knows of the folder, as a {@code VLMF} record.
 *
 * <pre>
 * section 1: store id, starts, next file id, count,
 *            then for each file: id less the previous one, kind, generation, sealed
 * section 2: deletion bound; 0 if it is left out
 * </pre>
 *
 * @param starts how often the store has been opened
 * @param deletionBound no ledger with a higher locator has been deleted
 */
record ManifestRecord(long storeId, int starts, long nextFileId, List<Item> files, long deletionBound) {
    private static final StoredFormat FORMAT = new StoredFormat("VLMF", 1);
    private static final int FILES = 1;
    private static final int DELETION_BOUND = 2;

    record Item(long id, LedgerTag.Kind kind, int generation, boolean sealed) {}

    static ManifestRecord decode(byte[] record, String source) throws DamagedDataException {
        Map<Integer, FieldReader> found = new HashMap<>();
        FieldReader sections = FORMAT.open(record, source);
        sections.sections((tag, section) -> (tag == FILES || tag == DELETION_BOUND) && found.put(tag, section) == null);
        FieldReader fields = found.get(FILES);
        if (fields == null) {
            throw sections.damage("it lacks its list of files");
        }
        FieldReader bound = found.get(DELETION_BOUND);
        ManifestRecord manifest = new ManifestRecord(
                fields.number(),
                fields.smallNumber(),
                fields.number(),
                new ArrayList<>(),
                bound == null ? 0 : bound.number());
        if (manifest.starts == Integer.MAX_VALUE) {
            throw fields.damage("it counts more starts than a store can have");
        }
        long id = 0;
        for (int left = fields.count(); left > 0; left--) {
            id += fields.number();
            manifest.files.add(new Item(id, Kinds.read(fields), fields.smallNumber(), fields.flag()));
        }
        return manifest;
    }

    byte[] encode() {
        return FORMAT.encode(sections -> {
            sections.section(FILES, this::writeFiles);
            sections.section(DELETION_BOUND, fields -> fields.number(deletionBound));
        });
    }

    private void writeFiles(FieldWriter fields) {
        fields.number(storeId).number(starts).number(nextFileId).number(files.size());
        long previousId = 0;
        for (Item file : files) {
            fields.number(file.id - previousId)
                    .number(Kinds.code(file.kind))
                    .number(file.generation)
                    .flag(file.sealed);
            previousId = file.id;
        }
    }
}
