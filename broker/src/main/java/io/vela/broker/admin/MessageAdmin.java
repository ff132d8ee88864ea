package io.vela.broker.admin;

import io.netty.buffer.ByteBufUtil;
import io.vela.broker.control.BacklogCount;
import io.vela.broker.control.MessageAddress;
import io.vela.broker.control.MessageControl;
import io.vela.broker.control.StoredEntry;
import io.vela.broker.naming.TopicName;
import io.vela.broker.refusal.Refusal;
import io.vela.broker.wire.MessageBody;
import io.vela.log.entry.Position;
import io.vela.platform.Platform;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.pulsar.common.api.proto.MessageMetadata;
import org.apache.pulsar.common.policies.data.stats.PartitionedTopicStatsImpl;
import org.apache.pulsar.common.policies.data.stats.TopicStatsImpl;

/** Looks at messages, and sends one. Ids and places mean something only in one partition, so most calls take one. */
public final class MessageAdmin {
    /** The time of a subscription's empty backlog. A topic has 0 for that, as in Pulsar. */
    private static final long NO_BACKLOG = -1;

    private final Platform platform;
    private final MessageControl control;
    private final Targets targets;
    private final FanOut fanOut;

    MessageAdmin(Platform platform, MessageControl control, Targets targets, FanOut fanOut) {
        this.platform = platform;
        this.control = control;
        this.targets = targets;
        this.fanOut = fanOut;
    }

    /** Returns the id as the Java client prints it. A key chooses the partition that this client would. */
    public String send(TopicName topic, MessageMetadata metadata, byte[] payload) throws IOException {
        List<TopicName> partitions = targets.inService(topic);
        long choice = metadata.hasPartitionKey()
                ? metadata.getPartitionKey().hashCode() & Integer.MAX_VALUE
                : platform.randomLong();
        TopicName chosen = partitions.get(Math.floorMod(choice, partitions.size()));
        metadata.setProducerName("admin-" + Long.toUnsignedString(platform.randomLong(), Character.MAX_RADIX))
                .setSequenceId(0)
                .setPublishTime(platform.nowMs())
                .setUncompressedSize(payload.length);
        return control.send(chosen, ByteBufUtil.getBytes(MessageBody.of(metadata, payload))) + ":"
                + chosen.partitionIndex();
    }

    public StoredEntry peek(TopicName topic, String subscription, long place) throws IOException {
        if (place < 1) {
            throw Refusal.Kind.BAD_REQUEST.because("The first message of a backlog has position 1");
        }
        return control.peek(targets.unpartitioned(topic, "Peeking"), subscription, place);
    }

    /** A place below 1 counts as 1, as in Pulsar. */
    public StoredEntry examine(TopicName topic, boolean fromLatest, long place) throws IOException {
        return control.examine(targets.unpartitioned(topic, "Examining messages"), fromLatest, Math.max(1, place));
    }

    public StoredEntry entry(TopicName topic, Position position) throws IOException {
        return control.entry(targets.unpartitioned(topic, "Getting a message by id"), position);
    }

    public Position findByPublishTime(TopicName topic, long timeMs) throws IOException {
        return control.findByPublishTime(targets.unpartitioned(topic, "Finding a message by time"), timeMs);
    }

    public Position findByIndex(TopicName topic, long index) throws IOException {
        return control.findByIndex(targets.unpartitioned(topic, "Finding a message by index"), index);
    }

    public MessageAddress last(TopicName topic) throws IOException {
        return control.lastMessage(targets.single(topic, "the name of one partition"));
    }

    public long bytesAfter(TopicName topic, Position position) throws IOException {
        return control.bytesAfter(targets.unpartitioned(topic, "Getting a backlog's size by message id"), position);
    }

    public BacklogCount countBacklog(TopicName topic, String subscription, Position from) throws IOException {
        return control.countBacklog(targets.unpartitioned(topic, "Analysing a backlog"), subscription, from);
    }

    /** Adds when the first message of each backlog was published, which takes a read for each. */
    public void addBacklogTimes(TopicName topic, TopicStatsImpl stats) throws IOException {
        setTimes(stats, control.backlogStartTimesMs(topic));
    }

    public void addPartitionBacklogTimes(TopicName topic, PartitionedTopicStatsImpl total) throws IOException {
        Map<String, Long> earliestMs = new TreeMap<>();
        fanOut.ask(targets.members(topic), control::backlogStartTimesMs).forEach((partition, timesMs) -> {
            timesMs.forEach((subscription, timeMs) -> earliestMs.merge(subscription, timeMs, Math::min));
            if (total.partitions.get(partition.toString()) instanceof TopicStatsImpl stats) {
                setTimes(stats, timesMs);
            }
        });
        setTimes(total, earliestMs);
    }

    private static void setTimes(TopicStatsImpl stats, Map<String, Long> timesMs) {
        stats.subscriptions.forEach((name, subscription) ->
                subscription.earliestMsgPublishTimeInBacklog = timesMs.getOrDefault(name, NO_BACKLOG));
        stats.earliestMsgPublishTimeInBacklogs =
                timesMs.values().stream().min(Long::compare).orElse(0L);
    }
}
