package io.vela.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PerfTest extends AgainstServer {
    @Test
    void sendsReceivesAndReadsExactlyTheNumberAskedFor(@TempDir Path folder) throws IOException {
        Path histogram = folder.resolve("latencies");
        assertThat(vela("perf produce load -t 2 -n 2 -r 0 -m 400 -s 512 -b 0.5 -mk autoIncrement -time 0 -u "
                                + server.serviceUrl() + " --histogram-file " + histogram)
                        .text())
                .contains("p99.9 ms", "Sent 400 messages (200.0 KiB) in ")
                .containsPattern("Latency in ms: mean [\\d.]+, p50 [\\d.]+, .* max [\\d.]+\n$");
        assertThat(histogram).content().contains("Percentile");
        assertThat(json("topics stats load-1").get("msgInCounter").asInt()).isEqualTo(200);

        assertThat(vela("perf consume load-0 load-1 -ss a,b -st Shared -n 2 -sp Earliest -m 800 -i 0")
                        .text())
                .startsWith("Received 800 messages (400.0 KiB)");
        assertThat(vela("consume load-0 -s b --until-end").bytes()).isEmpty();
        assertThat(vela("perf read load-0 -n 150 -r 5000 -i 0").text()).startsWith("Read 150 messages");
    }

    @Test
    void endsWhenTheTimeIsUpOrNobodyReads() {
        assertThat(vela("perf consume idle -time 100ms -i 20ms").text())
                .containsPattern("(?m)^ +0\\.\\d +0\\.0 +0\\.00 +0( +-){5}$")
                .contains("Received 0 messages");
        OutputStream fillsUp = new OutputStream() {
            private int room = 100;

            @Override
            public void write(int value) throws IOException {
                if (room-- <= 0) {
                    throw new IOException("No space left on device");
                }
            }
        };
        assertThat(Run.of(
                                environment(),
                                InputStream.nullInputStream(),
                                fillsUp,
                                "perf",
                                "produce",
                                "endless",
                                "-i",
                                "10ms")
                        .failure(1))
                .contains("No space left");
    }

    @Test
    void countsFailedMessagesAndSaysWhy() {
        // The limit also covers a message's header.
        Run run = vela("perf produce large -b 0 -m 3 -r 0 -s " + MAX_MESSAGE_BYTES);
        assertThat(run.failure(1)).contains("the first failure: ");
        assertThat(run.output()).asString().contains("Sent 0 messages", "3 failed");
        assertThat(vela("perf produce large -ch -m 2 -r 0 -s 250K").text()).contains("Sent 2 messages");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            produce t -r -1                        | 2 | expected 0, or 0.001
            produce t -n 0                         | 2 | expected 1 to
            produce t -s 1T                        | 2 | expected 0 to 256M
            produce t -txn                         | 2 | Unexpected '-txn'
            read t -m soon                         | 2 | soon
            produce a b -t 3                       | 1 | there are 2 names
            produce t -s 1M                        | 1 | Try --chunking
            produce t --histogram-file /no/such/it | 1 | Cannot write --histogram-file
            produce no/such/topic                  | 1 | no/such
            consume t -n 2                         | 1 | Try -st Shared
            """)
    void saysWhatIsWrong(String line, int exitCode, String words) {
        assertThat(vela("perf " + line).failure(exitCode)).contains(words);
    }
}
