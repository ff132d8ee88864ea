package io.vela.cli.perf;

import io.vela.cli.command.CommandFailure;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine.Option;

/** Whether a load works in transactions, and in what kind. */
final class TransactionOptions {
    @Option(
            names = {"-txn", "--txn-enable"},
            description = "Send or acknowledge in transactions.")
    boolean enabled;

    @Option(
            names = {"-nmt", "--numMessage-perTransaction"},
            paramLabel = "N",
            converter = Amounts.Count.class,
            description = "Messages in a transaction. Default: 50.")
    int messagesEach = 50;

    @Option(
            names = {"-tto", "--txn-timeout"},
            paramLabel = "TIME",
            converter = Amounts.Time.class,
            description = "A transaction's timeout. One that is not full ends after half of it. Default: 10s.")
    long timeoutNs = TimeUnit.SECONDS.toNanos(10);

    @Option(names = "-abort", description = "Abort each transaction in place of committing it.")
    boolean aborts;

    void check() {
        if (aborts && !enabled) {
            throw new CommandFailure("-abort needs -txn");
        }
        if (timeoutNs < TimeUnit.SECONDS.toNanos(1)) {
            throw new CommandFailure("--txn-timeout must be at least 1s");
        }
    }
}
