package io.vela.broker.control;

import io.vela.broker.naming.TopicName;
import io.vela.broker.refusal.Refusal;
import io.vela.log.chore.OffloadStatus;
import io.vela.log.compaction.CompactionStatus;
import io.vela.log.entry.Position;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.pulsar.common.policies.data.PersistentTopicInternalStats;
import org.apache.pulsar.common.policies.data.stats.TopicStatsImpl;

/**
 * What an operator can do to one topic or one partition. Each method blocks, loads the topic if it has to, and never
 * creates it unless it says so. A caller's mistake is thrown as a {@link Refusal}.
 */
public interface TopicControl {
    /** Creates the topic, and says whether it is new. */
    boolean create(TopicName topic, Map<String, String> properties) throws IOException;

    /** Deletes the topic with all its data. Without {@code force}, one with producers or consumers is refused. */
    void delete(TopicName topic, boolean force) throws IOException;

    /** Seals the open ledger and closes the topic. Its clients reconnect. */
    void unload(TopicName topic) throws IOException;

    Map<String, String> properties(TopicName topic) throws IOException;

    /** Says whether they were as expected. If not, they stay. */
    boolean swapProperties(TopicName topic, Map<String, String> expected, Map<String, String> wanted)
            throws IOException;

    TopicStatsImpl stats(TopicName topic) throws IOException;

    /** As {@link #stats}, with the age of each backlog, which may take a read for each. */
    TopicStatsImpl statsWithAges(TopicName topic) throws IOException;

    /** It loads no topic. */
    Map<TopicName, TopicStatsImpl> statsOfLoaded() throws IOException;

    /** Holds each loaded topic to its quotas now, as its timer does every second. */
    void checkBacklogQuotas() throws IOException;

    /** The topic's ledgers and cursors, as maps and lists. */
    Map<String, Object> storedRecord(TopicName topic) throws IOException;

    PersistentTopicInternalStats internalStats(TopicName topic) throws IOException;

    /** Oldest first. */
    List<LedgerRun> ledgers(TopicName topic) throws IOException;

    List<String> subscriptions(TopicName topic) throws IOException;

    /** Creates a durable subscription whose first message is the one at or after {@code start}. */
    void createSubscription(TopicName topic, String subscription, Position start, Map<String, String> properties)
            throws IOException;

    /** Whether other clusters are told how far the subscription has acked. */
    void setReplicated(TopicName topic, String subscription, boolean replicated) throws IOException;

    /** Returns once the topic follows its policies as they are now. It loads no topic: loading reads them anyway. */
    void followPolicies(TopicName topic) throws IOException;

    /** Without {@code force}, a subscription with consumers is refused. */
    void deleteSubscription(TopicName topic, String subscription, boolean force) throws IOException;

    /** Starts to compact all that the topic holds, unless that is under way. */
    void compact(TopicName topic) throws IOException;

    CompactionStatus compactionStatus(TopicName topic) throws IOException;

    /** Starts to offload the ledgers that end before {@code cut}. {@link Position#LATEST} seals the open one first. */
    void offload(TopicName topic, Position cut) throws IOException;

    /** The static factories of the result need the admin client, which a server lacks, so implement the interface. */
    OffloadStatus offloadStatus(TopicName topic) throws IOException;

    /** Has the topic take no more messages, for good. Returns the position of its last entry. */
    Position terminate(TopicName topic) throws IOException;

    /** Runs retention and the topic's other chores now, and waits for them. */
    void trim(TopicName topic) throws IOException;
}
