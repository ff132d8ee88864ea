package io.vela.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import io.vela.broker.catalog.Cluster;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** HTTP through a proxy, with brokers that the test plays. */
class WebTest {
    private static final String PATH = "/admin/v2/persistent/a/b/c";
    private static final String UPLOAD = "/admin/v3/functions/a/b/c";

    private final Registry cluster = new Registry();
    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final List<String> calls = new CopyOnWriteArrayList<>();

    @AfterEach
    void stop() throws Exception {
        cluster.close();
    }

    @Test
    void aRedirectIsFollowedWithTheSameBody() throws Exception {
        String owner = server(
                "owner",
                call -> answer(
                        call, 200, "got " + new String(call.getRequestBody().readAllBytes(), UTF_8)));
        join("first", server("first", call -> redirect(call, owner + PATH + "?x=%20&authoritative=true")));
        join("owner", owner);
        HttpResponse<String> reply = call(cluster.proxy(), "POST", PATH + "?x=%20", "body");
        assertThat(reply.body()).isEqualTo("got body");
        assertThat(calls)
                .containsExactly("first POST " + PATH + "?x=%20", "owner POST " + PATH + "?x=%20&authoritative=true");
    }

    @Test
    void redirectsLeadOnlyToRegisteredBrokersAndNotForEver() throws Exception {
        AtomicReference<String> location =
                new AtomicReference<>(server("stranger", call -> answer(call, 200, "")) + PATH);
        String broker = server("broker", call -> redirect(call, location.get()));
        join("broker", broker);
        Proxy proxy = cluster.proxy();
        assertThat(call(proxy, "GET", PATH, "").body()).contains("is not a broker of this cluster");
        location.set(broker + "/admin/vela/peer");
        assertThat(call(proxy, "GET", PATH, "").statusCode()).isEqualTo(502);
        location.set(broker + PATH);
        assertThat(call(proxy, "GET", PATH, "").statusCode()).isEqualTo(503);
        assertThat(calls).hasSize(8).containsOnly("broker GET " + PATH);
    }

    @Test
    void aCallIsRepeatedElsewhereOnlyIfThatIsHarmless() throws Exception {
        join("cut", server("cut", HttpExchange::close));
        join("well", server("well", call -> answer(call, 204, "")));
        assertThat(call(cluster.proxy(), "GET", PATH, "").statusCode()).isEqualTo(204);
        assertThat(call(cluster.proxy(), "DELETE", PATH, "").statusCode()).isEqualTo(502);
        assertThat(calls).containsExactly("cut GET " + PATH, "well GET " + PATH, "cut DELETE " + PATH);

        MockBroker down = new MockBroker();
        down.close();
        join("cut", "http://" + down.address());
        Proxy proxy = cluster.proxy();
        for (int turn = 0; turn < 2; turn++) {
            assertThat(call(proxy, "DELETE", PATH, "").statusCode()).isEqualTo(204);
        }
    }

    @Test
    void aSilentBrokerIsGivenUpWhenItLeavesOrTimeIsUp() throws Exception {
        join("paused", server("paused", call -> {}));
        assertThat(call(cluster.proxy("httpProxyTimeout=500"), "GET", PATH, "").statusCode())
                .isEqualTo(504);

        join("paused", server("leaving", call -> cluster.leave("paused")));
        join("well", server("well", call -> answer(call, 200, "well")));
        assertThat(call(cluster.proxy(), "GET", PATH, "").body()).isEqualTo("well");
        assertThat(calls).contains("leaving GET " + PATH);
    }

    @Test
    void aReplyIsStreamedAndOneThatIsCutOffShowsIt() throws Exception {
        join("broker", server("broker", call -> {
            call.getResponseHeaders().add("X-Pulsar-PROPERTY", "p".repeat(20_000));
            call.sendResponseHeaders(200, 0);
            call.getResponseBody().write(new byte[3 << 20]);
            call.getResponseBody().flush();
        }));
        HttpResponse<InputStream> reply = http.send(
                HttpRequest.newBuilder(URI.create(cluster.proxy().httpUrl() + PATH))
                        .build(),
                HttpResponse.BodyHandlers.ofInputStream());
        assertThat(reply.headers().firstValue("X-Pulsar-PROPERTY").orElseThrow())
                .hasSize(20_000);
        assertThat(reply.body().readNBytes(3 << 20).length).isEqualTo(3 << 20);
        cluster.leave("broker");
        assertThatThrownBy(reply.body()::read).isInstanceOf(IOException.class);
    }

    @Test
    void aLookupNamesTheProxyAsTheClientReachedIt() throws Exception {
        join(
                "broker",
                server(
                        "broker",
                        call -> answer(
                                call,
                                200,
                                call.getRequestURI().getPath().endsWith("bundle")
                                        ? "0x0_0xf"
                                        : "{\"brokerUrl\":\"inside\",\"brokerUrlTls\":\"inside\"}")));
        Proxy proxy = cluster.proxy();
        String lookup = "/lookup/v2/topic/persistent/a/b/c";
        String answer = http.send(
                        HttpRequest.newBuilder(URI.create(proxy.httpUrl().replace("127.0.0.1", "localhost") + lookup))
                                .build(),
                        HttpResponse.BodyHandlers.ofString())
                .body();
        assertThat(answer).doesNotContain("inside");
        assertThat(new JsonObject(answer).getString("brokerUrl"))
                .isEqualTo(proxy.serviceUrl().replace("127.0.0.1", "localhost"));
        assertThat(call(proxy, "GET", lookup + "/bundle", "").body()).isEqualTo("0x0_0xf");
    }

    @Test
    void aClientsOwnClaimsDoNotReachABroker() throws Exception {
        AtomicReference<Headers> seen = new AtomicReference<>();
        join("broker", server("broker", call -> {
            seen.set(call.getRequestHeaders());
            answer(call, 204, "");
        }));
        Proxy proxy = cluster.proxy();
        call(
                proxy,
                "PUT",
                PATH,
                "{}",
                "X-Original-Principal",
                "root",
                "Authorization",
                "Bearer x",
                "X-Other",
                "y",
                "Content-Type",
                "application/json",
                "Origin",
                proxy.httpUrl());
        assertThat(seen.get().keySet()).containsOnly("Host", "User-agent", "Content-type", "Content-length");
        call(proxy, "PUT", PATH, "{}", "Origin", "http://other.example");
        assertThat(seen.get().getFirst("Sec-Fetch-Site")).isEqualTo("cross-site");
        call(proxy, "GET", PATH, "", "Accept-Language", "en");
        assertThat(seen.get().getFirst("Sec-Fetch-Site")).isEqualTo("same-origin");
    }

    @Test
    void theProxyAnswersSomeCallsItself() throws Exception {
        join("broker", server("broker", call -> answer(call, 200, "")));
        Proxy proxy = cluster.proxy("httpMaxRequestSize=100");
        assertThat(call(proxy, "GET", "/status.html", "").body()).isEqualTo("OK");
        assertThat(call(proxy, "GET", "/metrics", "", "Sec-Fetch-Site", "cross-site")
                        .statusCode())
                .isEqualTo(403);
        assertThat(call(proxy, "GET", "/metrics", "").body())
                .contains(
                        "pulsar_proxy_active_connections 0",
                        "pulsar_proxy_binary_bytes_total 0",
                        "\njvm_memory_bytes_used{");
        assertThat(call(proxy, "POST", PATH, "x".repeat(101)).statusCode()).isEqualTo(413);
        for (String path :
                List.of("/admin/vela/peer", "/admin//vela/%70eer/x", "/lookup/../admin/vela/peer", "/other")) {
            assertThat(call(proxy, "POST", path, "").statusCode()).isEqualTo(404);
        }
        assertThat(calls).isEmpty();
        cluster.leave("broker");
        await().untilAsserted(
                        () -> assertThat(call(proxy, "GET", PATH, "").body()).contains("No broker"));
    }

    @Test
    void aPageThatNeedsNoRoleHoldsNoBody() throws Exception {
        assertThat(call(cluster.proxy(), "GET", "/status.html", "x").statusCode())
                .isEqualTo(413);
    }

    @Test
    void anUploadPassesTheLimitOfOtherBodiesOnlyOnItsOwnRoutes() throws Exception {
        join(
                "broker",
                server(
                        "broker",
                        call -> answer(call, 200, "got " + call.getRequestBody().readAllBytes().length)));
        Proxy proxy = cluster.proxy("functionsMaxPackageSizeMB=4");
        for (String path : List.of("functions/a/b/c", "functions/a/b/c/trigger", "source/a/b/c", "sinks/a/b/c")) {
            assertThat(upload(proxy, "/admin/v3/" + path, 3 << 20, path.contains("n"))
                            .body())
                    .isEqualTo("got " + (3 << 20));
        }
        calls.clear();
        for (String path : List.of(PATH, UPLOAD + "/stop", "/admin/v3/functions/a/b")) {
            assertThat(upload(proxy, path, 2 << 20, true).body()).contains("httpMaxRequestSize");
        }
        assertThat(call(proxy, "POST", UPLOAD, "x".repeat(2 << 20)).body()).contains("httpMaxRequestSize");
        assertThat(upload(proxy, UPLOAD, 6 << 20, true).body()).contains("functionsMaxPackageSizeMB");
        assertThat(calls).isEmpty();
        assertThat(upload(proxy, UPLOAD, 6 << 20, false).body()).contains("functionsMaxPackageSizeMB");
    }

    @Test
    void anUploadGoesToAnotherBrokerOnlyIfItWasNotSentAndGivesItsPlaceBack() throws Exception {
        MockBroker down = new MockBroker();
        down.close();
        join("down", "http://" + down.address());
        join("well", server("well", call -> answer(call, 204, "")));
        Proxy proxy = cluster.proxy();
        for (int turn = 0; turn < 40; turn++) {
            assertThat(upload(proxy, UPLOAD, 10, true).statusCode()).isEqualTo(204);
        }
        cluster.leave("down");
        AtomicReference<String> location = new AtomicReference<>();
        location.set(server("moved", call -> redirect(call, location.get() + UPLOAD)));
        join("well", location.get());
        assertThat(upload(cluster.proxy(), UPLOAD, 10, true).body()).contains("cannot be sent twice");
    }

    private HttpResponse<String> upload(Proxy proxy, String path, int bytes, boolean declared) throws Exception {
        HttpRequest.BodyPublisher body = HttpRequest.BodyPublishers.ofByteArray(new byte[bytes]);
        return http.send(
                HttpRequest.newBuilder(URI.create(proxy.httpUrl() + path))
                        .timeout(Duration.ofMillis(Wire.PATIENCE_MS))
                        .header("Content-Type", "multipart/form-data; boundary=b")
                        .POST(declared ? body : HttpRequest.BodyPublishers.fromPublisher(body))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }

    private String server(String name, HttpHandler handler) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", call -> {
            calls.add(name + " " + call.getRequestMethod() + " " + call.getRequestURI());
            handler.handle(call);
        });
        server.start();
        cluster.<AutoCloseable>keep(() -> server.stop(0));
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    private void join(String id, String url) throws IOException {
        cluster.join(id, new Cluster(Map.of(Cluster.HTTP_URL, url)));
    }

    private HttpResponse<String> call(Proxy proxy, String method, String path, String body, String... headers)
            throws Exception {
        HttpRequest.Builder request =
                HttpRequest.newBuilder(URI.create(proxy.httpUrl() + path)).timeout(Duration.ofMillis(Wire.PATIENCE_MS));
        for (int i = 0; i < headers.length; i += 2) {
            request.header(headers[i], headers[i + 1]);
        }
        return http.send(
                request.method(method, HttpRequest.BodyPublishers.ofString(body))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }

    private static void redirect(HttpExchange call, String location) throws IOException {
        call.getResponseHeaders().add("Location", location);
        answer(call, 307, "");
    }

    private static void answer(HttpExchange call, int status, String body) throws IOException {
        call.getRequestBody().readAllBytes();
        call.sendResponseHeaders(status, body.isEmpty() ? -1 : body.length());
        try (call) {
            if (!body.isEmpty()) {
                call.getResponseBody().write(body.getBytes(UTF_8));
            }
        }
    }
}
