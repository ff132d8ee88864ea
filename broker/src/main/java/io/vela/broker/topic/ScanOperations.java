package io.vela.broker.topic;

import io.vela.broker.control.ScanControl;
import io.vela.broker.naming.TopicName;
import io.vela.log.cursor.OffsetSet;
import io.vela.log.entry.Position;
import io.vela.log.ledger.Ledgers;
import io.vela.log.scan.Extent;
import io.vela.log.scan.ScanRequest;
import io.vela.log.scan.Stretch;
import io.vela.log.tenure.Backoff;
import io.vela.platform.DeadlineException;
import java.io.IOException;

/** Plans the steps of scans on their topics' loops, and reads on the caller's thread. */
public final class ScanOperations implements ScanControl {
    private static final int READ_ATTEMPTS = 5;

    private final Topics topics;
    private final TopicOperations operations;

    public ScanOperations(Topics topics, TopicOperations operations) {
        this.topics = topics;
        this.operations = operations;
    }

    @Override
    public Extent extent(TopicName name) throws IOException {
        return operations.ask(name, topic -> topic.log().scans().extent());
    }

    @Override
    public Position firstArrivedAfter(TopicName name, long brokerTimeMs) throws IOException {
        return topics.await(
                operations.ask(
                        name,
                        topic -> topic.log()
                                .search()
                                .byBrokerTime(brokerTimeMs + 1)
                                .thenApply(topic.log().ledgers()::positionOf)),
                name);
    }

    @Override
    public Position stepBack(TopicName name, Position from, long entries) throws IOException {
        return operations.ask(name, topic -> {
            Ledgers ledgers = topic.log().ledgers();
            OffsetSet earlier = ledgers.storedOffsets();
            earlier.removeFrom(ledgers.offsetAtOrAfter(from));
            // Before the first stored entry there may be those of the compacted view.
            return earlier.size() < entries
                    ? Position.EARLIEST
                    : ledgers.positionOf(earlier.withRank(earlier.size() - entries));
        });
    }

    /** Each try is planned anew, since a hot copy can be dropped, and a segment merged, at any time. */
    @Override
    public Stretch read(TopicName name, ScanRequest request) throws IOException {
        Backoff backoff = new Backoff();
        for (int attempt = 1; ; attempt++) {
            try {
                return operations
                        .ask(name, topic -> topic.log().scans().plan(request))
                        .run();
            } catch (IOException e) {
                // After a deadline the read is still under way, and a cold reader takes one at a time.
                if (attempt == READ_ATTEMPTS || e instanceof DeadlineException) {
                    throw e;
                }
                topics.services().platform().sleep(backoff.nextPauseMs());
            }
        }
    }

    @Override
    public void release(TopicName name, long scanId) {
        topics.ifLoaded(name)
                .ifPresent(
                        topic -> topic.loop().execute(() -> topic.log().scans().release(scanId)));
    }

    @Override
    public void noteExported(TopicName name, Position below) throws IOException {
        operations.ask(name, topic -> {
            topic.export().onExported(below);
            return true;
        });
    }
}
