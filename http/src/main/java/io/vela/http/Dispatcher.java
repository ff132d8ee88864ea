package io.vela.http;

import static java.util.Objects.requireNonNull;

import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.handler.codec.http.TooLongHttpLineException;
import io.vela.broker.auth.Access;
import io.vela.broker.auth.Caller;
import io.vela.broker.auth.Need;
import io.vela.broker.netty.ConnectionSettings;
import io.vela.broker.refusal.Refusal;
import io.vela.http.Routes.Lane;
import io.vela.http.Routes.Route;
import io.vela.platform.Failures;
import io.vela.platform.Job;
import io.vela.platform.Platform;
import io.vela.platform.Workers;
import io.vela.settings.Settings;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.Router;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.BiFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes each request from the event loop to its route's handler on a worker, and turns failures into replies. */
final class Dispatcher implements AutoCloseable {
    static final int MAX_HEAD_BYTES = 16 * 1024;

    static final int DEFAULT_BODY_BYTES = 1 << 20;

    private static final Logger LOG = LoggerFactory.getLogger(Dispatcher.class);
    private static final int MAX_BYTES_IN_LANE = 64 << 20;
    private static final int THREADS_IN_LANE = 16;
    private static final long START_WAIT_MS = 5_000;

    private final Platform platform;
    private final Vertx vertx;
    private final Router router;
    private final Guard guard;
    private final Doorway doorway;
    private final int maxBodyBytes;
    private final List<String> ownNames;
    private final FormExchange forms;
    private final Map<Lane, Workers> workers = new EnumMap<>(Lane.class);
    private final Map<Lane, Semaphore> freeBytes = new EnumMap<>(Lane.class);
    private final CompletableFuture<Backend> backend = new CompletableFuture<>();

    Dispatcher(Platform platform, Vertx vertx, List<Route> routes, Guard guard, Doorway doorway, Settings settings) {
        this.guard = guard;
        this.ownNames = settings.get(ConnectionSettings.WEB_NAMES);
        this.doorway = doorway;
        long bodyBytes = settings.get(ConnectionSettings.HTTP_BODY_BYTES);
        this.maxBodyBytes = bodyBytes <= 0 ? DEFAULT_BODY_BYTES : (int) Math.min(bodyBytes, MAX_BYTES_IN_LANE / 2);
        this.platform = platform;
        this.vertx = vertx;
        for (Lane lane : Lane.values()) {
            workers.put(lane, platform.newWorkers("http-" + lane.name().toLowerCase(Locale.ROOT), THREADS_IN_LANE));
            freeBytes.put(lane, new Semaphore(MAX_BYTES_IN_LANE));
        }
        forms = new FormExchange(vertx, requireNonNull(workers.get(Lane.FUNCTIONS)));
        router = Router.router(vertx);
        for (Route route : routes) {
            // Normalising would turn a call on the topic ".." into one on its tenant.
            router.route(HttpMethod.valueOf(route.method()), route.path())
                    .useNormalizedPath(false)
                    .handler(context -> accept(route, context.request()));
        }
        router.route()
                .useNormalizedPath(false)
                .handler(context -> exchange(
                        Access.AUTHENTICATED,
                        Lane.ADMIN,
                        context.request(),
                        (caller, body) -> CompletableFuture.completedFuture(unrouted(context.request()))));
        for (int status : new int[] {400, 404}) {
            router.errorHandler(
                    status,
                    context -> Exchange.send(
                            context.request(), Reply.error(400, "The request's URL or Host header is malformed")));
        }
    }

    void serve(Backend ready) {
        backend.complete(ready);
    }

    void onRequest(HttpServerRequest request) {
        request.exceptionHandler(failure -> LOG.debug("An HTTP request was cut off", failure));
        try {
            // The router would do this too, and log a stack trace for a caller's mistake.
            request.params();
        } catch (IllegalArgumentException malformed) {
            Exchange.send(request, Reply.error(400, "The URL's query is not percent-encoded"));
            return;
        }
        router.handle(request);
    }

    void onMalformed(HttpServerRequest request) {
        Throwable cause = request.decoderResult().cause();
        Reply reply = cause instanceof TooLongHttpLineException
                ? Reply.error(414, "A URL has at most " + MAX_HEAD_BYTES + " bytes")
                : cause instanceof TooLongHttpHeaderException
                        ? Reply.error(431, "The headers have at most " + MAX_HEAD_BYTES + " bytes")
                        : Reply.error(400, "The request is not valid HTTP");
        Exchange.send(request, reply);
        request.connection().close();
    }

    private static Reply unrouted(HttpServerRequest request) {
        String path = request.path();
        return path.startsWith("/admin/") || path.startsWith("/lookup/")
                ? Reply.error(
                        501,
                        "Vela does not implement " + request.method() + " " + path
                                + ". If that should exist, check its names: they have the form tenant/namespace/topic")
                : Reply.error(404, "There is nothing at " + path + ". The admin API is under " + Routes.ADMIN);
    }

    private void accept(Route route, HttpServerRequest request) {
        Map<String, List<String>> query = new HashMap<>();
        request.params()
                .forEach((name, value) ->
                        query.computeIfAbsent(name, unused -> new ArrayList<>()).add(value));

        Call.Head head = new Call.Head(
                request.isSSL(),
                request.path(),
                Objects.requireNonNullElse(request.query(), ""),
                query,
                BrowserOrigin.of(request));
        if (route.form().multipart) {
            forms.serve(
                    request,
                    identify(route.access(), request),
                    caller -> {
                        Call call = admit(
                                route, callOf(route, head, caller, new byte[0], Optional.empty(), Optional.empty()));
                        return new FormExchange.Admitted(
                                call.namespace().tenant(), call.functions().maxPackageBytes());
                    },
                    (caller, form) -> run(
                            route,
                            head,
                            () -> callOf(route, head, caller, new byte[0], Optional.of(form), Optional.empty())));
            return;
        }
        Workers lane = requireNonNull(workers.get(route.lane()));
        Optional<ReplyStream> stream = route.lane() == Lane.SQL
                ? Optional.of(new ReplyStream(vertx.getOrCreateContext(), request.response(), SqlRoutes.LINES))
                : Optional.empty();
        exchange(
                route.access(),
                route.lane(),
                request,
                (caller, body) -> lane.submit(
                        () -> run(route, head, () -> callOf(route, head, caller, body, Optional.empty(), stream))));
    }

    private void exchange(
            Access access,
            Lane lane,
            HttpServerRequest request,
            BiFunction<Caller, byte[], CompletableFuture<Reply>> handler) {
        new Exchange(vertx, request, requireNonNull(freeBytes.get(lane)), maxBodyBytes)
                .start(identify(access, request), handler);
    }

    private CompletableFuture<Caller> identify(Access access, HttpServerRequest request) {
        CompletableFuture<Caller> caller = guard.identify(access, request);
        caller.thenRun(() -> doorway.onAdmitted(request.connection()));
        return caller;
    }

    private Call callOf(
            Route route, Call.Head head, Caller caller, byte[] body, Optional<Form> form, Optional<ReplyStream> stream)
            throws IOException {
        return new Call(
                platform.await(backend, START_WAIT_MS, "the server to start"),
                route.path(),
                head,
                caller,
                body,
                form,
                stream);
    }

    private Call admit(Route route, Call call) throws IOException {
        if (route.access() != Access.PUBLIC) {
            // So that a caller sees its last change, whichever broker that went to.
            call.catalog().catchUp();
        }
        authorize(route, call);
        return call;
    }

    private Reply run(Route route, Call.Head head, Job<Call> request) {
        try {
            Call call = admit(route, request.run());
            Optional<Reply> redirect = Redirects.of(route, call);
            return redirect.isPresent() ? redirect.get() : route.handler().handle(call);
        } catch (Refusal refusal) {
            return Reply.error(refusal);
        } catch (IOException | UncheckedIOException failure) {
            if (backend.isDone()) {
                LOG.warn("{} {} failed: {}", route.method(), head.path(), Failures.describe(failure));
            }
            return Reply.error(Refusal.of(failure));
        } catch (RuntimeException | LinkageError bug) {
            LOG.error("{} {} failed", route.method(), head.path(), bug);
            return Reply.error(500, "Vela failed in a way that it should not. Its log has the details");
        }
    }

    /** Every call passes here before its handler, so this is where it is decided who may use a route. */
    private void authorize(Route route, Call call) throws IOException {
        if (route.lane() == Lane.LOOKUP && route.path().contains("/persistent/")) {
            call.require(Need.toFind(call.topic()));
        } else {
            call.require(route.access());
        }
        if (route.lane() != Lane.PAGES && call.isFromForeignPage(ownNames)) {
            throw BrowserOrigin.refusal();
        }
    }

    @Override
    public void close() {
        backend.completeExceptionally(Refusal.Kind.UNAVAILABLE.because("The server is stopping"));
        workers.values().forEach(Workers::close);
    }
}
