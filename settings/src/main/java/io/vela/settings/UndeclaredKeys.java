package io.vela.settings;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Decides what becomes of keys that are not Vela's. None is ignored in silence, and none that protects is ignored. */
final class UndeclaredKeys {
    private static final int MAX_NAMED_IN_SUMMARY = 8;
    private static final int MAX_UNKNOWN = 1000;

    private final PulsarKeys pulsarKeys = new PulsarKeys();
    private final Set<String> declared;
    private final boolean strict;
    private final List<String> candidates;

    /** @param strict whether a key that Pulsar does not have either is refused */
    UndeclaredKeys(Set<String> declared, boolean strict) {
        this.strict = strict;
        this.declared = declared;
        candidates = new ArrayList<>(declared);
        candidates.addAll(pulsarKeys.all());
    }

    void review(List<Assignment> assignments, Consumer<String> warnings) {
        List<String> withoutEffect = new ArrayList<>();
        int unknown = 0;
        for (Assignment assignment : assignments) {
            if (PulsarKeys.asksForProtection(assignment)) {
                throw new SettingsException(assignment + " asks for protection that this version of Vela does not give."
                        + " Remove it to run without");
            } else if (pulsarKeys.contains(assignment.key())) {
                withoutEffect.add(assignment.key());
            } else if (++unknown > MAX_UNKNOWN) {
                throw new SettingsException(assignment.place() + ": more than " + MAX_UNKNOWN + " keys are unknown");
            } else {
                reviewUnknown(assignment, warnings);
            }
        }
        if (!withoutEffect.isEmpty()) {
            warnings.accept(summary(withoutEffect));
        }
    }

    private void reviewUnknown(Assignment assignment, Consumer<String> warnings) {
        Optional<String> nearest = KeyNames.nearest(assignment.key(), candidates);
        String hint = nearest.map(key ->
                        "Did you mean " + key + (declared.contains(key) ? "?" : ", a Pulsar setting that Vela lacks?"))
                .orElse("'vela settings' lists them all");
        if (strict) {
            throw new SettingsException(assignment + " is not a setting. " + hint);
        }
        boolean security = KeyNames.concernsSecurity(assignment.key())
                || nearest.filter(KeyNames::concernsSecurity).isPresent();
        if (security && !assignment.value().isEmpty()) {
            throw new SettingsException(assignment
                    + " is not a setting, and looks too much like a security setting to be ignored. " + hint);
        }
        warnings.accept(assignment + " is not a setting and is ignored. " + hint);
    }

    private static String summary(List<String> keys) {
        int named = Math.min(keys.size(), MAX_NAMED_IN_SUMMARY);
        return "These Pulsar settings have no effect in Vela: " + String.join(", ", keys.subList(0, named))
                + (named < keys.size() ? " and " + (keys.size() - named) + " more" : "");
    }
}
