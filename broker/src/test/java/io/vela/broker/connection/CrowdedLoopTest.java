package io.vela.broker.connection;

import static org.assertj.core.api.Assertions.assertThat;

import io.vela.broker.connection.Wire.Socket;
import io.vela.platform.Loop;
import io.vela.testkit.SimulatedPlatform;
import io.vela.testkit.Simulation;
import java.io.IOException;
import java.util.List;
import org.apache.pulsar.common.api.proto.BaseCommand;
import org.apache.pulsar.common.api.proto.CommandSubscribe.SubType;
import org.apache.pulsar.common.api.proto.MessageMetadata;
import org.junit.jupiter.api.Test;

class CrowdedLoopTest {
    private static final int TOPICS = 1010;

    /** The topic is in the second slice, and the message falls due between two samples. */
    @Test
    void aDelayedMessageIsOnTimeAmongManyTopicsAtRest() throws IOException {
        try (Simulation simulation = new Simulation(1)) {
            SimulatedPlatform platform = simulation.newPlatform();
            Loop loop = platform.newLoop();
            Socket socket = new Socket(loop, Wire.startBroker(simulation, platform, List.of(loop), false));
            for (int id = 1; id <= TOPICS; id++) {
                BaseCommand producer = Wire.producer();
                producer.getProducer().setTopic("idle-" + id).setProducerId(id).setRequestId(id);
                socket.send(Wire.frame(producer));
                simulation.advance(10);
            }
            BaseCommand subscribe = new BaseCommand().setType(BaseCommand.Type.SUBSCRIBE);
            subscribe
                    .setSubscribe()
                    .setRequestId(0)
                    .setConsumerId(0)
                    .setTopic("t")
                    .setSubscription("s")
                    .setSubType(SubType.Shared);
            socket.send(Wire.frame(subscribe));
            socket.send(Wire.frame(Wire.producer()));
            simulation.advance(1000);
            assertThat(socket.received)
                    .filteredOn(BaseCommand.Type.PRODUCER_SUCCESS::equals)
                    .hasSize(TOPICS + 1);

            BaseCommand flow = new BaseCommand().setType(BaseCommand.Type.FLOW);
            flow.setFlow().setConsumerId(0).setMessagePermits(10);
            socket.send(Wire.frame(flow));
            long dueMs = platform.nowMs() + 14_000;
            socket.send(Wire.send(
                    0,
                    new MessageMetadata()
                            .setProducerName("p")
                            .setSequenceId(0)
                            .setPublishTime(0)
                            .setDeliverAtTime(dueMs)));
            simulation.advance(13_900);
            assertThat(socket.messages).isEmpty();
            simulation.advance(300);
            assertThat(socket.messages).hasSize(1);
        }
    }
}
