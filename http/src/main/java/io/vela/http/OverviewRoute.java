package io.vela.http;

import io.vela.broker.auth.Access;
import io.vela.broker.cluster.BrokerInfo;
import io.vela.broker.control.Pulse;
import io.vela.broker.refusal.Refusal;
import io.vela.platform.Failures;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The whole cluster in one answer, whose size does not depend on the number of topics. */
final class OverviewRoute {
    private OverviewRoute() {}

    static void addTo(Routes routes) {
        routes.get(Access.SUPER_USER, "/admin/vela/overview", OverviewRoute::describe)
                .about("Gives each broker with the sums of its loaded topics, and each bookie with its state");
    }

    private static Object describe(Call call) throws IOException {
        Backend backend = call.backend();
        List<Object> brokers = new ArrayList<>();
        for (BrokerInfo broker : backend.ownership().brokers()) {
            brokers.add(describe(backend, broker));
        }
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("cluster", call.catalog().clusters().localName());
        json.put("version", backend.version());
        json.put("standalone", backend.ownership().isAlone());
        json.put("time", backend.host().platform().nowMs());
        json.put("brokers", brokers);
        json.put("bookies", backend.bookies().states());
        backend.health().objectionToSends().ifPresent(objection -> json.put("warning", objection));
        return json;
    }

    /** One that does not answer must not hide the others. */
    private static Object describe(Backend backend, BrokerInfo broker) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("id", broker.id());
        json.put("serviceUrl", broker.reached().serviceUrl());
        try {
            Pulse.Source source = backend.cluster()
                    .map(cluster -> cluster.peers().on(broker, Pulse.Source.class))
                    .orElse(backend.pulse());
            json.put("figures", source.pulse());
        } catch (IOException | Refusal failure) {
            json.put("error", Failures.describe(failure));
        }
        return json;
    }
}
