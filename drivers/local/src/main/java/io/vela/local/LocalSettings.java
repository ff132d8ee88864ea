package io.vela.local;

import io.vela.settings.Setting;
import io.vela.settings.SettingGroup;
import io.vela.settings.SettingType;
import java.util.concurrent.TimeUnit;

/** The settings of the single-node ledger store. */
public final class LocalSettings {
    private static final SettingType<Double> FRACTION =
            new SettingType<>("number, 0 to 1", LocalSettings::parseFraction);

    public static final SettingGroup GROUP = new SettingGroup("Local ledger store");

    public static final Setting<Long> FILE_SIZE = GROUP.add(
            "ledgerFileSizeBytes",
            SettingType.bytes(1, 16 << 10, 1 << 30),
            "128M",
            "The size at which a ledger file is sealed. After a crash, start-up reads up to two files of this size.");
    public static final Setting<Long> INDEX_CACHE_SIZE = GROUP.add(
            "ledgerIndexCacheSizeMB",
            SettingType.bytes(1 << 20, 1 << 20, 16L << 30),
            "16",
            "The heap for index pages of sealed ledger files.");
    public static final Setting<Long> UNCACHED_WRITE_SIZE = GROUP.add(
            "ledgerUncachedWriteBytes",
            SettingType.bytes(1, 1, Long.MAX_VALUE),
            "256K",
            "Writes of at least this size go past the system's cache. That saves CPU, and a reader that has fallen behind then reads the disk.");
    public static final Setting<Double> DISK_USAGE_THRESHOLD = GROUP.add(
            "diskUsageThreshold",
            FRACTION,
            "0.95",
            "Sends are refused while more than this part of the disk is used, as df counts it.");
    public static final Setting<Long> DISK_RESERVE = GROUP.add(
            "diskReserveMB",
            SettingType.bytes(1 << 20, 0, 1L << 50),
            "256",
            "Sends are refused while less than this is free, so that acks, offload and deletion can go on.");
    public static final Setting<Double> MINOR_COMPACTION_THRESHOLD = GROUP.add(
            "minorCompactionThreshold",
            FRACTION,
            "0.2",
            "Minor compaction rewrites the ledger files of which less than this part is live.");
    public static final Setting<Long> MINOR_COMPACTION_INTERVAL = GROUP.add(
            "minorCompactionInterval",
            SettingType.millis(TimeUnit.SECONDS, 0),
            "3600",
            "The time between minor compactions; 0 turns them off.");
    public static final Setting<Double> MAJOR_COMPACTION_THRESHOLD = GROUP.add(
            "majorCompactionThreshold",
            FRACTION,
            "0.8",
            "Major compaction rewrites the ledger files of which less than this part is live.");
    public static final Setting<Long> MAJOR_COMPACTION_INTERVAL = GROUP.add(
            "majorCompactionInterval",
            SettingType.millis(TimeUnit.SECONDS, 0),
            "86400",
            "The time between major compactions; 0 leaves them for when the disk is filling.");
    public static final Setting<Long> COMPACTION_RATE = GROUP.add(
            "ledgerCompactionBytesPerSecond",
            SettingType.bytes(1, 1 << 10, 1L << 40),
            "32M",
            "How fast compaction may copy.");

    private LocalSettings() {}

    private static double parseFraction(String text) {
        try {
            double value = Double.parseDouble(text);
            if (value >= 0 && value <= 1) {
                return value;
            }
        } catch (NumberFormatException notANumber) {
            // The message below says more.
        }
        throw new IllegalArgumentException("expected a number from 0 to 1, such as 0.8");
    }
}
