package io.vela.http;

import io.vela.broker.auth.Access;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** Describes a table of routes in OpenAPI 3. */
final class OpenApi {
    static final String PATH = "/admin/openapi.json";

    private OpenApi() {}

    static Map<String, Object> of(List<Routes.Route> routes, String version) {
        Map<String, Map<String, Object>> paths = new TreeMap<>();
        for (Routes.Route route : routes) {
            if (route.lane() == Routes.Lane.PAGES) {
                continue;
            }
            paths.computeIfAbsent(route.path().replaceAll(":(\\w+)", "{$1}"), unused -> new TreeMap<>())
                    .put(route.method().toLowerCase(Locale.ROOT), operation(route));
        }
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("openapi", "3.0.3");
        json.put("info", new TreeMap<>(Map.of("title", "Vela's admin API", "version", version)));
        json.put("paths", paths);
        json.put(
                "components",
                Map.of(
                        "responses",
                        Map.of(
                                "Refused",
                                response(
                                        "The cause and the cure",
                                        JsonSchemas.objectOf(Map.of("reason", JsonSchemas.TEXT)))),
                        "securitySchemes",
                        Map.of(
                                "token", Map.of("type", "http", "scheme", "bearer"),
                                "basic", Map.of("type", "http", "scheme", "basic"))));
        return json;
    }

    private static Object operation(Routes.Route route) {
        RouteForm form = route.form();
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("tags", List.of(route.path().replaceFirst("^(/admin/\\w+)?/([\\w-]+).*", "$2")));
        if (!form.summary.isEmpty()) {
            json.put("summary", form.summary);
        }
        json.put("description", "With authorization on, for " + callers(route.access()) + ".");
        json.put("x-access", route.access().name());
        json.put(
                "security",
                route.access() == Access.PUBLIC
                        ? List.of()
                        : List.of(Map.of("token", List.of()), Map.of("basic", List.of())));
        json.put("parameters", parameters(route));
        if (form.multipart) {
            json.put(
                    "requestBody",
                    Map.of("content", Map.of("multipart/form-data", Map.of("schema", JsonSchemas.OBJECT))));
        } else if (!form.body.isEmpty()) {
            json.put("requestBody", Map.of("content", content(form.body)));
        }
        json.put(
                "responses",
                new TreeMap<>(Map.of(
                        String.valueOf(form.status),
                        response("Done", form.answer),
                        "default",
                        Map.of("$ref", "#/components/responses/Refused"))));
        return json;
    }

    private static List<Object> parameters(Routes.Route route) {
        List<Object> parameters = new ArrayList<>();
        for (String part : route.path().split("/", -1)) {
            if (part.startsWith(":")) {
                parameters.add(
                        Map.of("name", part.substring(1), "in", "path", "required", true, "schema", JsonSchemas.TEXT));
            }
        }
        route.form()
                .query
                .forEach((name, schema) -> parameters.add(Map.of("name", name, "in", "query", "schema", schema)));
        return parameters;
    }

    private static Object response(String description, Map<String, Object> schema) {
        return schema.isEmpty()
                ? Map.of("description", description)
                : Map.of("description", description, "content", content(schema));
    }

    private static Object content(Object schema) {
        return Map.of("application/json", Map.of("schema", schema));
    }

    private static String callers(Access access) {
        return switch (access) {
            case PUBLIC -> "anybody";
            case AUTHENTICATED -> "anybody who has authenticated";
            case CLIENT -> "roles that may produce or consume, the tenant's admins and super-users";
            case PRODUCER -> "roles that may produce, the tenant's admins and super-users";
            case CONSUMER -> "roles that may consume, the tenant's admins and super-users";
            case FUNCTIONS, SOURCES, SINKS ->
                "roles with the grant " + access.name().toLowerCase(Locale.ROOT)
                        + ", the tenant's admins and super-users";
            case TENANT_ADMIN -> "the tenant's admins and super-users";
            case SUPER_USER -> "super-users";
        };
    }
}
