package io.vela.acceptance.scale;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.vela.acceptance.fixture.Http;
import io.vela.acceptance.fixture.Jvm;
import io.vela.acceptance.process.ServerProcess;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.Locale;

/** What a server's process uses. */
record Gauges(ServerProcess server) {
    static final double MB = 1 << 20;

    static void figure(String format, Object... values) {
        System.out.println("Figure: " + String.format(Locale.ROOT, format, values));
    }

    /** Unlike the time on the wall, it changes little when the machine is busy. */
    double cpuSeconds() {
        return ProcessHandle.of(server.pid())
                        .flatMap(process -> process.info().totalCpuDuration())
                        .orElseThrow()
                        .toMillis()
                / 1000.0;
    }

    /** After a full collection. */
    double heapMb() throws IOException {
        String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
        Process histogram = new ProcessBuilder(
                        jcmd, "-J" + Jvm.QUICK_START, Long.toString(server.pid()), "GC.class_histogram")
                .redirectErrorStream(true)
                .start();
        String output = new String(histogram.getInputStream().readAllBytes(), UTF_8);
        String total = output.lines()
                .filter(line -> line.startsWith("Total"))
                .findFirst()
                .orElseThrow(() -> new IOException(output));
        return Long.parseLong(total.substring(total.lastIndexOf(' ') + 1)) / MB;
    }

    String get(String path) throws Exception {
        HttpResponse<String> response = Http.send(server.httpUrl() + path, "GET", "");
        assertThat(response.statusCode())
                .as("%s: %.300s", path, response.body())
                .isEqualTo(200);
        return response.body();
    }

    String scrape() throws Exception {
        return get("/metrics/");
    }

    static double valueIn(String scrape, String name) {
        return scrape.lines()
                .filter(line -> line.startsWith(name + "{"))
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1)))
                .reduce(Double::sum)
                .orElseThrow();
    }
}
