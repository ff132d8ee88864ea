package io.vela.cli.perf;

import io.vela.cli.command.CommandFailure;
import io.vela.cli.command.Terminal;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.SubscriptionInitialPosition;
import org.apache.pulsar.client.api.SubscriptionType;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code vela perf consume}. */
@Command(
        name = "consume",
        description = "Receives and acknowledges messages. Latency is from a message's publish time.")
final class ConsumeLoad implements Callable<Integer> {
    @Option(
            names = {"-ss", "--subscriptions"},
            paramLabel = "NAME",
            split = ",",
            description = "Default: sub.")
    private List<String> names = new ArrayList<>();

    @Option(
            names = {"-ns", "--num-subscriptions"},
            paramLabel = "N",
            converter = Amounts.Count.class,
            description = "Use NAME-0, NAME-1 and so on in place of the one NAME.")
    private int subscriptionCount = 1;

    @Option(
            names = {"-st", "--subscription-type"},
            paramLabel = "TYPE",
            description = "Exclusive (the default), Shared, Failover or Key_Shared.")
    private SubscriptionType type = SubscriptionType.Exclusive;

    @Option(
            names = {"-sp", "--subscription-position"},
            paramLabel = "POSITION",
            description = "Where a new subscription starts: Latest (the default) or Earliest.")
    private SubscriptionInitialPosition position = SubscriptionInitialPosition.Latest;

    @Option(
            names = {"-n", "--num-consumers"},
            paramLabel = "N",
            converter = Amounts.Count.class,
            description = "Consumers for each subscription. Default: 1.")
    private int consumersPerSubscription = 1;

    @Option(
            names = {"-m", "--num-messages"},
            paramLabel = "N",
            description = "Stop after this many in all. Default: 0, no limit.")
    private long count;

    @Option(
            names = "--acks-delay-millis",
            paramLabel = "MS",
            converter = Amounts.ShortTime.class,
            description = "How long acknowledgements are gathered. Default: 100.")
    private long ackDelayNs = TimeUnit.MILLISECONDS.toNanos(100);

    @Option(
            names = {"-rs", "--replicated"},
            description = "Replicate the subscriptions to the other clusters.")
    private boolean replicated;

    @Mixin
    private ReceiverOptions receiver;

    @Mixin
    private TransactionOptions transactionOptions;

    @Mixin
    private LoadOptions options;

    private final Terminal terminal;

    ConsumeLoad(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() throws InterruptedException {
        if (type == SubscriptionType.Exclusive && consumersPerSubscription > 1) {
            throw new CommandFailure("An exclusive subscription takes one consumer. Try -st Shared");
        }
        List<String> topics = options.topics();
        List<String> subscriptions = LoadOptions.numbered(
                names.isEmpty() ? List.of("sub") : names, subscriptionCount, "--num-subscriptions");
        options.use(transactionOptions);
        try (Trial trial = new Trial(terminal, options, "Received", Schedule.ofReceiver(receiver.rate), count)) {
            options.withClient(terminal, topics.get(0), (client, maxMessageBytes) -> {
                Transactions transactions = new Transactions(client, transactionOptions, trial);
                List<Consumer<byte[]>> consumers = new ArrayList<>();
                for (String topic : topics) {
                    for (String subscription : subscriptions) {
                        for (int n = 0; n < consumersPerSubscription; n++) {
                            consumers.add(subscribe(client, topic, subscription, trial, transactions));
                        }
                    }
                }
                trial.begin();
                trial.awaitOver();
                transactions.finishTrial(terminal);
                for (Consumer<byte[]> consumer : consumers) {
                    consumer.close(); // Sends the last acknowledgements.
                }
            });
            return trial.exitCode();
        }
    }

    private Consumer<byte[]> subscribe(
            PulsarClient client, String topic, String subscription, Trial trial, Transactions transactions)
            throws PulsarClientException {
        var builder = client.newConsumer()
                .topic(topic)
                .subscriptionName(subscription)
                .subscriptionType(type)
                .subscriptionInitialPosition(position)
                .receiverQueueSize(receiver.queueSize)
                .acknowledgmentGroupTime(ackDelayNs, TimeUnit.NANOSECONDS)
                .enableBatchIndexAcknowledgment(true)
                .messageListener((consumer, message) ->
                        trial.receive(message, () -> acknowledge(consumer, message, trial, transactions)));
        // Saying false would turn it off for a subscription that has it.
        return (replicated ? builder.replicateSubscriptionState(true) : builder).subscribe();
    }

    private static void acknowledge(Consumer<?> consumer, Message<?> message, Trial trial, Transactions transactions) {
        transactions
                .step(transaction -> consumer.acknowledgeAsync(message.getMessageId(), transaction))
                .exceptionally(failure -> {
                    // The end of a run may overtake its last message.
                    if (!trial.isOver()) {
                        trial.onFailure(failure);
                    }
                    return null;
                });
    }
}
