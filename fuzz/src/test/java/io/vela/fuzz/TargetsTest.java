package io.vela.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HexFormat;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A target whose valid inputs are refused would only ever fuzz the first check. */
class TargetsTest {
    @ParameterizedTest
    @ValueSource(strings = {"frames", "journal", "state-log", "segment", "manifest", "config"})
    void validInputsAreAccepted(String name, @TempDir Path folder) throws IOException {
        Target target = Fuzzer.targetNamed(name, folder);
        assertThat(target.validInputs())
                .isNotEmpty()
                .allSatisfy(input -> assertThat(target.accepts(input))
                        .as(HexFormat.of().formatHex(input))
                        .isTrue());
    }
}
