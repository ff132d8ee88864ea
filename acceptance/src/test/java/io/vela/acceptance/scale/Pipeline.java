package io.vela.acceptance.scale;

import io.vela.acceptance.fixture.Messages;
import io.vela.acceptance.messaging.RawConnection;
import io.vela.acceptance.process.ServerProcess;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayDeque;
import java.util.Queue;
import org.apache.pulsar.common.api.proto.BaseCommand;
import org.apache.pulsar.common.api.proto.CommandAck;
import org.apache.pulsar.common.api.proto.CommandSubscribe;
import org.apache.pulsar.common.api.proto.KeySharedMode;
import org.apache.pulsar.common.api.proto.MessageIdData;
import org.apache.pulsar.common.api.proto.MessageMetadata;

/** Many producers and consumers on one socket. The official client would take more of the machine than the server. */
final class Pipeline implements AutoCloseable {
    /** How many requests go out before their replies are read. */
    static final int WINDOW = 200;

    record Received(long consumer, long ledger, long entry, String body) {}

    private final RawConnection connection;
    private final ByteArrayOutputStream unsent = new ByteArrayOutputStream();
    private final Queue<Received> received = new ArrayDeque<>();
    private long requests;
    private int awaited;

    Pipeline(ServerProcess server) throws IOException {
        connection = new RawConnection(URI.create(server.serviceUrl()));
        connection.handshake();
    }

    void openProducer(long id, String topic) throws IOException {
        BaseCommand command = new BaseCommand().setType(BaseCommand.Type.PRODUCER);
        command.setProducer().setTopic(topic).setProducerId(id).setRequestId(requests++);
        request(command);
    }

    void closeProducer(long id) throws IOException {
        BaseCommand command = new BaseCommand().setType(BaseCommand.Type.CLOSE_PRODUCER);
        command.setCloseProducer().setProducerId(id).setRequestId(requests++);
        request(command);
    }

    void subscribe(long id, String topic, CommandSubscribe.SubType type) throws IOException {
        BaseCommand command = new BaseCommand().setType(BaseCommand.Type.SUBSCRIBE);
        command.setSubscribe()
                .setTopic(topic)
                .setSubscription(Messages.SUBSCRIPTION)
                .setSubType(type)
                .setConsumerName("consumer-" + id)
                .setConsumerId(id)
                .setRequestId(requests++);
        if (type == CommandSubscribe.SubType.Key_Shared) {
            command.getSubscribe().setKeySharedMeta().setKeySharedMode(KeySharedMode.AUTO_SPLIT);
        }
        request(command);
    }

    void closeConsumer(long id) throws IOException {
        BaseCommand command = new BaseCommand().setType(BaseCommand.Type.CLOSE_CONSUMER);
        command.setCloseConsumer().setConsumerId(id).setRequestId(requests++);
        request(command);
    }

    /** The value is the key too. */
    void send(long producer, long sequence, String value) throws IOException {
        request(RawConnection.sendFrame(
                producer,
                sequence,
                value,
                new MessageMetadata().setPublishTime(System.currentTimeMillis()).setPartitionKey(value)));
    }

    void permit(long consumer, int messages) {
        BaseCommand command = new BaseCommand().setType(BaseCommand.Type.FLOW);
        command.setFlow().setConsumerId(consumer).setMessagePermits(messages);
        unsent.writeBytes(frame(command));
    }

    void ack(Received message) {
        BaseCommand command = new BaseCommand().setType(BaseCommand.Type.ACK);
        command.setAck()
                .setConsumerId(message.consumer)
                .setAckType(CommandAck.AckType.Individual)
                .addMessageId()
                .setLedgerId(message.ledger)
                .setEntryId(message.entry);
        unsent.writeBytes(frame(command));
    }

    Received receive() throws IOException {
        while (received.isEmpty()) {
            read();
        }
        return received.remove();
    }

    /** Returns once every request has succeeded. */
    void await() throws IOException {
        while (awaited > 0) {
            read();
        }
    }

    @Override
    public void close() throws IOException {
        connection.close();
    }

    private void request(BaseCommand command) throws IOException {
        request(frame(command));
    }

    private void request(byte[] frame) throws IOException {
        unsent.writeBytes(frame);
        if (++awaited == WINDOW) {
            await();
        }
    }

    private static byte[] frame(BaseCommand command) {
        return RawConnection.frame(command.toByteArray(), new byte[0]);
    }

    private void read() throws IOException {
        if (unsent.size() > 0) {
            connection.write(unsent.toByteArray());
            unsent.reset();
        }
        BaseCommand reply = connection.read();
        switch (reply.getType()) {
            case SUCCESS, PRODUCER_SUCCESS, SEND_RECEIPT -> awaited--;
            case MESSAGE -> {
                MessageIdData id = reply.getMessage().getMessageId();
                received.add(new Received(
                        reply.getMessage().getConsumerId(), id.getLedgerId(), id.getEntryId(), connection.lastBody()));
            }
            case PING -> unsent.writeBytes(frame(RawConnection.pong()));
            case ERROR -> throw new IOException(reply.getError().getMessage());
            default -> throw new IOException("The server sent " + reply.getType());
        }
    }
}
