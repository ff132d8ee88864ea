package io.vela.broker.subscription;

import io.vela.broker.wire.BrokerConfig;
import io.vela.log.cursor.Cursor;
import io.vela.log.read.EntrySource;
import io.vela.log.topic.TopicLog;
import io.vela.platform.Platform;

/**
 * What a dispatcher works with.
 *
 * @param resume has the subscription dispatch again
 */
record DispatchContext(
        Platform platform, BrokerConfig config, TopicLog log, Cursor cursor, UnackedLimits unacked, Runnable resume) {
    CompactedSource newCompactedSource() {
        return new CompactedSource(cursor, log.newCompactedReader(config.readLimits(), resume));
    }

    /** A subscription keeps its place among deleted entries for as long as whoever reads it reads compacted. */
    void readCompacted(boolean on) {
        if (on != cursor.readsCompacted()) {
            cursor.setReadsCompacted(on);
            log.ledgers().skipGaps(cursor);
        }
    }

    EntrySource newSource() {
        return newSource(() -> {});
    }

    /** @param onFetched runs before the subscription dispatches again */
    EntrySource newSource(Runnable onFetched) {
        return log.newReader(config.readLimits(), () -> {
            onFetched.run();
            resume.run();
        });
    }
}
