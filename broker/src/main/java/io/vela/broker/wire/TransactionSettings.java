package io.vela.broker.wire;

import io.vela.broker.refusal.Refusal;
import io.vela.settings.Setting;
import io.vela.settings.SettingGroup;
import io.vela.settings.SettingType;
import io.vela.settings.Settings;
import java.util.concurrent.TimeUnit;

/** The settings of transactions. */
public final class TransactionSettings {
    public static final SettingGroup GROUP = new SettingGroup("Transactions");

    public static final int MAX_COORDINATORS = 1024;
    private static final int MAX_OPEN = 100_000;

    public static final Setting<Boolean> ENABLED = GROUP.add(
            "transactionCoordinatorEnabled",
            SettingType.FLAG,
            "false",
            "Whether clients may use transactions. Those that are open when it is turned off still end, by their timeout.");

    private static final Setting<Integer> COORDINATORS = GROUP.add(
            "transactionCoordinators",
            SettingType.integer(0, MAX_COORDINATORS),
            "0",
            "How many coordinators are made when transactions are first turned on. 0 means 1 on one server, and 16 in a cluster.");

    private static final Setting<Integer> OPEN_LIMIT = GROUP.add(
            "maxActiveTransactionsPerCoordinator",
            SettingType.integer(0, MAX_OPEN),
            "0",
            "The most unfinished transactions that a coordinator has. 0 means " + MAX_OPEN + ".");

    public static final Setting<Long> MAX_TIMEOUT = GROUP.add(
            "transactionMaxTimeoutSeconds",
            SettingType.millis(TimeUnit.SECONDS, 1),
            "86400",
            "The longest timeout that a transaction may ask for. An open one holds back its topics' consumers.");

    private TransactionSettings() {}

    public static int initialCoordinators(Settings settings, boolean alone) {
        int configured = settings.get(COORDINATORS);
        return configured > 0 ? configured : alone ? 1 : 16;
    }

    public static int openLimit(Settings settings) {
        return settings.get(OPEN_LIMIT) > 0 ? settings.get(OPEN_LIMIT) : MAX_OPEN;
    }

    /** @param timeoutMs unsigned */
    public static void checkTimeout(long timeoutMs, long maxMs) {
        if (Long.compareUnsigned(timeoutMs, maxMs) > 0) {
            throw Refusal.Kind.NOT_ALLOWED.because(
                    "A transaction's timeout is at most " + maxMs + " ms. Ask for less, or raise " + MAX_TIMEOUT.key());
        }
    }

    public static Refusal disabled() {
        return Refusal.Kind.NOT_ALLOWED.because("Transactions are off. Set " + ENABLED.key() + "=true");
    }
}
