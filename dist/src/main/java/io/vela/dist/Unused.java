package io.vela.dist;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.compress.archivers.zip.ZipArchiveOutputStream;
import org.apache.commons.compress.archivers.zip.ZipFile;

/** What the archive leaves out, since Vela on Linux or macOS, on x86-64 or arm64, never loads it. */
final class Unused {
    /** Natives for Windows, and annotations for compilers, which the JVM skips when their classes are missing. */
    private static final Pattern JARS = Pattern.compile("""
              .*-windows-x86_64.jar
            | (org.checkerframework-checker-qual | com.google.errorprone-error_prone_annotations
              | com.google.j2objc-j2objc-annotations | com.google.auto.value-auto-value-annotations
              | org.jetbrains-annotations | org.apache.yetus-audience-annotations
              | com.google.guava-listenablefuture)-\\d.*
            """, Pattern.COMMENTS);

    private static final Pattern NATIVE_LIBRARY = Pattern.compile(".*\\.(so|so_\\w+|dll|dylib|jnilib|a)");
    private static final Pattern OTHER_PLATFORM = Pattern.compile("""
            (?<![a-z0-9])
            (dll | win | windows | freebsd | openbsd | sunos | aix | android | linux32 | x86(?![_-]64) | i386
              | arm | armv\\d | ppc | ppc64 | ppc64le | s390x? | riscv64 | mips64 | loongarch64)
            (?![a-z0-9])
            """, Pattern.COMMENTS | Pattern.CASE_INSENSITIVE);
    private static final Pattern SIGNATURE = Pattern.compile("META-INF/[^/]+\\.SF");

    private Unused() {}

    static boolean isJar(String name) {
        return JARS.matcher(name).matches();
    }

    static boolean isEntry(String name) {
        return NATIVE_LIBRARY.matcher(name).matches()
                && OTHER_PLATFORM.matcher(name).find();
    }

    /** Copies the jar without its unused entries, unless it has none or is signed. Returns whether it did. */
    static boolean trim(Path jar, Path copy) throws IOException {
        List<String> names;
        try (java.util.zip.ZipFile index = new java.util.zip.ZipFile(jar.toFile())) {
            names = Collections.list(index.entries()).stream()
                    .map(entry -> entry.getName())
                    .toList();
        }
        if (names.stream().noneMatch(Unused::isEntry) || names.stream().anyMatch(SIGNATURE.asMatchPredicate())) {
            return false;
        }
        try (ZipFile from = ZipFile.builder().setPath(jar).get();
                ZipArchiveOutputStream to = new ZipArchiveOutputStream(copy)) {
            from.copyRawEntries(to, entry -> !isEntry(entry.getName()));
        }
        return true;
    }
}
