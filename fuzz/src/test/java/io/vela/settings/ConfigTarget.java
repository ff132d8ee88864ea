package io.vela.settings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.vela.fuzz.Findings;
import io.vela.fuzz.Inputs;
import io.vela.fuzz.Target;
import io.vela.server.Standalone;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** What an operator writes, against the settings of a real server. */
public final class ConfigTarget implements Target {
    private enum Kind {
        SERVER_FILE,
        CLIENT_FILE,
        VARIABLE,
        OVERRIDE,
        SIZE,
        DURATION
    }

    private static final List<String> CLIENT_KEYS = List.of("webServiceUrl", "brokerServiceUrl", "authParams");
    private static final String CLIENT_FILE = """
            [client] # a section
            export webServiceUrl = "http://127.0.0.1:8080" # quoted
            brokerServiceUrl: pulsar\\://127.0.0.1\\
              :6650
            authParams={"file": "a\\\\b#c"}
            authParam='x'
            """;

    private final List<SettingGroup> groups = Standalone.settingGroups();
    private final SettingsLoader loader = new SettingsLoader(groups, warning -> {});
    private final Path file;

    public ConfigTarget(Path folder) {
        this.file = folder.resolve("input.conf");
    }

    @Override
    public List<byte[]> validInputs() {
        List<byte[]> inputs = new ArrayList<>();
        for (SettingGroup group : groups) {
            StringBuilder lines = new StringBuilder("# " + group.title() + "\n");
            group.settings().forEach(setting -> lines.append(setting.key() + "=" + setting.defaultText() + "\n"));
            inputs.add(input(Kind.SERVER_FILE, lines.toString()));
        }
        for (String encoding : List.of("UTF-8", "UTF-16", "UTF-16LE", "UTF-32", "UTF-32LE")) {
            inputs.add(Inputs.of(Kind.CLIENT_FILE.ordinal(), CLIENT_FILE.getBytes(Charset.forName(encoding))));
        }
        inputs.add(input(Kind.VARIABLE, "PULSAR_PREFIX_ledgerFileSizeBytes=1.5 MiB"));
        inputs.add(input(Kind.OVERRIDE, "numIOThreadz=1_0"));
        inputs.add(input(Kind.SIZE, Quantities.spellBytes(3L << 60)));
        inputs.add(input(Kind.SIZE, "1_000.5 kilobytes"));
        inputs.add(input(Kind.DURATION, "1h 30.5min"));
        inputs.add(input(Kind.DURATION, "P2DT3H4M5.6S"));
        return inputs;
    }

    @Override
    public boolean accepts(byte[] input) throws IOException {
        byte[] content = Inputs.content(input);
        String text = new String(content, UTF_8);
        try {
            switch (Kind.values()[Inputs.kind(input, Kind.values().length)]) {
                case SERVER_FILE -> use(loader.load(Files.write(file, content), Map.of(), List.of()));
                case CLIENT_FILE -> ConfigFile.valuesOf(Files.write(file, content), CLIENT_KEYS, warning -> {});
                case VARIABLE -> {
                    String[] parts = (text.contains("=") ? text : text + "=").split("=", 2);
                    use(loader.load(null, Map.of(parts[0], parts[1]), List.of()));
                }
                case OVERRIDE -> use(loader.load(null, Map.of(), List.of(text)));
                case SIZE -> {
                    long bytes = parse(SettingType.bytes(1 << 20, -1, Long.MAX_VALUE), text);
                    Findings.require(Quantities.bytes(Quantities.spellBytes(bytes), 1) == bytes, "A size has changed");
                }
                case DURATION -> {
                    long ms = parse(SettingType.millis(SECONDS, -1), text);
                    Findings.require(
                            Quantities.duration(ms + "ms", SECONDS, MILLISECONDS) == ms, "A duration has changed");
                }
            }
            return true;
        } catch (SettingsException refused) {
            return false;
        }
    }

    /** What was loaded has been checked, so nothing may be refused later. */
    private void use(Settings settings) {
        try {
            groups.forEach(
                    group -> group.settings().stream().filter(settings::isSet).forEach(setting -> {
                        settings.get(setting);
                        settings.shown(setting);
                    }));
        } catch (SettingsException e) {
            throw new AssertionError("A value was loaded and cannot be read", e);
        }
    }

    private static long parse(SettingType<Long> type, String text) {
        return new Setting<>("key", List.of(), type, "", "").parse(text, "The input");
    }

    private static byte[] input(Kind kind, String text) {
        return Inputs.of(kind.ordinal(), text.getBytes(UTF_8));
    }
}
