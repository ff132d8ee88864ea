package io.vela.broker.compaction;

import io.netty.buffer.ByteBuf;
import io.vela.broker.payload.EntryMessages;
import io.vela.broker.wire.MessageBody;
import io.vela.fuzz.Findings;
import io.vela.log.entry.Entry;
import io.vela.log.entry.EntryHeader;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.pulsar.common.api.proto.CompressionType;
import org.apache.pulsar.common.api.proto.KeyValue;
import org.apache.pulsar.common.api.proto.MessageMetadata;

/** Opens payloads, which nothing checks on arrival, as queries and compaction later do. */
public final class Payloads {
    private static final int MAX_MESSAGE_BYTES = 1 << 20;

    private Payloads() {}

    public static byte[] compress(CompressionType type, byte[] plain) {
        return type == CompressionType.NONE ? plain : new Codecs().compress(type, plain);
    }

    /** Whether every message of a body can be got at. Its metadata must be such that a connection takes it. */
    public static boolean open(ByteBuf body) {
        compact(body);
        EntryMessages messages = new EntryMessages(MAX_MESSAGE_BYTES, (position, reason) -> {});
        messages.open(new Entry(0, 0, 0, new EntryHeader(0, 0, 0, 1, 0, 0, 0), body));
        while (messages.next()) {
            Objects.checkFromIndexSize(messages.offset(), messages.length(), messages.bytes().length);
            messages.key();
            messages.sequenceId();
            messages.eventTimeMs();
            for (KeyValue property : messages.properties()) {
                property.getKey();
                property.getValue();
            }
            if (messages.problem() != null) {
                return false;
            }
        }
        return true;
    }

    private static void compact(ByteBuf body) {
        batchOf(body).filter(batch -> !batch.messages().isEmpty()).ifPresent(batch -> {
            List<Batch.Message> all = batch.messages();
            List<Batch.Message> left = batchOf(batch.bodyWithOnly(BitSet.valueOf(new long[] {1}), new Codecs()))
                    .orElseThrow()
                    .messages();
            Findings.require(left.size() == all.size() && left.get(0).equals(all.get(0)), "Compaction changed a batch");
        });
    }

    private static Optional<Batch> batchOf(ByteBuf body) {
        MessageMetadata metadata = new MessageMetadata();
        return Batch.open(metadata, MessageBody.parse(body, metadata), new Codecs());
    }
}
