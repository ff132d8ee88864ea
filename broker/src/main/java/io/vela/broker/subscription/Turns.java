package io.vela.broker.subscription;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Has consumers take turns. One gets a turn only while all those of a higher priority are not ready. One without permits
 * leaves its line until it is added again, so that a crowd of busy consumers costs nothing.
 */
final class Turns {
    private final Predicate<Subscriber> isReady;

    /** A lower number is a higher priority. */
    private final TreeMap<Integer, Set<Subscriber>> byPriority = new TreeMap<>();

    private List<Set<Subscriber>> lines = List.of();
    private @Nullable Set<Subscriber> offered;

    Turns(Predicate<Subscriber> isReady) {
        this.isReady = isReady;
    }

    /** One that is in its line keeps its place. */
    void add(Subscriber subscriber) {
        byPriority
                .computeIfAbsent(subscriber.request().priority(), unused -> new LinkedHashSet<>(2))
                .add(subscriber);
        if (lines.size() != byPriority.size()) {
            lines = List.copyOf(byPriority.values());
        }
    }

    void remove(Subscriber subscriber) {
        Set<Subscriber> line = byPriority.get(subscriber.request().priority());
        if (line != null) {
            line.remove(subscriber);
            if (line.isEmpty()) {
                byPriority.remove(subscriber.request().priority());
                lines = List.copyOf(byPriority.values());
            }
        }
    }

    /** Whose turn it is, or null if nobody is ready. It stays theirs until {@link #pass}. */
    @Nullable
    Subscriber peek() {
        for (int i = 0; i < lines.size(); i++) {
            Set<Subscriber> line = lines.get(i);
            for (int left = line.size(); left > 0; left--) {
                Subscriber first = line.iterator().next();
                if (isReady.test(first)) {
                    offered = line;
                    return first;
                }
                line.remove(first);
                if (first.permits() > 0) {
                    line.add(first);
                }
            }
        }
        return null;
    }

    void pass() {
        Set<Subscriber> line = requireNonNull(offered);
        if (line.size() > 1) {
            Subscriber first = line.iterator().next();
            line.remove(first);
            line.add(first);
        }
    }
}
