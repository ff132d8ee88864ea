package io.vela.acceptance.admin;

import static io.vela.acceptance.fixture.Messages.numbers;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.vela.acceptance.fixture.Http;
import io.vela.acceptance.fixture.Messages;
import io.vela.acceptance.fixture.TestServer;
import io.vela.acceptance.fixture.VelaOnly;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.ProducerAccessMode;
import org.apache.pulsar.client.api.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@VelaOnly
class BrowsingRoutesTest {
    @RegisterExtension
    final TestServer server = new TestServer();

    @Test
    void pagesCoverBatchesAndChunksOnceInEitherDirection() throws Exception {
        server.retainEverything();
        Messages.send(server.batchingProducer(7).create(), numbers(0, 21));
        server.producer().enableChunking(true).chunkMaxMessageSize(200).create().send("x".repeat(40_000));
        server.admin().topics().unload(server.topic());
        server.publish(numbers(21, 30));
        List<String> sent = new ArrayList<>(numbers(0, 30));
        sent.add(21, "x".repeat(32 << 10));

        List<JsonNode> forwards = new ArrayList<>();
        for (JsonNode page = page("from=0:0");
                !page.isEmpty();
                page = page("after=" + idOf(page.get(page.size() - 1)))) {
            page.forEach(forwards::add);
        }
        List<JsonNode> backwards = new ArrayList<>();
        for (JsonNode page = page(""); !page.isEmpty(); page = page("before=" + idOf(page.get(0)))) {
            backwards.addAll(0, page.valueStream().toList());
        }

        assertThat(forwards).map(message -> message.get("value").asText()).isEqualTo(sent);
        assertThat(backwards).isEqualTo(forwards);
        assertThat(forwards)
                .filteredOn(message -> message.get("cut").asBoolean())
                .hasSize(1);
        for (String bad : List.of("count=0", "count=201", "after=x", "from=0:0&before=1:1")) {
            assertThat(Http.send(server, "GET", path() + "?" + bad, "").statusCode())
                    .as(bad)
                    .isEqualTo(400);
        }
    }

    @Test
    void aSentMessageObeysTheSchemaAndTheRulesForProducers() throws Exception {
        Consumer<Long> consumer = server.client()
                .newConsumer(Schema.INT64)
                .topic(server.topic())
                .subscriptionName("s")
                .subscribe();
        assertThat(send("{'value':'many'}")).startsWith("400").contains("INT64");
        assertThat(send("{'value':'AA==','base64':true}")).startsWith("400").contains("1 bytes");
        try (var exclusive = server.client()
                .newProducer(Schema.INT64)
                .topic(server.topic())
                .accessMode(ProducerAccessMode.Exclusive)
                .create()) {
            assertThat(send("{'value':'1'}")).startsWith("412").contains(exclusive.getProducerName());
        }

        String reply = send("{'value':' -7 ','key':'k','properties':{'a':'b'}}");

        Message<Long> message = consumer.receive();
        assertThat(List.of(message.getValue(), message.getKey(), message.getProperties()))
                .containsExactly(-7L, "k", Map.of("a", "b"));
        assertThat(reply).isEqualTo("200 {\"id\":\"" + message.getMessageId() + "\"}");
        assertThat(server.admin().topics().getStats(server.topic()).getPublishers())
                .isEmpty();
        server.admin().topics().terminateTopic(server.topic());
        assertThat(send("{'value':'1'}")).startsWith("412").contains("terminated");
    }

    @Test
    void aKeyChoosesThePartitionThatTheJavaClientWould() throws Exception {
        server.admin().topics().createPartitionedTopic(server.topic(), 5);
        var producer = server.producer().create();
        for (String key : List.of("a", "some longer key", "ü")) {
            String partition =
                    producer.newMessage().key(key).value("").send().toString().split(":", -1)[2];
            assertThat(send("{'value':'','key':'" + key + "'}")).endsWith(":" + partition + "\"}");
        }
        assertThat(Http.send(server, "GET", path(), "").statusCode()).isEqualTo(405);
    }

    @Test
    void aQuotaOffersOnlyTheLimitThatItEnforces() throws Exception {
        JsonNode policies = Http.json(server, "GET", "/admin/v2/namespaces/public/default/policyOrigins", "");
        List<String> offered = new ArrayList<>();
        for (JsonNode policy : policies) {
            String name = policy.get("name").asText();
            offered.add(name + policy.get("fields").findValuesAsText("name"));
        }
        assertThat(offered).contains("backlogSizeQuota[limitSize, policy]", "backlogAgeQuota[limitTime, policy]");
    }

    private String send(String body) throws Exception {
        HttpResponse<String> reply = Http.send(server, "POST", path(), body);
        return reply.statusCode() + " " + reply.body();
    }

    private JsonNode page(String start) throws Exception {
        return Http.json(server, "GET", path() + "?count=5&" + start, "").get("messages");
    }

    private static String idOf(JsonNode message) {
        return message.get("id").asText();
    }

    private String path() throws Exception {
        return "/admin/v2/" + server.topic().replace("://", "/") + "/messages";
    }
}
