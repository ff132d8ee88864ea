package example;

import org.apache.pulsar.client.api.DeadLetterPolicy;
import org.apache.pulsar.client.api.RedeliveryBackoff;
import org.apache.pulsar.client.impl.MultiplierRedeliveryBackoff;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.pulsar.core.PulsarTopic;
import org.springframework.pulsar.core.PulsarTopicBuilder;

/** An ordinary application for Pulsar. Nothing in it knows of Vela. */
@SpringBootApplication
public class Shop {
    public record Order(String item, int count) {}

    public static void main(String[] arguments) {
        SpringApplication.run(Shop.class, arguments);
    }

    @Bean
    PulsarTopic orders(PulsarTopicBuilder builder) {
        return builder.name("orders").numberOfPartitions(3).build();
    }

    @Bean
    RedeliveryBackoff soon() {
        return MultiplierRedeliveryBackoff.builder()
                .minDelayMs(100)
                .maxDelayMs(200)
                .build();
    }

    @Bean
    DeadLetterPolicy afterTwoRetries() {
        return DeadLetterPolicy.builder()
                .maxRedeliverCount(2)
                .deadLetterTopic("failed-payments")
                .build();
    }
}
