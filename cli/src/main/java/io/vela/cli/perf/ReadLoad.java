package io.vela.cli.perf;

import io.vela.cli.admin.MessagePosition;
import io.vela.cli.command.Commands;
import io.vela.cli.command.Terminal;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.impl.MessageIdImpl;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code vela perf read}. */
@Command(
        name = "read",
        description = "Reads messages, and leaves no subscription. Latency is from a message's publish time.")
final class ReadLoad implements Callable<Integer> {
    @Option(
            names = {"-m", "--start-message-id"},
            paramLabel = "START",
            converter = Start.class,
            description = "earliest (the default), latest, or the LEDGER:ENTRY to start after.")
    private MessageId start = MessageId.earliest;

    @Option(
            names = {"-n", "--num-messages"},
            paramLabel = "N",
            description = "Stop after this many in all. Default: 0, no limit.")
    private long count;

    @Mixin
    private ReceiverOptions receiver;

    @Mixin
    private LoadOptions options;

    private final Terminal terminal;

    static final class Start implements ITypeConverter<MessageId> {
        @Override
        public MessageId convert(String text) {
            return switch (text.toLowerCase(Locale.ROOT)) {
                case "earliest" -> MessageId.earliest;
                case "latest" -> MessageId.latest;
                default -> {
                    MessagePosition position = Commands.convert(text, MessagePosition::parse);
                    yield new MessageIdImpl(position.ledgerId(), position.entryId(), -1);
                }
            };
        }
    }

    ReadLoad(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() throws InterruptedException {
        List<String> topics = options.topics();
        try (Trial trial = new Trial(terminal, options, "Read", Schedule.ofReceiver(receiver.rate), count)) {
            options.withClient(terminal, topics.get(0), (client, maxMessageBytes) -> {
                for (String topic : topics) {
                    client.newReader()
                            .topic(topic)
                            .startMessageId(start)
                            .receiverQueueSize(receiver.queueSize)
                            .readerListener((reader, message) -> trial.receive(message, () -> {}))
                            .create();
                }
                trial.begin();
                trial.awaitOver();
                trial.sumUp();
            });
            return trial.exitCode();
        }
    }
}
