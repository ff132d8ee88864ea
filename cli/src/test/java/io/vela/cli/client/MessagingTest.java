package io.vela.cli.client;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.pulsar.client.api.ClientBuilder;
import org.apache.pulsar.client.api.PulsarClientException.ProducerBlockedQuotaExceededException;
import org.junit.jupiter.api.Test;

class MessagingTest {
    private final Messaging messaging = new Messaging(null) {
        @Override
        protected ClientBuilder tune(ClientBuilder builder) {
            return builder;
        }
    };

    @Test
    void aBlockedProducerIsToldOfBothCausesUnlessTheServerNamedOne() {
        assertThat(messaging.reason(new ProducerBlockedQuotaExceededException("The backlog quota is exceeded")))
                .contains("disk is full", "backlog quota");
        assertThat(messaging.reason(new ProducerBlockedQuotaExceededException("{\"errorMsg\":\"Full\", \"reqId\":1}")))
                .isEqualTo("Full");
    }
}
