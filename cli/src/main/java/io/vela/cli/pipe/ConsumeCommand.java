package io.vela.cli.pipe;

import io.vela.cli.command.Commands;
import io.vela.cli.command.Terminal;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageIdAdv;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.SubscriptionInitialPosition;
import org.apache.pulsar.client.api.SubscriptionMode;
import org.apache.pulsar.client.api.SubscriptionType;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** {@code vela consume}. */
@Command(name = "vela consume", description = "Prints a topic's messages, one a line.")
public final class ConsumeCommand implements Callable<Integer> {
    private static final int QUIET_MS = 100;
    private static final long QUIET_NS = TimeUnit.MILLISECONDS.toNanos(QUIET_MS);

    /** The client starts with one, and asks for more only while they are printed at once and fit its memory limit. */
    private static final int MAX_PREFETCHED_MESSAGES = 20_000;

    @Spec
    private CommandSpec spec;

    @Mixin
    private TopicOptions target;

    @Option(
            names = {"-s", "--subscription", "--subscription-name"},
            paramLabel = "NAME",
            description =
                    "Go on from where this subscription stopped, and acknowledge what is printed. Without it, only read.")
    private @Nullable String name;

    @Option(
            names = {"-t", "--type", "--subscription-type"},
            paramLabel = "TYPE",
            description = "exclusive (the default), shared, failover or key_shared.")
    private @Nullable SubscriptionType type;

    @Option(
            names = {"--from", "-p", "--subscription-position"},
            paramLabel = "POSITION",
            description =
                    "Where a reader or a new subscription starts: earliest or latest. Default: latest, but earliest with --until-end.")
    private @Nullable SubscriptionInitialPosition from;

    @Option(
            names = {"-n", "--count", "--num-messages"},
            paramLabel = "N",
            description = "Stop after this many messages. Default: 0, no limit.")
    private long count;

    @Option(names = "--until-end", description = "Stop after the messages that the topic holds now.")
    private boolean untilEnd;

    private final Terminal terminal;

    public ConsumeCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() throws InterruptedException {
        if (count < 0) {
            throw new ParameterException(spec.commandLine(), "--count cannot be negative");
        }
        if (name == null ? type != null : name.isBlank()) {
            throw new ParameterException(spec.commandLine(), "Name the subscription with --subscription");
        }
        target.withClient(terminal, target.topic(), (client, maxMessageBytes) -> {
            try (Subscription subscription = subscribe(client)) {
                print(subscription);
            }
        });
        return Commands.SUCCEEDED;
    }

    private Subscription subscribe(PulsarClient client) throws PulsarClientException {
        boolean fromEarliest = from == null ? untilEnd : from == SubscriptionInitialPosition.Earliest;
        SubscriptionType chosenType = Objects.requireNonNullElse(type, SubscriptionType.Exclusive);
        // A reader is this same kind of consumer, but the client's Reader cannot bound its memory.
        return new Subscription(
                client.newConsumer()
                        .topic(target.topic())
                        .subscriptionName(name == null ? "reader-" + UUID.randomUUID() : name)
                        .subscriptionMode(name == null ? SubscriptionMode.NonDurable : SubscriptionMode.Durable)
                        .subscriptionType(chosenType)
                        .subscriptionInitialPosition(
                                fromEarliest
                                        ? SubscriptionInitialPosition.Earliest
                                        : SubscriptionInitialPosition.Latest)
                        .receiverQueueSize((int) Math.min(limit(), MAX_PREFETCHED_MESSAGES))
                        .autoScaledReceiverQueueSizeEnabled(true)
                        .enableBatchIndexAcknowledgment(true)
                        .isAckReceiptEnabled(awaitsReceipts())
                        .acknowledgmentGroupTime(10, TimeUnit.MILLISECONDS)
                        .subscribe(),
                chosenType,
                target.timeoutMs());
    }

    private void print(Subscription subscription)
            throws PulsarClientException, ExecutionException, InterruptedException, TimeoutException {
        MessagePrinter printer = new MessagePrinter(terminal, subscription, awaitsReceipts());
        TopicEnd end = untilEnd ? subscription.currentEnd() : null;
        long remaining = limit();
        long checkAtNs = System.nanoTime() + QUIET_NS;
        while (remaining > 0 && (end == null || !end.isReached())) {
            Message<byte[]> message = subscription.next(0);
            if (message == null) {
                printer.flush();
                message = subscription.next(QUIET_MS);
            }
            if (message != null
                    && (end == null || end.admit(message.getTopicName(), (MessageIdAdv) message.getMessageId()))) {
                printer.print(message);
                remaining--;
            } else if (end != null && System.nanoTime() - checkAtNs >= 0) {
                printer.flush();
                subscription.checkProgress(end);
                checkAtNs = System.nanoTime() + QUIET_NS;
            }
        }
        printer.finish();
    }

    private long limit() {
        return count == 0 ? Long.MAX_VALUE : count;
    }

    /** A run that ends vouches for its acknowledgements. One that does not outlives a server's restart instead. */
    private boolean awaitsReceipts() {
        return name != null && (untilEnd || count > 0);
    }
}
