package io.vela.acceptance.architecture;

import static org.assertj.core.api.Assertions.assertThat;

import io.vela.acceptance.fixture.Folders;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ReliabilityPageTest {
    private static final Path ROOT = Path.of("..");
    private static final Pattern TEST = Pattern.compile("`(\\w+(?:Test|Check))\\.(\\w+)`");

    @Test
    void eachTestThatItNamesExists() throws IOException {
        List<File> sources = Stream.of("acceptance", "drivers/local", "drivers/sqlite", "log", "simulator")
                .flatMap(module -> Folders.files(ROOT.resolve(module).resolve("src/test/java")).stream())
                .toList();
        List<MatchResult> named = TEST.matcher(Files.readString(ROOT.resolve("docs/reliability.md")))
                .results()
                .toList();

        assertThat(named)
                .isNotEmpty()
                .allSatisfy(test -> assertThat(
                                sources.stream().filter(file -> file.getName().equals(test.group(1) + ".java")))
                        .as(test.group())
                        .anySatisfy(file -> assertThat(file).content().contains("void " + test.group(2) + "(")));
    }
}
