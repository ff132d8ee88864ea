package io.vela.cli.perf;

import io.vela.broker.naming.TopicName;
import io.vela.cli.client.ClientOptions;
import io.vela.cli.client.Messaging;
import io.vela.cli.command.CommandFailure;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.pulsar.client.api.ClientBuilder;
import org.apache.pulsar.client.api.SizeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** What every kind of load takes. */
final class LoadOptions extends Messaging {
    @Parameters(
            paramLabel = "TOPIC",
            arity = "1..*",
            converter = NameConverter.class,
            description = "One or more topics.")
    private List<TopicName> topics;

    @Option(
            names = {"-t", "--num-topics", "--num-topic"},
            paramLabel = "N",
            converter = Amounts.Count.class,
            description = "Use TOPIC-0, TOPIC-1 and so on in place of the one TOPIC.")
    private int topicCount = 1;

    @Option(
            names = {"-time", "--test-duration"},
            paramLabel = "TIME",
            converter = Amounts.Time.class,
            description = "Stop after this time. Default: 0, go on until Ctrl-C.")
    long durationNs;

    @Option(
            names = {"-i", "--stats-interval-seconds"},
            paramLabel = "TIME",
            converter = Amounts.Time.class,
            description = "The time between two lines, or 0 for only the summary. Default: 1s.")
    long intervalNs = TimeUnit.SECONDS.toNanos(1);

    @Option(
            names = "--warmup-time",
            paramLabel = "TIME",
            converter = Amounts.Time.class,
            description =
                    "The summary leaves out the latencies of this first stretch, if there are later ones. Default: 1s.")
    long warmUpNs = TimeUnit.SECONDS.toNanos(1);

    @Option(
            names = "--histogram-file",
            paramLabel = "FILE",
            description = "Write the summary's latencies here, as HdrHistogram's table of percentiles in ms.")
    @Nullable
    Path histogramFile;

    @Option(
            names = {"-c", "--max-connections"},
            paramLabel = "N",
            converter = Amounts.Count.class,
            description = "Connections to each broker. Default: 1.")
    private int connections = 1;

    @Option(
            names = {"-ioThreads", "--num-io-threads"},
            paramLabel = "N",
            converter = Amounts.Count.class,
            description = "Threads for the connections. Default: 1.")
    private int ioThreads = 1;

    @Option(
            names = {"-lt", "--num-listener-threads"},
            paramLabel = "N",
            converter = Amounts.Count.class,
            description = "Threads that take received messages. Default: 1.")
    private int listenerThreads = 1;

    @Option(names = "--listener-name", paramLabel = "NAME", description = "The brokers' advertised listener to use.")
    private @Nullable String listener;

    private boolean transactional;

    LoadOptions() {
        super(ClientOptions.forMessages()
                .alias("--url", "-u", "--service-url")
                .alias("--client-conf", "-cf", "--conf-file")
                .alias("--tls-trust-cert-path", "--trust-cert-file"));
    }

    void use(TransactionOptions transactions) {
        transactions.check();
        transactional = transactions.enabled;
    }

    List<String> topics() {
        return numbered(topics.stream().map(TopicName::toString).toList(), topicCount, "--num-topics");
    }

    /** Makes {@code count} names of one. Several names stand for themselves. */
    static List<String> numbered(List<String> names, int count, String option) {
        if (count == 1 || count == names.size()) {
            return names;
        }
        if (names.size() > 1) {
            throw new CommandFailure(option + " is " + count + ", but there are " + names.size() + " names");
        }
        return IntStream.range(0, count).mapToObj(n -> names.get(0) + "-" + n).toList();
    }

    @Override
    protected ClientBuilder tune(ClientBuilder builder) {
        if (listener != null) {
            builder.listenerName(listener);
        }
        // The loads bound their own memory. The client's limit would block a sender where Ctrl-C cannot reach it.
        return builder.connectionsPerBroker(connections)
                .enableTransaction(transactional)
                .ioThreads(ioThreads)
                .listenerThreads(listenerThreads)
                .memoryLimit(0, SizeUnit.BYTES);
    }
}
