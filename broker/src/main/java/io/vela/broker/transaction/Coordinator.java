package io.vela.broker.transaction;

import io.vela.broker.refusal.Refusal;
import io.vela.log.entry.TransactionId;
import io.vela.log.topic.TopicLog;
import io.vela.platform.Platform;
import io.vela.platform.format.DamagedDataException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Decides transactions. A decision is durable before anyone hears of it, and is repeated until each topic has recorded it.
 * It belongs to its topic's loop, where its futures complete.
 *
 * <p>A coordinator that has been replaced may not know that yet. So whatever it says of a transaction that it does not
 * have follows a write, which only the present owner can make.
 */
public final class Coordinator {
    private static final int MAX_PARTIES = 10_000;
    private static final long DEFAULT_TIMEOUT_MS = 60_000;
    private static final long MAX_TIMEOUT_MS = Long.MAX_VALUE / 2;

    /** Counts since the coordinator was loaded. Those that timed out are among the aborted. */
    public record Tally(long begun, long committed, long aborted, long timedOut) {}

    private final Platform platform;
    private final long id;
    private final TopicLog log;
    private final Shares shares;
    private final CoordinatorLog records;
    private final Herald herald;
    private final long loadedMs;
    private CompletableFuture<?> idsReserved = CompletableFuture.completedFuture(true);
    private long begun;
    private long committed;
    private long aborted;
    private long timedOut;

    /** Reads its records. It may be made on any thread, before its log is in use. */
    public Coordinator(Platform platform, long id, TopicLog log, Relay relay, int openLimit)
            throws DamagedDataException {
        this.platform = platform;
        this.id = id;
        this.log = log;
        this.shares = new Shares(openLimit);
        this.records = new CoordinatorLog(id, log.state());
        this.herald = new Herald(log, relay);
        this.loadedMs = platform.nowMs();
        records.unfinished().values().forEach(shares::add);
    }

    /** Goes on with what the last owner had decided. */
    public void start() {
        unfinished().stream()
                .filter(transaction -> transaction.status != Transaction.Status.OPEN)
                .toList()
                .forEach(this::announce);
    }

    public Collection<Transaction> unfinished() {
        return records.unfinished().values();
    }

    public Optional<Transaction> find(long sequence) {
        return Optional.ofNullable(records.unfinished().get(sequence));
    }

    public long nextSequence() {
        return records.nextSequence();
    }

    public long loadedMs() {
        return loadedMs;
    }

    public Tally tally() {
        return new Tally(begun, committed, aborted, timedOut);
    }

    /**
     * It does not wait for the disk. A crash can forget a transaction only while nothing has joined it, and then it
     * counts as aborted.
     */
    public CompletableFuture<TransactionId> begin(String owner, boolean restricted, long timeoutMs) {
        shares.checkRoomToBegin(owner, restricted);
        if (records.reserveIdsIfNeeded()) {
            idsReserved = log.sync();
        }
        long nowMs = platform.nowMs();
        long lifetimeMs = timeoutMs == 0 ? DEFAULT_TIMEOUT_MS : timeoutMs;
        Transaction transaction = new Transaction(
                new TransactionId(id, records.nextSequence()),
                owner,
                nowMs,
                nowMs + Math.min(lifetimeMs, MAX_TIMEOUT_MS));
        records.begin(transaction);
        shares.add(transaction);
        begun++;
        return idsReserved.thenApply(durable -> transaction.id());
    }

    /** @param role the one that asks, if it may use only its own transactions */
    public CompletableFuture<?> join(long sequence, Optional<String> role, List<Party> parties) {
        Transaction transaction = claim(sequence, role);
        if (transaction == null || transaction.status != Transaction.Status.OPEN) {
            return refuseAsEnded(sequence);
        }
        if (transaction.parties.size() + parties.size() > MAX_PARTIES) {
            throw Refusal.Kind.NOT_ALLOWED.because(
                    "A transaction has at most " + MAX_PARTIES + " topics and subscriptions");
        }
        List<Party> joining = parties.stream()
                .distinct()
                .filter(party -> !transaction.parties.contains(party))
                .toList();
        shares.checkRoomToJoin(transaction.owner(), role.isPresent(), joining);
        joining.forEach(party -> records.join(transaction, party));
        shares.addParties(transaction, joining);
        return log.sync();
    }

    /** Completes once every topic has recorded the outcome. It can be repeated. */
    public CompletableFuture<?> end(long sequence, Optional<String> role, boolean commit) {
        Transaction transaction = claim(sequence, role);
        if (transaction != null && transaction.status == Transaction.Status.OPEN) {
            decide(transaction, commit);
        }
        if (!outcomeOf(sequence).equals(Optional.of(commit))) {
            return refuseAsEnded(sequence);
        }
        return transaction == null ? log.syncAsOwner() : transaction.finished;
    }

    /** See {@link Relay#finishedAmong}. */
    public CompletableFuture<List<TransactionId>> finishedAmong(List<TransactionId> transactions) {
        List<TransactionId> finished = transactions.stream()
                .filter(transaction -> find(transaction.sequence()).isEmpty())
                .toList();
        return finished.isEmpty()
                ? CompletableFuture.completedFuture(finished)
                : log.syncAsOwner().thenApply(durable -> finished);
    }

    public void onTick() {
        long nowMs = platform.nowMs();
        unfinished().forEach(transaction -> abortIfOverdue(transaction, nowMs));
        records.sweep();
    }

    /** Does nothing more, and has its clients find the next owner. */
    public void stop() {
        herald.stop();
        Refusal moved = Refusal.Kind.UNAVAILABLE.because("Coordinator " + id + " is being closed. Try again");
        unfinished().forEach(transaction -> transaction.finished.completeExceptionally(moved));
    }

    private @Nullable Transaction claim(long sequence, Optional<String> role) {
        Transaction transaction = records.unfinished().get(sequence);
        if (transaction != null) {
            if (role.isPresent() && !role.get().equals(transaction.owner())) {
                throw Refusal.Kind.FORBIDDEN.because(
                        "Transaction " + transaction.id() + " was not begun by role " + role.get());
            }
            abortIfOverdue(transaction, platform.nowMs());
        }
        return transaction;
    }

    private void abortIfOverdue(Transaction transaction, long nowMs) {
        if (transaction.status == Transaction.Status.OPEN && nowMs >= transaction.deadlineMs()) {
            timedOut++;
            decide(transaction, false);
        }
    }

    private void decide(Transaction transaction, boolean commit) {
        records.decide(transaction, commit);
        // A failure ends the log, and the next owner sees what was stored.
        log.when(log.sync(), durable -> announce(transaction), failure -> {});
    }

    private void announce(Transaction transaction) {
        boolean commit = transaction.status == Transaction.Status.COMMITTING;
        herald.announce(
                new Decision(transaction.id(), commit),
                transaction.parties.stream().map(Party::topic).distinct().toList(),
                () -> {
                    records.finish(transaction);
                    shares.remove(transaction);
                    committed += commit ? 1 : 0;
                    aborted += commit ? 0 : 1;
                    transaction.finished.complete(true);
                });
    }

    /** For a transaction that is not open. */
    private Optional<Boolean> outcomeOf(long sequence) {
        return find(sequence)
                .map(transaction -> transaction.status == Transaction.Status.COMMITTING)
                .or(() -> records.outcomeOf(sequence));
    }

    private CompletableFuture<?> refuseAsEnded(long sequence) {
        TransactionId transaction = new TransactionId(id, sequence);
        Refusal refusal = outcomeOf(sequence)
                .map(commit -> Refusal.Kind.TRANSACTION_ENDED.because(
                        "Transaction " + transaction + (commit ? " is committed" : " was aborted, or has timed out")))
                .orElseGet(() -> Refusal.Kind.TRANSACTION_NOT_FOUND.because(
                        "Transaction " + transaction + " was never begun, or ended too long ago"));
        return log.syncAsOwner().thenCompose(durable -> CompletableFuture.failedFuture(refusal));
    }
}
