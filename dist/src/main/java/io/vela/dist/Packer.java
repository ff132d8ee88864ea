package io.vela.dist;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Writes {@code dist/target/vela-VERSION.tar.gz}, in the layout that {@code bin/vela} knows as a packaged copy. */
public final class Packer {
    /** The modules whose class paths the launcher chooses from. Each keeps the versions that its tests ran with. */
    private static final List<String> PRODUCTS = List.of("cli", "cluster");

    private final Path root;
    private final Repository repository;
    private final String build;

    Packer(Path root, Path repository, String build) {
        this.root = root;
        this.repository = new Repository(repository);
        this.build = build;
    }

    /** Takes the project's root, Maven's local repository, the version and the time at which the build began. */
    public static void main(String[] arguments) throws IOException {
        new Packer(Path.of(arguments[0]), Path.of(arguments[1]), arguments[3]).pack("vela-" + arguments[2]);
    }

    Path pack(String name) throws IOException {
        Path target = Files.createDirectories(root.resolve("dist/target"));
        Path unfinished = target.resolve("unfinished");
        try (Tarball tarball = new Tarball(unfinished, name)) {
            addFolder(tarball, "bin", "*", Tarball.PROGRAM);
            addFolder(tarball, "conf", "*.conf", Tarball.DATA);
            addFolder(tarball, "docs", "*.{md,png}", Tarball.DATA);
            addFolder(tarball, "monitoring", "*.{yml,json}", Tarball.DATA);
            tarball.add("conf/vela@.service", root.resolve("deploy/systemd/vela@.service"), Tarball.DATA);
            tarball.add("README.md", root.resolve("README.md"), Tarball.DATA);
            tarball.add("LICENSE", root.resolve("LICENSE"), Tarball.DATA);
            tarball.add("lib/usage.txt", root.resolve("cli/src/main/resources/io/vela/cli/usage.txt"), Tarball.DATA);
            tarball.add("lib/build", (name + " " + build + "\n").getBytes(UTF_8));
            addJars(tarball, addClassPaths(tarball), target.resolve("trimmed"));
        }
        return Files.move(unfinished, target.resolve(name + ".tar.gz"), StandardCopyOption.REPLACE_EXISTING);
    }

    private void addFolder(Tarball tarball, String folder, String glob, int mode) throws IOException {
        List<Path> found = new ArrayList<>();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(root.resolve(folder), glob)) {
            files.forEach(found::add);
        }
        for (Path file : found.stream().sorted().toList()) {
            tarball.add(folder + "/" + file.getFileName(), file, mode);
        }
    }

    /** Returns the jars that they list, by name. */
    private Map<String, Path> addClassPaths(Tarball tarball) throws IOException {
        Map<String, Path> jars = new TreeMap<>();
        for (String product : PRODUCTS) {
            StringBuilder list = new StringBuilder();
            for (Path jar : classPathOf(product)) {
                String name = jar.getFileName().toString();
                if (repository.holds(jar)) {
                    name = repository.groupOf(jar) + "-" + name; // Two projects may give their jars one name.
                }
                if (!Unused.isJar(name)) {
                    jars.put(name, jar);
                    list.append(name).append('\n');
                }
            }
            tarball.add("lib/" + product + ".jars", list.toString().getBytes(UTF_8));
        }
        return jars;
    }

    private List<Path> classPathOf(String product) throws IOException {
        Path target = root.resolve(product + "/target");
        String libraries = Files.readString(target.resolve("classpath/" + build));
        return Stream.concat(
                        Stream.of(target.resolve("vela-" + product + ".jar")),
                        Stream.of(libraries.split(File.pathSeparator, -1)).map(Path::of))
                .toList();
    }

    private void addJars(Tarball tarball, Map<String, Path> jars, Path scratch) throws IOException {
        Licences licences = new Licences(repository);
        for (Map.Entry<String, Path> each : jars.entrySet()) {
            Path jar = each.getValue();
            boolean trimmed = Unused.trim(jar, scratch);
            tarball.add("lib/" + each.getKey(), trimmed ? scratch : jar, Tarball.DATA);
            if (repository.holds(jar)) {
                licences.add(each.getKey(), jar, trimmed);
            }
        }
        Files.deleteIfExists(scratch);
        licences.writeTo(tarball);
    }
}
