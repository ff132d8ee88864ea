package io.vela.cli.client;

import io.vela.cli.command.CommandFailure;
import io.vela.cli.command.ServerAddress;
import io.vela.cli.command.Terminal;
import io.vela.settings.ConfigFile;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.ISetter;
import picocli.CommandLine.Model.OptionSpec;

/** The options that name a {@code client.conf} or override its keys. They may stand at any level of a command. */
public final class ClientOptions {
    private static final String FILE_VARIABLE = "PULSAR_CLIENT_CONF";

    private final ClientKey urlKey;
    private final String urlOption;
    private final String urlVariable;
    private final String defaultUrl;
    private final Map<ClientKey, String> given = new EnumMap<>(ClientKey.class);
    private final Map<String, List<String>> aliases = new HashMap<>();
    private @Nullable String file;

    private ClientOptions(ClientKey urlKey, String urlOption, String urlVariable, String defaultUrl) {
        this.urlKey = urlKey;
        this.urlOption = urlOption;
        this.urlVariable = urlVariable;
        this.defaultUrl = defaultUrl;
    }

    public static ClientOptions forAdmin() {
        return new ClientOptions(ClientKey.WEB_URL, "--admin-url", "VELA_ADMIN_URL", "http://127.0.0.1:8080");
    }

    public static ClientOptions forMessages() {
        return new ClientOptions(ClientKey.BROKER_URL, "--url", "VELA_URL", "pulsar://127.0.0.1:6650");
    }

    /** Gives an option further names. */
    public ClientOptions alias(String option, String... names) {
        aliases.put(option, List.of(names));
        return this;
    }

    /** Leaves out those whose names the command has for something else, as {@code clusters create} does. */
    public void addTo(CommandSpec command) {
        String urlHelp =
                "The server. Default: $" + urlVariable + ", " + urlKey + " in client.conf, or " + defaultUrl + ".";
        Stream.of(
                        overriding(urlKey, urlOption, "URL", urlHelp),
                        option(
                                "--client-conf",
                                "FILE",
                                "Default: $" + FILE_VARIABLE + ", or conf/client.conf.",
                                path -> file = path),
                        overriding(
                                ClientKey.AUTH_PLUGIN,
                                "--auth-plugin",
                                "NAME",
                                "token, basic, tls, or Pulsar's class name."),
                        overriding(
                                ClientKey.AUTH_PARAMS,
                                "--auth-params",
                                "TEXT",
                                "Its parameters, such as file:///path/to/token."),
                        overriding(
                                ClientKey.TRUSTED_CERTIFICATES,
                                "--tls-trust-cert-path",
                                "FILE",
                                "The certificates to trust, in PEM."),
                        overriding(ClientKey.ALLOW_INSECURE, "--tls-allow-insecure", "", "Trust any server."),
                        overriding(
                                ClientKey.VERIFY_HOST,
                                "--tls-enable-hostname-verification",
                                "",
                                "Check the server's name. On, unless it is =false."),
                        overriding(ClientKey.TLS_PROVIDER, "--tls-provider", "NAME", "Has no effect, and says so."))
                .filter(option -> command.findOption(option.longestName()) == null)
                .forEach(command::addOption);
    }

    /** An option wins over a variable, and that over the file. */
    public ClientConfig resolve(Terminal terminal) {
        Map<ClientKey, String> values = new EnumMap<>(ClientKey.class);
        String path = file != null ? file : terminal.environment().getOrDefault(FILE_VARIABLE, "");
        if (!path.isEmpty()) {
            List<String> keys =
                    Arrays.stream(ClientKey.values()).map(ClientKey::toString).toList();
            Map<String, String> read = ConfigFile.valuesOf(Path.of(path), keys, terminal::warn);
            for (ClientKey key : ClientKey.values()) {
                values.put(key, read.getOrDefault(key.toString(), ""));
            }
        }
        String variable = terminal.environment().getOrDefault(urlVariable, "");
        if (!variable.isEmpty()) {
            values.put(urlKey, variable);
        }
        if ("".equals(given.get(urlKey))) {
            // As from an unset shell variable. Falling back would send the command to another server.
            throw new CommandFailure(urlOption + " is empty");
        }
        values.putAll(given);
        ClientConfig config = new ClientConfig(values);
        config.find(ClientKey.TLS_PROVIDER)
                .ifPresent(any -> terminal.warn("The choice of a TLS provider has no effect"));
        return config;
    }

    public ServerAddress server(ClientConfig config, String... schemes) {
        String url = config.find(urlKey)
                .or(() -> config.find(ClientKey.OLDER_URL))
                .or(() -> config.find(ClientKey.WEB_URL))
                .orElse(defaultUrl);
        return new ServerAddress(url, given.containsKey(urlKey) ? urlOption : urlOption + " or " + urlKey, schemes);
    }

    private OptionSpec overriding(ClientKey key, String name, String label, String description) {
        return option(name, label, description, value -> given.put(key, value));
    }

    /** @param label empty for a flag */
    private OptionSpec option(String name, String label, String description, Consumer<String> target) {
        OptionSpec.Builder option = OptionSpec.builder(
                        name, aliases.getOrDefault(name, List.of()).toArray(String[]::new))
                .description(description)
                .hasInitialValue(false)
                .setter(new ISetter() {
                    @Override
                    public <T> T set(T value) {
                        target.accept(String.valueOf(value));
                        return value;
                    }
                });
        return label.isEmpty()
                ? option.type(Boolean.class).fallbackValue("true").build()
                : option.type(String.class).paramLabel(label).build();
    }
}
