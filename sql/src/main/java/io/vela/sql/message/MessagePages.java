package io.vela.sql.message;

import io.vela.broker.naming.TopicName;
import io.vela.broker.refusal.Refusal;
import io.vela.log.entry.Entry;
import io.vela.log.entry.Position;
import io.vela.log.scan.ScanRequest;
import io.vela.log.scan.Stretch;
import io.vela.log.segment.TimeRange;
import io.vela.platform.Platform;
import io.vela.sql.decode.Problems;
import io.vela.sql.decode.RowReader;
import io.vela.sql.decode.TableShape;
import io.vela.sql.table.TableInfo;
import io.vela.sql.table.TopicTables;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads the messages of one topic or partition a page at a time, decoded by their schemas. It blocks, and moves no cursor. */
public final class MessagePages {
    public static final int MAX_MESSAGES = 200;

    private static final long TIME_LIMIT_MS = 30_000;

    private final Platform platform;
    private final TopicTables tables;
    private final TopicName topic;
    private final Position end;
    private final TableShape shape;
    private final long deadlineMs;

    public MessagePages(Platform platform, TopicTables tables, TopicName topic) throws IOException {
        if (tables.catalog().partitionedTopics().find(topic).isPresent()) {
            throw Refusal.Kind.NOT_ALLOWED.because(
                    topic + " is a partitioned topic. Name one partition, such as " + topic.partition(0));
        }
        TableInfo table = tables.describe(topic);
        this.platform = platform;
        this.tables = tables;
        this.deadlineMs = platform.monotonicMs() + TIME_LIMIT_MS;
        this.topic = topic;
        this.end = table.partitions().get(0).extent().end();
        this.shape = new TableShape(table.schemas());
    }

    /** The first messages from an entry on. */
    public List<ShownMessage> from(Position start, int count) throws IOException {
        return following(start, id -> true, count);
    }

    public List<ShownMessage> after(MessageId last, int count) throws IOException {
        return following(last.entry(), id -> id.compareTo(last) > 0, count);
    }

    public List<ShownMessage> latest(int count) throws IOException {
        return before(new MessageId(end, -1), count);
    }

    public List<ShownMessage> before(MessageId next, int count) throws IOException {
        Deque<ShownMessage> page = new ArrayDeque<>();
        Position reached = next.entry();
        // Entries are batches or chunks, so it takes tries to find how many hold a page.
        for (long entries = 1; page.size() < count; entries *= 8) {
            Position start = tables.scans().stepBack(topic, next.entry(), entries);
            if (entries > 1 && start.equals(reached)) {
                break;
            }
            reached = start;
            page.clear();
            scan(start, new Position(next.entry().ledgerId(), next.entry().entryId() + 1), message -> {
                if (MessageId.parse(message.id()).compareTo(next) >= 0) {
                    return false;
                }
                page.add(message);
                if (page.size() > count) {
                    page.remove();
                }
                return true;
            });
        }
        return List.copyOf(page);
    }

    private List<ShownMessage> following(Position start, Predicate<MessageId> wanted, int count) throws IOException {
        List<ShownMessage> page = new ArrayList<>();
        scan(start, end, message -> {
            if (wanted.test(MessageId.parse(message.id()))) {
                page.add(message);
            }
            return page.size() < count;
        });
        return page;
    }

    /** @param visitor says whether it wants more */
    private void scan(Position from, Position below, Predicate<ShownMessage> visitor) throws IOException {
        int columns = shape.columns().size();
        RowReader rows =
                new RowReader(shape, IntStream.range(0, columns).toArray(), topic.partitionIndex(), new Problems());
        @Nullable Object[] row = new Object[columns];
        ScanRequest request =
                new ScanRequest(platform.randomLong(), from, Collections.min(List.of(below, end)), TimeRange.ALL);
        try {
            for (Stretch stretch = tables.scans().read(topic, request);
                    !stretch.last();
                    stretch = tables.scans().read(topic, request.continuedFrom(stretch.next()))) {
                if (platform.monotonicMs() > deadlineMs) {
                    throw Refusal.Kind.TIMED_OUT.because(
                            "The page was not found within " + TIME_LIMIT_MS + " ms. Start at a time or an id");
                }
                for (Entry entry : Stretch.unpack(stretch.packed())) {
                    for (rows.open(entry); rows.next(row); ) {
                        if (!visitor.test(ShownMessage.of(shape, row, rows.problem()))) {
                            return;
                        }
                    }
                }
            }
        } finally {
            tables.scans().release(topic, request.scanId());
        }
    }
}
