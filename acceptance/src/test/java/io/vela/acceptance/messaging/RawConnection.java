package io.vela.acceptance.messaging;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.vela.acceptance.fixture.Messages;
import io.vela.acceptance.fixture.TestServer;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.apache.pulsar.common.api.proto.BaseCommand;
import org.apache.pulsar.common.api.proto.CommandConnected;
import org.apache.pulsar.common.api.proto.CommandLookupTopicResponse;
import org.apache.pulsar.common.api.proto.CommandSubscribe;
import org.apache.pulsar.common.api.proto.MessageMetadata;

/** A bare socket to the binary port, for what no client would send, and for seeing what a client hides. */
public final class RawConnection implements AutoCloseable {
    /** The id of the connection's one producer and of its one consumer. */
    private static final long HANDLE = 0;

    private static final short CHECKSUM_MAGIC = 0x0e01;

    private final URI address;
    private Socket socket;
    private DataInputStream in;
    private byte[] lastBody = new byte[0];

    RawConnection(TestServer server) throws Exception {
        this(URI.create(server.serviceUrl()));
    }

    public RawConnection(URI address) throws IOException {
        this.address = address;
        connect(address);
    }

    private void connect(URI to) throws IOException {
        socket = new Socket();
        socket.setReceiveBufferSize(64 * 1024);
        socket.setSendBufferSize(64 * 1024);
        socket.setSoTimeout(Messages.PATIENCE_SECONDS * 1000);
        socket.connect(new InetSocketAddress(to.getHost(), to.getPort()));
        in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
    }

    public static BaseCommand ping() {
        BaseCommand command = new BaseCommand().setType(BaseCommand.Type.PING);
        command.setPing();
        return command;
    }

    public static BaseCommand pong() {
        BaseCommand command = new BaseCommand().setType(BaseCommand.Type.PONG);
        command.setPong();
        return command;
    }

    /** A whole SEND frame, whose last byte is the payload's. */
    public static byte[] sendFrame(long sequence, String value) {
        return sendFrame(sequence, value, new MessageMetadata().setPublishTime(System.currentTimeMillis()));
    }

    public static byte[] sendFrame(long sequence, String value, MessageMetadata more) {
        return sendFrame(HANDLE, sequence, value, more);
    }

    public static byte[] sendFrame(long producer, long sequence, String value, MessageMetadata more) {
        BaseCommand command = new BaseCommand().setType(BaseCommand.Type.SEND);
        command.setSend().setProducerId(producer).setSequenceId(sequence).setIsChunk(more.hasChunkId());
        byte[] payload = value.getBytes(UTF_8);
        byte[] metadata = more.setProducerName("raw")
                .setSequenceId(sequence)
                .setUncompressedSize(more.hasUncompressedSize() ? more.getUncompressedSize() : payload.length)
                .toByteArray();
        ByteBuffer checked = ByteBuffer.allocate(4 + metadata.length + payload.length);
        checked.putInt(metadata.length).put(metadata).put(payload);
        CRC32C checksum = new CRC32C();
        checksum.update(checked.array());
        ByteBuffer body = ByteBuffer.allocate(6 + checked.capacity());
        body.putShort(CHECKSUM_MAGIC).putInt((int) checksum.getValue()).put(checked.array());
        return frame(command.toByteArray(), body.array());
    }

    public static byte[] frame(byte[] command, byte[] body) {
        int size = 4 + command.length + body.length;
        return ByteBuffer.allocate(4 + size)
                .putInt(size)
                .putInt(command.length)
                .put(command)
                .put(body)
                .array();
    }

    public CommandConnected handshake() throws IOException {
        return call(connectCommand(), BaseCommand.Type.CONNECTED).getConnected();
    }

    private static BaseCommand connectCommand() {
        BaseCommand command = new BaseCommand().setType(BaseCommand.Type.CONNECT);
        command.setConnect().setClientVersion("raw").setProtocolVersion(21);
        return command;
    }

    void openProducer(String topic) throws IOException {
        lookUp(topic);
        BaseCommand command = new BaseCommand().setType(BaseCommand.Type.PRODUCER);
        command.setProducer()
                .setTopic(topic)
                .setProducerName("raw")
                .setProducerId(HANDLE)
                .setRequestId(1);
        call(command, BaseCommand.Type.PRODUCER_SUCCESS);
    }

    void subscribe(String topic, int permits) throws IOException {
        lookUp(topic);
        BaseCommand subscribe = new BaseCommand().setType(BaseCommand.Type.SUBSCRIBE);
        subscribe
                .setSubscribe()
                .setTopic(topic)
                .setSubscription(Messages.SUBSCRIPTION)
                .setSubType(CommandSubscribe.SubType.Shared)
                .setInitialPosition(CommandSubscribe.InitialPosition.Earliest)
                .setConsumerId(HANDLE)
                .setRequestId(1);
        call(subscribe, BaseCommand.Type.SUCCESS);
        BaseCommand flow = new BaseCommand().setType(BaseCommand.Type.FLOW);
        flow.setFlow().setConsumerId(HANDLE).setMessagePermits(permits);
        write(flow);
    }

    /** Afterwards the connection leads to the topic's owner. */
    void lookUp(String topic) throws IOException {
        handshake();
        BaseCommand command = new BaseCommand().setType(BaseCommand.Type.LOOKUP);
        command.setLookupTopic().setTopic(topic).setRequestId(0);
        CommandLookupTopicResponse found =
                call(command, BaseCommand.Type.LOOKUP_RESPONSE).getLookupTopicResponse();
        URI owner = URI.create(found.getBrokerServiceUrl());
        if (owner.getPort() != address.getPort()) {
            close();
            BaseCommand connect = connectCommand();
            if (found.isProxyThroughServiceUrl()) {
                connect.getConnect().setProxyToBrokerUrl(owner.getAuthority());
            }
            connect(found.isProxyThroughServiceUrl() ? address : owner);
            call(connect, BaseCommand.Type.CONNECTED);
        }
    }

    public BaseCommand call(BaseCommand request, BaseCommand.Type replyType) throws IOException {
        write(request);
        return expect(replyType);
    }

    public void write(BaseCommand command) throws IOException {
        write(frame(command.toByteArray(), new byte[0]));
    }

    public void write(byte[] bytes) throws IOException {
        socket.getOutputStream().write(bytes);
    }

    /** Passes over the pings that the server sends when a test is slow, unless one is expected. */
    public BaseCommand expect(BaseCommand.Type type) throws IOException {
        BaseCommand command = read();
        while (command.getType() == BaseCommand.Type.PING && type != BaseCommand.Type.PING) {
            command = read();
        }
        assertThat(command.getType()).isEqualTo(type);
        return command;
    }

    /** Reads one frame, and returns its command. */
    public BaseCommand read() throws IOException {
        int frameSize = in.readInt();
        int commandSize = in.readInt();
        BaseCommand command = new BaseCommand();
        command.parseFrom(in.readNBytes(commandSize));
        lastBody = in.readNBytes(frameSize - 4 - commandSize);
        return command;
    }

    /** What followed the command that was read last. A message's payload is at its end. */
    public String lastBody() {
        return new String(lastBody, UTF_8);
    }

    /** Whether the server ends the connection well before its keep-alive would, whatever it sends first. */
    public boolean isDropped() throws IOException {
        socket.setSoTimeout(20_000);
        try {
            in.readAllBytes();
            return true;
        } catch (SocketException reset) {
            return true;
        } catch (SocketTimeoutException stillOpen) {
            return false;
        }
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
