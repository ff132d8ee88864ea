package io.vela.log.tenure;

import io.vela.log.entry.Position;
import io.vela.settings.Setting;
import io.vela.settings.SettingGroup;
import io.vela.settings.SettingType;
import java.util.concurrent.TimeUnit;

/** The settings of topics' logs. */
public final class LogSettings {
    public static final SettingGroup GROUP = new SettingGroup("Topic logs");

    private static final long MIB = 1 << 20;

    static final Setting<Integer> MAX_ENTRIES = GROUP.add(
            "managedLedgerMaxEntriesPerLedger",
            SettingType.integer(1, Position.ENTRY_ID_LIMIT - 1),
            "50000",
            "A ledger with this many entries is sealed, once it has its minimum age.");
    static final Setting<Long> MAX_BYTES = GROUP.add(
            "managedLedgerMaxSizePerLedgerMbytes",
            SettingType.bytes(MIB, 1, 1L << 40),
            "2048",
            "A ledger of this size is sealed, however young it is.");
    static final Setting<Long> MIN_AGE = GROUP.add(
            "managedLedgerMinLedgerRolloverTimeMinutes",
            SettingType.millis(TimeUnit.MINUTES, 0),
            "10",
            "How old a busy ledger must be before it is sealed for its entry count or for an offload threshold.");
    static final Setting<Long> MAX_AGE = GROUP.add(
            "managedLedgerMaxLedgerRolloverTimeMinutes",
            SettingType.millis(TimeUnit.MINUTES, 1),
            "240",
            "A ledger of this age is sealed, even on an idle topic.");
    static final Setting<Long> RETENTION_CHECK = GROUP.add(
            "retentionCheckIntervalInSeconds",
            SettingType.millis(TimeUnit.SECONDS, 1),
            "120",
            "How long a topic without subscriptions keeps its data after it is loaded, and how often unloaded topics"
                    + " are checked for chores. Other topics are checked every second.");
    static final Setting<Long> CACHE_BYTES = GROUP.add(
            "managedLedgerCacheSizeMB",
            SettingType.bytes(MIB, 0, 1L << 40),
            "128",
            "Memory for entries that were just written or read and that a consumer is about to get.");
    static final Setting<String> READ_PRIORITY = GROUP.add(
            "managedLedgerDataReadPriority",
            SettingType.oneOf("tiered-storage-first", "bookkeeper-first"),
            "tiered-storage-first",
            "Which copy of a ledger is read while it has two. If that fails, the other is.",
            "managedLedgerOffloadedReadPriority");

    static final Setting<Boolean> SKIP_LOST = GROUP.add(
            "autoSkipNonRecoverableData",
            SettingType.FLAG,
            "false",
            "Whether subscriptions pass over offloaded entries whose only copy is missing or damaged. If not, they wait.");

    static final Setting<Integer> PRESSURE_PERCENT = GROUP.add(
            "offloadDiskPressurePercent",
            SettingType.integer(-1, 100),
            "-1",
            "While the ledgers' disk is fuller than this, topics offload their oldest data whatever their thresholds,"
                    + " and drop its hot copy at once. -1 turns that off.");

    static final Setting<Long> MANIFEST_REFRESH = GROUP.add(
            "offloadManifestRefreshSeconds",
            SettingType.millis(TimeUnit.SECONDS, 1000),
            "300",
            "How long acks of offloaded messages may wait before the bucket's manifest has them.");

    private LogSettings() {}
}
