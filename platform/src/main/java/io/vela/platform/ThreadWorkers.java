package io.vela.platform;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

final class ThreadWorkers implements Workers {
    private static final Logger LOG = LoggerFactory.getLogger(ThreadWorkers.class);
    private static final long IDLE_SECONDS = 30;
    private static final long CLOSE_SECONDS = 10;

    private final String name;
    private final Platform platform;
    private final ThreadPoolExecutor pool;
    private final AtomicInteger started = new AtomicInteger();

    ThreadWorkers(String name, int threads, Platform platform) {
        this.name = name;
        this.platform = platform;
        this.pool = new ThreadPoolExecutor(
                threads,
                threads,
                IDLE_SECONDS,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(MAX_QUEUED_JOBS),
                this::newThread);
        pool.allowCoreThreadTimeOut(true);
    }

    /** Not one of Netty's, each of which gets a cache of buffers that takes 80 KB of heap even when it is empty. */
    private Thread newThread(Runnable body) {
        Thread thread = new Thread(body, "vela-" + name + "-" + started.incrementAndGet());
        thread.setDaemon(true);
        return thread;
    }

    @Override
    public <T> CompletableFuture<T> submit(Job<T> job) {
        CompletableFuture<T> result = new CompletableFuture<>();
        try {
            pool.execute(() -> run(job, result));
        } catch (RejectedExecutionException e) {
            result.completeExceptionally(new IOException(
                    pool.isShutdown()
                            ? "The server is stopping"
                            : "More than " + MAX_QUEUED_JOBS + " jobs are waiting for the " + name + " workers"));
        }
        return result;
    }

    private <T> void run(Job<T> job, CompletableFuture<T> result) {
        try {
            job.runInto(result);
        } catch (Error e) {
            platform.halt("a job of the " + name + " workers ended half-way", e);
        }
    }

    @Override
    public void close() {
        pool.shutdown();
        try {
            if (!pool.awaitTermination(CLOSE_SECONDS, TimeUnit.SECONDS)) {
                LOG.warn("The {} workers are still busy after {} s; leaving them behind", name, CLOSE_SECONDS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
