package io.vela.broker.connection;

import io.vela.broker.catalog.CatalogSettings;
import io.vela.broker.naming.CoordinatorNames;
import io.vela.broker.naming.TopicName;
import io.vela.broker.naming.UserText;
import io.vela.broker.refusal.Refusal;
import io.vela.broker.transaction.Coordinator;
import io.vela.broker.transaction.Party;
import io.vela.broker.wire.BrokerConfig;
import io.vela.broker.wire.Outbox;
import io.vela.broker.wire.Peer;
import io.vela.broker.wire.TransactionSettings;
import io.vela.log.entry.TransactionId;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.pulsar.common.api.proto.BaseCommand;
import org.apache.pulsar.common.api.proto.CommandAddPartitionToTxn;
import org.apache.pulsar.common.api.proto.CommandAddPartitionToTxnResponse;
import org.apache.pulsar.common.api.proto.CommandAddSubscriptionToTxn;
import org.apache.pulsar.common.api.proto.CommandAddSubscriptionToTxnResponse;
import org.apache.pulsar.common.api.proto.CommandEndTxn;
import org.apache.pulsar.common.api.proto.CommandEndTxnResponse;
import org.apache.pulsar.common.api.proto.CommandNewTxn;
import org.apache.pulsar.common.api.proto.CommandNewTxnResponse;
import org.apache.pulsar.common.api.proto.CommandTcClientConnectRequest;
import org.apache.pulsar.common.api.proto.CommandTcClientConnectResponse;
import org.apache.pulsar.common.api.proto.TxnAction;
import org.jspecify.annotations.Nullable;

/** Passes a connection's requests to the transaction coordinators, and answers them. */
final class TransactionCommands {
    private static final int MAX_PENDING = 50_000;

    /** What an answer has to repeat. */
    private record Request(ClientCommand kind, long id, TransactionId transaction) {}

    private final ConnectionServices services;
    private final Peer peer;
    private final Outbox outbox;
    private @Nullable TransactionId lastEnded;
    private int pending;

    TransactionCommands(ConnectionServices services, Peer peer) {
        this.services = services;
        this.peer = peer;
        this.outbox = peer.outboxOn(peer.loop());
    }

    /** The transaction that a send or an ack names. It throws if there can be no such thing on that topic. */
    static TransactionId named(BrokerConfig config, TopicName topic, long mostBits, long leastBits) {
        if (!config.transactions()) {
            throw TransactionSettings.disabled();
        }
        checkPersistent(topic);
        if (mostBits < 0 || mostBits >= CatalogSettings.MAX_PARTITIONS || leastBits < 0) {
            throw Refusal.Kind.BAD_REQUEST.because(
                    "No coordinator gave out the transaction id " + new TransactionId(mostBits, leastBits));
        }
        return new TransactionId(mostBits, leastBits);
    }

    static List<Party> partiesOf(CommandAddPartitionToTxn command) {
        return command.getPartitionsList().stream()
                .map(topic -> party(topic, Optional.empty()))
                .toList();
    }

    static List<Party> partiesOf(CommandAddSubscriptionToTxn command) {
        return command.getSubscriptionsList().stream()
                .map(each -> party(each.getTopic(), Optional.of(UserText.checkSubscription(each.getSubscription()))))
                .toList();
    }

    void onCommand(ClientCommand kind, BaseCommand command) {
        if (!services.config().transactions()) {
            throw TransactionSettings.disabled();
        }
        Request request = requestOf(kind, command);
        TransactionId transaction = request.transaction;
        long sequence = transaction.sequence();
        Optional<String> role = peer.isRestricted() ? Optional.of(peer.role()) : Optional.empty();
        switch (kind) {
            case TC_CLIENT_CONNECT_REQUEST -> ask(request, any -> CompletableFuture.completedFuture(transaction));
            case NEW_TXN -> {
                long timeoutMs = command.getNewTxn().getTxnTtlMillis();
                TransactionSettings.checkTimeout(timeoutMs, services.config().maxTransactionTimeoutMs());
                String owner = peer.role();
                ask(request, coordinator -> coordinator.begin(owner, role.isPresent(), timeoutMs));
            }
            case END_TXN -> {
                boolean commit = command.getEndTxn().getTxnAction() == TxnAction.COMMIT;
                if (transaction.equals(lastEnded) && isGoClient()) {
                    throw Refusal.Kind.TRANSACTION_NOT_FOUND.because("Transaction " + transaction + " has ended");
                }
                ask(
                        request,
                        coordinator -> coordinator.end(sequence, role, commit).thenApply(done -> transaction));
            }
            default -> {
                List<Party> parties = kind == ClientCommand.ADD_PARTITION_TO_TXN
                        ? partiesOf(command.getAddPartitionToTxn())
                        : partiesOf(command.getAddSubscriptionToTxn());
                ask(
                        request,
                        coordinator -> coordinator.join(sequence, role, parties).thenApply(done -> transaction));
            }
        }
    }

    /** Fills in the answer, which the caller sends. */
    void refuse(ClientCommand kind, BaseCommand command, Refusal refusal) {
        Request request = requestOf(kind, command);
        begin(request, request.transaction).accept(forClient(refusal));
    }

    private void ask(Request request, Function<Coordinator, CompletableFuture<TransactionId>> question) {
        TopicName name = CoordinatorNames.of(request.transaction.coordinator());
        if (pending >= MAX_PENDING) {
            throw Refusal.Kind.TOO_MANY_REQUESTS.because(
                    "A connection has at most " + MAX_PENDING + " requests to coordinators under way");
        }
        pending++;
        outbox.loop()
                .when(
                        services.topics()
                                .open(name, true)
                                .thenCompose(topic -> topic.ask(() -> question.apply(topic.coordinator()))),
                        transaction -> onAnswer(request, transaction),
                        failure -> onFailure(request, forClient(Refusal.of(failure))));
    }

    private void onAnswer(Request request, TransactionId transaction) {
        pending--;
        lastEnded = request.kind == ClientCommand.END_TXN ? transaction : lastEnded;
        begin(request, transaction);
        outbox.send();
    }

    private void onFailure(Request request, Refusal refusal) {
        pending--;
        if (refusal.kind() == Refusal.Kind.COORDINATOR_NOT_HERE
                && request.kind != ClientCommand.TC_CLIENT_CONNECT_REQUEST
                && isGoClient()) {
            peer.disconnect();
        } else {
            begin(request, request.transaction).accept(refusal);
            outbox.send();
        }
    }

    /**
     * That client looks for its coordinator again, and repeats a request, only when its connection has closed. So it never
     * lacks an answer that it was sent on this one, and expects to be told that a transaction which it has ended is gone.
     */
    private boolean isGoClient() {
        return peer.clientVersion().startsWith("Pulsar-Go")
                || peer.clientVersion().startsWith("Pulsar Go");
    }

    /** Clients try again after this error alone. */
    private static Refusal forClient(Refusal refusal) {
        return refusal.kind() == Refusal.Kind.ELSEWHERE || refusal.kind() == Refusal.Kind.UNAVAILABLE
                ? Refusal.Kind.COORDINATOR_NOT_HERE.because(refusal.reason())
                : refusal;
    }

    private static Party party(String topic, Optional<String> subscription) {
        Party party = Party.of(topic, subscription);
        checkPersistent(party.topic());
        return party;
    }

    private static void checkPersistent(TopicName topic) {
        if (!topic.isPersistent()) {
            throw Refusal.Kind.NOT_ALLOWED.because(topic + " is not persistent, so it takes no part in transactions");
        }
    }

    private static Request requestOf(ClientCommand kind, BaseCommand command) {
        return switch (kind) {
            case TC_CLIENT_CONNECT_REQUEST -> {
                CommandTcClientConnectRequest connect = command.getTcClientConnectRequest();
                yield new Request(kind, connect.getRequestId(), new TransactionId(connect.getTcId(), 0));
            }
            case NEW_TXN -> {
                CommandNewTxn begin = command.getNewTxn();
                yield new Request(kind, begin.getRequestId(), new TransactionId(begin.getTcId(), 0));
            }
            case ADD_PARTITION_TO_TXN -> {
                CommandAddPartitionToTxn add = command.getAddPartitionToTxn();
                yield new Request(
                        kind, add.getRequestId(), new TransactionId(add.getTxnidMostBits(), add.getTxnidLeastBits()));
            }
            case ADD_SUBSCRIPTION_TO_TXN -> {
                CommandAddSubscriptionToTxn add = command.getAddSubscriptionToTxn();
                yield new Request(
                        kind, add.getRequestId(), new TransactionId(add.getTxnidMostBits(), add.getTxnidLeastBits()));
            }
            default -> {
                CommandEndTxn end = command.getEndTxn();
                yield new Request(
                        kind, end.getRequestId(), new TransactionId(end.getTxnidMostBits(), end.getTxnidLeastBits()));
            }
        };
    }

    /** Starts the answer as a success. The result turns it into a refusal. */
    private Consumer<Refusal> begin(Request request, TransactionId transaction) {
        long most = transaction.coordinator();
        long least = transaction.sequence();
        return switch (request.kind) {
            case TC_CLIENT_CONNECT_REQUEST -> {
                CommandTcClientConnectResponse answer = outbox.begin(BaseCommand.Type.TC_CLIENT_CONNECT_RESPONSE)
                        .setTcClientConnectResponse()
                        .setRequestId(request.id);
                yield refusal -> answer.setError(refusal.kind().wireError()).setMessage(refusal.reason());
            }
            case NEW_TXN -> {
                CommandNewTxnResponse answer = outbox.begin(BaseCommand.Type.NEW_TXN_RESPONSE)
                        .setNewTxnResponse()
                        .setRequestId(request.id)
                        .setTxnidMostBits(most)
                        .setTxnidLeastBits(least);
                yield refusal -> answer.setError(refusal.kind().wireError()).setMessage(refusal.reason());
            }
            case ADD_PARTITION_TO_TXN -> {
                CommandAddPartitionToTxnResponse answer = outbox.begin(BaseCommand.Type.ADD_PARTITION_TO_TXN_RESPONSE)
                        .setAddPartitionToTxnResponse()
                        .setRequestId(request.id)
                        .setTxnidMostBits(most)
                        .setTxnidLeastBits(least);
                yield refusal -> answer.setError(refusal.kind().wireError()).setMessage(refusal.reason());
            }
            case ADD_SUBSCRIPTION_TO_TXN -> {
                CommandAddSubscriptionToTxnResponse answer = outbox.begin(
                                BaseCommand.Type.ADD_SUBSCRIPTION_TO_TXN_RESPONSE)
                        .setAddSubscriptionToTxnResponse()
                        .setRequestId(request.id)
                        .setTxnidMostBits(most)
                        .setTxnidLeastBits(least);
                yield refusal -> answer.setError(refusal.kind().wireError()).setMessage(refusal.reason());
            }
            default -> {
                CommandEndTxnResponse answer = outbox.begin(BaseCommand.Type.END_TXN_RESPONSE)
                        .setEndTxnResponse()
                        .setRequestId(request.id)
                        .setTxnidMostBits(most)
                        .setTxnidLeastBits(least);
                yield refusal -> answer.setError(refusal.kind().wireError()).setMessage(refusal.reason());
            }
        };
    }
}
