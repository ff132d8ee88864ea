package io.vela.broker.control;

import io.vela.broker.naming.TopicName;
import io.vela.log.entry.Position;
import io.vela.log.scan.Extent;
import io.vela.log.scan.ScanRequest;
import io.vela.log.scan.Stretch;
import java.io.IOException;

/**
 * Reads all that one topic or one partition may show, hot or cold, and moves no cursor. Each method blocks and loads the
 * topic if it has to. None checks who asks.
 */
public interface ScanControl {

    Extent extent(TopicName topic) throws IOException;

    /** The first entry that arrived later than this, or else the end. */
    Position firstArrivedAfter(TopicName topic, long brokerTimeMs) throws IOException;

    /** The entry that lies this many before a position, or {@link Position#EARLIEST} if there are fewer. */
    Position stepBack(TopicName topic, Position from, long entries) throws IOException;

    Stretch read(TopicName topic, ScanRequest request) throws IOException;

    /** For a scan that stops before its end. It loads no topic. */
    void release(TopicName topic, long scanId) throws IOException;

    /** Lets retention have what lies before a position. Until it is told this, an exported topic keeps everything. */
    void noteExported(TopicName topic, Position below) throws IOException;
}
