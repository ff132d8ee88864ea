package io.vela.embedded;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EmbeddedVelaTest {
    private static final String CURE = "io.vela:vela-embedded with the classifier extras";
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    @Test
    void aRestartKeepsThePortsAndTheMessages() throws Exception {
        try (EmbeddedVela vela = EmbeddedVela.start();
                PulsarClient client =
                        PulsarClient.builder().serviceUrl(vela.serviceUrl()).build()) {
            var subscription = client.newConsumer(Schema.STRING).topic("t").subscriptionName("s");
            subscription.subscribe().close();
            Producer<String> producer =
                    client.newProducer(Schema.STRING).topic("t").create();
            producer.send("before");

            vela.restart();

            producer.send("after");
            Consumer<String> consumer = subscription.subscribe();
            assertThat(consumer.receive(30, SECONDS).getValue()).isEqualTo("before");
            assertThat(consumer.receive(30, SECONDS).getValue()).isEqualTo("after");
            assertThat(call(vela, "GET", "/admin/v2/persistent/public/default", ""))
                    .contains("public/default/t");
        }
    }

    @Test
    void closingLeavesNoFolderThreadOrSettingBehind() throws Exception {
        ClassLoader own = Thread.currentThread().getContextClassLoader();
        EmbeddedVela vela = EmbeddedVela.start();
        call(vela, "PUT", "/admin/v2/persistent/public/default/t", "");
        assertThat(threadsOfServers()).isNotEmpty();

        vela.close();
        vela.close();

        assertThat(vela.dataFolder()).doesNotExist();
        assertThat(Thread.currentThread().getContextClassLoader()).isSameAs(own);
        assertThat(System.getProperty("vertx.disableDnsResolver")).isNull();
        assertThatThrownBy(vela::restart).hasMessage("The server is closed");
        await().untilAsserted(() -> assertThat(threadsOfServers()).isEmpty());
    }

    @Test
    void aGivenFolderIsKeptAndServesOneServerAtATime(@TempDir Path folder) throws Exception {
        EmbeddedVela.Builder builder = EmbeddedVela.builder().dataFolder(folder);
        try (EmbeddedVela first = builder.start()) {
            call(first, "PUT", "/admin/v2/namespaces/public/kept", "");
            assertThatThrownBy(builder::start)
                    .isInstanceOf(UncheckedIOException.class)
                    .hasMessageContaining("is in use by another server");
        }
        try (EmbeddedVela second = builder.start()) {
            assertThat(call(second, "GET", "/admin/v2/namespaces/public", "")).contains("public/kept");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "maxMesageSize, 1000, Did you mean maxMessageSize?",
        "maxMessageSize, large, maxMessageSize",
        "webServicePort, 70000, webServicePort"
    })
    void aBadSettingIsRefused(String key, String value, String hint) {
        assertThatThrownBy(EmbeddedVela.builder().set(key, value)::start)
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(hint);
    }

    @ParameterizedTest
    @CsvSource({"aws-s3", "google-cloud-storage", "azureblob", "filesystem"})
    void anAbsentDriverNamesItsDependency(String driver) {
        EmbeddedVela.Builder builder = EmbeddedVela.builder()
                .set("managedLedgerOffloadDriver", driver)
                .set("fileSystemURI", "hdfs://127.0.0.1:1/vela");

        assertThatThrownBy(builder::start).hasMessageContaining(CURE);
    }

    @Test
    void anAbsentFeatureNamesItsDependency() throws Exception {
        try (EmbeddedVela vela = EmbeddedVela.start()) {
            assertThat(call(vela, "POST", "/admin/vela/sql", "{\"query\": \"select 1\"}"))
                    .contains("SQL needs", CURE);
            assertThat(call(vela, "POST", "/admin/v2/namespaces/public/default/iceberg", "true"))
                    .contains("Iceberg needs", CURE);
            assertThat(createKafkaSource(vela)).contains("Kafka connector needs", CURE);
        }
    }

    private static String createKafkaSource(EmbeddedVela vela) throws Exception {
        String form = """
                --part
                Content-Disposition: form-data; name="sourceConfig"

                {"archive": "builtin://kafka", "topicName": "t"}
                --part--
                """.replace("\n", "\r\n");
        return call(vela, "POST", "/admin/v3/sources/public/default/s", "multipart/form-data; boundary=part", form);
    }

    private static String call(EmbeddedVela vela, String method, String path, String json) throws Exception {
        return call(vela, method, path, "application/json", json);
    }

    private static String call(EmbeddedVela vela, String method, String path, String type, String body)
            throws Exception {
        HttpRequest request = HttpRequest.newBuilder(URI.create(vela.adminUrl() + path))
                .header("Content-Type", type)
                .method(method, HttpRequest.BodyPublishers.ofString(body))
                .build();
        return HTTP.send(request, HttpResponse.BodyHandlers.ofString()).body();
    }

    private static Set<Thread> threadsOfServers() throws Exception {
        ClassLoader bundle = Bundle.SHARED.loader();
        Set<Thread> threads = new HashSet<>(Thread.getAllStackTraces().keySet());
        threads.removeIf(thread -> !bundle.equals(thread.getContextClassLoader()));
        return threads;
    }
}
