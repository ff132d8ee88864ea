package io.vela.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vela.broker.auth.Access;
import io.vela.broker.naming.UserText;
import io.vela.broker.policy.JsonValue;
import io.vela.broker.refusal.Refusal;
import io.vela.broker.schema.RegisteredSchema;
import io.vela.sql.message.MessageId;
import io.vela.sql.message.MessagePages;
import io.vela.sql.message.Payloads;
import io.vela.sql.message.ShownMessage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.apache.pulsar.common.api.proto.MessageMetadata;

/** Vela's own routes for reading and sending messages as a person does, decoded and encoded by the topic's schema. */
final class BrowsingRoutes {
    private static final String MESSAGES = Routes.TOPIC + "/messages";
    private static final int DEFAULT_COUNT = 20;
    private static final long TURN_WAIT_MS = 5_000;
    private static final List<String> STARTS = List.of("from", "after", "before", "publishTime");

    private BrowsingRoutes() {}

    static void addTo(Routes routes) {
        PageTurns turns = new PageTurns(TURN_WAIT_MS);
        routes.get(Access.CONSUMER, MESSAGES, call -> turns.take(() -> page(call)))
                .about(
                        "Gives a page of decoded messages, oldest first. With no parameter for where, it is the last page")
                .texts("from", "after", "before")
                .numbers("publishTime", "count");
        routes.add(Access.PRODUCER, "POST", MESSAGES, Routes.Lane.ADMIN, BrowsingRoutes::send)
                .about("Sends one message, and gives its id once it is durable")
                .taking(JsonSchemas.objectOf(Map.of(
                        "value", JsonSchemas.TEXT,
                        "base64", JsonSchemas.FLAG,
                        "key", JsonSchemas.TEXT,
                        "properties", JsonSchemas.TEXT_MAP)));
    }

    private static Object page(Call call) throws IOException {
        JsonValue asked = call.queryNumber("count");
        int count = asked.isAbsent() ? DEFAULT_COUNT : asked.integer();
        if (count < 1 || count > MessagePages.MAX_MESSAGES) {
            throw Refusal.Kind.BAD_REQUEST.because("The count is from 1 to " + MessagePages.MAX_MESSAGES);
        }
        List<String> given =
                STARTS.stream().filter(name -> call.query(name).isPresent()).toList();
        if (given.size() > 1) {
            throw Refusal.Kind.BAD_REQUEST.because("Give only one of " + String.join(", ", STARTS));
        }
        MessagePages pages = new MessagePages(
                call.backend().host().platform(), call.backend().tables(), call.topic());
        List<ShownMessage> messages = switch (given.isEmpty() ? "" : given.get(0)) {
            case "from" -> pages.from(MessageId.parse(call.required("from")).entry(), count);
            case "after" -> pages.after(MessageId.parse(call.required("after")), count);
            case "before" -> pages.before(MessageId.parse(call.required("before")), count);
            case "publishTime" ->
                pages.from(
                        call.admin()
                                .messages()
                                .findByPublishTime(
                                        call.topic(),
                                        call.queryNumber("publishTime").number()),
                        count);
            default -> pages.latest(count);
        };
        return Map.of("messages", messages);
    }

    private static Reply send(Call call) throws IOException {
        JsonValue body = call.body().allowing(List.of("value", "base64", "key", "properties"));
        String value = body.field("value").text();
        boolean base64 =
                !body.field("base64").isAbsent() && body.field("base64").flag();
        call.catalog().catchUp();
        List<RegisteredSchema> schemas = call.admin().schemas().all(call.topic());
        MessageMetadata metadata = new MessageMetadata();
        byte[] payload = base64 ? decode(value) : value.getBytes(UTF_8);
        if (!schemas.isEmpty()) {
            RegisteredSchema latest = schemas.get(schemas.size() - 1);
            payload = base64
                    ? Payloads.checked(latest.definition(), payload)
                    : Payloads.ofText(latest.definition(), value);
            metadata.setSchemaVersion(
                    ByteBuffer.allocate(Long.BYTES).putLong(latest.version()).array());
        }
        if (!body.field("key").isAbsent()) {
            metadata.setPartitionKey(body.field("key").text());
        }
        UserText.checkProperties(body.field("properties").textMap())
                .forEach((name, text) -> metadata.addProperty().setKey(name).setValue(text));
        return Reply.json(Map.of("id", call.admin().messages().send(call.topic(), metadata, payload)));
    }

    private static byte[] decode(String base64) {
        try {
            return Base64.getDecoder().decode(base64.replaceAll("\\s", ""));
        } catch (IllegalArgumentException malformed) {
            throw Refusal.Kind.BAD_REQUEST.because("The value is not Base64");
        }
    }
}
