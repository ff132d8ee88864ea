package io.vela.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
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

    @ParameterizedTest
    @CsvSource({"UTF-8, ''", "UTF-16, ''", "windows-1252, ''", "UTF-8, ' -e .|'"})
    void sendsTheTextOfAFileInTurn(String charset, String option, @TempDir Path folder) throws IOException {
        String text = option.isEmpty() ? "one\r\n\r\ncafé\r\n" : "one.|café\n";
        Path file = Files.writeString(folder.resolve("payloads"), text, Charset.forName(charset));
        String topic = folder.getFileName().toString();
        assertThat(vela("perf produce " + topic + " -r 0 -m 3 -f " + file + option)
                        .text())
                .contains("Sent 3 messages (11 B");
        assertThat(vela("consume " + topic + " --from earliest --until-end").text())
                .isEqualTo("one\ncafé\none\n");
    }

    @Test
    void sendsAndAcknowledgesInTransactions() {
        assertThat(vela("perf produce deals -r 0 -m 7 -txn -nmt 5 -abort").text())
                .endsWith("Aborted 2 transactions\n");
        assertThat(vela("perf produce deals -r 0 -m 25 -s 10 -txn -nmt 10").text())
                .endsWith("Committed 3 transactions\n");
        String consume = "perf consume deals -sp Earliest -st Shared -m 25 -i 0 -txn -nmt 100";
        assertThat(vela(consume + " -abort").text())
                .startsWith("Received 25 messages (250 B")
                .endsWith("Aborted 1 transaction\n");
        assertThat(vela(consume).text())
                .startsWith("Received 25 messages (250 B")
                .endsWith("Committed 1 transaction\n");
        assertThat(vela("consume deals -s sub --until-end").bytes()).isEmpty();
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
                        produce t -threads 2                   | 2 | -threads
            produce t -abort                       | 1 | -abort needs -txn
            produce t -txn -tto 10ms               | 1 | at least 1s
            produce t -f /no/such/it               | 1 | /no/such/it cannot be read
            produce t -f /dev/null                 | 1 | has no payloads
            produce t -f /dev/zero                 | 1 | larger than 64 MiB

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
