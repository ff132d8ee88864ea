package io.vela.cli.pipe;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vela.cli.command.CommandFailure;
import io.vela.cli.command.Commands;
import io.vela.cli.command.Terminal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.pulsar.client.api.CompressionType;
import org.apache.pulsar.client.api.MessageRoutingMode;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.TypedMessageBuilder;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code vela produce}. */
@Command(
        name = "vela produce",
        description =
                "Sends each line of standard input as a message, and succeeds once the server has confirmed them all.")
public final class ProduceCommand implements Callable<Integer> {
    private static final int MAX_UNCONFIRMED_MESSAGES = 50_000;
    private static final int MAX_BATCH_MESSAGES = 1000;
    private static final int MAX_BATCH_BYTES = 128 << 10;

    /** More than the client adds to a batch, and to each message or property in it. */
    private static final int BATCH_OVERHEAD_BYTES = 256;

    private static final int FIELD_OVERHEAD_BYTES = 48;

    @Mixin
    private TopicOptions target;

    @Option(
            names = {"-m", "--message", "--messages"},
            paramLabel = "TEXT",
            description = "Send this in place of the input. Repeatable.")
    private List<String> messages = new ArrayList<>();

    @Option(
            names = {"-k", "--key"},
            paramLabel = "KEY",
            description = "The key of every message.")
    private @Nullable String key;

    @Option(
            names = {"-p", "--property", "--properties"},
            paramLabel = "NAME=VALUE",
            description = "A property of every message. Repeatable.")
    private Map<String, String> properties = new LinkedHashMap<>();

    @Option(
            names = {"-z", "--compression"},
            paramLabel = "TYPE",
            description = "none (the default), lz4, zlib, zstd or snappy.")
    private CompressionType compression = CompressionType.NONE;

    @Option(
            names = "--spread",
            description = "Use every partition. By default a run keeps to one, and so keeps its order.")
    private boolean spread;

    private final Terminal terminal;
    private final AtomicReference<@Nullable Throwable> firstFailure = new AtomicReference<>();
    private final AtomicLong confirmed = new AtomicLong();

    /** Bounds memory where the client's limit in bytes does not: an empty line has none. */
    private final Semaphore window = new Semaphore(MAX_UNCONFIRMED_MESSAGES);

    public ProduceCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() throws InterruptedException {
        target.withClient(terminal, target.topic(), this::produce);
        return Commands.SUCCEEDED;
    }

    private void produce(PulsarClient client, int limitBytes) throws IOException, InterruptedException {
        // Bytes that do not compress grow instead, by up to a sixth.
        int roomBytes = (compression == CompressionType.NONE ? limitBytes : limitBytes / 5 * 4) - BATCH_OVERHEAD_BYTES;
        int labelBytes = labelBytes();
        int maxPieceBytes = roomBytes - 2 * labelBytes;
        if (maxPieceBytes <= 0) {
            throw new CommandFailure("The key and properties leave no room in a message of " + limitBytes + " bytes");
        }
        Producer<byte[]> producer = client.newProducer()
                .topic(target.topic())
                .compressionType(compression)
                .messageRoutingMode(
                        spread ? MessageRoutingMode.RoundRobinPartition : MessageRoutingMode.SinglePartition)
                .batchingMaxBytes(Math.min(MAX_BATCH_BYTES, maxPieceBytes / 2 + 1))
                .batchingMaxMessages(Math.max(1, Math.min(MAX_BATCH_MESSAGES, maxPieceBytes / 2 / labelBytes)))
                .batchingMaxPublishDelay(5, TimeUnit.MILLISECONDS)
                .maxPendingMessages(0)
                .blockIfQueueFull(true)
                .sendTimeout(target.timeoutMs(), TimeUnit.MILLISECONDS)
                .create();
        if (messages.isEmpty()) {
            Lines.split(terminal.in(), maxPieceBytes, (piece, endsLine) -> send(producer, piece, endsLine));
        }
        messages.forEach(message -> send(producer, message.getBytes(UTF_8), true));
        producer.flushAsync();
        // The send timeout settles every message, one way or the other.
        window.acquire(MAX_UNCONFIRMED_MESSAGES);
        stopIfFailed();
        producer.close();
    }

    private int labelBytes() {
        int bytes = FIELD_OVERHEAD_BYTES + (key == null ? 0 : key.getBytes(UTF_8).length);
        for (Map.Entry<String, String> property : properties.entrySet()) {
            bytes += FIELD_OVERHEAD_BYTES + (property.getKey() + property.getValue()).getBytes(UTF_8).length;
        }
        return bytes;
    }

    private void send(Producer<byte[]> producer, byte[] payload, boolean endsLine) {
        window.acquireUninterruptibly();
        stopIfFailed();
        TypedMessageBuilder<byte[]> message =
                producer.newMessage().value(payload).properties(properties);
        if (key != null) {
            message.key(key);
        }
        if (!endsLine) {
            message.property(Lines.MARK_KEY, Lines.MARK_VALUE);
        }
        message.sendAsync().whenComplete((id, failure) -> {
            if (failure == null) {
                confirmed.incrementAndGet();
            } else {
                firstFailure.compareAndSet(null, failure);
            }
            window.release();
        });
    }

    private void stopIfFailed() {
        Throwable failure = firstFailure.get();
        if (failure != null) {
            throw new CommandFailure("Sending to " + target.topic() + " failed after " + confirmed.get()
                    + " confirmed messages: " + target.reason(failure));
        }
    }
}
