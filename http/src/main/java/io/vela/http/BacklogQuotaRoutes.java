package io.vela.http;

import io.vela.broker.auth.Access;
import io.vela.broker.policy.BacklogQuota;
import io.vela.broker.policy.JsonValue;
import io.vela.broker.policy.LifetimePolicies;
import io.vela.broker.policy.Policy;
import io.vela.broker.policy.PolicyField;
import io.vela.broker.policy.PolicyValues;
import io.vela.broker.refusal.Refusal;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The two backlog quotas share their routes, and a parameter says which is meant. */
final class BacklogQuotaRoutes {
    private static final String BY_SIZE = "destination_storage";
    private static final Map<String, Policy<BacklogQuota>> BY_TYPE =
            Map.of(BY_SIZE, LifetimePolicies.BACKLOG_SIZE, "message_age", LifetimePolicies.BACKLOG_AGE);

    private BacklogQuotaRoutes() {}

    static void addTo(Routes routes) {
        for (PolicyLevel level : PolicyLevel.values()) {
            routes.get(
                            Access.TENANT_ADMIN,
                            level.path("backlogQuotaMap"),
                            call -> write(level.read(call, call.flag(PolicyLevel.APPLIED))))
                    .flags(PolicyLevel.APPLIED);
            routes.change(
                            Access.TENANT_ADMIN,
                            "POST",
                            level.path("backlogQuota"),
                            call -> level.set(call, read(policyOf(call), call.body())))
                    .texts("backlogQuotaType")
                    .taking(JsonSchemas.of(LifetimePolicies.BACKLOG_SIZE));
            routes.change(Access.TENANT_ADMIN, "DELETE", level.path("backlogQuota"), call -> {
                        Policy<?> policy = policyOf(call);
                        level.change(call, values -> values.without(policy));
                    })
                    .texts("backlogQuotaType");
        }
    }

    /** Empty for another policy. */
    static Optional<String> pathOf(Policy<?> policy) {
        return BY_TYPE.entrySet().stream()
                .filter(each -> each.getValue().equals(policy))
                .map(each -> "backlogQuota?backlogQuotaType=" + each.getKey())
                .findFirst();
    }

    /** Each quota has the other's limit as a field too, where it has no effect. */
    static boolean ignores(Policy<?> policy, PolicyField field) {
        return (policy.equals(LifetimePolicies.BACKLOG_SIZE) && field.json().equals("limitTime"))
                || (policy.equals(LifetimePolicies.BACKLOG_AGE) && field.json().equals("limitSize"));
    }

    /** By type. */
    static Map<String, Object> write(PolicyValues values) {
        Map<String, Object> json = new TreeMap<>();
        BY_TYPE.forEach((type, policy) -> values.get(policy)
                .ifPresent(quota -> json.put(
                        type,
                        new TreeMap<>(Map.of(
                                "limit",
                                quota.bytes(),
                                "limitSize",
                                quota.bytes(),
                                "limitTime",
                                quota.seconds(),
                                "policy",
                                quota.action())))));
        return json;
    }

    static PolicyValues readAll(JsonValue byType) {
        PolicyValues values = PolicyValues.NONE;
        for (Map.Entry<String, JsonValue> each :
                byType.allowing(BY_TYPE.keySet()).fields().entrySet()) {
            values = read(policyOf(each.getKey()), each.getValue()).over(values);
        }
        return values;
    }

    /** Older clients call the size {@code limit}. */
    private static PolicyValues read(Policy<BacklogQuota> policy, JsonValue json) {
        PolicyValues values = PolicyValues.NONE.withJson(policy, json);
        BacklogQuota quota = values.get(policy).orElseThrow();
        return json.field("limitSize").isAbsent() && !json.field("limit").isAbsent()
                ? values.with(policy, new BacklogQuota(json.field("limit").number(), quota.seconds(), quota.action()))
                : values;
    }

    private static Policy<BacklogQuota> policyOf(Call call) {
        return policyOf(call.query("backlogQuotaType").orElse(BY_SIZE));
    }

    private static Policy<BacklogQuota> policyOf(String type) {
        Policy<BacklogQuota> policy = BY_TYPE.get(type);
        if (policy == null) {
            throw Refusal.Kind.BAD_REQUEST.because("backlogQuotaType must be destination_storage or message_age");
        }
        return policy;
    }
}
