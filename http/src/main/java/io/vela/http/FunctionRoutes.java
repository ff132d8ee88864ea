package io.vela.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vela.broker.auth.Access;
import io.vela.broker.catalog.Deployment;
import io.vela.broker.naming.DeploymentName;
import io.vela.broker.policy.JsonValue;
import io.vela.broker.refusal.Refusal;
import io.vela.functions.admin.FunctionAdmin;
import io.vela.functions.admin.StatusJson;
import io.vela.functions.admin.Submission;
import io.vela.functions.instance.InstanceStatus;
import io.vela.runner.protocol.Kind;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Function;

/** Pulsar's routes for functions, sources and sinks, which are alike. */
final class FunctionRoutes {
    static final String ROOT = "/admin/v3/";
    static final String NAMED = "/:tenant/:namespace/:name";

    private static final String INSTANCE = "/:instanceId";

    private interface Control {
        void run(FunctionAdmin admin, Deployment deployment, OptionalInt instance) throws IOException;
    }

    private final Routes routes;
    private final Kind kind;
    private final Access access;
    private final String root;

    private FunctionRoutes(Routes routes, Kind kind, Access access, String word) {
        this.routes = routes;
        this.kind = kind;
        this.access = access;
        this.root = ROOT + word;
    }

    static void addTo(Routes routes) {
        FunctionStateRoutes.addTo(routes);
        FunctionRoutes functions = new FunctionRoutes(routes, Kind.FUNCTION, Access.FUNCTIONS, "functions");
        functions.addCommon();
        functions.addOfFunctions();
        // Java's client has the singular, and Go's the plural.
        for (String ending : List.of("", "s")) {
            new FunctionRoutes(routes, Kind.SOURCE, Access.SOURCES, "source" + ending).addOfConnectors("Sources");
            new FunctionRoutes(routes, Kind.SINK, Access.SINKS, "sink" + ending).addOfConnectors("Sinks");
        }
    }

    static DeploymentName nameIn(Call call) {
        return new DeploymentName(call.namespace(), call.parameter("name"));
    }

    private void addCommon() {
        String named = root + NAMED;
        String parts = "A multipart form: " + kind + "Config, and data or url";
        routes.get(
                access, root + "/:tenant/:namespace", call -> call.functions().list(kind, call.namespace()));
        routes.get(access, named, call -> call.functions().configOf(find(call)));
        routes.form(access, "POST", named, call -> {
                    call.functions().create(kind, nameIn(call), submissionOf(call));
                    return Reply.NO_CONTENT;
                })
                .answering(204)
                .about(parts);
        routes.form(access, "PUT", named, call -> {
                    call.functions().update(kind, nameIn(call), submissionOf(call));
                    return Reply.NO_CONTENT;
                })
                .answering(204)
                .about(parts);
        slowChange("DELETE", named, call -> call.functions().delete(kind, nameIn(call)));
        addFigures("/status", all -> StatusJson.statusOfAll(kind, all), one -> StatusJson.status(kind, one));
        routes.add(
                        access,
                        "GET",
                        named + INSTANCE + "/log",
                        Routes.Lane.ADMIN,
                        call -> Reply.text(call.functions().logOf(find(call), instanceIn(call))))
                .about("Gives the end of an instance's log");
        addControl("/start", FunctionAdmin::start);
        addControl("/stop", FunctionAdmin::stop);
        addControl("/restart", FunctionAdmin::restart);
    }

    private void addOfFunctions() {
        addFigures("/stats", StatusJson::statsOfAll, StatusJson::stats);
        routes.form(access, "POST", root + NAMED + "/trigger", this::trigger)
                .about("A multipart form: data or dataStream, and topic");
    }

    private void addOfConnectors(String plural) {
        addCommon();
        routes.get(
                Access.AUTHENTICATED,
                root + "/builtin" + kind.plural(),
                call -> call.functions().builtIn(kind));
        routes.change(
                        Access.SUPER_USER,
                        "POST",
                        root + "/reloadBuiltIn" + plural,
                        call -> call.functions().builtIn(kind))
                .about("Reads connectorsDirectory, as every call that needs it does");
    }

    private void addFigures(
            String path, Function<List<InstanceStatus>, Object> ofAll, Function<InstanceStatus, Object> ofOne) {
        routes.get(
                access,
                root + NAMED + path,
                call -> ofAll.apply(call.functions().statusOf(find(call), OptionalInt.empty())));
        routes.get(
                access,
                root + NAMED + INSTANCE + path,
                call -> ofOne.apply(
                        call.functions().statusOf(find(call), instanceIn(call)).get(0)));
    }

    private void addControl(String path, Control control) {
        slowChange("POST", root + NAMED + path, call -> control.run(call.functions(), find(call), OptionalInt.empty()));
        slowChange(
                "POST",
                root + NAMED + INSTANCE + path,
                call -> control.run(call.functions(), find(call), instanceIn(call)));
    }

    /** These wait for processes, which must not keep other admin calls waiting. */
    private void slowChange(String method, String path, Routes.Command command) {
        routes.add(access, method, path, Routes.Lane.FUNCTIONS, call -> {
                    command.run(call);
                    return Reply.NO_CONTENT;
                })
                .answering(204);
    }

    private Reply trigger(Call call) throws IOException {
        Form form = call.form();
        Optional<byte[]> stream = form.bytes("dataStream");
        byte[] value = (stream.isPresent() ? stream : form.bytes("data"))
                .orElseThrow(() -> Refusal.Kind.BAD_REQUEST.because("Give --trigger-value or --trigger-file"));
        return call.functions()
                .trigger(find(call), form.text("topic"), value)
                .map(output -> Reply.text(new String(output, UTF_8)))
                .orElse(Reply.NO_CONTENT);
    }

    private Submission submissionOf(Call call) throws IOException {
        Form form = call.form();
        return new Submission(
                form.required(kind + "Config"),
                Optional.ofNullable(form.files().get("data")),
                form.text("url"),
                form.folder());
    }

    private Deployment find(Call call) throws IOException {
        return call.functions().get(kind, nameIn(call));
    }

    private static OptionalInt instanceIn(Call call) {
        return OptionalInt.of(new JsonValue("The instance's id", call.number("instanceId")).integer());
    }
}
