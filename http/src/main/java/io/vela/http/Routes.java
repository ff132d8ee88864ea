package io.vela.http;

import io.vela.broker.auth.Access;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The table of routes. In a path, a part that starts with a colon is a parameter. */
final class Routes {
    static final String ADMIN = "/admin/v2";
    static final String NAMESPACE = ADMIN + "/namespaces/:tenant/:namespace";
    static final String TOPIC = ADMIN + "/persistent/:tenant/:namespace/:topic";

    private final List<Route> all = new ArrayList<>();

    /** Each lane has its own workers, so that slow admin calls never keep clients from connecting, nor two brokers wait for each other's workers. */
    enum Lane {
        ADMIN,
        LOOKUP,
        PEER,
        FUNCTIONS,
        /** The console's files, which are not part of the API. */
        PAGES,
        /** Its handlers get a {@link ReplyStream}. */
        SQL
    }

    record Route(Access access, String method, String path, Lane lane, Handler handler, RouteForm form) {}

    @FunctionalInterface
    interface Handler {
        Reply handle(Call call) throws IOException;
    }

    /** Gives what {@link Reply#json} takes. */
    @FunctionalInterface
    interface Query {
        Object answer(Call call) throws IOException;
    }

    @FunctionalInterface
    interface Command {
        void run(Call call) throws IOException;
    }

    static List<Route> all() {
        Routes routes = new Routes();
        LookupRoutes.addTo(routes);
        ConfigurationRoutes.addTo(routes);
        BrokerRoutes.addTo(routes);
        ClusterRoutes.addTo(routes);
        TenantRoutes.addTo(routes);
        PermissionRoutes.addTo(routes);
        NamespaceRoutes.addTo(routes);
        TopicRoutes.addTo(routes);
        PartitionRoutes.addTo(routes);
        SubscriptionRoutes.addTo(routes);
        TerminationRoutes.addTo(routes);
        SchemaRoutes.addTo(routes);
        CursorRoutes.addTo(routes);
        MessageRoutes.addTo(routes);
        PolicyRoutes.addTo(routes);
        ArchiveRoutes.addTo(routes);
        PropertyRoutes.addTo(routes);
        PlacementRoutes.addTo(routes);
        BundleRoutes.addTo(routes);
        BookieRoutes.addTo(routes);
        PeerRoute.addTo(routes);
        BrokerStatsRoutes.addTo(routes);
        TransactionRoutes.addTo(routes);
        FunctionRoutes.addTo(routes);
        WorkerRoutes.addTo(routes);
        SqlRoutes.addTo(routes);
        BrowsingRoutes.addTo(routes);
        OverviewRoute.addTo(routes);
        PolicyOrigins.addTo(routes);
        ConsolePages.addTo(routes);
        routes.get(
                Access.AUTHENTICATED,
                OpenApi.PATH,
                call -> OpenApi.of(routes.all, call.backend().version()));
        routes.all.addAll(NonPersistentRoutes.twinsOf(routes.all));
        return List.copyOf(routes.all);
    }

    RouteForm add(Access access, String method, String path, Lane lane, Handler handler) {
        RouteForm form = new RouteForm();
        all.add(new Route(access, method, path, lane, handler, form));
        return form;
    }

    RouteForm get(Access access, String path, Query query) {
        return add(access, "GET", path, Lane.ADMIN, call -> Reply.json(query.answer(call)));
    }

    /** A route whose body is a {@link Form}. */
    RouteForm form(Access access, String method, String path, Handler handler) {
        RouteForm form = add(access, method, path, Lane.FUNCTIONS, handler);
        form.multipart = true;
        return form;
    }

    /** A route that answers 204. */
    RouteForm change(Access access, String method, String path, Command command) {
        return change(access, method, path, Reply.NO_CONTENT, command);
    }

    RouteForm change(Access access, String method, String path, Reply success, Command command) {
        return add(access, method, path, Lane.ADMIN, call -> {
                    command.run(call);
                    return success;
                })
                .answering(success.status());
    }
}
