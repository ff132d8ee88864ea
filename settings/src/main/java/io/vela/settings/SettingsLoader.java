package io.vela.settings;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Gathers what an operator wrote, and checks all of it before a server starts. */
public final class SettingsLoader {
    private static final String VARIABLE_PREFIX = "PULSAR_PREFIX_";

    private final Map<String, Setting<?>> declared = new LinkedHashMap<>();
    private final Consumer<String> warnings;

    /** @param warnings takes one line for each thing that is odd but no reason to stop */
    public SettingsLoader(List<SettingGroup> groups, Consumer<String> warnings) {
        this.warnings = warnings;
        for (SettingGroup group : groups) {
            for (Setting<?> setting : group.settings()) {
                for (String name : setting.names()) {
                    if (declared.put(name, setting) != null) {
                        throw new IllegalStateException("The setting " + name + " is declared twice");
                    }
                }
            }
        }
    }

    /**
     * Each source overrides the one before it.
     *
     * @param environment of which the {@code PULSAR_PREFIX_key} variables count
     * @param overrides the {@code key=value} texts of {@code --set}
     * @throws SettingsException if a server must not start with these
     */
    public Settings load(@Nullable Path configFile, Map<String, String> environment, List<String> overrides) {
        Map<String, Assignment> winners = new LinkedHashMap<>();
        if (configFile != null) {
            winners.putAll(lastOfEach(ConfigFile.read(configFile)));
        }
        winners.putAll(lastOfEach(variables(environment)));
        winners.putAll(
                lastOfEach(overrides.stream().map(SettingsLoader::override).toList()));

        return check(winners, false);
    }

    /**
     * For values that a program gives. There an unknown key is a mistake, and not a leftover from another release.
     *
     * @throws SettingsException if a server must not start with these
     */
    public Settings loadStrictly(Map<String, String> values) {
        List<Assignment> assignments = new ArrayList<>();
        new TreeMap<>(values).forEach((key, value) -> assignments.add(new Assignment(key, value.strip(), "Setting")));
        return check(lastOfEach(assignments), true);
    }

    private Settings check(Map<String, Assignment> winners, boolean strict) {
        Map<String, String> values = new HashMap<>();
        List<Assignment> undeclared = new ArrayList<>();
        winners.forEach((key, assignment) -> {
            Setting<?> setting = declared.get(key);
            if (setting == null) {
                undeclared.add(assignment);
            } else {
                if (!assignment.value().isEmpty()) {
                    setting.parse(assignment.value(), assignment.toString());
                }
                values.put(key, assignment.value());
            }
        });
        if (!undeclared.isEmpty()) {
            new UndeclaredKeys(declared.keySet(), strict).review(undeclared, warnings);
        }
        return Settings.of(values);
    }

    private Map<String, Assignment> lastOfEach(List<Assignment> assignments) {
        Map<String, Assignment> last = new LinkedHashMap<>();
        for (Assignment assignment : assignments) {
            Setting<?> setting = declared.get(assignment.key());
            String key = setting == null ? assignment.key() : setting.key();
            Assignment earlier = last.get(key);
            if (earlier != null
                    && !earlier.key().equals(assignment.key())
                    && assignment.value().isEmpty()) {
                // Pulsar's own files list a key's old name, empty, below the new one.
                continue;
            }
            if (earlier != null
                    && !earlier.value().isEmpty()
                    && !earlier.value().equals(assignment.value())) {
                warnings.accept(assignment + " replaces the value from " + earlier.place());
            }
            last.put(key, assignment);
        }
        return last;
    }

    private static List<Assignment> variables(Map<String, String> environment) {
        List<Assignment> assignments = new ArrayList<>();
        new TreeMap<>(environment).forEach((name, value) -> {
            if (name.startsWith(VARIABLE_PREFIX)) {
                assignments.add(
                        new Assignment(name.substring(VARIABLE_PREFIX.length()), value.strip(), "Variable " + name));
            }
        });
        return assignments;
    }

    private static Assignment override(String text) {
        int equals = text.indexOf('=');
        if (equals <= 0) {
            throw new SettingsException("--set takes key=value, as in --set webServicePort=8081");
        }
        return new Assignment(
                text.substring(0, equals).strip(), text.substring(equals + 1).strip(), "--set");
    }
}
