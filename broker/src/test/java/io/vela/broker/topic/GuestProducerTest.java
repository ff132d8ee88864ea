package io.vela.broker.topic;

import static org.assertj.core.api.Assertions.assertThat;

import io.vela.broker.refusal.Refusal;
import org.apache.pulsar.common.api.proto.ServerError;
import org.junit.jupiter.api.Test;

class GuestProducerTest {
    @Test
    void noFailureMakesABrokerRepeatASendThatMayBeStored() {
        assertThat(GuestProducer.kindOf(ServerError.ServiceNotReady)).isEqualTo(Refusal.Kind.UNAVAILABLE);
        assertThat(ServerError.values()).noneMatch(error -> GuestProducer.kindOf(error) == Refusal.Kind.ELSEWHERE);
    }
}
