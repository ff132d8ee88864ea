package io.vela.log.read;

import io.vela.log.cursor.OffsetSet;
import io.vela.log.entry.Entry;
import org.jspecify.annotations.Nullable;

/** Where a subscription takes entries from. It belongs to the topic's loop and never blocks. */
public interface EntrySource extends AutoCloseable {
    /** Where the durable entries end, or those of an open transaction begin. */
    long endOffset();

    /** This offset, or the first one after the gap that it lies in. */
    long nextStored(long offset);

    /**
     * The entry at a stored offset below the end, if it is in memory; it is lent until the next call. Otherwise this
     * starts to fetch it along with those that follow, returns null, and calls the source's owner when it is worth
     * asking again. An error is retried and never skips an entry.
     */
    @Nullable
    Entry get(long offset);

    /** As {@link #get(long)}, for a caller that will ask only for these offsets, so that a fetch need not go past them. */
    default @Nullable Entry get(long offset, OffsetSet wanted) {
        return get(offset);
    }

    @Override
    void close();
}
