package io.vela.broker.wire;

import io.vela.broker.refusal.Refusal;
import io.vela.log.read.LogReader;
import io.vela.settings.Settings;

/** The values of {@link BrokerSettings}. */
public record BrokerConfig(
        int maxMessageBytes,
        long keepAliveMs,
        long publishBufferBytes,
        LogReader.Limits readLimits,
        long backlogScanEntries,
        long backlogScanMs,
        int maxWaitingEntries,
        boolean consistentHashing,
        long failoverDelayMs,
        long expiryCheckMs,
        boolean exposeEntryMetadata,
        int maxPatternLength,
        CompactionConfig compaction,
        int maxDeduplicatedProducers,
        long deduplicationMemoryMs,
        boolean transactions,
        int maxOpenTransactions,
        long maxTransactionTimeoutMs) {
    /** What clients allow for the command and the metadata around a message. */
    private static final int FRAME_PADDING_BYTES = 10 << 10;
    /** The command that delivers a message is longer than the one that sent it. */
    private static final int DELIVERY_COMMAND_BYTES = 1 << 10;

    public static BrokerConfig of(Settings settings) {
        return new BrokerConfig(
                Math.toIntExact(settings.get(BrokerSettings.MAX_MESSAGE_BYTES)),
                settings.get(BrokerSettings.KEEP_ALIVE),
                settings.get(BrokerSettings.PUBLISH_BUFFER),
                new LogReader.Limits(
                        settings.get(BrokerSettings.READ_ENTRIES),
                        Math.toIntExact(settings.get(BrokerSettings.READ_BYTES))),
                settings.get(BrokerSettings.BACKLOG_SCAN_ENTRIES),
                settings.get(BrokerSettings.BACKLOG_SCAN_TIME),
                settings.get(BrokerSettings.WAITING_ENTRIES),
                settings.get(BrokerSettings.CONSISTENT_HASHING),
                settings.get(BrokerSettings.FAILOVER_DELAY),
                settings.get(BrokerSettings.EXPIRY_CHECK),
                settings.get(BrokerSettings.EXPOSE_ENTRY_METADATA),
                settings.get(BrokerSettings.PATTERN_LENGTH),
                new CompactionConfig(
                        settings.get(BrokerSettings.COMPACTION_PAUSE),
                        settings.get(BrokerSettings.COMPACTION_KEYS),
                        settings.get(BrokerSettings.COMPACTION_KEEPS_KEYLESS)),
                settings.get(BrokerSettings.DEDUPLICATED_PRODUCERS),
                settings.get(BrokerSettings.DEDUPLICATION_MEMORY),
                settings.get(TransactionSettings.ENABLED),
                TransactionSettings.openLimit(settings),
                settings.get(TransactionSettings.MAX_TIMEOUT));
    }

    /** For the frames of all connections that have only partly arrived. */
    public long partialFrameBytes() {
        return Math.max(2 * publishBufferBytes, 4L * maxFrameBytes());
    }

    public int maxFrameBytes() {
        return maxMessageBytes + FRAME_PADDING_BYTES;
    }

    /** The most payload and metadata that still fit in a frame which consumers accept. */
    public int maxBodyBytes() {
        return maxFrameBytes() - DELIVERY_COMMAND_BYTES;
    }

    public Refusal bodyTooLarge() {
        return Refusal.Kind.BAD_REQUEST.because("A message with its metadata has at most " + maxBodyBytes()
                + " bytes. Send less, or raise maxMessageSize");
    }
}
