package io.vela.cli.perf;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class MeasuringTest {
    private static final long MS = 1_000_000;

    @Test
    void aStallCountsAgainstEveryMessageThatWasDueMeanwhile() {
        Schedule schedule = Schedule.ofSender(1000);
        Meter meter = new Meter(0);
        long afterStall = 1000 * MS;
        assertThat(schedule.lagNs(afterStall)).isEqualTo(afterStall);
        for (int n = 0; n < 1000; n++) {
            meter.onMessage(afterStall, 1024, afterStall - schedule.next(afterStall));
        }
        assertThat(Report.summary("Sent", meter.total(), afterStall))
                .contains("in 1.0 s: 1000.0 msg/s, 0.98 MiB/s", "p50 500.", "p99 990.", "max 1000.");
    }

    @Test
    void aReceiverSavesUpNoTurnsAndNoRateMeansNow() {
        Schedule slow = Schedule.ofReceiver(10);
        assertThat(slow.next(5000 * MS)).isEqualTo(4990 * MS);
        assertThat(slow.next(5000 * MS)).isEqualTo(5090 * MS);
        assertThat(Schedule.ofSender(0).next(7)).isEqualTo(7);
    }

    @Test
    void theWarmUpLeavesTheSummarysLatenciesButNotItsCounts() {
        Meter meter = new Meter(10 * MS);
        meter.onMessage(MS, 1, 900 * MS);
        assertThat(Report.line(meter.endInterval(5 * MS), 5 * MS)).contains(" 200.0 ", " 900.");
        meter.onMessage(20 * MS, 1, 2 * MS);
        assertThat(Report.line(meter.endInterval(25 * MS), 25 * MS))
                .contains(" 50.0 ")
                .endsWith(" 2.00");
        assertThat(Report.summary("Sent", meter.total(), 25 * MS))
                .contains("2 messages")
                .endsWith("max 2.00");
    }
}
