package io.vela.local;

import io.vela.platform.format.FieldReader;
import io.vela.platform.format.StoredFormat;
import io.vela.storage.disk.DiskFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * The end of a sealed file: its {@link IndexPage}s, a {@code VIXS} record that sums them up, and 4 bytes with the length
 * of that record.
 *
 * <pre>
 * section 1: store id, file id, offset of the first page, count,
 *            then for each page: bytes, and the locator and end entry of its last run
 * </pre>
 *
 * @param offset where the runs end and the footer starts
 */
record Footer(long offset, List<Page> pages) {
    private static final StoredFormat FORMAT = new StoredFormat("VIXS", 1);
    private static final int MAX_SUMMARY_BYTES = 16 << 20;

    record Page(long offset, int bytes, long lastLocator, int endEntry) {
        boolean precedes(long locator, int entry) {
            return lastLocator < locator || (lastLocator == locator && endEntry <= entry);
        }

        List<Run> read(DiskFile in, LogFile file) throws IOException {
            List<Run> runs = IndexPage.decode(
                    file.readOnHeap(in, offset, bytes), "The index at offset " + offset + " of " + file);
            Run previous = null;
            for (Run run : runs) {
                if (!run.isPossible()
                        || run.offset() < FileHeader.BYTES
                        || run.offset() > offset - run.bytes()
                        || (previous != null && !previous.precedes(run.locator(), run.firstEntry()))) {
                    throw file.damage(offset, "its index lists entries that cannot be there");
                }
                previous = run;
            }
            return runs;
        }
    }

    /** Writes the footer for runs that are ordered by locator and entry. It does not sync. */
    static void write(DiskFile out, LogFile file, long offset, List<Run> runs) throws IOException {
        List<Page> pages = new ArrayList<>();
        long next = offset;
        for (int first = 0; first < runs.size(); first += IndexPage.MAX_RUNS) {
            int end = Math.min(runs.size(), first + IndexPage.MAX_RUNS);
            byte[] page = IndexPage.encode(runs.subList(first, end));
            out.write(next, ByteBuffer.wrap(page));
            Run last = runs.get(end - 1);
            pages.add(new Page(next, page.length, last.locator(), last.endEntry()));
            next += page.length;
        }
        byte[] summary = FORMAT.encode(Sections.only(fields -> {
            fields.number(file.storeId()).number(file.id()).number(offset).number(pages.size());
            pages.forEach(
                    page -> fields.number(page.bytes).number(page.lastLocator).number(page.endEntry));
        }));
        ByteBuffer end = ByteBuffer.allocate(summary.length + Integer.BYTES);
        out.write(next, end.put(summary).putInt(summary.length).flip());
    }

    static Footer read(DiskFile in, LogFile file) throws IOException {
        long lengthOffset = in.size() - Integer.BYTES;
        if (lengthOffset < FileHeader.BYTES) {
            throw file.damage(0, "it is cut short");
        }
        int length = file.readOnHeap(in, lengthOffset, Integer.BYTES).readInt();
        if (length <= 0 || length > Math.min(MAX_SUMMARY_BYTES, lengthOffset)) {
            throw file.damage(lengthOffset, "it does not end in an index");
        }
        long summaryOffset = lengthOffset - length;
        FieldReader fields = Sections.only(FORMAT.open(
                file.readOnHeap(in, summaryOffset, length), "The index at offset " + summaryOffset + " of " + file));
        file.checkIdentity(fields.number(), fields.number());
        long offset = fields.number();
        List<Page> pages = new ArrayList<>();
        long next = offset;
        for (int left = fields.count(); left > 0; left--) {
            Page page = new Page(next, fields.smallNumber(), fields.number(), fields.smallNumber());
            pages.add(page);
            next += page.bytes;
        }
        if (offset < FileHeader.BYTES || offset > summaryOffset || next != summaryOffset) {
            throw file.damage(summaryOffset, "its index is not where it was written");
        }
        return new Footer(offset, pages);
    }
}
