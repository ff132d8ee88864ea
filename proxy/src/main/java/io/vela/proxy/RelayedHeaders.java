package io.vela.proxy;

import io.vela.broker.auth.Caller;
import io.vela.broker.catalog.Cluster;
import io.vela.broker.refusal.Refusal;
import io.vela.http.BrowserOrigin;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpServerRequest;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Which headers cross the proxy. */
final class RelayedHeaders {
    /** Only these, so that nothing which a broker believes of a proxy or of its peers can come from a client. */
    private static final List<String> FROM_CLIENTS = List.of("Content-Type", "Accept", "User-Agent");

    private static final Set<String> OF_ONE_CONNECTION =
            Set.of("connection", "keep-alive", "transfer-encoding", "trailer", "upgrade");

    private RelayedHeaders() {}

    static MultiMap toBroker(
            HttpServerRequest request, Caller caller, OwnProof proof, Cluster own, List<String> ownNames) {
        MultiMap headers = MultiMap.caseInsensitiveMultiMap();
        FROM_CLIENTS.forEach(name -> headers.add(name, request.headers().getAll(name)));
        proof.header().ifPresent(value -> headers.add("Authorization", value));
        String role = caller.role();
        if (!role.equals(role.strip()) || role.chars().anyMatch(each -> each > 0xff)) {
            // The broker would read it as another role.
            throw Refusal.Kind.FORBIDDEN.because("An HTTP header cannot carry this role. Through a proxy, a role has"
                    + " only Latin-1 characters and no space at its ends");
        }
        if (!role.isEmpty()) {
            headers.add("X-Original-Principal", role);
        }
        BrowserOrigin page = BrowserOrigin.of(request);
        if (page.isForeignTo(own.urls().values(), ownNames)) {
            // Only the proxy knows which pages are its own.
            headers.add("Sec-Fetch-Site", "cross-site");
        } else if (page.isPage()) {
            headers.add("Sec-Fetch-Site", "same-origin");
        }
        return headers;
    }

    static void toClient(MultiMap fromBroker, MultiMap headers) {
        for (Map.Entry<String, String> header : fromBroker) {
            if (!OF_ONE_CONNECTION.contains(header.getKey().toLowerCase(Locale.ROOT))) {
                headers.add(header.getKey(), header.getValue());
            }
        }
    }
}
