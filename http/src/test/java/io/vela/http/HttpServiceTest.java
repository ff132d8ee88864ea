package io.vela.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.vela.broker.admin.Admin;
import io.vela.broker.auth.Authorizer;
import io.vela.broker.catalog.Catalog;
import io.vela.broker.catalog.Cluster;
import io.vela.broker.cluster.Alone;
import io.vela.broker.netty.Ports;
import io.vela.platform.Platform;
import io.vela.platform.SystemPlatform;
import io.vela.settings.Settings;
import io.vela.testkit.Fault;
import io.vela.testkit.MemoryMetadataStore;
import io.vela.testkit.MemoryMetadataStore.Operation;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The port and its limits. The routes themselves are tested on a whole server. */
class HttpServiceTest {
    private static final String LOOPBACK = "127.0.0.1";

    private final Platform platform = new SystemPlatform();
    private final MemoryMetadataStore metadata = new MemoryMetadataStore();
    private HttpService service;

    @BeforeEach
    void bind() throws IOException {
        service = start(0);
    }

    @AfterEach
    void close() {
        metadata.faults().heal();
        service.close();
    }

    private HttpService start(int port) throws IOException {
        return HttpService.start(
                platform, Ports.plain(InetAddress.getLoopbackAddress(), port), Optional.empty(), Settings.of(Map.of()));
    }

    private int port() {
        return service.ports().plain().getAsInt();
    }

    private void serve() throws IOException {
        Settings settings = Settings.of(Map.of());
        Catalog catalog = new Catalog(platform, metadata, settings);
        catalog.bootstrap(Cluster.plain("pulsar://a:1", "http://a:2"));
        Admin admin = new Admin(platform, catalog, null, null, null, settings);
        service.serve(new Backend(
                catalog,
                admin,
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                Alone.at(Cluster.plain("pulsar://a:1", "http://a:2")),
                Optional.empty(),
                new Authorizer(catalog, settings),
                "1.2.3",
                new HealthChecks() {
                    @Override
                    public Optional<String> objectionToSends() {
                        return Optional.empty();
                    }

                    @Override
                    public void probe() {}
                },
                null));
    }

    private Socket send(String line, String headers, String body) throws IOException {
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), port());
        socket.getOutputStream().write((line + " HTTP/1.1\r\nHost: a\r\n" + headers + "\r\n" + body).getBytes(UTF_8));
        return socket;
    }

    /** The status and the body. */
    private static String answer(Socket socket) throws IOException {
        try (socket) {
            BufferedReader in = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
            StringBuilder answer = new StringBuilder(in.readLine().split(" ", -1)[1]).append(' ');
            int length = 0;
            for (String header = in.readLine(); !header.isEmpty(); header = in.readLine()) {
                length = header.startsWith("content-length: ") ? Integer.parseInt(header.split(" ", -1)[1]) : length;
            }
            for (int i = 0; i < length; i++) {
                answer.append((char) in.read());
            }
            return answer.toString();
        }
    }

    private String ask(String line) throws IOException {
        return answer(send(line, "", ""));
    }

    @Test
    void aBusyPortIsNamedWithItsSetting() {
        assertThatThrownBy(() -> start(port()))
                .hasMessageContainingAll(LOOPBACK + ":" + port(), "already in use", "webServicePort");
    }

    @Test
    void aRequestThatComesEarlyWaitsForTheStart() throws IOException {
        Socket early = send("GET /admin/v2/namespaces/public", "", "");
        serve();
        assertThat(answer(early)).isEqualTo("200 [\"public/default\"]");
    }

    @Test
    void aFailingStoreIsReportedAndMakesTheServerUnhealthy() throws IOException {
        serve();
        assertThat(ask("GET /admin/v2/brokers/health")).isEqualTo("200 ok");
        metadata.faults().always(Operation.CHILDREN, Fault.FAIL_BEFORE);
        assertThat(ask("GET /admin/v2/brokers/health")).startsWith("503 {\"reason\":\"Injected failure");
    }

    @Test
    void stuckAdminCallsDoNotHoldUpLookups() throws IOException {
        serve();
        metadata.faults().always(Operation.CHILDREN, Fault.HANG);
        List<Socket> stuck = new ArrayList<>();
        for (int i = 0; i < 40; i++) {
            stuck.add(send("GET /admin/v2/tenants", "", ""));
        }
        assertThat(ask("GET /lookup/v2/topic/persistent/public/default/x"))
                .startsWith("200")
                .contains("pulsar://a:1");
        metadata.faults().heal();
        for (Socket socket : stuck) {
            assertThat(answer(socket)).isEqualTo("200 [\"public\"]");
        }
    }

    @Test
    void waitingCallsHoldBoundedMemory() throws Exception {
        serve();
        metadata.faults().always(Operation.CHILDREN, Fault.HANG);
        String body = " ".repeat(Dispatcher.DEFAULT_BODY_BYTES);
        List<Socket> waiting = new ArrayList<>();
        for (int i = 0; i < 66; i++) {
            waiting.add(send("GET /admin/v2/tenants", "Content-Length: " + body.length() + "\r\n", body));
        }
        for (int i = 0; waiting.get(i).getInputStream().available() == 0; i = (i + 1) % waiting.size()) {
            Thread.sleep(1);
        }
        metadata.faults().heal();
        Set<String> statuses = new TreeSet<>();
        for (Socket socket : waiting) {
            statuses.add(answer(socket).substring(0, 3));
        }
        assertThat(statuses).containsExactly("200", "429");
    }

    @Test
    void oversizedRequestsAreRefusedAndCostNothingAfterwards() throws IOException {
        serve();
        String body = " ".repeat(Dispatcher.DEFAULT_BODY_BYTES + 1);
        for (int i = 0; i < 70; i++) {
            assertThat(answer(send("PUT /admin/v2/tenants/t", "Content-Length: " + body.length() + "\r\n", body)))
                    .startsWith("413 {\"reason\"");
        }
        String chunked = Integer.toHexString(body.length()) + "\r\n" + body + "\r\n0\r\n\r\n";
        assertThat(answer(send("PUT /admin/v2/tenants/t", "Transfer-Encoding: chunked\r\n", chunked)))
                .startsWith("413");
        assertThat(ask("GET /" + "a".repeat(17_000))).startsWith("414 {\"reason\"");
        assertThat(answer(send("GET /", "X: " + "a".repeat(17_000) + "\r\n", "")))
                .startsWith("431 {\"reason\"");
        assertThat(ask("GET /admin/v2/tenants")).startsWith("200");
    }

    @ParameterizedTest
    @CsvSource({
        "GET /admin/v2/tenants/%zz, 400",
        "GET /admin/v2/tenants/%, 400",
        "GET /admin/v2/tenants/%ff, 400",
        "GET /admin/v2/tenants?x=%zz, 400",
        "GET /admin/v2/tenants/public?x=%zz, 400",
        "GET /admin/v2/tenants/a%2Fb, 412",
        "GET /admin/v2/namespaces/public/.., 404",
        "GET /admin/v2/namespaces/public/%2E%2E, 404",
        "GET /admin/v2/namespaces//default, 501",
        "DELETE /admin/v2/tenants/public?force=yes, 400",
        "PATCH /admin/v2/tenants/public, 501",
        "GET /admin/v3/packages/function/public/default, 501",
        "GET /nothing, 404",
        "GET nothing, 400",
        "OPTIONS *, 400",
        "nonsense, 400"
    })
    void aMalformedRequestGetsAReason(String line, int status) throws IOException {
        serve();
        assertThat(ask(line)).startsWith(status + " {\"reason\":");
    }

    @Test
    void aParameterInTheQueryIsNotConfusedWithOneInThePath() throws IOException {
        serve();
        assertThat(ask("GET /admin/v2/namespaces/public/?tenant=other")).isEqualTo("200 [\"public/default\"]");
    }

    @Test
    void startingAndListingLoadNoDataBinding() throws Exception {
        List<URL> classPath = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            if (!entry.contains("jackson-databind")) {
                classPath.add(Path.of(entry).toUri().toURL());
            }
        }
        ClassLoader original = Thread.currentThread().getContextClassLoader();
        try (URLClassLoader loader =
                new URLClassLoader(classPath.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            assertThatThrownBy(() -> loader.loadClass("com.fasterxml.jackson.databind.ObjectMapper"))
                    .isInstanceOf(ClassNotFoundException.class);
            Thread.currentThread().setContextClassLoader(loader);
            Callable<?> listing = (Callable<?>)
                    loader.loadClass(Listing.class.getName()).getConstructor().newInstance();
            assertThat(listing.call()).isEqualTo("200 [\"public/default\"]");
        } finally {
            Thread.currentThread().setContextClassLoader(original);
        }
    }

    public static final class Listing implements Callable<String> {
        @Override
        public String call() throws IOException {
            HttpServiceTest isolated = new HttpServiceTest();
            isolated.bind();
            try {
                isolated.serve();
                return isolated.ask("GET /admin/v2/namespaces/public");
            } finally {
                isolated.close();
            }
        }
    }
}
