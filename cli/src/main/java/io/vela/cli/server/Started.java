package io.vela.cli.server;

import io.vela.platform.Failures;
import java.io.Closeable;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;

/** A server that is ready, as the command that runs it sees it. */
public final class Started implements Closeable {
    private static final int LABEL_WIDTH = 9;

    private final Closeable server;
    private final StringBuilder banner = new StringBuilder("Vela is ready.");
    private final CompletableFuture<Boolean> end = new CompletableFuture<>();

    public Started(Closeable server) {
        this.server = server;
    }

    /** Adds a line to what the command prints. */
    public Started show(String label, Object value) {
        banner.append("\n  ")
                .append(label)
                .append(" ".repeat(Math.max(1, LABEL_WIDTH - label.length())))
                .append(value);
        return this;
    }

    /** Adds a line with a URL, and with the TLS one if that is another. */
    public Started show(String label, String url, Optional<String> tlsUrl) {
        return show(label, tlsUrl.isEmpty() || tlsUrl.get().equals(url) ? url : url + " " + tlsUrl.get());
    }

    public Started showConsole(String httpUrl) {
        return show("Console", httpUrl + "/console/");
    }

    /** Has the command close the server and succeed. */
    public void requestStop() {
        end.complete(true);
    }

    /** Has the command close the server and fail. */
    public void fail(Throwable cause) {
        end.completeExceptionally(cause);
    }

    String banner() {
        return banner.toString();
    }

    void awaitEnd() throws IOException, InterruptedException {
        try {
            end.get();
        } catch (ExecutionException e) {
            throw new IOException("The server has stopped: " + Failures.describe(e), e);
        }
    }

    @Override
    public void close() throws IOException {
        server.close();
    }
}
