package io.vela.cli.perf;

import io.vela.cli.command.CommandFailure;
import io.vela.cli.command.Terminal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.apache.pulsar.client.api.BatcherBuilder;
import org.apache.pulsar.client.api.CompressionType;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.ProducerAccessMode;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.TypedMessageBuilder;
import org.apache.pulsar.client.api.transaction.Transaction;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code vela perf produce}. */
@Command(
        name = "produce",
        description =
                "Sends random bytes, or lines of a file. Latency is from when a message is due until it is confirmed.")
final class ProduceLoad implements Callable<Integer> {
    private static final int MAX_UNCONFIRMED_MESSAGES = 50_000;
    private static final int MAX_UNCONFIRMED_BYTES = 64 << 20;
    private static final int STOP_CHECK_MS = 50;

    /** The client takes no less. */
    private static final long MIN_BATCH_WINDOW_NS = TimeUnit.MILLISECONDS.toNanos(1);

    enum Keys {
        AUTOINCREMENT,
        RANDOM
    }

    @Option(
            names = {"-r", "--rate"},
            paramLabel = "N",
            converter = Amounts.Rate.class,
            description = "Messages a second over all topics, or 0 for as many as the server takes. Default: 100.")
    private double rate = 100;

    @Option(
            names = {"-s", "--size"},
            paramLabel = "SIZE",
            converter = Amounts.Bytes.class,
            description = "Of each message. Default: 1K.")
    private int size = 1024;

    @Option(
            names = {"-f", "--payload-file"},
            paramLabel = "FILE",
            description = "Send this text file's lines in turn, in place of random bytes.")
    private @Nullable Path payloadFile;

    @Option(
            names = {"-e", "--payload-delimiter"},
            paramLabel = "TEXT",
            description = "What separates the file's payloads. Default: \\n.")
    private String payloadDelimiter = Payloads.LINE_END;

    @Option(
            names = {"-m", "--num-messages"},
            paramLabel = "N",
            description = "Stop after this many in all. Default: 0, no limit.")
    private long count;

    @Option(
            names = {"-n", "--num-producers"},
            paramLabel = "N",
            converter = Amounts.Count.class,
            description = "Producers for each topic. Default: 1.")
    private int producersPerTopic = 1;

    @Option(
            names = {"-b", "--batch-time-window"},
            paramLabel = "MS",
            converter = Amounts.ShortTime.class,
            description = "How long a batch stays open, at least 1, or 0 for no batches. Default: 1.")
    private long batchWindowNs = TimeUnit.MILLISECONDS.toNanos(1);

    @Option(
            names = {"-bm", "--batch-max-messages"},
            paramLabel = "N",
            converter = Amounts.Count.class,
            description = "Default: 1000.")
    private int batchMessages = 1000;

    @Option(
            names = {"-bb", "--batch-max-bytes"},
            paramLabel = "SIZE",
            converter = Amounts.Bytes.class,
            description = "Default: 4M.")
    private int batchBytes = 4 << 20;

    @Option(
            names = {"-db", "--disable-batching"},
            description = "Send each message alone.")
    private boolean unbatched;

    @Option(
            names = {"-ch", "--chunking"},
            description = "Cut large messages into chunks, and make no batches.")
    private boolean chunking;

    @Option(
            names = {"-z", "--compression"},
            paramLabel = "TYPE",
            description = "none (the default), lz4, zlib, zstd or snappy.")
    private CompressionType compression = CompressionType.NONE;

    @Option(
            names = {"-o", "--max-outstanding"},
            paramLabel = "N",
            converter = Amounts.CountOrZero.class,
            description =
                    "Unconfirmed messages over all producers. Default: 50000. They never exceed 64 MiB, or one message.")
    private int maxOutstanding;

    @Option(
            names = {"-mk", "--message-key-generation-mode"},
            paramLabel = "MODE",
            description = "Give messages keys: autoIncrement or random.")
    private @Nullable Keys keys;

    @Option(
            names = {"-d", "--delay"},
            paramLabel = "TIME",
            converter = Amounts.Time.class,
            description = "Have each message delivered this much later.")
    private long delayNs;

    @Option(
            names = {"-am", "--access-mode"},
            paramLabel = "MODE",
            description = "Shared (the default), Exclusive, ExclusiveWithFencing or WaitForExclusive.")
    private ProducerAccessMode accessMode = ProducerAccessMode.Shared;

    @Option(
            names = {"-ef", "--exit-on-failure"},
            description = "Stop at the first message that fails.")
    private boolean stopsOnFailure;

    @Mixin
    private TransactionOptions transactionOptions;

    @Mixin
    private LoadOptions options;

    private final Terminal terminal;

    ProduceLoad(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() throws InterruptedException {
        List<String> topics = options.topics();
        Payloads payloads = payloadFile == null ? Payloads.random(size) : Payloads.in(payloadFile, payloadDelimiter);
        options.use(transactionOptions);
        try (Trial trial = new Trial(terminal, options, "Sent", Schedule.ofSender(rate), count)) {
            options.withClient(terminal, topics.get(0), (client, maxMessageBytes) -> {
                if (payloads.largestBytes() > maxMessageBytes && !chunking) {
                    throw new CommandFailure((payloadFile == null ? "--size" : "A payload")
                            + " is above the server's limit of " + maxMessageBytes + " bytes. Try --chunking");
                }
                List<Producer<byte[]>> producers = new ArrayList<>();
                for (int n = 0; n < producersPerTopic; n++) {
                    for (String topic : topics) {
                        producers.add(producer(client, topic));
                    }
                }
                send(trial, producers, payloads, new Transactions(client, transactionOptions, trial));
            });
            return trial.exitCode();
        }
    }

    private Producer<byte[]> producer(PulsarClient client, String topic) throws PulsarClientException {
        return client.newProducer()
                .topic(topic)
                .accessMode(accessMode)
                .compressionType(compression)
                .enableBatching(batchWindowNs > 0 && !unbatched && !chunking)
                .enableChunking(chunking)
                .batchingMaxPublishDelay(Math.max(MIN_BATCH_WINDOW_NS, batchWindowNs), TimeUnit.NANOSECONDS)
                .batchingMaxMessages(batchMessages)
                .batchingMaxBytes(batchBytes)
                // A key_shared subscription routes a whole batch by one key.
                .batcherBuilder(keys == null ? BatcherBuilder.DEFAULT : BatcherBuilder.KEY_BASED)
                .maxPendingMessages(Integer.MAX_VALUE)
                .maxPendingMessagesAcrossPartitions(Integer.MAX_VALUE)
                .sendTimeout(options.timeoutMs(), TimeUnit.MILLISECONDS)
                .create();
    }

    private void send(Trial trial, List<Producer<byte[]>> producers, Payloads payloads, Transactions transactions)
            throws InterruptedException {
        int mostThatFit = Math.max(1, MAX_UNCONFIRMED_BYTES / Math.max(1, payloads.largestBytes()));
        int places = Math.min(mostThatFit, maxOutstanding > 0 ? maxOutstanding : MAX_UNCONFIRMED_MESSAGES);

        Semaphore window = new Semaphore(places);

        trial.begin();
        for (long n = 0; awaitPlace(trial, window); n++) {
            long dueNs = trial.awaitTurn();
            if (dueNs == Trial.OVER) {
                window.release();
                break;
            }
            long number = n;
            byte[] payload = payloads.of(number);
            Producer<byte[]> producer = producers.get((int) (number % producers.size()));
            transactions
                    .step(transaction -> message(producer, transaction, number)
                            .value(payload)
                            .sendAsync())
                    .whenComplete((id, failure) -> {
                        settle(trial, payload.length, dueNs, failure);

                        window.release();
                    });
        }
        long lagNs = trial.lagNs();
        producers.forEach(Producer::flushAsync);
        // The send timeout settles every message, one way or the other.
        window.acquire(places);
        transactions.finishTrial(terminal);
        if (lagNs >= TimeUnit.SECONDS.toNanos(1)) {
            terminal.warn("the rate was not reached: sending ended " + Report.decimal(lagNs / 1e9, 1) + " s behind");
        }
    }

    private static boolean awaitPlace(Trial trial, Semaphore window) throws InterruptedException {
        while (!trial.isOver()) {
            if (window.tryAcquire(STOP_CHECK_MS, TimeUnit.MILLISECONDS)) {
                return true;
            }
        }
        return false;
    }

    private TypedMessageBuilder<byte[]> message(
            Producer<byte[]> producer, @Nullable Transaction transaction, long number) {
        TypedMessageBuilder<byte[]> message =
                transaction == null ? producer.newMessage() : producer.newMessage(transaction);
        if (keys != null) {
            message.key(Long.toString(
                    keys == Keys.RANDOM ? ThreadLocalRandom.current().nextLong() : number));
        }
        return delayNs > 0 ? message.deliverAfter(delayNs, TimeUnit.NANOSECONDS) : message;
    }

    private void settle(Trial trial, int bytes, long dueNs, @Nullable Throwable failure) {
        if (failure == null) {
            trial.onConfirmed(bytes, dueNs);
            return;
        }
        trial.onFailure(failure);
        if (stopsOnFailure) {
            trial.stop();
        }
    }
}
