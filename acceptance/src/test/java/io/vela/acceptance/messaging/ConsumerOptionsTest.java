package io.vela.acceptance.messaging;

import static io.vela.acceptance.fixture.Messages.PATIENCE_SECONDS;
import static io.vela.acceptance.fixture.Messages.eventually;
import static io.vela.acceptance.fixture.Messages.numbers;
import static io.vela.acceptance.fixture.Messages.pending;
import static io.vela.acceptance.fixture.Messages.receive;
import static io.vela.acceptance.fixture.Messages.send;
import static io.vela.acceptance.fixture.Messages.values;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.apache.pulsar.client.api.SubscriptionType.Exclusive;
import static org.apache.pulsar.client.api.SubscriptionType.Failover;
import static org.apache.pulsar.client.api.SubscriptionType.Key_Shared;
import static org.apache.pulsar.client.api.SubscriptionType.Shared;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.vela.acceptance.fixture.TestServer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.ConsumerBuilder;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.SubscriptionInitialPosition;
import org.apache.pulsar.client.api.SubscriptionMode;
import org.apache.pulsar.client.api.SubscriptionType;
import org.apache.pulsar.client.impl.MessageImpl;
import org.apache.pulsar.common.api.proto.BaseCommand;
import org.apache.pulsar.common.api.proto.CommandConsumerStatsResponse;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ConsumerOptionsTest {
    @RegisterExtension
    final TestServer server = new TestServer();

    @Test
    void aLowerPriorityGetsOnlyWhatTheHigherHasNoRoomFor() throws Exception {
        Consumer<String> low = server.consumer(Shared).priorityLevel(1).subscribe();
        Consumer<String> high = server.consumer(Shared).receiverQueueSize(5).subscribe();
        eventually().until(() -> server.consumerStats(high).getAvailablePermits() == 5);
        server.publish(numbers(0, 12));

        assertThat(values(receive(low, 7))).isEqualTo(numbers(5, 12));
        assertThat(values(receive(high, 5))).isEqualTo(numbers(0, 5));
    }

    @ParameterizedTest
    @EnumSource(SubscriptionType.class)
    void aNonDurableSubscriptionEndsWithItsConsumer(SubscriptionType type) throws Exception {
        server.retainEverything();
        server.publish(numbers(0, 3));
        ConsumerBuilder<String> builder = server.consumer(type).subscriptionMode(SubscriptionMode.NonDurable);
        try (Consumer<String> consumer = builder.subscribe()) {
            consumer.acknowledge(receive(consumer));
            assertThat(server.subscriptionStats().isDurable()).isFalse();
        }

        eventually().until(() -> server.subscriptionStats() == null);
        assertThat(pending(server, builder.subscribe())).isEqualTo(numbers(0, 3));
    }

    @Test
    void aNameIsDurableOrNotButNeverBoth() throws Exception {
        server.consumer(Shared).subscribe();

        assertThatThrownBy(() -> server.consumer(Shared)
                        .subscriptionMode(SubscriptionMode.NonDurable)
                        .subscribe())
                .isInstanceOf(PulsarClientException.NotAllowedException.class);
    }

    @Test
    void theInitialPositionCountsOnlyForANewSubscription() throws Exception {
        server.retainEverything();
        server.publish(numbers(0, 3));
        ConsumerBuilder<String> latest =
                server.consumer(Exclusive).subscriptionInitialPosition(SubscriptionInitialPosition.Latest);
        latest.subscribe().close();
        server.publish(numbers(3, 6));

        try (Consumer<String> earliest = server.consumer(Exclusive).subscribe()) {
            assertThat(values(receive(earliest, 3))).isEqualTo(numbers(3, 6));
        }
        assertThat(pending(server, latest.subscribe())).isEqualTo(numbers(3, 6));
    }

    @Test
    void anIdleSubscriptionCanChangeItsType() throws Exception {
        server.consumer(Exclusive).subscribe().close();
        server.publish(numbers(0, 4));

        for (SubscriptionType type : List.of(Key_Shared, Failover, Shared, Exclusive)) {
            try (Consumer<String> consumer = server.consumer(type).subscribe()) {
                consumer.acknowledge(receive(consumer));
                assertThat(server.subscriptionStats().getType()).isEqualTo(type.name());
            }
        }
        assertThat(server.subscriptionStats().getMsgBacklog()).isZero();
    }

    @Test
    void aSubscriptionKeepsThePropertiesThatItWasMadeWith() throws Exception {
        server.consumer(Shared)
                .subscriptionProperties(Map.of("team", "a"))
                .subscribe()
                .close();
        server.admin().topics().unload(server.topic());
        Consumer<String> consumer = server.consumer(Shared)
                .subscriptionProperties(Map.of("team", "b"))
                .property("host", "c")
                .subscribe();

        assertThat(server.subscriptionStats().getSubscriptionProperties()).isEqualTo(Map.of("team", "a"));
        assertThat(server.consumerStats(consumer).getMetadata()).isEqualTo(Map.of("host", "c"));
    }

    @Test
    void unsubscribingFromUnderOthersNeedsForce() throws Exception {
        Consumer<String> leaving = server.consumer(Shared).subscribe();
        try (RawConnection other = new RawConnection(server)) {
            other.subscribe(server.topic(), 1);
            assertThatThrownBy(leaving::unsubscribe).isInstanceOf(PulsarClientException.class);
            assertThat(server.subscriptionStats().getConsumers()).hasSize(2);

            leaving.unsubscribe(true);
            other.expect(BaseCommand.Type.CLOSE_CONSUMER);
            assertThat(server.subscriptionStats()).isNull();
        }
    }

    @Test
    void aConsumerCanAskForItsOwnStats() throws Exception {
        try (RawConnection connection = new RawConnection(server)) {
            connection.subscribe(server.topic(), 10);
            server.publish(numbers(0, 3));
            for (int i = 0; i < 3; i++) {
                connection.expect(BaseCommand.Type.MESSAGE);
            }
            BaseCommand request = new BaseCommand().setType(BaseCommand.Type.CONSUMER_STATS);
            request.setConsumerStats().setConsumerId(0).setRequestId(2);
            CommandConsumerStatsResponse stats = connection
                    .call(request, BaseCommand.Type.CONSUMER_STATS_RESPONSE)
                    .getConsumerStatsResponse();

            assertThat(stats.getType()).isEqualTo("Shared");
            assertThat(stats.getAvailablePermits()).isEqualTo(7);
            assertThat(stats.getUnackedMessages()).isEqualTo(3);
            assertThat(stats.getMsgBacklog()).isEqualTo(3);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"Exclusive", "Failover"})
    void eachRewindStartsAnEpochSoThatNothingStaleGetsThrough(SubscriptionType type) throws Exception {
        Consumer<String> consumer = server.consumer(type).receiverQueueSize(20).subscribe();
        server.publish(numbers(0, 200));

        for (long epoch = 0; epoch < 5; epoch++) {
            Message<String> first = receive(consumer);
            // The client compares epochs before it locks its queue, so one message that it was just adding can outlive
            // the rewind.
            if (epochOf(first) < epoch) {
                first = receive(consumer);
            }
            List<Message<String>> received = new ArrayList<>(List.of(first));
            received.addAll(receive(consumer, 14));
            assertThat(values(received)).isEqualTo(numbers(0, 15));
            assertThat(received).map(ConsumerOptionsTest::epochOf).containsOnly(epoch);
            consumer.redeliverUnacknowledgedMessages();
        }
    }

    private static long epochOf(Message<String> message) {
        return ((MessageImpl<String>) message).getConsumerEpoch();
    }

    @Test
    void withoutAReceiverQueueAConsumerGetsOnlyWhatItWaitsFor() throws Exception {
        List<Consumer<String>> consumers = List.of(
                server.consumer(Shared).receiverQueueSize(0).subscribe(),
                server.consumer(Shared).receiverQueueSize(0).subscribe());
        server.publish(numbers(0, 10));

        for (int i = 0; i < 6; i++) {
            Message<String> message = consumers.get(i % 2).receiveAsync().get(PATIENCE_SECONDS, SECONDS);
            assertThat(message.getValue()).isEqualTo("" + i);
        }
        eventually().until(() -> server.subscriptionStats().getMsgOutCounter() == 6);
    }

    @Test
    void eachMessageHasTheBrokersTimeAndItsIndexAlsoAfterAnUnload() throws Exception {
        server.consumer(Exclusive).subscribe().close();
        long beforeMs = System.currentTimeMillis();
        server.publish(numbers(0, 2));
        try (Producer<String> producer = server.batchingProducer(3).create()) {
            send(producer, numbers(2, 8));
        }
        server.admin().topics().unload(server.topic());
        server.publish(numbers(8, 10));
        long afterMs = System.currentTimeMillis();

        for (Message<String> message : receive(server.consumer(Exclusive).subscribe(), 10)) {
            assertThat(message.getIndex()).contains(Long.valueOf(message.getValue()));
            assertThat(message.getBrokerPublishTime().orElseThrow()).isBetween(beforeMs, afterMs);
        }
    }
}
