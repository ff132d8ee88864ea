package io.vela.http;

import io.vela.broker.netty.ConnectionSettings;
import io.vela.broker.refusal.Refusal;
import io.vertx.core.http.HttpServerRequest;
import java.util.Collection;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a request's head says of the page that made it. Any page can make its visitor's browser call a server that only the
 * visitor can reach, so only this server's own pages are trusted.
 *
 * <p>Another site can also point its own name at this server's address, and then shares an origin with it. So a browser
 * has to name the server in a way that no other site can.
 *
 * @param fromBrowser a page can change the header that tells this, but cannot leave it out
 */
public record BrowserOrigin(
        @Nullable String origin,
        @Nullable String fetchSite,
        @Nullable String host,
        boolean fromBrowser,
        boolean encrypted) {
    private static final Pattern UNFORGEABLE_NAME =
            Pattern.compile("localhost|.+\\.localhost|[0-9.]+|\\[[0-9a-f:.]+]", Pattern.CASE_INSENSITIVE);

    public static BrowserOrigin of(HttpServerRequest request) {
        String fetchSite = request.getHeader("Sec-Fetch-Site");
        // Node.js sends a language too, but with a mode and no site, which no browser does.
        boolean fromNode = fetchSite == null && request.headers().contains("Sec-Fetch-Mode");
        return new BrowserOrigin(
                request.getHeader("Origin"),
                fetchSite,
                request.getHeader("Host"),
                request.headers().contains("Accept-Language") && !fromNode,
                request.isSSL());
    }

    public static Refusal refusal() {
        return Refusal.Kind.FORBIDDEN.because(
                "A page of another site may not use this API. If it is this server's own page, add its host name to "
                        + ConnectionSettings.WEB_NAMES.key());
    }

    /** Over plain HTTP a browser does not say whose page has asked for an image, so no page's GET may change anything. */
    public boolean isPage() {
        return fromBrowser || fetchSite != null;
    }

    /**
     * @param ownUrls those that the server advertises
     * @param ownNames other names that the operator has given it
     */
    public boolean isForeignTo(Collection<String> ownUrls, List<String> ownNames) {
        if (origin == null) {
            return "cross-site".equals(fetchSite)
                    || "same-site".equals(fetchSite)
                    || (fromBrowser && !namesThisServer(ownUrls, ownNames));
        }
        if (ownUrls.stream().anyMatch(origin::equalsIgnoreCase)) {
            return false;
        }
        boolean sameOrigin = origin.equalsIgnoreCase("http://" + host) || origin.equalsIgnoreCase("https://" + host);
        return !sameOrigin || !namesThisServer(ownUrls, ownNames);
    }

    /** Over TLS the browser has checked the name against the server's certificate. */
    private boolean namesThisServer(Collection<String> ownUrls, List<String> ownNames) {
        if (host == null) {
            return false;
        }
        String name = nameIn(host);
        return encrypted
                || UNFORGEABLE_NAME.matcher(name).matches()
                || Stream.concat(ownUrls.stream().map(BrowserOrigin::nameIn), ownNames.stream())
                        .anyMatch(name::equalsIgnoreCase);
    }

    private static String nameIn(String address) {
        return address.replaceFirst("^[a-z+]+://", "").replaceFirst(":[0-9]+$", "");
    }
}
