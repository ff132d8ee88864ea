package io.vela.cli.perf;

import picocli.CommandLine.Option;

/** What consumers and readers both take. */
final class ReceiverOptions {
    @Option(
            names = {"-r", "--rate"},
            paramLabel = "N",
            converter = Amounts.Rate.class,
            description = "Take at most this many messages a second. Default: 0, no limit.")
    double rate;

    @Option(
            names = {"-q", "--receiver-queue-size"},
            paramLabel = "N",
            converter = Amounts.Count.class,
            description = "Messages that each receiver fetches ahead. Default: 1000.")
    int queueSize = 1000;
}
