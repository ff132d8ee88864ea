package io.vela.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.vela.cli.admin.AdminCommand;
import io.vela.cli.command.Commands;
import io.vela.cli.command.Terminal;
import io.vela.cli.completion.CompletionCommand;
import io.vela.cli.offload.OffloadCommand;
import io.vela.cli.perf.PerfCommand;
import io.vela.cli.pipe.ConsumeCommand;
import io.vela.cli.pipe.ProduceCommand;
import io.vela.cli.server.Role;
import io.vela.cli.server.ServerCommand;
import io.vela.cli.server.SettingsCommand;
import io.vela.cli.sql.SqlCommand;
import io.vela.cli.tokens.TokensCommand;
import io.vela.server.Version;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Stream;
import picocli.CommandLine.Model.CommandSpec;

/** The {@code vela} command. */
public final class Main {
    private static final String LOG_PROPERTY = "org.slf4j.simpleLogger.";

    private Main() {}

    public static void main(String[] arguments) {
        configureLogs(arguments.length > 0 && Role.named(arguments[0]).isPresent());
        System.exit(run(Terminal.ofThisProcess(), arguments));
    }

    /** Runs a command line and returns its exit code. */
    public static int run(Terminal terminal, String... arguments) {
        if (arguments.length == 0) {
            terminal.err().print(usage());
            return Commands.MISUSED;
        }
        if (Arrays.stream(arguments).anyMatch(argument -> argument.contains("\uFFFD"))) {
            // The JVM has replaced the bytes by now, so going on would store something that was not typed.
            terminal.err()
                    .println("vela: an argument is not valid text in this locale. Pipe such bytes to standard input");
            return Commands.MISUSED;
        }
        String[] rest = Arrays.copyOfRange(arguments, 1, arguments.length);
        Optional<Role> role = Role.named(arguments[0]);
        if (role.isPresent()) {
            return ServerCommand.run(role.get(), terminal, rest);
        }
        // Not picocli's subcommands, which would load every command to run one.
        return switch (arguments[0]) {
            case "settings" -> Commands.run(new SettingsCommand(terminal), terminal, rest);
            case "produce" -> Commands.run(new ProduceCommand(terminal), terminal, rest);
            case "consume" -> Commands.run(new ConsumeCommand(terminal), terminal, rest);
            case "perf" -> Commands.run(PerfCommand.specFor(terminal), terminal, rest);
            case "sql" -> Commands.run(new SqlCommand(terminal), terminal, rest);
            case "admin" -> Commands.run(AdminCommand.specFor(terminal, List.of(rest)), terminal, rest);
            case "offload" -> Commands.run(OffloadCommand.specFor(terminal), terminal, rest);
            case "tokens" -> Commands.run(TokensCommand.specFor(terminal), terminal, rest);
            case "completion" -> Commands.run(completion(terminal), terminal, rest);
            case "--version", "-V", "version" -> {
                terminal.println("vela " + Version.current());
                yield Commands.SUCCEEDED;
            }
            default -> {
                terminal.err().println("vela: '" + arguments[0] + "' is not a command. See 'vela --help'");
                yield Commands.MISUSED;
            }
        };
    }

    private static CompletionCommand completion(Terminal terminal) {
        return new CompletionCommand(
                terminal,
                () -> Stream.concat(
                                Arrays.stream(Role.values()).map(role -> ServerCommand.specFor(role, terminal)),
                                Stream.of(
                                        CommandSpec.forAnnotatedObject(new ProduceCommand(terminal)),
                                        CommandSpec.forAnnotatedObject(new ConsumeCommand(terminal)),
                                        PerfCommand.specFor(terminal),
                                        CommandSpec.forAnnotatedObject(new SqlCommand(terminal)),
                                        AdminCommand.wholeSpec(terminal),
                                        OffloadCommand.specFor(terminal),
                                        TokensCommand.specFor(terminal),
                                        CommandSpec.forAnnotatedObject(new SettingsCommand(terminal)),
                                        CommandSpec.forAnnotatedObject(completion(terminal))))
                        .toList());
    }

    /** Sets only what {@code VELA_OPTS} has not. A client's failures reach its user as the command's own message. */
    static void configureLogs(boolean server) {
        Properties properties = System.getProperties();
        properties.putIfAbsent(LOG_PROPERTY + "showDateTime", "true");
        properties.putIfAbsent(LOG_PROPERTY + "dateTimeFormat", "yyyy-MM-dd'T'HH:mm:ss.SSSXXX");
        properties.putIfAbsent(LOG_PROPERTY + "showThreadName", "false");
        properties.putIfAbsent(LOG_PROPERTY + "showShortLogName", "true");
        // Azure's SDK logs every exception that it throws, and with the JDK's client warns of a header on each request.
        properties.putIfAbsent(LOG_PROPERTY + "log.com.azure", "off");
        properties.putIfAbsent(LOG_PROPERTY + "log.org.apache.hadoop.util.NativeCodeLoader", "error");
        // Pulsar's client logs each failure to reach another cluster, which a replicator reports once.
        properties.putIfAbsent(LOG_PROPERTY + "log.org.apache.pulsar.client", "off");
        // Iceberg's warns on each connection that it has no views.
        properties.putIfAbsent(LOG_PROPERTY + "log.org.apache.iceberg.jdbc.JdbcCatalog", "error");
        // ZooKeeper's client logs a stack trace for each attempt to connect.
        properties.putIfAbsent(LOG_PROPERTY + "log.org.apache.zookeeper.ClientCnxn", "error");
        if (properties.putIfAbsent(LOG_PROPERTY + "defaultLogLevel", server ? "warn" : "off") == null && server) {
            properties.putIfAbsent(LOG_PROPERTY + "log.io.vela", "info");
        }
    }

    private static String usage() {
        try (InputStream in = requireNonNull(Main.class.getResourceAsStream("usage.txt"))) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
