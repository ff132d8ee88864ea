package io.vela.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs a copy of {@code bin/vela} in a tiny project, where scripts stand in for Maven and Java and note each call. */
class LauncherTest {
    private static final String MAVEN = """
            if [ "$2" = -v ]; then echo "Apache Maven ${MAVEN_VERSION:-3.9.9}"; exit; fi
            echo build >>"$CALLS"
            echo "Maven's noise"
            cat >/dev/null
            eval "${DURING_BUILD:-}"
            for word; do [ "$previous" = -pl ] && module=$word; previous=$word; done
            mkdir -p $module/target/classpath
            cat $module/src/main/*.java >$module/target/vela-$module.jar
            eval "${AFTER_COMPILING:-}"
            printf %s "$LIBRARY" >$module/target/classpath/200001010000.00
            """;
    private static final String JAVA = """
            for word; do
              case $word in -XX:ArchiveClassesAtExit=*)
                echo rehearsal >>"$CALLS"; echo classes >"${word#*=}"; exit "${REHEARSAL_STATUS:-0}";; esac
              [ "$previous" = -cp ] && jar=${word%%:*}
              previous=$word
            done
            printf '%s\\n' "pid $$" "folder $PWD" "code $(cat "$jar")" "input $(cat)" "variable $SHOWN" "conf $PULSAR_CLIENT_CONF" "$@"
            """;

    @TempDir
    Path temporary;

    private Path root;
    private Path source;
    private Path launcher;
    private final Map<String, String> environment = new HashMap<>();

    @BeforeEach
    void makeProject() throws IOException {
        temporary = temporary.toRealPath();
        root = temporary.resolve("my project");
        launcher = write(root.resolve("bin/vela"), Files.readString(Path.of("../bin/vela")));
        write(root.resolve("pom.xml"), "");
        write(root.resolve("cli/src/main/resources/io/vela/cli/usage.txt"), "usage");
        write(root.resolve("cli/pom.xml"), "");
        source = write(root.resolve("cli/src/main/A.java"), "one");
        write(temporary.resolve("tools/mvn"), "#!/bin/sh\n" + MAVEN);
        environment.put("PATH", temporary.resolve("tools") + ":" + System.getenv("PATH"));
        environment.put("CALLS", write(temporary.resolve("calls"), "").toString());
        environment.put("LIBRARY", write(temporary.resolve("library.jar"), "").toString());
        useJava("17.0.1");
    }

    @Test
    void buildsOnceAndBecomesTheJvmWithTheUsersFolderInputAndArguments() throws Exception {
        Files.createSymbolicLink(temporary.resolve("tools/first"), Path.of("../my project/bin/vela"));
        launcher = Files.createSymbolicLink(temporary.resolve("second"), temporary.resolve("tools/first"));
        Process process = start("produce", "a b", "*", "");

        assertThat(finish(process).out())
                .startsWith("pid " + process.pid(), "folder " + temporary, "code one", "input typed")
                .anyMatch(word -> word.startsWith("-XX:SharedArchiveFile=" + root))
                .endsWith("io.vela.cli.Main", "produce", "a b", "*", "");
        assertThat(run("produce").err()).isEmpty();
        assertThat(calls()).containsExactly("build", "rehearsal");
    }

    @Test
    void rebuildsForEveryChangeOfASourceAndForNothingElse() throws Exception {
        List<String> first = run("standalone").out();
        FileTime written = Files.getLastModifiedTime(source);
        write(source, "two");
        Files.setLastModifiedTime(source, written);
        assertThat(run("produce").out()).contains("code two");
        Path added = write(source.resolveSibling("B.java"), "+");
        assertThat(run("produce").out()).contains("code two+");
        write(source, "three");
        Files.delete(added);
        assertThat(run("produce").out()).contains("code three");

        write(source, "three");
        write(root.resolve("cli/src/test/ATest.java"), "");
        write(root.resolve("cli/target/vela-cli.jar"), "rebuilt by hand");
        assertThat(run("produce").out()).contains("code three");
        assertThat(calls()).filteredOn("build"::equals).hasSize(4);
        assertThat(Path.of(first.get(first.indexOf("-cp") + 1).split(":", -1)[0]))
                .hasContent("one");
    }

    @Test
    void theRolesOfAClusterHaveABuildOfTheirOwn() throws Exception {
        write(root.resolve("cluster/pom.xml"), "");
        Path roles = write(root.resolve("cluster/src/main/A.java"), "roles");
        assertThat(run("standalone").out()).contains("code one");
        try (Stream<Path> builds = Files.list(root.resolve(".vela/builds"))) {
            Files.setLastModifiedTime(builds.findFirst().orElseThrow(), FileTime.fromMillis(0));
        }
        assertThat(run("bookie").out()).contains("code roles", "-XX:+UseG1GC");
        assertThat(run("settings", "--markdown", "cluster-local").out()).contains("code roles");
        write(roles, "changed");
        assertThat(run("produce", "proxy").out()).contains("code one");
        assertThat(calls()).filteredOn("build"::equals).hasSize(2);
        assertThat(run("--class-path").out())
                .singleElement()
                .asString()
                .endsWith("vela-cluster.jar:" + environment.get("LIBRARY"));
        assertThat(run("proxy").out()).contains("code changed");
    }

    @Test
    void aPackagedCopyRunsFromItsLibrariesWithoutBuilding() throws Exception {
        write(root.resolve("lib/build"), "first");
        write(root.resolve("lib/usage.txt"), "packaged usage");
        write(root.resolve("lib/cli.jars"), "cli.jar\n");
        write(root.resolve("lib/cluster.jars"), "cluster.jar\n");
        write(root.resolve("lib/cli.jar"), "alone");
        assertThat(run("bookie").failure()).contains("lib/cluster.jars lists is missing");
        write(root.resolve("lib/cluster.jar"), "roles");
        assertThat(run("bookie").out()).contains("code roles");
        assertThat(run("standalone").out()).contains("code alone");
        assertThat(run("produce").out()).anyMatch(word -> word.startsWith("-XX:SharedArchiveFile=" + root + "/lib/"));
        assertThat(run("--help").out()).containsExactly("packaged usage");
        assertThat(calls()).containsExactly("rehearsal", "rehearsal");

        write(root.resolve("lib/build"), "upgraded in place");
        run("produce");
        assertThat(calls()).containsExactly("rehearsal", "rehearsal", "rehearsal");
    }

    @Test
    void reusesABuildThatMavenBeganAfterTheLastChange() throws Exception {
        String later = DateTimeFormatter.ofPattern("yyyyMMddHHmm.ss")
                .format(LocalDateTime.now(ZoneOffset.UTC).plusMinutes(10));
        write(root.resolve("cli/target/classpath/" + later), environment.get("LIBRARY"));
        write(root.resolve("cli/target/vela-cli.jar"), "verified");
        assertThat(run("produce").out()).contains("code verified");
        assertThat(calls()).containsExactly("rehearsal");
    }

    @Test
    void aSourceEditedDuringTheBuildIsNotMissed() throws Exception {
        environment.put("AFTER_COMPILING", "printf two >cli/src/main/A.java");
        assertThat(run("produce").out()).contains("code two");
    }

    @Test
    void twoLaunchersShareOneBuildAlsoAfterOneWasKilled() throws Exception {
        environment.put("DURING_BUILD", "kill -9 $PPID; exit 1");
        assertThat(run("produce").exitCode()).isEqualTo(137);
        environment.put("DURING_BUILD", "sleep 0.3");
        Process consumer = start("consume");
        Process producer = start("produce");
        assertThat(finish(consumer).out()).contains("code one");
        assertThat(finish(producer).out()).contains("code one");
        assertThat(calls()).containsExactly("build", "build", "rehearsal");
    }

    @Test
    void eachJavaGetsItsOwnFlagsAndArchiveAndAFailedRehearsalIsNotRepeated() throws Exception {
        assertThat(run("produce").out()).noneMatch(word -> word.contains("unsafe-memory"));
        useJava("25");
        environment.put("REHEARSAL_STATUS", "1");
        run("produce");
        assertThat(run("produce").out())
                .contains("--sun-misc-unsafe-memory-access=allow")
                .noneMatch(word -> word.contains("SharedArchiveFile"));
        assertThat(calls()).containsExactly("build", "rehearsal", "rehearsal");
    }

    @Test
    void theUsersOptionsReplaceTheHeapAndCollector() throws Exception {
        assertThat(run("standalone").out())
                .contains("-XX:+UseG1GC", "-Xms32m")
                .doesNotContain("-XX:TieredStopAtLevel=1");
        environment.put("VELA_OPTS", "-XX:+UseZGC  -Xmx48m\n-Dx=*");
        assertThat(run("standalone").out())
                .containsSequence("-XX:+UseZGC", "-Xmx48m", "-Dx=*", "-cp")
                .doesNotContain("-XX:+UseG1GC", "-Xms32m");
    }

    @ParameterizedTest
    @ValueSource(strings = {"\n", "\r\n"})
    void pulsarsEnvironmentScriptReachesTheJvm(String lineEnd) throws Exception {
        write(root.resolve("conf/pulsar_env.sh"), """
                SHOWN="a key"
                PULSAR_EXTRA_OPTS="$PULSAR_EXTRA_OPTS $UNSET -Xmx48m -Daws.accessKeyId=id"
                echo noise; cat; cd /
                [ -n "$UNSET" ] && echo never
                """.replace("\n", lineEnd));
        environment.put("PULSAR_EXTRA_OPTS", "-Da=1");
        environment.put("VELA_OPTS", "-Da=2");
        assertThat(run("standalone").out())
                .contains("variable a key", "input typed", "folder " + temporary)
                .containsSequence("-Da=1", "-Xmx48m", "-Daws.accessKeyId=id", "-Da=2", "-cp")
                .doesNotContain("noise", "-Xms32m");

        write(root.resolve("conf/pulsar_env.sh"), "SECRET=hunter2(" + lineEnd);
        assertThat(run("standalone").failure())
                .contains("pulsar_env.sh has a syntax error")
                .doesNotContain("hunter2");
    }

    @Test
    void pulsarAdminIsVelaAdminWithTheClientConfBesideIt() throws Exception {
        Path script = write(root.resolve("bin/pulsar-admin"), Files.readString(Path.of("../bin/pulsar-admin")));
        launcher = Files.createSymbolicLink(
                temporary.resolve("tools/pa"), temporary.resolve("tools").relativize(script));
        assertThat(run("tenants", "a b").out())
                .contains("conf ")
                .endsWith("io.vela.cli.Main", "admin", "tenants", "a b");
        Path conf = write(root.resolve("conf/client.conf"), "");
        assertThat(run("tenants").out()).contains("conf " + conf);
        environment.put("PULSAR_CLIENT_CONF", "mine");
        assertThat(run("tenants").out()).contains("conf mine");
    }

    @Test
    void saysWhatIsMissingOrTooOld() throws Exception {
        environment.put("DURING_BUILD", "exit 1");
        assertThat(run("produce").failure()).contains("the build failed");
        environment.put("MAVEN_VERSION", "3.5.4");
        assertThat(run("produce").failure()).contains("Maven 3.5.4 is too old");
        useJava("1.8.0_402");
        assertThat(run("produce").failure()).contains("is Java 8. Install Java 17");
        environment.put("JAVA_HOME", temporary.toString());
        assertThat(run("produce").failure()).contains("has no bin/java");
        assertThat(run("--help").out()).containsExactly("usage");
    }

    private record Result(int exitCode, List<String> out, String err) {
        String failure() {
            assertThat(exitCode).isEqualTo(1);
            assertThat(out).isEmpty();
            return err;
        }
    }

    private void useJava(String version) throws IOException {
        Path home = temporary.resolve("jdk " + version);
        write(home.resolve("bin/java"), "#!/bin/sh\n" + JAVA);
        write(home.resolve("bin/javac"), "");
        write(home.resolve("release"), "JAVA_VERSION=\"" + version + "\"\n");
        environment.put("JAVA_HOME", home.toString());
    }

    private Result run(String... arguments) throws IOException, InterruptedException {
        return finish(start(arguments));
    }

    private Process start(String... arguments) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(launcher.toString()).directory(temporary.toFile());
        builder.command().addAll(List.of(arguments));
        builder.environment().clear();
        builder.environment().putAll(environment);
        return builder.redirectInput(write(Files.createTempFile(temporary, "input", ""), "typed")
                        .toFile())
                .start();
    }

    private static Result finish(Process process) throws IOException, InterruptedException {
        List<String> out = new String(process.getInputStream().readAllBytes(), UTF_8)
                .lines()
                .toList();
        String err = new String(process.getErrorStream().readAllBytes(), UTF_8);
        return new Result(process.waitFor(), out, err);
    }

    private List<String> calls() throws IOException {
        return Files.readAllLines(temporary.resolve("calls"));
    }

    private static Path write(Path file, String text) throws IOException {
        Files.createDirectories(file.getParent());
        assertThat(Files.writeString(file, text).toFile().setExecutable(true)).isTrue();
        return file;
    }
}
