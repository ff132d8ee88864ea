package io.vela.proxy;

import io.vela.broker.auth.Access;
import io.vela.broker.auth.Caller;
import io.vela.broker.catalog.Cluster;
import io.vela.broker.netty.ConnectionSettings;
import io.vela.broker.netty.Ports;
import io.vela.broker.refusal.Refusal;
import io.vela.broker.tls.Tls;
import io.vela.http.BrowserOrigin;
import io.vela.http.ConsolePages;
import io.vela.http.Doorway;
import io.vela.http.Exchange;
import io.vela.http.Guard;
import io.vela.http.HttpsOptions;
import io.vela.http.Reply;
import io.vela.server.Addresses;
import io.vela.settings.Settings;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.net.HostAndPort;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The HTTP ports. They answer for the proxy's own health and metrics, serve the console, and relay admin and lookup calls. */
final class WebPorts implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(WebPorts.class);
    private static final int MAX_HEAD_BYTES = 16 << 10;
    private static final int DEFAULT_BODY_BYTES = 1 << 20;

    /** For the heads and bodies of all calls, which are kept in case they have to be sent again. */
    private static final int MAX_HELD_BYTES = 64 << 20;

    /** A message that is looked at has its properties in headers. */
    private static final int MAX_REPLY_HEAD_BYTES = 8 << 20;

    private static final int CONNECTIONS_PER_BROKER = 256;
    private static final int MAX_UPLOADS = 32;
    private static final long IDLE_MARGIN_MS = 30_000;
    private static final long WAIT_MS = 60_000;

    private final Services services;
    private final String ownHost;
    private final Ports binary;
    private final Vertx vertx;
    private final HttpClient brokers;
    private final Doorway doorway;
    private final Guard guard;
    private final Semaphore freeBytes = new Semaphore(MAX_HELD_BYTES);
    /** Pages that need no role take no body and nothing from the calls' share. The connections limit their heads. */
    private final Semaphore freePageBytes = new Semaphore(Integer.MAX_VALUE);

    private final Semaphore freeUploads = new Semaphore(MAX_UPLOADS);
    private final int maxBodyBytes;
    private final CompletableFuture<Ports> bound = new CompletableFuture<>();

    WebPorts(Services services, String ownHost, Ports binary) {
        this.services = services;
        this.ownHost = ownHost;
        this.binary = binary;
        Settings settings = services.settings();
        long bodyBytes = settings.get(ConnectionSettings.HTTP_BODY_BYTES);
        maxBodyBytes = bodyBytes <= 0 ? DEFAULT_BODY_BYTES : (int) Math.min(bodyBytes, MAX_HELD_BYTES / 2);
        // The brokers' names are resolved before Vert.x sees them, and its resolver is slow to load.
        System.setProperty("vertx.disableDnsResolver", "true");
        vertx = Vertx.vertx(new VertxOptions()
                .setEventLoopPoolSize(1)
                .setMaxEventLoopExecuteTime(TimeUnit.MILLISECONDS.toNanos(WAIT_MS))
                .setFileSystemOptions(new FileSystemOptions()
                        .setClassPathResolvingEnabled(false)
                        .setFileCachingEnabled(false)));
        brokers = vertx.createHttpClient(
                new HttpClientOptions()
                        .setConnectTimeout(clamped(settings.get(ProxySettings.CONNECT_TIME)))
                        .setVerifyHost(settings.get(ProxySettings.VERIFY_HOSTS))
                        .setMaxHeaderSize(MAX_REPLY_HEAD_BYTES),
                new PoolOptions().setHttp1MaxSize(CONNECTIONS_PER_BROKER));
        doorway = new Doorway(services.platform(), vertx, settings);
        guard = new Guard(services.authenticator());
    }

    /** Returns the ports that were taken. */
    Ports listen(Ports wanted) throws IOException {
        Ports taken = wanted.boundTo(listen(wanted, wanted.plain(), false), listen(wanted, wanted.secure(), true));
        bound.complete(taken);
        return taken;
    }

    @Override
    public void close() throws IOException {
        await(vertx.close(), "the HTTP server to stop");
    }

    private OptionalInt listen(Ports ports, OptionalInt port, boolean secure) throws IOException {
        if (port.isEmpty()) {
            return port;
        }
        Optional<Tls> tls = ports.tls().filter(unused -> secure);
        HttpServer server = vertx.createHttpServer(options(tls))
                .requestHandler(this::onRequest)
                .connectionHandler(doorway::onConnection)
                .exceptionHandler(failure -> LOG.debug("A client's HTTP connection failed: {}", failure.getClass()));
        try {
            await(server.listen(port.getAsInt(), ports.bind().getHostAddress()), "the HTTP port");
        } catch (IOException | RuntimeException failure) {
            throw Front.cannotListen(ports, port.getAsInt(), secure ? "webServicePortTls" : "webServicePort", failure);
        }
        tls.ifPresent(followed -> followed.onReload(
                () -> await(server.updateSSLOptions(options(tls).getSslOptions(), true), "the new certificate")));
        return OptionalInt.of(server.actualPort());
    }

    private HttpServerOptions options(Optional<Tls> tls) {
        Settings settings = services.settings();
        HttpServerOptions plain = new HttpServerOptions()
                .setIdleTimeout(clamped(clamped(settings.get(ProxySettings.HTTP_TIME)) + IDLE_MARGIN_MS))
                .setIdleTimeoutUnit(TimeUnit.MILLISECONDS)
                .setMaxHeaderSize(MAX_HEAD_BYTES)
                .setMaxInitialLineLength(MAX_HEAD_BYTES)
                .setHttp2ClearTextEnabled(false);
        return tls.map(each -> HttpsOptions.over(plain, each, settings.get(ConnectionSettings.HANDSHAKE_TIME)))
                .orElse(plain);
    }

    private void onRequest(HttpServerRequest request) {
        Optional<Supplier<Reply>> own = ownPage(request);
        CompletableFuture<Caller> caller =
                guard.identify(own.isPresent() ? Access.PUBLIC : Access.AUTHENTICATED, request);
        caller.thenRun(() -> doorway.onAdmitted(request.connection()));
        if (Upload.is(request)) {
            Upload upload = new Upload(vertx, request, services.settings().get(ProxySettings.PACKAGE_BYTES));
            upload.start(caller, freeUploads, known -> relay(request, known, upload::sendOn));
            return;
        }
        Exchange exchange = own.isPresent()
                ? new Exchange(vertx, request, freePageBytes, 0)
                : new Exchange(vertx, request, freeBytes, maxBodyBytes);
        exchange.start(caller, (known, body) -> {
            try {
                return own.isPresent()
                        ? CompletableFuture.completedFuture(own.get().get())
                        : relay(request, known, RelayedCall.Body.of(body));
            } catch (RuntimeException failure) {
                // Only a reply gives back what the call holds.
                return CompletableFuture.failedFuture(failure);
            }
        });
    }

    private Optional<Supplier<Reply>> ownPage(HttpServerRequest request) {
        String path = request.method().equals(HttpMethod.GET) ? request.path() : "";
        return switch (path) {
            case "/status.html" -> Optional.of(() -> Reply.text("OK"));
            case "/metrics", "/metrics/" -> Optional.of(() -> metrics(request));
            default -> ConsolePages.covers(path) ? Optional.of(() -> ConsolePages.at(path)) : Optional.empty();
        };
    }

    private Reply metrics(HttpServerRequest request) {
        List<String> ownNames = services.settings().get(ConnectionSettings.WEB_NAMES);
        if (BrowserOrigin.of(request).isForeignTo(List.of(ownHost), ownNames)) {
            throw BrowserOrigin.refusal();
        }
        return services.metrics().scrape();
    }

    private CompletableFuture<Reply> relay(HttpServerRequest request, Caller caller, RelayedCall.Body body) {
        if (!RelayedPaths.includes(request.path())) {
            throw Refusal.Kind.NOT_FOUND.because(
                    "The proxy has nothing at that path. The admin API is under /admin/v2");
        }
        Ports web = bound.getNow(null);
        if (web == null) {
            throw Refusal.Kind.UNAVAILABLE.because("The proxy is starting");
        }
        services.metrics().httpCalls.inc();
        Cluster own = Addresses.urls(ownHost, binary, web);
        HostAndPort asked = request.authority();
        Cluster wayBack =
                asked == null || asked.host().isEmpty() || services.settings().isSet(ProxySettings.ADVERTISED_ADDRESS)
                        ? own
                        : Addresses.urls(asked.host(), binary, web);
        return new RelayedCall(
                        services,
                        vertx.getOrCreateContext(),
                        brokers,
                        request,
                        RelayedHeaders.toBroker(
                                request,
                                caller,
                                services.access().proof(),
                                own,
                                services.settings().get(ConnectionSettings.WEB_NAMES)),
                        body,
                        wayBack)
                .start();
    }

    private static int clamped(long durationMs) {
        return (int) Math.min(durationMs, Integer.MAX_VALUE);
    }

    private void await(Future<?> result, String what) throws IOException {
        services.platform().await(result.toCompletionStage().toCompletableFuture(), WAIT_MS, what);
    }
}
