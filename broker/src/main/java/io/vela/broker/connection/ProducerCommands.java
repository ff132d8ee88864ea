package io.vela.broker.connection;

import io.netty.buffer.ByteBuf;
import io.vela.broker.connection.Members.Attached;
import io.vela.broker.naming.NamespaceName;
import io.vela.broker.naming.ReplicatorNames;
import io.vela.broker.naming.TopicName;
import io.vela.broker.naming.UserText;
import io.vela.broker.publish.AccessRequest;
import io.vela.broker.publish.Intake;
import io.vela.broker.publish.Publisher;
import io.vela.broker.publish.Repeats;
import io.vela.broker.publish.Replica;
import io.vela.broker.publish.Send;
import io.vela.broker.publish.Sequence;
import io.vela.broker.refusal.Refusal;
import io.vela.broker.replication.Marker;
import io.vela.broker.subscription.MessageIds;
import io.vela.broker.topic.Topic;
import io.vela.broker.wire.Budget;
import io.vela.broker.wire.MessageBody;
import io.vela.broker.wire.Peer;
import io.vela.broker.wire.ProtocolViolation;
import io.vela.log.entry.EntryHeader;
import io.vela.log.entry.Position;
import io.vela.log.entry.TransactionId;
import io.vela.log.ledger.NewEntry;
import java.util.List;
import java.util.Optional;
import org.apache.pulsar.common.api.proto.CommandCloseProducer;
import org.apache.pulsar.common.api.proto.CommandProducer;
import org.apache.pulsar.common.api.proto.CommandSend;
import org.apache.pulsar.common.api.proto.MessageMetadata;

/** Checks what a connection's producers send, and passes it to their topics. */
final class ProducerCommands {
    /** In a receipt by position, this stands for a marker. */
    private static final long MARKER_RECEIPT = Long.MIN_VALUE;

    private final ConnectionServices services;
    private final Peer peer;
    private final Courier courier;
    private final SchemaCommands schemas;
    private final Members<Publisher> producers;
    private final MessageMetadata metadata = new MessageMetadata();

    ProducerCommands(ConnectionServices services, Peer peer, Courier courier, SchemaCommands schemas) {
        this.services = services;
        this.peer = peer;
        this.courier = courier;
        this.schemas = schemas;
        this.producers = new Members<>(
                services, peer, courier, (topic, publisher) -> topic.intake().detach(publisher, () -> {}));
    }

    void onProducer(CommandProducer command) {
        AccessRequest access = AccessRequest.of(command);
        Optional<String> initialSubscription = initialSubscriptionOf(command);
        boolean named = command.hasProducerName() && !command.getProducerName().isEmpty();
        String name = named ? UserText.checkName("producer", command.getProducerName()) : newName();
        if (isReplicator(command)
                && NamespaceName.checkPart("cluster", ReplicatorNames.clusterIn(name))
                        .equals(services.catalog().clusters().localName())) {
            throw Refusal.Kind.NOT_ALLOWED.because(
                    "The replicator " + name
                            + " has reached a cluster of its own name. Check the address in the other cluster's record, and its clusterName");
        }
        boolean namedByUser = named && command.isUserProvidedProducerName();
        long epoch = command.getEpoch();
        long requestId = command.getRequestId();
        SchemaCommands.ProducerCheck schema = schemas.checkOf(command);
        TopicName topicName = TopicName.parse(command.getTopic());
        producers.open(
                new Members.Request(
                        command.getProducerId(),
                        requestId,
                        topicName,
                        ClientCommand.toProduce(topicName, isReplicator(command)),
                        true,
                        KeyValues.toMap(command.getMetadatasList())),
                schema,
                place -> new Publisher(place, requestId, name, namedByUser, epoch, access, schema.version()),
                (topic, publisher) -> topic.attach(publisher, initialSubscription));
    }

    /** @param frame at the message body */
    void onSend(CommandSend command, ByteBuf frame) {
        Attached<Publisher> producer = producers.get(command.getProducerId());
        if (producer == null) {
            // It was sent before the client heard that its producer was closed, and will be sent again.
            return;
        }
        Intake intake = producer.topic().intake();
        long sequenceId = command.getSequenceId();
        try {
            int start = frame.readerIndex();
            check(frame);
            if (metadata.hasMarkerType()) {
                onMarker(producer, command, frame);
                return;
            }
            Send send = read(producer, command, frame, start);
            charge(intake, send.cost());
            courier.post(producer.topic(), () -> intake.onSend(send));
        } catch (Refusal refusal) {
            courier.post(producer.topic(), () -> intake.refuse(producer.member(), sequenceId, refusal));
        }
    }

    void onClose(CommandCloseProducer command) {
        long requestId = command.getRequestId();
        Attached<Publisher> producer = producers.remove(command.getProducerId());
        if (producer == null) {
            peer.outboxOn(peer.loop()).succeed(requestId);
        } else {
            Publisher publisher = producer.member();
            courier.post(
                    producer.topic(),
                    () -> producer.topic()
                            .intake()
                            .detach(publisher, () -> publisher.member().outbox().succeed(requestId)));
        }
    }

    void onConnectionClosed() {
        producers.abandonAll();
    }

    List<Holding> holdings() {
        return producers.holdings((topic, publisher) -> topic.intake().detach(publisher, publisher::evict));
    }

    static boolean isReplicator(CommandProducer command) {
        return command.hasProducerName() && ReplicatorNames.isReserved(command.getProducerName());
    }

    static Optional<String> initialSubscriptionOf(CommandProducer command) {
        return command.hasInitialSubscriptionName()
                        && !command.getInitialSubscriptionName().isEmpty()
                ? Optional.of(UserText.checkSubscription(command.getInitialSubscriptionName()))
                : Optional.empty();
    }

    /** Parses the metadata, and leaves the frame at the payload. */
    private void check(ByteBuf frame) {
        if (frame.readableBytes() > services.config().maxBodyBytes()) {
            throw services.config().bodyTooLarge();
        }
        if (!MessageBody.isIntact(frame)) {
            throw Refusal.Kind.BAD_CHECKSUM.because("Checksum failed on the broker");
        }
        MessageBody.parseInPlace(frame, metadata);
    }

    private void onMarker(Attached<Publisher> producer, CommandSend command, ByteBuf payload) {
        if (!producer.member().isReplicator()) {
            throw Refusal.Kind.NOT_ALLOWED.because("Only another cluster's replicator may send a marker");
        }
        String source = sourceOf(producer.member());
        Optional<Marker> marker = Marker.read(metadata.getMarkerType(), payload);
        long sequenceId = command.getSequenceId();
        long highestSequenceId = wantsSourceReceipts(producer) ? MARKER_RECEIPT : command.getHighestSequenceId();
        Topic topic = producer.topic();
        long cost = (long) payload.readableBytes() + Send.OVERHEAD_BYTES;
        charge(topic.intake(), cost);
        courier.post(
                topic,
                () -> topic.intake()
                        .onMarker(
                                producer.member(),
                                sequenceId,
                                highestSequenceId,
                                cost,
                                () -> marker.ifPresent(
                                        known -> topic.replication().onMarker(source, known))));
    }

    private void charge(Intake intake, long cost) {
        for (Budget budget : intake.budgets()) {
            peer.charge(budget, cost);
        }
    }

    private String sourceOf(Publisher replicator) {
        String source = ReplicatorNames.clusterIn(replicator.name());
        if (!metadata.hasReplicatedFrom() || !metadata.getReplicatedFrom().equals(source)) {
            throw Refusal.Kind.NOT_ALLOWED.because("A producer whose name starts with " + ReplicatorNames.PREFIX
                    + " is a replicator, and this message is not replicated from " + source);
        }
        return source;
    }

    private boolean wantsSourceReceipts(Attached<Publisher> producer) {
        return peer.wantsSourceReceipts() && producer.topic().name().isPersistent();
    }

    private Send read(Attached<Publisher> producer, CommandSend command, ByteBuf frame, int start) {
        TransactionId transaction = command.hasTxnidMostBits()
                ? TransactionCommands.named(
                        services.config(),
                        producer.topic().name(),
                        command.getTxnidMostBits(),
                        command.getTxnidLeastBits())
                : null;
        int messages = metadata.getNumMessagesInBatch();
        if (messages < 1 || messages > MessageIds.MAX_MESSAGES_IN_BATCH) {
            throw new ProtocolViolation("a batch claims to hold " + messages + " messages");
        }
        int flags = (metadata.hasNumMessagesInBatch() ? EntryHeader.BATCH : 0)
                | (metadata.hasChunkId() ? EntryHeader.CHUNK : 0)
                | (Repeats.isAlwaysChecked(producer.member().name()) ? EntryHeader.ONCE : 0);
        long deliverAtMs =
                metadata.hasDeliverAtTime() && producer.topic().name().isPersistent()
                        ? Math.max(0, metadata.getDeliverAtTime())
                        : 0;
        long publishTimeMs = metadata.getPublishTime();
        long sequenceId = command.getSequenceId();
        long highestSequenceId = command.getHighestSequenceId();
        Replica replica = null;
        if (producer.member().isReplicator()) {
            replica = Replica.of(sourceOf(producer.member()), metadata);
            flags |= replica.position() != null && producer.topic().name().isPersistent() ? EntryHeader.REPLICA : 0;
            if (replica.position() != null && wantsSourceReceipts(producer)) {
                // Pulsar waits for the first, even where that is one which a client copied.
                Position awaited = Replica.positionsIn(metadata).get(0);
                sequenceId = awaited.ledgerId();
                highestSequenceId = awaited.entryId();
            }
        } else if (metadata.hasReplicatedFrom() && peer.isRestricted()) {
            throw Refusal.Kind.NOT_ALLOWED.because(
                    "Only another cluster's replicator may say where a message is replicated from");
        }
        Sequence sequence = Sequence.of(metadata);
        // Last, since nothing would release it if a step above threw.
        ByteBuf body = frame.retainedSlice(start, frame.writerIndex() - start);
        return new Send(
                producer.member(),
                sequenceId,
                highestSequenceId,
                sequence,
                metadata.getEncryptionKeysCount() > 0,
                replica,
                new NewEntry(flags, messages, publishTimeMs, deliverAtMs, transaction, body));
    }

    /** Random, because deduplication would take a name that came round again for the same producer. */
    private String newName() {
        return services.catalog().clusters().localName() + "-"
                + Long.toUnsignedString(services.platform().randomLong(), Character.MAX_RADIX);
    }
}
