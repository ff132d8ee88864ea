package io.vela.sql.query;

import static java.util.Objects.requireNonNull;

import io.vela.broker.refusal.Refusal;
import io.vela.platform.Extra;
import io.vela.platform.Loop;
import io.vela.settings.Settings;
import java.io.IOException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The engine processes of a server. One that is idle is kept for a while, since starting takes over a second. */
final class Engines implements AutoCloseable {
    private static final long IDLE_MS = 300_000;
    private static final int USUAL_THREADS = 4;

    private final long memoryBytes;
    private final int threads;
    private final Loop timers;
    private final Set<Engine> busy = new HashSet<>();
    private final Map<Engine, Loop.Timer> idle = new LinkedHashMap<>();
    private boolean closed;

    Engines(Settings settings, Loop timers) {
        int configured = settings.get(SqlSettings.THREADS);
        this.memoryBytes = settings.get(SqlSettings.MEMORY);
        this.threads = configured > 0
                ? configured
                : Math.min(USUAL_THREADS, Runtime.getRuntime().availableProcessors());
        this.timers = timers;
    }

    Engine take() throws IOException {
        Extra.SQL.require(Refusal.Kind.PRECONDITION::because);
        Optional<Engine> warm = takeIdle();
        Engine engine = warm.isPresent() ? warm.get() : new Engine(memoryBytes, threads);
        synchronized (this) {
            busy.add(engine);
            if (closed) {
                engine.kill(stopping());
            }
        }
        return engine;
    }

    void giveBack(Engine engine) {
        boolean fit = engine.isFitForMore();
        synchronized (this) {
            busy.remove(engine);
            if (fit && !closed) {
                idle.put(engine, timers.schedule(IDLE_MS, () -> retire(engine)));
                return;
            }
        }
        engine.close();
    }

    @Override
    public synchronized void close() {
        closed = true;
        busy.forEach(engine -> engine.kill(stopping()));
        List.copyOf(idle.keySet()).forEach(this::retire);
    }

    private synchronized Optional<Engine> takeIdle() {
        for (Engine engine : List.copyOf(idle.keySet())) {
            if (engine.isAlive()) {
                requireNonNull(idle.remove(engine)).cancel();
                return Optional.of(engine);
            }
            retire(engine);
        }
        return Optional.empty();
    }

    private synchronized void retire(Engine engine) {
        Loop.Timer timer = idle.remove(engine);
        if (timer != null) {
            timer.cancel();
            engine.close();
        }
    }

    private static Refusal stopping() {
        return Refusal.Kind.UNAVAILABLE.because("The server is stopping");
    }
}
