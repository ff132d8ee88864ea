package io.vela.acceptance.process;

import static org.assertj.core.api.Assertions.assertThat;

import io.vela.acceptance.fixture.Jvm;
import io.vela.acceptance.fixture.Messages;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/** A server command of {@code vela} in a process of its own, which can be killed, paused and started again. */
public class RoleProcess implements AutoCloseable {
    private static final Duration START_PATIENCE = Duration.ofMinutes(3);
    private static final String READY = "Vela is ready.";

    /** Below the ports that systems give to outgoing connections, one of which could take a stopped server's. */
    private static final int FIRST_PORT = 10_000;

    private static final int PORT_LIMIT = 32_000;

    private final String role;
    private final Path dataDir;
    private final Path log;
    private final List<String> settings = new ArrayList<>();
    private List<String> jvmOptions = Jvm.SHORT_LIVED;
    private boolean throughLauncher;
    private int outputBeforeLaunch;
    private Process process;

    RoleProcess(String role, Path folder, String... settings) throws IOException {
        this.role = role;
        this.dataDir = folder.resolve("data");
        this.log = Files.createFile(Files.createDirectories(folder).resolve(role + ".log"));
        set(settings);
    }

    public static int freePort() throws IOException {
        while (true) {
            int port = ThreadLocalRandom.current().nextInt(FIRST_PORT, PORT_LIMIT);
            try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
                return socket.getLocalPort();
            } catch (BindException taken) {
                // Another is drawn.
            }
        }
    }

    /** Takes {@code key=value} pairs, which count from the next launch. */
    public final void set(String... pairs) {
        settings.addAll(List.of(pairs));
    }

    public Path dataDir() {
        return dataDir;
    }

    public void useJvmOptions(String... options) {
        jvmOptions = List.of(options);
    }

    /** Has {@code bin/vela} start it, with the options that users get and these. The property names another launcher. */
    public void useLauncher(String... options) {
        useJvmOptions(options);
        throughLauncher = true;
    }

    public long pid() {
        return process.pid();
    }

    public void launch() throws IOException {
        List<String> arguments = new ArrayList<>(List.of(role, "--data-dir", dataDir.toString()));
        settings.forEach(setting -> arguments.addAll(List.of("--set", setting)));
        outputBeforeLaunch = output().length();
        process = throughLauncher
                ? startLauncher(arguments)
                : Jvm.start(jvmOptions, System.getProperty("java.class.path"), io.vela.cli.Main.class, arguments, log);
    }

    private Process startLauncher(List<String> arguments) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(System.getProperty("acceptance.launcher", "../bin/vela"));
        builder.command().addAll(arguments);
        builder.environment().merge("VELA_OPTS", String.join(" ", jvmOptions), (theirs, ours) -> ours + " " + theirs);
        return builder.redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()))
                .start();
    }

    /** Launches it, and waits until it says that it is ready. */
    public void start() throws IOException {
        launch();
        awaitReady();
    }

    /** SIGKILL. */
    public void kill() {
        assertThat(process.isAlive()).as("The %s runs until it is killed", role).isTrue();
        process.destroyForcibly().onExit().join();
    }

    /** SIGTERM, and waits for the end. */
    public void stop() throws InterruptedException {
        assertThat(process.isAlive())
                .as("The %s runs until it is stopped", role)
                .isTrue();
        process.destroy();
        assertThat(process.waitFor(Messages.PATIENCE_SECONDS, TimeUnit.SECONDS))
                .as("The %s stops", role)
                .isTrue();
    }

    public void pause() throws Exception {
        signal("STOP");
    }

    public void resume() throws Exception {
        signal("CONT");
    }

    /** Copies the server's output to the test's. */
    @Override
    public void close() throws IOException {
        if (process != null) {
            process.destroyForcibly().onExit().join();
            System.out.printf("== %s%n%s%n", log, output());
        }
    }

    public void awaitReady() {
        Messages.eventually()
                .atMost(START_PATIENCE)
                .pollInterval(Duration.ofMillis(100))
                .failFast("The " + role + " ended by itself", () -> !process.isAlive())
                .ignoreExceptionsInstanceOf(IOException.class)
                .until(this::isReady);
    }

    boolean isReady() throws IOException {
        return output().indexOf(READY, outputBeforeLaunch) >= 0;
    }

    private String output() throws IOException {
        return Files.readString(log, StandardCharsets.ISO_8859_1);
    }

    private void signal(String name) throws Exception {
        assertThat(new ProcessBuilder("sh", "-c", "kill -" + name + " " + pid())
                        .start()
                        .waitFor())
                .isZero();
    }
}
