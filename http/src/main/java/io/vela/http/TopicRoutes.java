package io.vela.http;

import io.vela.broker.auth.Access;
import io.vela.broker.naming.TopicName.Domain;
import io.vela.broker.policy.JsonValue;
import io.vela.log.chore.OffloadStatus;
import io.vela.log.compaction.CompactionStatus;
import io.vela.log.entry.Position;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.pulsar.common.policies.data.stats.TopicStatsImpl;

final class TopicRoutes {
    private TopicRoutes() {}

    static void addTo(Routes routes) {
        for (Domain domain : Domain.values()) {
            String list = Routes.ADMIN + "/" + domain.scheme() + "/:tenant/:namespace";
            routes.get(Access.CLIENT, list, call -> {
                        call.lacking("properties");
                        return call.catalog().topicsOf(call.namespace(), domain, BundleRoutes.inQuery(call));
                    })
                    .texts("bundle")
                    .giving(JsonSchemas.TEXTS);
            routes.get(
                    Access.CLIENT,
                    list + "/partitioned",
                    call -> call.catalog().partitionedTopics().list(call.namespace(), domain));
        }
        String path = Routes.TOPIC;
        routes.change(
                        Access.TENANT_ADMIN,
                        "PUT",
                        path,
                        call -> call.admin().topics().create(call.topic(), PropertyRoutes.forTopic(call.body())))
                .taking(JsonSchemas.TEXT_MAP);
        routes.change(
                        Access.TENANT_ADMIN,
                        "DELETE",
                        path,
                        call -> call.admin().topics().delete(call.topic(), call.flag("force")))
                .flags("force");
        routes.change(
                Access.TENANT_ADMIN,
                "PUT",
                path + "/unload",
                call -> call.admin().topics().unload(call.topic()));
        routes.change(
                Access.TENANT_ADMIN,
                "POST",
                path + "/trim",
                Reply.OK,
                call -> call.admin().topics().trim(call.topic()));
        routes.get(
                Access.CLIENT,
                path + "/internal-info",
                call -> call.admin().topics().storedRecord(call.topic()));
        routes.get(Access.CLIENT, path + "/stats", TopicRoutes::stats)
                .flags("getEarliestTimeInBacklog", "excludePublishers", "excludeConsumers");
        routes.get(
                Access.CLIENT,
                path + "/internalStats",
                call -> call.admin().topics().internalStats(call.topic()));
        routes.get(
                        Access.CLIENT,
                        path + "/ledgers",
                        call -> call.admin().topics().ledgers(call.topic()))
                .about("Gives the ledgers with their times and tiers. Past 500, neighbours are joined");
        routes.change(
                Access.TENANT_ADMIN,
                "PUT",
                path + "/compaction",
                call -> call.admin().topics().compact(call.topic()));
        routes.get(Access.TENANT_ADMIN, path + "/compaction", call -> {
            CompactionStatus status = call.admin().topics().compactionStatus(call.topic());
            return Map.of("status", status.state().name(), "lastError", status.error());
        });
        routes.get(
                Access.TENANT_ADMIN,
                path + "/offload",
                call -> describe(call.admin().topics().offloadStatus(call.topic())));
        routes.change(
                        Access.TENANT_ADMIN,
                        "PUT",
                        path + "/offload",
                        call -> call.admin().topics().offload(call.topic(), position(call.body())))
                .taking(JsonSchemas.MESSAGE_ID);
    }

    private static Object stats(Call call) throws IOException {
        TopicStatsImpl stats = call.admin().topics().stats(call.topic());
        if (call.flag("getEarliestTimeInBacklog")) {
            call.admin().messages().addBacklogTimes(call.topic(), stats);
        }
        return withoutExcluded(call, stats);
    }

    static TopicStatsImpl withoutExcluded(Call call, TopicStatsImpl stats) {

        if (call.flag("excludePublishers")) {
            stats.setPublishers(List.of());
        }
        if (call.flag("excludeConsumers")) {
            stats.subscriptions.values().forEach(subscription -> subscription.consumers = List.of());
        }
        return stats;
    }

    /** Clients send whichever class of message id they hold, with its private fields, so other fields are let by. */
    static Position position(JsonValue messageId) {
        return new Position(
                messageId.field("ledgerId").number(), messageId.field("entryId").number());
    }

    private static Map<String, Object> describe(OffloadStatus status) {
        Position first = status.firstUnoffloaded();
        return Map.of(
                "status",
                status.state().name(),
                "lastError",
                status.error(),
                "bytesDone",
                status.bytesDone(),
                "bytesToDo",
                status.bytesToDo(),
                "firstUnoffloadedMessage",
                Map.of("ledgerId", first.ledgerId(), "entryId", first.entryId(), "partitionIndex", -1));
    }
}
