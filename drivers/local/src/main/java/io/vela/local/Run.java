package io.vela.local;

/**
 * Consecutive entries of one ledger that lie together in a file: the unit of indexing, checking and copying.
 *
 * @param bytes its size in the file, header included
 */
record Run(long locator, int firstEntry, int entries, long offset, int bytes) {
    int endEntry() {
        return firstEntry + entries;
    }

    long endOffset() {
        return offset + bytes;
    }

    int entryBytes() {
        return bytes - RunFormat.HEADER_BYTES - entries * Integer.BYTES;
    }

    /** Whether it has entries, and both numbers and room for them. */
    boolean isPossible() {
        return entries > 0
                && firstEntry >= 0
                && endEntry() > 0
                && bytes >= RunFormat.HEADER_BYTES + (long) entries * Integer.BYTES;
    }

    Run at(long newOffset) {
        return new Run(locator, firstEntry, entries, newOffset, bytes);
    }

    /** Whether an index lists this run before the one that holds the entry. */
    boolean precedes(long otherLocator, int entry) {
        return locator < otherLocator || (locator == otherLocator && endEntry() <= entry);
    }
}
