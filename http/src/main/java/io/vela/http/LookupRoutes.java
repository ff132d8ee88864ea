package io.vela.http;

import io.vela.broker.auth.Access;
import io.vela.broker.catalog.Cluster;
import io.vela.broker.catalog.PartitionedTopic;
import io.vela.broker.cluster.BrokerInfo;
import io.vela.broker.naming.CoordinatorNames;
import io.vela.broker.naming.TopicName;
import io.vela.broker.naming.TopicName.Domain;
import io.vela.broker.refusal.Refusal;
import io.vela.broker.wire.TransactionSettings;
import io.vela.http.Routes.Lane;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** What a producer or consumer asks when its service URL is {@code http://}. */
final class LookupRoutes {
    private LookupRoutes() {}

    static void addTo(Routes routes) {
        String lookup = "/lookup/v2/topic/persistent/:tenant/:namespace/:topic";
        routes.add(Access.CLIENT, "GET", lookup, Lane.LOOKUP, LookupRoutes::owner)
                .texts("listenerName");
        routes.add(Access.CLIENT, "GET", Routes.TOPIC + "/partitions", Lane.LOOKUP, LookupRoutes::partitions)
                .flags("checkAllowAutoCreation");
        routes.add(Access.CLIENT, "GET", Routes.NAMESPACE + "/topics", Lane.LOOKUP, LookupRoutes::topics)
                .texts("mode");
    }

    private static Reply owner(Call call) throws IOException {
        requireInService(call);

        call.catalog().namespaces().get(call.topic().namespace());
        BrokerInfo owner = call.backend().ownership().ownerOf(call.topic());
        // The C++ and Python clients reject an answer that has no TLS field, even an empty one.
        Cluster reached = owner.reachedBy(call.query("listenerName"));
        Map<String, String> json = new TreeMap<>(Map.of(
                "brokerId", owner.id(),
                "brokerUrl", reached.url(Cluster.BROKER_URL).orElse(""),
                "nativeUrl", reached.url(Cluster.BROKER_URL).orElse(""),
                "httpUrl", reached.url(Cluster.HTTP_URL).orElse(""),
                "brokerUrlSsl", reached.url(Cluster.BROKER_TLS_URL).orElse("")));
        reached.url(Cluster.BROKER_TLS_URL).ifPresent(url -> json.put("brokerUrlTls", url));
        reached.url(Cluster.HTTPS_URL).ifPresent(url -> json.put("httpUrlTls", url));
        return Reply.json(json);
    }

    private static Reply partitions(Call call) throws IOException {
        requireInService(call);
        TopicName topic = call.topic();
        boolean mayCreate =
                call.flag("checkAllowAutoCreation") && !call.head().origin().isPage();
        Map<String, Object> metadata = new LinkedHashMap<>();
        metadata.put("partitions", call.catalog().partitionsOf(topic, mayCreate));
        metadata.put("deleted", false);
        call.catalog()
                .partitionedTopics()
                .find(topic)
                .map(PartitionedTopic::properties)
                .filter(properties -> !properties.isEmpty())
                .ifPresent(properties -> metadata.put("properties", properties));
        return Reply.json(metadata);
    }

    private static void requireInService(Call call) {
        if (CoordinatorNames.covers(call.topic())
                && !call.admin().transactions().isEnabled()) {
            throw TransactionSettings.disabled();
        }
    }

    private static Reply topics(Call call) throws IOException {
        call.lacking("properties");
        List<Domain> domains = switch (call.query("mode").orElse("PERSISTENT").toUpperCase(Locale.ROOT)) {
            case "PERSISTENT" -> List.of(Domain.PERSISTENT);
            case "NON_PERSISTENT" -> List.of(Domain.NON_PERSISTENT);
            case "ALL" -> List.of(Domain.values());
            default -> throw Refusal.Kind.BAD_REQUEST.because("The mode is PERSISTENT, NON_PERSISTENT or ALL");
        };
        List<TopicName> topics = new ArrayList<>();
        for (Domain domain : domains) {
            topics.addAll(call.catalog().topicsOf(call.namespace(), domain));
        }
        return Reply.json(topics);
    }
}
