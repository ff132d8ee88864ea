package io.vela.http;

import io.vela.broker.refusal.Refusal;
import io.vela.platform.Job;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Lets few pages of messages be read at once. A small stored message can take hundreds of megabytes while it is decoded. */
final class PageTurns {
    private static final int AT_ONCE = 2;

    private final Semaphore free = new Semaphore(AT_ONCE, true);
    private final long waitMs;

    PageTurns(long waitMs) {
        this.waitMs = waitMs;
    }

    <T> T take(Job<T> reading) throws IOException {
        try {
            if (!free.tryAcquire(waitMs, TimeUnit.MILLISECONDS)) {
                throw Refusal.Kind.TOO_MANY_REQUESTS.because(
                        "A server reads " + AT_ONCE + " pages of messages at once, and others have them. Try again");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("The server is stopping");
        }
        try {
            return reading.run();
        } finally {
            free.release();
        }
    }
}
