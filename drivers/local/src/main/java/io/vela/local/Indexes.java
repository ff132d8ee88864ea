package io.vela.local;

import java.io.IOException;
import java.util.List;

/** Finds runs in files: in memory for a growing file, and through a bounded cache of footers for the others. */
final class Indexes {
    private static final int CACHED_ITEM_BYTES = 48;
    private static final int CACHE_SLOT_BYTES = 160;

    private record PageKey(LogFile file, int page) {}

    private final OpenFiles openFiles;
    private final BoundedCache<LogFile, Footer> footers;
    private final BoundedCache<PageKey, List<Run>> pages;

    Indexes(OpenFiles openFiles, long cacheBytes) {
        this.openFiles = openFiles;
        this.footers = new BoundedCache<>(cacheBytes / 4, footer -> heapBytes(footer.pages()));
        this.pages = new BoundedCache<>(cacheBytes / 4 * 3, Indexes::heapBytes);
    }

    private static int heapBytes(List<?> items) {
        return CACHE_SLOT_BYTES + items.size() * CACHED_ITEM_BYTES;
    }

    /** The ledger's next runs in the file, leaving out those that end before the entry. None only if there is none. */
    List<Run> runsFrom(LogFile file, long locator, int entry) throws IOException {
        GrowingIndex growing = file.growingIndex();
        if (growing != null) {
            return growing.runsFrom(locator, entry);
        }
        List<Footer.Page> all = footer(file).pages();
        int page = Bisection.countLeading(all, candidate -> candidate.precedes(locator, entry));
        if (page == all.size()) {
            return List.of();
        }
        return IndexPage.runsFrom(pages.load(new PageKey(file, page), () -> read(file, all.get(page))), locator, entry);
    }

    Footer footer(LogFile file) throws IOException {
        return footers.load(file, () -> openFiles.use(file, in -> Footer.read(in, file)));
    }

    void forgetRetired() {
        footers.removeIf(LogFile::isRetired);
        pages.removeIf(page -> page.file().isRetired());
    }

    /** Reads past the cache, for a pass over a whole file. */
    List<Run> read(LogFile file, Footer.Page page) throws IOException {
        return openFiles.use(file, in -> page.read(in, file));
    }
}
