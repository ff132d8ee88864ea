package io.vela.cli.client;

import io.vela.broker.naming.TopicName;
import io.vela.cli.command.CommandFailure;
import io.vela.cli.command.Commands;
import io.vela.cli.command.ServerAddress;
import io.vela.cli.command.Terminal;
import io.vela.platform.Failures;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.pulsar.client.api.ClientBuilder;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.impl.ClientCnx;
import org.apache.pulsar.client.impl.PulsarClientImpl;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The options of a command that sends or receives messages, and the client that they describe. */
public abstract class Messaging {
    /** How the client passes on a server's reason, which is all that a user needs of it. */
    private static final Pattern SERVER_REASON = Pattern.compile("\"errorMsg\":\"(.*?)\",\\s*\"reqId\"");

    private final ClientOptions options;

    @Option(
            names = "--timeout",
            paramLabel = "TIME",
            defaultValue = "30s",
            description = "How long to wait for an answer from the server. Default: 30s.")
    private Duration timeout;

    protected Messaging(ClientOptions options) {
        this.options = options;
    }

    public interface Work {
        void doWith(PulsarClient client, int maxMessageBytes)
                throws IOException, ExecutionException, InterruptedException, TimeoutException;
    }

    public static final class NameConverter implements ITypeConverter<TopicName> {
        @Override
        public TopicName convert(String text) {
            return Commands.convert(text, TopicName::parse);
        }
    }

    @Spec(Spec.Target.MIXEE)
    void addClientOptionsTo(CommandSpec command) {
        options.addTo(command);
    }

    /** Sets the client's threads and limits. */
    protected abstract ClientBuilder tune(ClientBuilder builder);

    public int timeoutMs() {
        return (int) timeout.toMillis();
    }

    /** @param topic the one whose server has to answer before the work begins */
    public void withClient(Terminal terminal, String topic, Work work) throws InterruptedException {
        ClientConfig config = options.resolve(terminal);
        ServerAddress server = options.server(config, "pulsar", "pulsar+ssl", "http", "https");
        ClientBuilder builder = PulsarClients.builderFor(server, config);
        String reached = server.awaitReachable(timeout);
        Supplier<Optional<String>> tlsProblem =
                () -> new Tls(config, Credentials.of(config)).diagnose(reached, timeoutMs());
        try {
            PulsarClient client = tune(builder)
                    .operationTimeout(timeoutMs(), TimeUnit.MILLISECONDS)
                    .build();
            try {
                work.doWith(client, connect(client, topic, server, tlsProblem).getMaxMessageSize());
            } finally {
                // Waiting would add the two idle seconds that the client's threads take to stop.
                client.closeAsync();
            }
        } catch (IOException | ExecutionException | TimeoutException e) {
            throw new CommandFailure(topic + " on " + server + ": " + reason(e));
        }
    }

    private ClientCnx connect(
            PulsarClient client, String topic, ServerAddress server, Supplier<Optional<String>> tlsProblem)
            throws ExecutionException, InterruptedException {
        try {
            return ((PulsarClientImpl) client).getConnection(topic).get(timeoutMs(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException | TimeoutException e) {
            if (e instanceof ExecutionException refused
                    && (SERVER_REASON.matcher(Failures.describe(e)).find()
                            || Failures.unwrap(e) instanceof PulsarClientException.AuthenticationException)) {
                throw refused;
            }
            Optional<String> ofTls = server.isEncrypted() ? tlsProblem.get() : Optional.empty();
            if (ofTls.isPresent()) {
                throw new CommandFailure("TLS with " + server + " failed: " + ofTls.get());
            }
            throw new CommandFailure(
                    "Cannot talk to " + server + " (" + reason(e) + "). Is that the server's port for clients?");
        }
    }

    public String reason(Throwable failure) {
        Throwable cause = Failures.unwrap(failure);
        if (cause instanceof TimeoutException || cause instanceof PulsarClientException.TimeoutException) {
            return "no answer within " + timeout.toMillis() / 1000.0 + " s";
        }
        String description = Tls.explain(cause);
        Matcher fromServer = SERVER_REASON.matcher(description);
        if (fromServer.find()) {
            return fromServer.group(1);
        }
        // The protocol has one error for both, and the client gives pending sends its own text for it.
        return cause instanceof PulsarClientException.ProducerBlockedQuotaExceededException
                ? "the server's disk is full, or the topic's backlog quota is exceeded"
                : description;
    }
}
