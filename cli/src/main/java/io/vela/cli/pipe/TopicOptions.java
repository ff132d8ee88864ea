package io.vela.cli.pipe;

import io.vela.broker.naming.TopicName;
import io.vela.cli.client.ClientOptions;
import io.vela.cli.client.Messaging;
import org.apache.pulsar.client.api.ClientBuilder;
import org.apache.pulsar.client.api.SizeUnit;
import picocli.CommandLine.Parameters;

/** Which topic on which server: what {@code produce} and {@code consume} have in common. */
final class TopicOptions extends Messaging {
    private static final int MEMORY_LIMIT_MB = 32;

    @Parameters(
            paramLabel = "TOPIC",
            converter = NameConverter.class,
            description = "persistent://tenant/namespace/topic, tenant/namespace/topic, or just topic.")
    private TopicName topic;

    TopicOptions() {
        super(ClientOptions.forMessages());
    }

    String topic() {
        return topic.toString();
    }

    @Override
    protected ClientBuilder tune(ClientBuilder builder) {
        return builder.ioThreads(1).listenerThreads(1).memoryLimit(MEMORY_LIMIT_MB, SizeUnit.MEGA_BYTES);
    }
}
