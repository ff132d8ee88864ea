package io.vela.cli.perf;

import io.vela.cli.command.CommandFailure;
import io.vela.cli.command.Commands;
import io.vela.cli.command.OutputClosed;
import io.vela.cli.command.Terminal;
import io.vela.cli.perf.Meter.Tally;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.pulsar.client.api.Message;

/** One run of a load. It paces and counts the messages, prints as it goes, and ends by count, by time or on a signal. */
final class Trial implements AutoCloseable {
    static final long OVER = -1;

    /** How long a signal waits for the messages in flight. */
    private static final int SIGNAL_GRACE_SECONDS = 3;

    private final Terminal terminal;
    private final LoadOptions options;
    private final String verb;
    private final Schedule schedule;
    private final long limit;
    private final Meter meter;
    private final AtomicLong turns = new AtomicLong();
    private final AtomicLong received = new AtomicLong();

    private final CountDownLatch begun = new CountDownLatch(1);
    private final CountDownLatch over = new CountDownLatch(1);
    private final CountDownLatch closed = new CountDownLatch(1);
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private final Thread onSignal = new Thread(this::onSignal, "vela-perf-stop");
    private volatile long startNs;
    private boolean summed;

    /** @param limit the number of messages, if it is positive */
    Trial(Terminal terminal, LoadOptions options, String verb, Schedule schedule, long limit) {
        this.terminal = terminal;
        this.options = options;
        this.verb = verb;
        this.schedule = schedule;
        this.limit = limit > 0 ? limit : Long.MAX_VALUE;
        meter = new Meter(options.warmUpNs);
        writeHistogram(new byte[0]); // Better to fail now than after the run.
    }

    /** Starts the clock, once the producers or consumers are there. */
    void begin() {
        if (options.intervalNs > 0) {
            terminal.println(Report.HEADING);
        }
        Runtime.getRuntime().addShutdownHook(onSignal);
        startNs = System.nanoTime();
        if (options.intervalNs > 0) {
            timer.scheduleAtFixedRate(
                    this::printInterval, options.intervalNs, options.intervalNs, TimeUnit.NANOSECONDS);
        }
        if (options.durationNs > 0) {
            timer.schedule(this::stop, options.durationNs, TimeUnit.NANOSECONDS);
        }
        begun.countDown();
    }

    /** Waits until the next message is due, and returns when that was, or {@link #OVER}. */
    long awaitTurn() throws InterruptedException {
        begun.await();
        if (turns.getAndIncrement() >= limit) {
            return OVER;
        }
        long nowNs = nowNs();
        long dueNs = schedule.next(nowNs);
        return over.await(dueNs - nowNs, TimeUnit.NANOSECONDS) ? OVER : dueNs;
    }

    void onConfirmed(int size, long dueNs) {
        long nowNs = nowNs();
        meter.onMessage(nowNs, size, nowNs - dueNs);
    }

    void onFailure(Throwable failure) {
        if (meter.onFailure()) {
            terminal.warn("the first failure: " + options.reason(failure));
        }
    }

    /** Takes a message in its turn, unless the run is over by then. */
    void receive(Message<?> message, Runnable acknowledge) {
        try {
            if (awaitTurn() == OVER) {
                return;
            }
            long latencyMs = System.currentTimeMillis() - message.getPublishTime();
            meter.onMessage(nowNs(), message.size(), TimeUnit.MILLISECONDS.toNanos(latencyMs));
            acknowledge.run();
            if (received.incrementAndGet() == limit) {
                stop();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    void stop() {
        over.countDown();
    }

    boolean isOver() {
        return over.getCount() == 0;
    }

    void awaitOver() throws InterruptedException {
        over.await();
    }

    long lagNs() {
        return schedule.lagNs(nowNs());
    }

    /** Prints the summary, once. */
    synchronized void sumUp() {
        stop();
        if (!summed) {
            summed = true;
            Tally total = meter.total();
            writeHistogram(Report.histogram(total));
            terminal.printlnIfRead(Report.summary(verb, total, nowNs()));
        }
    }

    int exitCode() {
        return meter.total().failures == 0 ? Commands.SUCCEEDED : Commands.FAILED;
    }

    @Override
    public void close() {
        stop();
        begun.countDown();
        timer.shutdownNow();
        closed.countDown();
        try {
            Runtime.getRuntime().removeShutdownHook(onSignal);
        } catch (IllegalStateException e) {
            // The hook is what ended this run.
        }
    }

    private long nowNs() {
        return System.nanoTime() - startNs;
    }

    private synchronized void printInterval() {
        long nowNs = nowNs();
        try {
            if (!summed) {
                terminal.println(Report.line(meter.endInterval(nowNs), nowNs));
            }
        } catch (OutputClosed | CommandFailure e) {
            stop();
        }
    }

    private void onSignal() {
        stop();
        try {
            if (!closed.await(SIGNAL_GRACE_SECONDS, TimeUnit.SECONDS)) {
                sumUp();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void writeHistogram(byte[] table) {
        Path file = options.histogramFile;
        if (file != null) {
            try {
                Files.write(file, table);
            } catch (IOException e) {
                throw new CommandFailure("Cannot write --histogram-file " + file + " ("
                        + e.getClass().getSimpleName() + ")");
            }
        }
    }
}
