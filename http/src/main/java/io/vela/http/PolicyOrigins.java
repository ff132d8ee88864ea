package io.vela.http;

import io.vela.broker.auth.Access;
import io.vela.broker.policy.BucketPolicies;
import io.vela.broker.policy.Policy;
import io.vela.broker.policy.PolicyCatalog;
import io.vela.broker.policy.PolicyField;
import io.vela.broker.policy.PolicyRouting;
import io.vela.broker.policy.PolicyValues;
import io.vela.settings.Setting;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Lists the policies in force on a namespace or a topic, each with the level that gives it its value. */
final class PolicyOrigins {
    private PolicyOrigins() {}

    static void addTo(Routes routes) {
        for (PolicyLevel level : PolicyLevel.values()) {
            routes.get(Access.TENANT_ADMIN, level.path("policyOrigins"), call -> list(call, level))
                    .about("Gives each policy's value, where that comes from, and how it is set here");
        }
    }

    private static Object list(Call call, PolicyLevel level) throws IOException {
        PolicyValues inForce = level.read(call, true);
        PolicyValues ofTopic = level == PolicyLevel.TOPIC ? level.read(call, false) : PolicyValues.NONE;
        PolicyValues ofNamespace =
                call.catalog().policies().inForce(call.namespace()).overrides();
        List<Object> all = new ArrayList<>();
        for (Policy<?> policy : PolicyCatalog.ALL) {
            if (!policy.equals(BucketPolicies.CREDENTIAL_SECRET) && !policy.equals(BucketPolicies.CREDENTIAL_ID)) {
                Map<String, Object> json = new LinkedHashMap<>();
                json.put("name", policy.name());
                json.put("subject", policy.guide().subject());
                inForce.json(policy).ifPresent(value -> json.put("value", value));
                json.put(
                        "origin",
                        ofTopic.get(policy).isPresent()
                                ? "topic"
                                : ofNamespace.get(policy).isPresent() ? "namespace" : "server");
                json.put(
                        "settings",
                        policy.guide().settings().stream().map(Setting::key).toList());
                json.put(
                        "fields",
                        policy.fields().stream()
                                .filter(field -> !BacklogQuotaRoutes.ignores(policy, field))
                                .map(PolicyOrigins::describe)
                                .toList());
                routeOf(policy, level).ifPresent(route -> json.put("route", route));
                all.add(json);
            }
        }
        return all;
    }

    private static Object describe(PolicyField field) {
        return new TreeMap<>(Map.of("name", field.json(), "unit", field.unit().name(), "words", field.words()));
    }

    /** The path is below the namespace or the topic. With {@code query}, the value is that parameter and not the body. */
    private static Optional<Object> routeOf(Policy<?> policy, PolicyLevel level) {
        PolicyRouting routing = policy.routing();
        Optional<String> path = BacklogQuotaRoutes.pathOf(policy)
                .or(() -> level == PolicyLevel.TOPIC
                        ? routing.topicPath()
                        : Optional.of(routing.namespacePath()).filter(unused -> routing.hasNamespaceRoutes()));
        return path.map(below -> new TreeMap<>(Map.of(
                "path",
                below,
                "method",
                routing.setMethod(),
                "query",
                level == PolicyLevel.TOPIC && routing.topicQuery())));
    }
}
