package io.vela.cli.perf;

import io.vela.cli.command.Terminal;
import io.vela.cli.command.Words;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.transaction.Transaction;
import org.jspecify.annotations.Nullable;

/** Groups a load's sends or acknowledgements into transactions. One is open at a time, while earlier ones are ending. */
final class Transactions {
    private final PulsarClient client;
    private final TransactionOptions options;
    private final Trial trial;
    private final AtomicLong ended = new AtomicLong();
    private @Nullable Open open;
    private CompletableFuture<?> allOutcomes = CompletableFuture.completedFuture(true);
    private boolean finished;

    private static final class Open {
        final Transaction transaction;
        final CompletableFuture<@Nullable Void> halfTime = new CompletableFuture<>();
        int steps;

        Open(Transaction transaction) {
            this.transaction = transaction;
        }
    }

    Transactions(PulsarClient client, TransactionOptions options, Trial trial) {
        this.client = client;
        this.options = options;
        this.trial = trial;
    }

    /** Takes a step in the open transaction, which may have to be begun first. A load without transactions gets null. */
    <T> CompletableFuture<T> step(Function<@Nullable Transaction, CompletableFuture<T>> step) {
        return options.enabled ? stepInOpen(step) : step.apply(null);
    }

    private synchronized <T> CompletableFuture<T> stepInOpen(
            Function<@Nullable Transaction, CompletableFuture<T>> step) {
        if (finished) {
            return CompletableFuture.failedFuture(new IllegalStateException("The run is over"));
        }
        Open current;
        try {
            current = open == null ? begin() : open;
        } catch (RuntimeException notBegun) {
            return CompletableFuture.failedFuture(notBegun);
        }
        CompletableFuture<T> result = step.apply(current.transaction);
        if (++current.steps == options.messagesEach) {
            end(current);
        }
        return result;
    }

    /** Ends the open transaction and waits for all outcomes, so that the trial's summary counts their failures. */
    void finishTrial(Terminal terminal) {
        endLast().join();
        trial.sumUp();
        if (options.enabled) {
            terminal.printlnIfRead(
                    (options.aborts ? "Aborted " : "Committed ") + Words.count(ended.get(), "transaction"));
        }
    }

    private synchronized CompletableFuture<?> endLast() {
        finished = true;
        if (open != null) {
            end(open);
        }
        return allOutcomes;
    }

    private Open begin() {
        Open begun = new Open(client.newTransaction()
                .withTransactionTimeout(options.timeoutNs, TimeUnit.NANOSECONDS)
                .build()
                .join());
        // At a low rate, or on an idle topic, it would time out before it is full.
        begun.halfTime
                .completeOnTimeout(null, options.timeoutNs / 2, TimeUnit.NANOSECONDS)
                .thenRunAsync(() -> end(begun));
        open = begun;
        return begun;
    }

    /** The client waits for the transaction's steps before it asks for the outcome. */
    private synchronized void end(Open which) {
        if (open != which) {
            return;
        }
        open = null;
        which.halfTime.cancel(false);
        CompletableFuture<?> outcome = (options.aborts ? which.transaction.abort() : which.transaction.commit())
                .thenRun(ended::incrementAndGet)
                .exceptionally(failure -> {
                    trial.onFailure(failure);
                    return null;
                });
        allOutcomes = CompletableFuture.allOf(allOutcomes, outcome);
    }
}
