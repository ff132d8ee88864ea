package example;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import io.vela.embedded.EmbeddedVela;
import io.vela.embedded.VelaExtension;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.Reader;
import org.apache.pulsar.client.api.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class OrdersTest {
    @RegisterExtension
    static final VelaExtension VELA = new VelaExtension(
            EmbeddedVela.builder().set("defaultRetentionTimeInMinutes", "60").set("defaultRetentionSizeInMB", "-1"));

    public record Order(String item, int count) {}

    @Test
    void anOrderArrives(EmbeddedVela vela) throws Exception {
        Schema<Order> schema = Schema.JSON(Order.class);
        try (PulsarClient client = connect(vela);
                Consumer<Order> consumer = client.newConsumer(schema)
                        .topic("orders")
                        .subscriptionName("billing")
                        .subscribe();
                Producer<Order> producer =
                        client.newProducer(schema).topic("orders").create()) {
            producer.send(new Order("tea", 2));

            assertEquals(new Order("tea", 2), consumer.receive(30, SECONDS).getValue());
        }
    }

    @Test
    void aProducerOutlivesARestart() throws Exception {
        try (PulsarClient client = connect(VELA.server());
                Producer<String> producer =
                        client.newProducer(Schema.STRING).topic("audit").create()) {
            producer.send("before");
            VELA.server().restart();
            producer.send("after");

            Reader<String> reader = client.newReader(Schema.STRING)
                    .topic("audit")
                    .startMessageId(MessageId.earliest)
                    .create();
            assertEquals("before", reader.readNext(30, SECONDS).getValue());
            assertEquals("after", reader.readNext(30, SECONDS).getValue());
            assertFalse(reader.hasMessageAvailable());
        }
    }

    private static PulsarClient connect(EmbeddedVela vela) throws Exception {
        return PulsarClient.builder().serviceUrl(vela.serviceUrl()).build();
    }
}
