package io.vela.broker.connection;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.vela.broker.compaction.Payloads;
import io.vela.platform.format.Checksums;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.apache.pulsar.common.api.proto.BaseCommand;
import org.apache.pulsar.common.api.proto.CommandAck;
import org.apache.pulsar.common.api.proto.CommandSubscribe;
import org.apache.pulsar.common.api.proto.CompressionType;
import org.apache.pulsar.common.api.proto.KeySharedMode;
import org.apache.pulsar.common.api.proto.MessageMetadata;
import org.apache.pulsar.common.api.proto.Schema;
import org.apache.pulsar.common.api.proto.SingleMessageMetadata;
import org.apache.pulsar.common.api.proto.TxnAction;

/**
 * What clients say, as text of one byte a letter. Marks stand between frames, and between a frame's command, metadata
 * and payload. Lengths and checksums are left out, so a mutation may change any size.
 */
final class Conversations {
    private static final String NEXT_FRAME = "<F>";
    private static final String NEXT_PART = "<P>";
    private static final String TOPIC = "t";
    private static final String NAMESPACE = "public/default";
    private static final int CHECKSUM_MAGIC = 0x0e01;

    private Conversations() {}

    static List<byte[]> all() {
        List<byte[]> all = new ArrayList<>(List.of(lookups(), schemas(), transactions(), chunks()));
        for (CommandSubscribe.SubType type : CommandSubscribe.SubType.values()) {
            all.add(consuming(TOPIC, type));
        }
        all.add(consuming("non-persistent://public/default/t", CommandSubscribe.SubType.Shared));
        return all;
    }

    static byte[] oneMessage(String topic) {
        return conversation(producer(topic), send(metadata(0), new byte[1]));
    }

    /** Metadata and payload. */
    static byte[] batch(CompressionType compression) {
        byte[] plain = twoMessages();
        MessageMetadata metadata =
                metadata(0).setNumMessagesInBatch(2).setCompression(compression).setUncompressedSize(plain.length);
        return (text(metadata.toByteArray()) + NEXT_PART + text(Payloads.compress(compression, plain)))
                .getBytes(ISO_8859_1);
    }

    /** As they travel. */
    static List<byte[]> framesOf(byte[] conversation) {
        return Arrays.stream(text(conversation).split(NEXT_FRAME))
                .map(frame -> {
                    String[] parts = frame.split(NEXT_PART, 2);
                    ByteBuf out = Unpooled.buffer()
                            .writeInt(0)
                            .writeInt(parts[0].length())
                            .writeBytes(parts[0].getBytes(ISO_8859_1));
                    if (parts.length > 1) {
                        out.writeBytes(bodyOf(parts[1].getBytes(ISO_8859_1)));
                    }
                    return ByteBufUtil.getBytes(out.setInt(0, out.readableBytes() - Integer.BYTES));
                })
                .toList();
    }

    static ByteBuf bodyOf(byte[] metadataAndPayload) {
        String[] parts = text(metadataAndPayload).split(NEXT_PART, 2);
        ByteBuf checked = Unpooled.buffer()
                .writeInt(parts[0].length())
                .writeBytes(String.join("", parts).getBytes(ISO_8859_1));
        return Unpooled.buffer()
                .writeShort(CHECKSUM_MAGIC)
                .writeInt(Checksums.crc32c(checked, 0, checked.readableBytes()))
                .writeBytes(checked);
    }

    private static byte[] lookups() {
        return conversation(
                command(BaseCommand.Type.PING, BaseCommand::setPing),
                command(BaseCommand.Type.PONG, BaseCommand::setPong),
                command(
                        BaseCommand.Type.PARTITIONED_METADATA,
                        c -> c.setPartitionMetadata().setTopic(TOPIC).setRequestId(1)),
                command(
                        BaseCommand.Type.LOOKUP,
                        c -> c.setLookupTopic()
                                .setTopic("persistent://public/default/t-partition-0")
                                .setRequestId(2)),
                command(
                        BaseCommand.Type.WATCH_TOPIC_LIST,
                        c -> c.setWatchTopicList()
                                .setNamespace(NAMESPACE)
                                .setTopicsPattern("persistent://public/default/.*")
                                .setWatcherId(0)
                                .setRequestId(3)),
                producer(TOPIC),
                command(
                        BaseCommand.Type.GET_TOPICS_OF_NAMESPACE,
                        c -> c.setGetTopicsOfNamespace()
                                .setNamespace(NAMESPACE)
                                .setTopicsPattern("public/default/t.*")
                                .setRequestId(4)),
                command(
                        BaseCommand.Type.WATCH_TOPIC_LIST_CLOSE,
                        c -> c.setWatchTopicListClose().setWatcherId(0).setRequestId(5)));
    }

    private static byte[] schemas() {
        String avro =
                "{\"type\":\"record\",\"name\":\"R\",\"fields\":[{\"name\":\"%s\",\"type\":\"int\",\"default\":0}]}";
        return conversation(
                command(
                        BaseCommand.Type.PRODUCER,
                        c -> c.setProducer()
                                .setTopic(TOPIC)
                                .setProducerId(0)
                                .setRequestId(0)
                                .setSchema()
                                .setName("s")
                                .setType(Schema.Type.Avro)
                                .setSchemaData(avro.formatted("a").getBytes(UTF_8))),
                command(
                        BaseCommand.Type.GET_OR_CREATE_SCHEMA,
                        c -> c.setGetOrCreateSchema()
                                .setTopic(TOPIC)
                                .setRequestId(1)
                                .setSchema()
                                .setName("s")
                                .setType(Schema.Type.Avro)
                                .setSchemaData(avro.formatted("b").getBytes(UTF_8))),
                command(
                        BaseCommand.Type.GET_SCHEMA,
                        c -> c.setGetSchema()
                                .setTopic(TOPIC)
                                .setSchemaVersion(new byte[Long.BYTES])
                                .setRequestId(2)));
    }

    private static byte[] transactions() {
        return conversation(
                command(
                        BaseCommand.Type.TC_CLIENT_CONNECT_REQUEST,
                        c -> c.setTcClientConnectRequest().setTcId(0).setRequestId(1)),
                command(BaseCommand.Type.NEW_TXN, c -> c.setNewTxn().setTcId(0).setRequestId(2)),
                producer(TOPIC),
                subscribe(TOPIC, CommandSubscribe.SubType.Shared),
                send(metadata(0), new byte[1]),
                command(
                        BaseCommand.Type.ADD_PARTITION_TO_TXN,
                        c -> c.setAddPartitionToTxn()
                                .setTxnidMostBits(0)
                                .setTxnidLeastBits(0)
                                .setRequestId(3)
                                .addPartition(TOPIC)),
                command(
                        BaseCommand.Type.ADD_SUBSCRIPTION_TO_TXN,
                        c -> c.setAddSubscriptionToTxn()
                                .setTxnidMostBits(0)
                                .setTxnidLeastBits(0)
                                .setRequestId(4)
                                .addSubscription()
                                .setTopic(TOPIC)
                                .setSubscription("s")),
                command(
                                BaseCommand.Type.SEND,
                                c -> c.setSend()
                                        .setProducerId(0)
                                        .setSequenceId(1)
                                        .setTxnidMostBits(0)
                                        .setTxnidLeastBits(0))
                        + body(metadata(1).setTxnidMostBits(0).setTxnidLeastBits(0), new byte[1]),
                command(
                        BaseCommand.Type.ACK,
                        c -> ack(c).setTxnidMostBits(0)
                                .setTxnidLeastBits(0)
                                .addMessageId()
                                .setLedgerId(0)
                                .setEntryId(0)),
                command(
                        BaseCommand.Type.END_TXN,
                        c -> c.setEndTxn()
                                .setTxnidMostBits(0)
                                .setTxnidLeastBits(0)
                                .setTxnAction(TxnAction.COMMIT)
                                .setRequestId(5)));
    }

    private static byte[] chunks() {
        return conversation(
                producer(TOPIC),
                subscribe(TOPIC, CommandSubscribe.SubType.Shared),
                flow(),
                send(
                        metadata(0)
                                .setUuid("u")
                                .setNumChunksFromMsg(2)
                                .setTotalChunkMsgSize(2)
                                .setChunkId(0),
                        new byte[1]),
                send(
                        metadata(0)
                                .setUuid("u")
                                .setNumChunksFromMsg(2)
                                .setTotalChunkMsgSize(2)
                                .setChunkId(1),
                        new byte[1]),
                command(
                        BaseCommand.Type.CLOSE_PRODUCER,
                        c -> c.setCloseProducer().setProducerId(0).setRequestId(2)),
                command(
                        BaseCommand.Type.UNSUBSCRIBE,
                        c -> c.setUnsubscribe().setConsumerId(0).setRequestId(3)));
    }

    private static byte[] consuming(String topic, CommandSubscribe.SubType type) {
        return conversation(
                producer(topic),
                subscribe(topic, type),
                flow(),
                send(metadata(0).setNumMessagesInBatch(2), twoMessages()),
                send(metadata(2).setPartitionKey("k").setDeliverAtTime(1_700_000_000_500L), new byte[1]),
                command(
                        BaseCommand.Type.ACK,
                        c -> ack(c).addMessageId().setLedgerId(0).setEntryId(0).addAckSet(2)),
                command(
                        BaseCommand.Type.REDELIVER_UNACKNOWLEDGED_MESSAGES,
                        c -> c.setRedeliverUnacknowledgedMessages()
                                .setConsumerId(0)
                                .addMessageId()
                                .setLedgerId(0)
                                .setEntryId(0)),
                command(
                        BaseCommand.Type.GET_LAST_MESSAGE_ID,
                        c -> c.setGetLastMessageId().setConsumerId(0).setRequestId(3)),
                command(
                        BaseCommand.Type.CONSUMER_STATS,
                        c -> c.setConsumerStats().setConsumerId(0).setRequestId(4)),
                command(
                        BaseCommand.Type.SEEK,
                        c -> c.setSeek()
                                .setConsumerId(0)
                                .setRequestId(5)
                                .setMessageId()
                                .setLedgerId(0)
                                .setEntryId(1)),
                command(
                        BaseCommand.Type.CLOSE_CONSUMER,
                        c -> c.setCloseConsumer().setConsumerId(0).setRequestId(6)));
    }

    private static byte[] conversation(String... frames) {
        String connect = command(
                BaseCommand.Type.CONNECT,
                c -> c.setConnect().setClientVersion("v").setProtocolVersion(Connection.PROTOCOL_VERSION));
        return (connect + NEXT_FRAME + String.join(NEXT_FRAME, frames)).getBytes(ISO_8859_1);
    }

    private static String producer(String topic) {
        return command(
                BaseCommand.Type.PRODUCER,
                c -> c.setProducer().setTopic(topic).setProducerId(0).setRequestId(0));
    }

    private static String subscribe(String topic, CommandSubscribe.SubType type) {
        return command(BaseCommand.Type.SUBSCRIBE, c -> {
            c.setSubscribe()
                    .setTopic(topic)
                    .setSubscription("s")
                    .setSubType(type)
                    .setConsumerId(0)
                    .setRequestId(1);
            if (type == CommandSubscribe.SubType.Key_Shared) {
                c.getSubscribe()
                        .setKeySharedMeta()
                        .setKeySharedMode(KeySharedMode.STICKY)
                        .addHashRange()
                        .setStart(0)
                        .setEnd(65_535);
            }
        });
    }

    private static String flow() {
        return command(BaseCommand.Type.FLOW, c -> c.setFlow().setConsumerId(0).setMessagePermits(10));
    }

    private static CommandAck ack(BaseCommand command) {
        return command.setAck()
                .setConsumerId(0)
                .setAckType(CommandAck.AckType.Individual)
                .setRequestId(9);
    }

    private static String send(MessageMetadata metadata, byte[] payload) {
        return command(BaseCommand.Type.SEND, c -> c.setSend().setProducerId(0).setSequenceId(metadata.getSequenceId()))
                + body(metadata, payload);
    }

    private static String body(MessageMetadata metadata, byte[] payload) {
        return NEXT_PART + text(metadata.toByteArray()) + NEXT_PART + text(payload);
    }

    private static MessageMetadata metadata(long sequenceId) {
        return new MessageMetadata()
                .setProducerName("p")
                .setSequenceId(sequenceId)
                .setPublishTime(5);
    }

    private static byte[] twoMessages() {
        ByteBuf out = Unpooled.buffer();
        for (String key : List.of("a", "b")) {
            SingleMessageMetadata single =
                    new SingleMessageMetadata().setPartitionKey(key).setPayloadSize(3);
            single.addProperty().setKey("k").setValue("v");
            out.writeInt(single.getSerializedSize())
                    .writeBytes(single.toByteArray())
                    .writeZero(3);
        }
        return ByteBufUtil.getBytes(out);
    }

    private static String command(BaseCommand.Type type, Consumer<BaseCommand> fields) {
        BaseCommand command = new BaseCommand().setType(type);
        fields.accept(command);
        return text(command.toByteArray());
    }

    private static String text(byte[] bytes) {
        return new String(bytes, ISO_8859_1);
    }
}
