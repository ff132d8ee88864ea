package io.vela.local;

import io.vela.platform.format.DamagedDataException;
import io.vela.platform.format.FieldReader;
import io.vela.platform.format.StoredFormat;
import io.vela.storage.ledger.LedgerTag;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the metadata store knows of a ledger, as a {@code VLDG} record. The ledger exists for as long as this does.
 *
 * <pre>
 * section 1: owner, kind, first file id, sealed;
 *            if sealed: count, then for each piece: file id less the previous one (or the first file id),
 *            entries, entry bytes, run bytes
 * </pre>
 *
 * @param firstFileId no file with a lower id holds any of its entries
 * @param pieces null until it is sealed
 */
record LedgerRecord(
        LedgerTag tag, long firstFileId, @Nullable List<Placement.Piece> pieces) {
    private static final StoredFormat FORMAT = new StoredFormat("VLDG", 1);

    static LedgerRecord decode(byte[] record, String source) throws DamagedDataException {
        FieldReader fields = Sections.only(FORMAT.open(record, source));
        LedgerTag tag = new LedgerTag(fields.text(), Kinds.read(fields));
        long firstFileId = fields.number();
        if (!fields.flag()) {
            return new LedgerRecord(tag, firstFileId, null);
        }
        List<Placement.Piece> pieces = new ArrayList<>();
        long fileId = firstFileId;
        int entry = 0;
        for (int left = fields.count(); left > 0; left--) {
            fileId += fields.number();
            Placement.Piece piece =
                    new Placement.Piece(fileId, entry, fields.smallNumber(), fields.number(), fields.number());
            pieces.add(piece);
            entry = piece.endEntry();
            if (entry < 0) {
                throw fields.damage("it has more entries than a ledger can");
            }
        }
        return new LedgerRecord(tag, firstFileId, pieces);
    }

    byte[] encode() {
        return FORMAT.encode(Sections.only(fields -> {
            fields.text(tag.owner()).number(Kinds.code(tag.kind())).number(firstFileId);
            fields.flag(pieces != null);
            if (pieces != null) {
                fields.number(pieces.size());
                long previousFileId = firstFileId;
                for (Placement.Piece piece : pieces) {
                    fields.number(piece.fileId() - previousFileId)
                            .number(piece.entries())
                            .number(piece.entryBytes())
                            .number(piece.runBytes());
                    previousFileId = piece.fileId();
                }
            }
        }));
    }
}
