package io.vela.acceptance.stored;

import static org.assertj.core.api.Assertions.assertThat;

import io.vela.acceptance.fixture.Http;
import io.vela.acceptance.fixture.Messages;
import io.vela.acceptance.fixture.TestServer;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What a server says of the {@link Sample}. It asks over HTTP, where a read that fails says so and does not wait. */
final class Survey {
    private static final List<String> TOPICS =
            List.of("orders", "batches", "prices", "typed", "once", "later", "payments", "split-partition-0", "ticks");
    private static final int MAX_POSITIONS = 8;

    /** The paths and their answers, in groups that fail together. */
    private final List<Map<String, String>> groups = new ArrayList<>();

    /** Takes this server's answers for the truth. */
    Survey(TestServer server) throws Exception {
        for (String path : List.of(
                "tenants/acme",
                "namespaces/acme/shop/retention",
                "persistent/acme/shop",
                "persistent/acme/shop/split/partitions",
                "persistent/acme/shop/orders/maxUnackedMessagesOnSubscription",
                "schemas/acme/shop/typed/schemas")) {
            groups.add(Map.of(path, ask(server, path)));
        }
        for (String topic : TOPICS) {
            String base = "persistent/acme/shop/" + topic;
            Map<String, String> group = new LinkedHashMap<>();
            for (int position = 1; position <= MAX_POSITIONS; position++) {
                String path = base + "/subscription/" + Messages.SUBSCRIPTION + "/position/" + position;
                String answer = ask(server, path);
                group.put(path, answer);
                if (position > 1 && answer.startsWith("404")) {
                    break;
                }
                assertThat(answer).as(path).startsWith("200");
            }
            groups.add(group);
        }
    }

    /** Asserts that each answer is the true one or a failure, and returns the failures. */
    List<String> failuresOf(TestServer server) throws Exception {
        List<String> failures = new ArrayList<>();
        for (Map<String, String> group : groups) {
            for (Map.Entry<String, String> truth : group.entrySet()) {
                String answer = ask(server, truth.getKey());
                if (answer.startsWith("5")) {
                    failures.add(answer);
                    break;
                }
                assertThat(answer).as(truth.getKey()).isEqualTo(truth.getValue());
            }
        }
        return failures;
    }

    /** Has each topic that can be loaded delete what it thinks it may. */
    static void trim(TestServer server) throws Exception {
        for (String topic : TOPICS) {
            Http.send(server, "POST", "/admin/v2/persistent/acme/shop/" + topic + "/trim", "");
        }
    }

    private static String ask(TestServer server, String path) throws Exception {
        HttpResponse<String> response = Http.send(server, "GET", "/admin/v2/" + path, "");
        return response.statusCode() + " " + response.headers().allValues("X-Pulsar-Message-ID") + " "
                + response.body();
    }
}
