package io.vela.dist;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Packs a tiny project, and unpacks it with the system's tar. */
class PackerTest {
    @TempDir
    Path root;

    @BeforeEach
    void makeProject() throws IOException {
        for (String file : List.of(
                "bin/vela",
                "conf/standalone.conf",
                "conf/pulsar_env.sh",
                "docs/install.md",
                "monitoring/alerts.yml",
                "README.md",
                "LICENSE",
                "deploy/systemd/vela@.service",
                "cli/src/main/resources/io/vela/cli/usage.txt")) {
            write(file, file);
        }
        jar("cli/target/vela-cli.jar", "Main.class");
        jar("cluster/target/vela-cluster.jar", "Roles.class");
    }

    @Test
    void holdsEachProductsJarsAndTheirLicencesButNoLocalSecrets() throws Exception {
        write(
                "m2/org/parent/1/parent-1.pom",
                "<project>" + licences("GPL-2.0", "Apache License, Version 2.0") + "</project>");
        Path shared = library(
                "a",
                "<parent><groupId>org</groupId><artifactId>parent</artifactId><version>1</version></parent>",
                "META-INF/NOTICE",
                "License.class",
                "linux/amd64/z.so",
                "win/amd64/z.dll");
        Path namesake = library("b", licences("The MIT License"), "B.class");
        write("cli/target/classpath/now", shared.toString());
        write("cluster/target/classpath/now", namesake + ":" + shared);

        Path top = unpack(pack());

        assertThat(top.resolve("bin/vela")).isExecutable();
        assertThat(top.resolve("conf/standalone.conf")).exists();
        assertThat(top.resolve("monitoring/alerts.yml")).exists();
        assertThat(top.resolve("conf/pulsar_env.sh")).doesNotExist();
        assertThat(top.resolve("lib/cli.jars")).hasContent("vela-cli.jar\norg.a-core-1.jar");
        assertThat(top.resolve("lib/cluster.jars")).hasContent("vela-cluster.jar\norg.b-core-1.jar\norg.a-core-1.jar");
        assertThat(top.resolve("lib/org.b-core-1.jar")).hasSameBinaryContentAs(namesake);
        try (ZipFile trimmed = new ZipFile(top.resolve("lib/org.a-core-1.jar").toFile())) {
            assertThat(trimmed.stream().map(ZipEntry::getName))
                    .containsExactly("META-INF/NOTICE", "License.class", "linux/amd64/z.so");
        }
        assertThat(top.resolve("licenses/README.md"))
                .content()
                .contains("(trimmed) | org.a:core:1 | Apache-2.0", "org.b-core-1.jar | org.b:core:1 | MIT");
        assertThat(top.resolve("licenses/org.a-core-1").toFile().list()).containsExactly("NOTICE");
    }

    @Test
    void refusesLibrariesWithAnUnknownLicenceOrNone() throws IOException {
        write(
                "cli/target/classpath/now",
                library("a", licences("AGPL-3.0"), "A.class").toString());
        write("cluster/target/classpath/now", library("b", "", "B.class").toString());

        assertThatThrownBy(this::pack).hasMessageContainingAll("org.a:core [AGPL-3.0]", "org.b:core []");
        assertThat(root.resolve("dist/target/vela-1.tar.gz")).doesNotExist();
    }

    @ParameterizedTest
    @CsvSource({
        "libduckdb_java.so_windows_amd64, true",
        "libduckdb_java.so_macos_arm64, false",
        "librocksdbjni-linux32-musl.so, true",
        "librocksdbjni-linux64-musl.so, false",
        "librocksdbjni-osx-x86_64.jnilib, false",
        "org/sqlite/native/Linux/x86/libsqlitejdbc.so, true",
        "org/sqlite/native/Linux/x86_64/libsqlitejdbc.so, false",
        "darwin/aarch64/libzstd-jni.dylib, false",
        "linux-x86-64/libjnidispatch.so, false",
        "org/jline/nativ/Windows/Console.class, false"
    })
    void dropsOnlyTheNativesOfOtherPlatforms(String entry, boolean dropped) {
        assertThat(Unused.isEntry(entry)).isEqualTo(dropped);
    }

    private Path pack() throws IOException {
        return new Packer(root, root.resolve("m2"), "now").pack("vela-1");
    }

    private Path unpack(Path archive) throws IOException, InterruptedException {
        Path folder = Files.createDirectory(root.resolve("unpacked"));
        Process tar = new ProcessBuilder("tar", "-xzf", archive.toString(), "-C", folder.toString()).start();
        assertThat(tar.waitFor()).isZero();
        assertThat(folder.toFile().list()).containsExactly("vela-1");
        return folder.resolve("vela-1");
    }

    private static String licences(String... names) {
        return "<licenses><license><name>" + String.join("</name></license><license><name>", names)
                + "</name></license></licenses>";
    }

    private Path library(String group, String pom, String... entries) throws IOException {
        String stem = "m2/org/" + group + "/core/1/core-1";
        write(stem + ".pom", "<project>" + pom + "</project>");
        return jar(stem + ".jar", entries);
    }

    private Path jar(String name, String... entries) throws IOException {
        Path file = write(name, "");
        try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(file))) {
            for (String entry : entries) {
                zip.putNextEntry(new ZipEntry(entry));
                zip.write(entry.getBytes(UTF_8));
            }
        }
        return file;
    }

    private Path write(String name, String text) throws IOException {
        Files.createDirectories(root.resolve(name).getParent());
        return Files.writeString(root.resolve(name), text);
    }
}
