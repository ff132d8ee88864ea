package io.vela.cli.perf;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vela.cli.command.Words;
import io.vela.cli.perf.Meter.Tally;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;

/** The words and figures that {@code vela perf} prints. */
final class Report {
    private static final String ROW = "%7s %10s %8s %7s %9s %9s %9s %9s %9s";
    private static final double MICROSECONDS_PER_MS = 1000;

    static final String HEADING = String.format(
            Locale.ROOT, ROW, "time s", "msg/s", "MiB/s", "failed", "p50 ms", "p95 ms", "p99 ms", "p99.9 ms", "max ms");

    private Report() {}

    static String line(Tally tally, long nowNs) {
        return String.format(
                Locale.ROOT,
                ROW,
                decimal(nowNs / 1e9, 1),
                messageRate(tally, nowNs),
                byteRate(tally, nowNs),
                tally.failures,
                latency(tally, 50),
                latency(tally, 95),
                latency(tally, 99),
                latency(tally, 99.9),
                latency(tally, 100));
    }

    static String summary(String verb, Tally total, long nowNs) {
        String counts = verb + " " + Words.count(total.messages, "message") + " (" + Words.size(total.bytes) + ") in "
                + decimal(nowNs / 1e9, 1) + " s: " + messageRate(total, nowNs) + " msg/s, " + byteRate(total, nowNs)
                + " MiB/s"
                + (total.failures == 0 ? "" : ", " + total.failures + " failed");
        if (total.messages == 0) {
            return counts;
        }
        String percentiles = DoubleStream.of(50, 95, 99, 99.9, 99.99)
                .mapToObj(each -> "p" + String.valueOf(each).replace(".0", "") + " " + latency(total, each))
                .collect(Collectors.joining(", "));
        return counts + "\nLatency in ms: mean " + decimal(total.latenciesUs.getMean() / MICROSECONDS_PER_MS, 2) + ", "
                + percentiles + ", max " + latency(total, 100);
    }

    static byte[] histogram(Tally total) {
        ByteArrayOutputStream table = new ByteArrayOutputStream();
        total.latenciesUs.outputPercentileDistribution(new PrintStream(table, true, UTF_8), MICROSECONDS_PER_MS);
        return table.toByteArray();
    }

    static String decimal(double value, int places) {
        return String.format(Locale.ROOT, "%." + places + "f", value);
    }

    private static String messageRate(Tally tally, long nowNs) {
        return decimal((double) tally.messages / seconds(tally, nowNs), 1);
    }

    private static String byteRate(Tally tally, long nowNs) {
        return decimal((double) tally.bytes / (1 << 20) / seconds(tally, nowNs), 2);
    }

    private static double seconds(Tally tally, long nowNs) {
        return Math.max(1, nowNs - tally.startNs) / 1e9;
    }

    private static String latency(Tally tally, double percentile) {
        return tally.messages == 0
                ? "-"
                : decimal((double) tally.latenciesUs.getValueAtPercentile(percentile) / MICROSECONDS_PER_MS, 2);
    }
}
