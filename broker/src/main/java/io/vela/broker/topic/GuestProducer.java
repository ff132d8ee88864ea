package io.vela.broker.topic;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.vela.broker.publish.AccessRequest;
import io.vela.broker.publish.Publisher;
import io.vela.broker.publish.Send;
import io.vela.broker.publish.Sequence;
import io.vela.broker.refusal.Refusal;
import io.vela.broker.wire.Member;
import io.vela.broker.wire.MessageBody;
import io.vela.broker.wire.Outbox;
import io.vela.broker.wire.Peer;
import io.vela.broker.wire.Transport;
import io.vela.log.entry.Position;
import io.vela.log.ledger.NewEntry;
import io.vela.log.root.WriteAccess;
import io.vela.platform.Loop;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.pulsar.common.api.proto.BaseCommand;
import org.apache.pulsar.common.api.proto.MessageIdData;
import org.apache.pulsar.common.api.proto.MessageMetadata;
import org.apache.pulsar.common.api.proto.ProducerAccessMode;
import org.apache.pulsar.common.api.proto.ServerError;

/**
 * A producer inside the server, which attaches, sends one message and leaves. It stands at the far end of a transport as a
 * client does, so every rule for producers holds for it too. It belongs to its topic's loop.
 */
final class GuestProducer implements Transport {
    private final Topic topic;
    private final Publisher publisher;
    private final Send send;
    private final CompletableFuture<Position> stored = new CompletableFuture<>();
    private boolean confirmed;

    /** @param body a whole {@link MessageBody} */
    GuestProducer(Topic topic, byte[] body, long nowMs) {
        this.topic = topic;
        MessageMetadata metadata = new MessageMetadata();
        ByteBuf bytes = Unpooled.wrappedBuffer(body);
        MessageBody.parse(bytes, metadata);
        Outbox replies = new Peer(this, UnpooledByteBufAllocator.DEFAULT).outboxOn(topic.loop());
        publisher = new Publisher(
                new Member(0, replies, () -> {}, remoteAddress(), "", "", nowMs, Map.of()),
                0,
                metadata.getProducerName(),
                false,
                0,
                new AccessRequest(ProducerAccessMode.Shared, WriteAccess.NO_EPOCH, false),
                new byte[0]);
        send = new Send(
                publisher,
                metadata.getSequenceId(),
                0,
                Sequence.of(metadata),
                false,
                null,
                new NewEntry(0, 1, metadata.getPublishTime(), 0, null, bytes));
    }

    /** Completes once the message is durable. */
    CompletableFuture<Position> start() {
        topic.attach(publisher, Optional.empty());
        return stored;
    }

    @Override
    public Loop loop() {
        return topic.loop();
    }

    @Override
    public String remoteAddress() {
        return "admin API";
    }

    @Override
    public void write(List<ByteBuf> buffers, Runnable onDone) {
        for (ByteBuf frames : buffers) {
            while (frames.isReadable()) {
                BaseCommand reply = new BaseCommand();
                reply.parseFrom(frames.skipBytes(Integer.BYTES), frames.readInt());
                onReply(reply);
            }
            frames.release();
        }
        onDone.run();
    }

    @Override
    public void setReading(boolean reading) {}

    @Override
    public void close() {}

    private void onReply(BaseCommand reply) {
        switch (reply.getType()) {
            case PRODUCER_SUCCESS -> {
                topic.intake().budgets().forEach(budget -> budget.take(send.cost()));
                topic.intake().onSend(send);
            }
            case SEND_RECEIPT -> {
                MessageIdData id = reply.getSendReceipt().getMessageId();
                confirmed = true;
                Position position = new Position(id.getLedgerId(), id.getEntryId());
                topic.intake().detach(publisher, () -> stored.complete(position));
            }
            case SEND_ERROR ->
                fail(reply.getSendError().getError(), reply.getSendError().getMessage());
            case ERROR -> fail(reply.getError().getError(), reply.getError().getMessage());
            default -> {
                if (!confirmed) {
                    fail(ServerError.ServiceNotReady, "The topic closed meanwhile. The message may have been stored");
                }
            }
        }
    }

    private void fail(ServerError error, String reason) {
        stored.completeExceptionally(kindOf(error).because(reason));
    }

    /** Never {@code ELSEWHERE}, which says that nothing was stored, so that a cluster would send the message again. */
    static Refusal.Kind kindOf(ServerError error) {
        return Arrays.stream(Refusal.Kind.values())
                .filter(kind -> kind.wireError() == error && kind != Refusal.Kind.ELSEWHERE)
                .findFirst()
                .orElse(Refusal.Kind.UNAVAILABLE);
    }
}
