package io.vela.fuzz;

import java.io.File;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * What Jazzer calls. Jazzer reads every class on its class path when it starts, which for a server's libraries takes
 * more than the small heap. So only this class is there, and it loads the rest.
 */
public final class Launcher {
    private static MethodHandle test;

    private Launcher() {}

    public static void fuzzerInitialize(String[] arguments) throws Throwable {
        List<URL> urls = new ArrayList<>();
        for (String entry : Pattern.compile(File.pathSeparator)
                .splitAsStream(System.getProperty("vela.fuzz.classpath"))
                .toList()) {
            urls.add(Path.of(entry).toUri().toURL());
        }
        ClassLoader loader = new URLClassLoader(urls.toArray(URL[]::new));
        Thread.currentThread().setContextClassLoader(loader);
        Class<?> fuzzer = loader.loadClass("io.vela.fuzz.Fuzzer");
        MethodHandles.Lookup lookup = MethodHandles.publicLookup();
        lookup.unreflect(fuzzer.getMethod("start", String.class, Path.class))
                .invoke(arguments[0], Path.of(arguments[1]));
        test = lookup.unreflect(fuzzer.getMethod("test", byte[].class));
    }

    public static void fuzzerTestOneInput(byte[] input) throws Throwable {
        test.invoke(input);
    }
}
