package io.vela.broker.payload;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.vela.broker.wire.MessageBody;
import io.vela.log.entry.Entry;
import io.vela.log.entry.EntryHeader;
import org.apache.pulsar.common.api.proto.MessageMetadata;
import org.junit.jupiter.api.Test;

class EntryMessagesTest {
    @Test
    void aMalformedBatchPointsAtNothingOutsideItsPayload() {
        MessageMetadata metadata = new MessageMetadata();
        metadata.setProducerName("p").setSequenceId(0).setPublishTime(0);
        ByteBuf body = MessageBody.of(metadata.setNumMessagesInBatch(1), new byte[] {0x70, 0, 0, 0});
        EntryMessages messages = new EntryMessages(100, (position, reason) -> {});

        messages.open(new Entry(0, 0, 0, new EntryHeader(0, 0, 0, 1, 0, 0, 0), body));

        assertThat(messages.next()).isTrue();
        assertThat(messages.problem()).contains("cannot be decoded");
        assertThat(messages.offset() + messages.length()).isBetween(0, messages.bytes().length);
    }
}
