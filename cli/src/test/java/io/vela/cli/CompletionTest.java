package io.vela.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs the script in a real bash. */
class CompletionTest {
    private static Path script;

    @BeforeAll
    static void print(@TempDir Path folder) throws IOException {
        script = Files.write(
                folder.resolve("completion"),
                Run.of(Map.of(), new byte[0], "completion", "bash").bytes());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            vela co^                                                   | consume completion
            vela completion ^                                          | bash zsh
            bin/vela admin topic^                                      | topics topicPolicies
            vela admin --admin-url http://h:1 namespaces set-pub^      | set-publish-rate
            vela admin --client-conf topics ten^                       | tenants
            vela admin namespaces topics a/b --m^                      | --mode
            vela admin namespaces topics a/b ^                         | ''
            vela admin namespaces set-retention a/b --si^ --time 1h    | --size
            /opt/bin/pulsar-admin topics set-backlog-quota t -p prod^  | producer_request_hold producer_exception
            pulsar-admin --client-conf ^                               | ''
            vela produce t --auth-pl^                                  | --auth-plugin
            /my-bin/pulsar-perf produce t --num-p^                     | --num-producers
            vela offload res^                                          | restore
            """)
    void offersWhatMayFollow(String line, String offers) throws IOException, InterruptedException {
        Process bash = new ProcessBuilder(
                        "bash", "--norc", "-c", """
                        source "$0"
                        [[ $(complete -p vela pulsar-admin) == *_vela*_vela* ]] || exit 1
                        COMP_LINE=$1 COMP_POINT=$2
                        _vela
                        printf %s "${COMPREPLY[*]}"
                        """, script.toString(), line.replace("^", ""), "" + line.indexOf('^'))
                .redirectErrorStream(true)
                .start();
        assertThat(bash.getInputStream()).asString(UTF_8).isEqualTo(offers);
        assertThat(bash.waitFor()).isZero();
    }

    @Test
    void knowsEveryCommandOfTheUsage() throws IOException {
        assertThat(Files.readString(script))
                .contains(Pattern.compile("(?m)^  ([a-z][a-z-]+)  ")
                        .matcher(Run.of(Map.of(), new byte[0]).errors())
                        .results()
                        .map(found -> "'vela " + found.group(1) + "')")
                        .toList());
    }
}
