package example;

import example.Shop.Order;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.pulsar.client.api.SubscriptionType;
import org.apache.pulsar.common.schema.SchemaType;
import org.springframework.pulsar.annotation.PulsarListener;
import org.springframework.pulsar.annotation.PulsarReader;
import org.springframework.pulsar.core.PulsarTemplate;
import org.springframework.pulsar.listener.AckMode;
import org.springframework.stereotype.Component;

/** One listener of each kind. They note what arrives. */
@Component
class Listeners {
    final List<Order> orders = new CopyOnWriteArrayList<>();
    final List<List<String>> clickBatches = new CopyOnWriteArrayList<>();
    final List<String> paymentAttempts = new CopyOnWriteArrayList<>();
    final List<String> failedPayments = new CopyOnWriteArrayList<>();
    final List<String> audit = new CopyOnWriteArrayList<>();
    final List<String> receipts = new CopyOnWriteArrayList<>();

    private final PulsarTemplate<String> template;

    Listeners(PulsarTemplate<String> template) {
        this.template = template;
    }

    @PulsarListener(topics = "orders", schemaType = SchemaType.JSON, transactional = "false")
    void onOrder(Order order) {
        orders.add(order);
    }

    @PulsarListener(topics = "clicks", batch = true, transactional = "false")
    void onClicks(List<String> clicks) {
        clickBatches.add(clicks);
    }

    @PulsarListener(
            topics = "payments",
            subscriptionType = SubscriptionType.Shared,
            ackMode = AckMode.RECORD,
            negativeAckRedeliveryBackoff = "soon",
            deadLetterPolicy = "afterTwoRetries",
            transactional = "false")
    void onPayment(String payment) {
        paymentAttempts.add(payment);
        if (payment.equals("bounced")) {
            throw new IllegalStateException("The payment has bounced");
        }
    }

    @PulsarListener(topics = "failed-payments", transactional = "false")
    void onFailedPayment(String payment) {
        failedPayments.add(payment);
    }

    @PulsarReader(topics = "audit", startMessageId = "earliest")
    void onAudit(String line) {
        audit.add(line);
    }

    /** The transfer's ack and its receipt are one transaction. */
    @PulsarListener(topics = "transfers", ackMode = AckMode.RECORD)
    void onTransfer(String transfer) {
        template.send("receipts", "done: " + transfer);
    }

    @PulsarListener(topics = "receipts", transactional = "false")
    void onReceipt(String receipt) {
        receipts.add(receipt);
    }
}
