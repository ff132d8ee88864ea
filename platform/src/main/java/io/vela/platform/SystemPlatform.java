package io.vela.platform;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.security.SecureRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BiConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The real clock and real threads. */
public final class SystemPlatform implements Platform {
    private static final Logger LOG = LoggerFactory.getLogger(SystemPlatform.class);
    private static final int EXIT_BROKEN_INVARIANT = 70;

    private final BiConsumer<String, Throwable> stop;

    public SystemPlatform() {
        this((reason, cause) -> Runtime.getRuntime().halt(EXIT_BROKEN_INVARIANT));
    }

    /** @param stop what ends the server when an invariant is broken */
    public SystemPlatform(BiConsumer<String, Throwable> stop) {
        this.stop = stop;
    }

    @Override
    public long nowMs() {
        return System.currentTimeMillis();
    }

    @Override
    public long monotonicMs() {
        return System.nanoTime() / 1_000_000;
    }

    @Override
    public long monotonicNs() {
        return System.nanoTime();
    }

    @Override
    public long randomLong() {
        return ThreadLocalRandom.current().nextLong();
    }

    @Override
    public byte[] secretBytes(int count) {
        byte[] bytes = new byte[count];
        new SecureRandom().nextBytes(bytes);
        return bytes;
    }

    @Override
    public Workers newWorkers(String name, int threads) {
        return new ThreadWorkers(name, threads, this);
    }

    @Override
    public <T> T await(CompletableFuture<T> result, long timeoutMs, String what) throws IOException {
        try {
            return result.get(timeoutMs, TimeUnit.MILLISECONDS);
        } catch (ExecutionException e) {
            throw Failures.rethrown(e);
        } catch (TimeoutException e) {
            throw new DeadlineException(what, timeoutMs);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("Interrupted while waiting for " + what);
        }
    }

    @Override
    public void sleep(long durationMs) throws InterruptedIOException {
        try {
            Thread.sleep(durationMs);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("Interrupted while pausing");
        }
    }

    @Override
    public void halt(String reason, Throwable cause) {
        try {
            LOG.error("Stopping, to keep the data safe: {}", reason, cause);
        } finally {
            stop.accept(reason, cause);
        }
    }
}
