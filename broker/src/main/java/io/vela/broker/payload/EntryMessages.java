package io.vela.broker.payload;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.vela.broker.compaction.Codecs;
import io.vela.broker.wire.MessageBody;
import io.vela.log.entry.Entry;
import io.vela.log.entry.Position;
import io.vela.platform.Failures;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.zip.DataFormatException;
import org.apache.pulsar.common.api.proto.CompressionType;
import org.apache.pulsar.common.api.proto.KeyValue;
import org.apache.pulsar.common.api.proto.MessageMetadata;
import org.apache.pulsar.common.api.proto.SingleMessageMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Steps through the messages of one topic's entries as a client does: it joins chunks, decompresses and splits batches.
 * What it gives is good until it moves on.
 *
 * <p>Payloads are not checked on arrival. A message that cannot be got at is still stepped onto, with a {@link #problem}.
 */
public final class EntryMessages {
    /** What a batch that cannot be opened may claim to hold. */
    private static final int MAX_UNOPENED_MESSAGES = 100_000;

    private final int maxMessageBytes;
    private final ChunkAssembly chunks;
    private final Codecs codecs = new Codecs();
    private final MessageMetadata outer = new MessageMetadata();
    private final SingleMessageMetadata inner = new SingleMessageMetadata();

    private ByteBuf plain = Unpooled.EMPTY_BUFFER;
    private boolean batch;
    private int count;
    private int index;
    private int start;
    private int length;
    private @Nullable String problem;

    /** @param unfinished told of each chunked message that is given up, and why */
    public EntryMessages(int maxMessageBytes, BiConsumer<Position, String> unfinished) {
        this.maxMessageBytes = maxMessageBytes;
        this.chunks = new ChunkAssembly(maxMessageBytes, unfinished);
    }

    public ChunkAssembly chunks() {
        return chunks;
    }

    /** Goes to just before the entry's first message. A chunked message comes with its last chunk. */
    public void open(Entry entry) {
        ByteBuf payload = MessageBody.parse(entry.body(), outer);
        batch = outer.hasNumMessagesInBatch() && !ChunkAssembly.isChunk(outer);
        count = batch ? outer.getNumMessagesInBatch() : 1;
        index = -1;
        problem = null;
        plain = Unpooled.EMPTY_BUFFER;
        try {
            if (ChunkAssembly.isChunk(outer)) {
                byte[] whole = chunks.add(entry.position(), outer, ByteBufUtil.getBytes(payload));
                if (whole == null) {
                    count = 0;
                    return;
                }
                payload = Unpooled.wrappedBuffer(whole);
            }
            if (outer.getEncryptionKeysCount() > 0) {
                giveUp("it is encrypted");
            } else {
                plain = decompress(payload);
            }
        } catch (DataFormatException | RuntimeException malformed) {
            giveUp(malformed);
        }
    }

    /** The size of all its messages' payloads, joined and decompressed. */
    public int unpackedBytes() {
        return plain.capacity();
    }

    /** Whether the entry has another message. */
    public boolean next() {
        while (++index < count) {
            if (problem != null || !batch) {
                start = 0;
                length = plain.capacity();
                return true;
            }
            try {
                readInner();
                if (!inner.isCompactedOut()) {
                    return true;
                }
            } catch (RuntimeException malformed) {
                giveUp(malformed);
                start = 0;
                length = plain.capacity();
                return true;
            }
        }
        return false;
    }

    /** Why this message has only the metadata of its entry, or null if it is whole. */
    public @Nullable String problem() {
        return problem;
    }

    /** That of the entry. */
    public MessageMetadata metadata() {
        return outer;
    }

    /** -1 outside a batch. */
    public int batchIndex() {
        return batch ? index : -1;
    }

    /** False for a message whose producer gave null as its value. */
    public boolean hasValue() {
        return problem == null && !(batch ? inner.isNullValue() : outer.hasNullValue() && outer.isNullValue());
    }

    /** The array that holds the payload. */
    public byte[] bytes() {
        return plain.hasArray() ? plain.array() : new byte[0];
    }

    public int offset() {
        return plain.hasArray() ? plain.arrayOffset() + start : 0;
    }

    public int length() {
        return length;
    }

    /** As clients give it, which for a key of bytes is in Base64. */
    public @Nullable String key() {
        if (hasInner()) {
            return inner.hasPartitionKey() ? inner.getPartitionKey() : null;
        }
        return outer.hasPartitionKey() ? outer.getPartitionKey() : null;
    }

    public boolean isKeyInBase64() {
        return hasInner() ? inner.isPartitionKeyB64Encoded() : outer.isPartitionKeyB64Encoded();
    }

    public List<KeyValue> properties() {
        return hasInner() ? inner.getPropertiesList() : outer.getPropertiesList();
    }

    /** 0 if it has none. */
    public long eventTimeMs() {
        return hasInner() ? inner.getEventTime() : outer.getEventTime();
    }

    public long sequenceId() {
        return hasInner() && inner.hasSequenceId() ? inner.getSequenceId() : outer.getSequenceId() + index;
    }

    private boolean hasInner() {
        return batch && problem == null;
    }

    /** Each message of a batch is the length of its metadata, that metadata, and its payload. */
    private void readInner() {
        int metadataBytes = plain.readInt();
        int end = plain.writerIndex();
        start = Math.addExact(plain.readerIndex(), metadataBytes);
        inner.parseFrom(plain.writerIndex(start), metadataBytes);
        length = inner.getPayloadSize();
        plain.setIndex(start, end).skipBytes(length);
    }

    /** The result is on the heap, and holds nothing else. */
    private ByteBuf decompress(ByteBuf payload) throws DataFormatException {
        if (outer.getCompression() == CompressionType.NONE) {
            return payload.hasArray() ? payload.slice() : Unpooled.wrappedBuffer(ByteBufUtil.getBytes(payload));
        }
        if (outer.getUncompressedSize() > maxMessageBytes) {
            throw new DataFormatException("it would unpack to more than " + (maxMessageBytes >> 20) + " MiB");
        }
        return Unpooled.wrappedBuffer(
                codecs.decompress(outer.getCompression(), ByteBufUtil.getBytes(payload), outer.getUncompressedSize()));
    }

    private void giveUp(Exception malformed) {
        giveUp("its producer sent something that cannot be decoded (" + Failures.describe(malformed) + ")");
    }

    private void giveUp(String reason) {
        problem = reason;
        count = Math.min(count, Math.max(0, index) + MAX_UNOPENED_MESSAGES);
    }
}
