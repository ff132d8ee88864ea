package example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import example.Shop.Order;
import io.vela.embedded.EmbeddedVela;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.pulsar.client.admin.PulsarAdmin;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.common.schema.SchemaType;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.context.TestConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.pulsar.core.PulsarAdministration;
import org.springframework.pulsar.core.PulsarTemplate;
import org.springframework.test.context.DynamicPropertyRegistrar;

@SpringBootTest
class ShopTest {
    /** As a bean, the server lives as long as the context, which Spring shares between test classes. */
    @TestConfiguration
    static class WithVela {
        @Bean
        EmbeddedVela vela() {
            return EmbeddedVela.builder()
                    .set("transactionCoordinatorEnabled", "true")
                    .start();
        }

        @Bean
        DynamicPropertyRegistrar velaUrls(EmbeddedVela vela) {
            return properties -> {
                properties.add("spring.pulsar.client.service-url", vela::serviceUrl);
                properties.add("spring.pulsar.admin.service-url", vela::adminUrl);
            };
        }
    }

    @Autowired
    PulsarTemplate<Order> orders;

    @Autowired
    PulsarTemplate<String> texts;

    @Autowired
    PulsarAdministration administration;

    @Autowired
    Listeners listeners;

    @Test
    void ordersArriveWithTheirSchemaOnAProvisionedTopic() throws Exception {
        List<Order> sent =
                IntStream.range(0, 30).mapToObj(n -> new Order("item-" + n, n)).toList();
        for (Order order : sent) {
            orders.newMessage(order)
                    .withTopic("orders")
                    .withSchema(Schema.JSON(Order.class))
                    .withMessageCustomizer(message -> message.key(order.item()))
                    .send();
        }

        eventually(() -> assertThat(listeners.orders).containsExactlyInAnyOrderElementsOf(sent));
        try (PulsarAdmin admin = administration.createAdminClient()) {
            assertThat(admin.topics().getPartitionedTopicMetadata("orders").partitions)
                    .isEqualTo(3);
            assertThat(admin.schemas().getSchemaInfo("orders").getType()).isEqualTo(SchemaType.JSON);
        }
    }

    @Test
    void clicksArriveInBatches() {
        List<String> sent = IntStream.range(0, 500).mapToObj(n -> "click-" + n).toList();
        texts.send("clicks", sent.get(0));
        sent.stream().skip(1).forEach(click -> texts.sendAsync("clicks", click));

        eventually(() -> assertThat(listeners.clickBatches.stream().flatMap(List::stream))
                .containsExactlyElementsOf(sent));
        assertThat(listeners.clickBatches).hasSizeLessThan(sent.size());
    }

    @Test
    void aFailingPaymentIsRetriedAndThenADeadLetter() {
        texts.send("payments", "bounced");
        texts.send("payments", "paid");

        eventually(() -> assertThat(listeners.failedPayments).containsExactly("bounced"));
        assertThat(listeners.paymentAttempts).containsExactlyInAnyOrder("paid", "bounced", "bounced", "bounced");
    }

    @Test
    void aReaderFollowsTheAudit() {
        texts.send("audit", "opened");
        texts.send("audit", "closed");

        eventually(() -> assertThat(listeners.audit).containsExactly("opened", "closed"));
    }

    @Test
    void onlyACommittedTransferGetsAReceipt() throws Exception {
        assertThatThrownBy(() -> texts.executeInTransaction(template -> {
                    template.send("transfers", "aborted");
                    throw new IllegalStateException("No funds");
                }))
                .hasMessageContaining("No funds");
        texts.executeInTransaction(template -> template.send("transfers", "committed"));

        eventually(() -> assertThat(listeners.receipts).containsExactly("done: committed"));
        try (PulsarAdmin admin = administration.createAdminClient()) {
            eventually(() -> assertThat(admin.topics()
                            .getStats("transfers")
                            .getSubscriptions()
                            .values())
                    .singleElement()
                    .satisfies(subscription ->
                            assertThat(subscription.getMsgBacklog()).isZero()));
        }
    }

    private static void eventually(ThrowingRunnable assertion) {
        await().atMost(Duration.ofMinutes(1)).untilAsserted(assertion);
    }
}
