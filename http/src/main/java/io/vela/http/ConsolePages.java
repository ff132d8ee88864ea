package io.vela.http;

import io.vela.broker.auth.Access;
import io.vela.console.ConsoleFiles;
import java.util.List;
import java.util.Map;

/** Serves the web console's files. They hold no data, so they need no credentials, and any site may link to them. */
public final class ConsolePages {
    private static final String ROOT = "/console";

    private ConsolePages() {}

    static void addTo(Routes routes) {
        for (String path : List.of("/", ROOT + "/*")) {
            routes.add(
                    Access.PUBLIC,
                    "GET",
                    path,
                    Routes.Lane.PAGES,
                    call -> at(call.head().path()));
        }
    }

    public static boolean covers(String path) {
        return path.equals("/") || path.equals(ROOT) || path.startsWith(ROOT + "/");
    }

    public static Reply at(String path) {
        if (!path.startsWith(ROOT + "/")) {
            return new Reply(302, "", new byte[0], List.of(Map.entry("Location", ROOT + "/")));
        }
        return ConsoleFiles.find(path.substring(ROOT.length() + 1))
                .map(file -> new Reply(
                        200,
                        file.contentType(),
                        file.content(),
                        List.of(
                                Map.entry("Content-Security-Policy", file.securityPolicy()),
                                Map.entry("Referrer-Policy", "same-origin"),
                                Map.entry("Cache-Control", "no-cache"))))
                .orElseGet(() -> Reply.error(404, "The console has no such file. It starts at " + ROOT + "/"));
    }
}
