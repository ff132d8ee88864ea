package io.vela.broker.control;

import io.vela.broker.naming.TopicName;
import io.vela.broker.refusal.Refusal;
import io.vela.log.entry.Position;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;

/**
 * What an operator can do with the messages and cursors of one topic or one partition. Each method blocks and loads the
 * topic if it has to. A change is durable when its method returns. A caller's mistake is thrown as a {@link Refusal}.
 *
 * <p>An empty {@code subscription} stands for all that the topic has.
 */
public interface MessageControl {
    /** Stores one message as a shared producer would, and refuses what that would be refused. */
    Position send(TopicName topic, byte[] body) throws IOException;

    /** Acks the first entries of a backlog. */
    void skip(TopicName topic, String subscription, long entries) throws IOException;

    void clearBacklog(TopicName topic, Optional<String> subscription) throws IOException;

    /** Expires what arrived at least this long ago. Delayed messages that are not due stay. */
    void expireOlderThan(TopicName topic, Optional<String> subscription, long ageMs) throws IOException;

    /** Expires a message and all before it. Its batch stays if that has later ones. */
    void expireThrough(TopicName topic, String subscription, MessageAddress last) throws IOException;

    /** Moves a subscription to the first message that was published at or after a time. Its consumers reconnect. */
    void resetCursor(TopicName topic, String subscription, long publishTimeMs) throws IOException;

    void resetCursor(TopicName topic, String subscription, StartingPoint start) throws IOException;

    void createSubscription(TopicName topic, String subscription, StartingPoint start, Map<String, String> properties)
            throws IOException;

    Map<String, String> subscriptionProperties(TopicName topic, String subscription) throws IOException;

    void setSubscriptionProperties(TopicName topic, String subscription, Map<String, String> properties)
            throws IOException;

    /** Clears every backlog and deletes all that the topic holds, whatever its retention, and its compacted view. */
    void truncate(TopicName topic) throws IOException;

    /** An entry of a backlog, counted from 1. A subscription that does not exist has all stored entries before it. */
    StoredEntry peek(TopicName topic, String subscription, long place) throws IOException;

    /** An entry counted from 1 from either end of the topic; the one at the other end if there are fewer. */
    StoredEntry examine(TopicName topic, boolean fromLatest, long place) throws IOException;

    StoredEntry entry(TopicName topic, Position position) throws IOException;

    /** The first entry that was published at or after a time, or else where the next is likely to go. */
    Position findByPublishTime(TopicName topic, long timeMs) throws IOException;

    /** The entry that holds the message with this index; the next stored one if that is deleted. */
    Position findByIndex(TopicName topic, long index) throws IOException;

    /** With entry id -1 if the topic holds nothing. */
    MessageAddress lastMessage(TopicName topic) throws IOException;

    /** An estimate. */
    long bytesAfter(TopicName topic, Position position) throws IOException;

    /** Counts the part of a backlog at or after a position, as far as the limits of one scan allow. */
    BacklogCount countBacklog(TopicName topic, String subscription, Position from) throws IOException;

    /** For each subscription that has a backlog, when its first message was published. */
    Map<String, Long> backlogStartTimesMs(TopicName topic) throws IOException;
}
