package io.vela.embedded;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Path;
import java.util.Map;

/** The way to an {@code io.vela.server.Guest} in the {@link Bundle}'s class loader. */
final class IsolatedServer {
    private interface Call {
        Object run() throws ReflectiveOperationException;
    }

    private final ClassLoader loader;
    private final Object guest;

    IsolatedServer(Map<String, String> settings, Path dataFolder) throws IOException {
        loader = Bundle.SHARED.loader();
        guest = inside(
                loader,
                () -> loader.loadClass("io.vela.server.Guest")
                        .getConstructor(Map.class, Path.class)
                        .newInstance(settings, dataFolder));
    }

    String serviceUrl() {
        return (String) call("serviceUrl");
    }

    String httpUrl() {
        return (String) call("httpUrl");
    }

    void restart() {
        call("restart");
    }

    void close() {
        call("close");
    }

    private Object call(String method) {
        return inside(loader, () -> guest.getClass().getMethod(method).invoke(guest));
    }

    /** Drivers are looked for in the thread's context loader, which the server's own threads then inherit. */
    private static Object inside(ClassLoader loader, Call call) {
        Thread thread = Thread.currentThread();
        ClassLoader callers = thread.getContextClassLoader();
        thread.setContextClassLoader(loader);
        try {
            return call.run();
        } catch (InvocationTargetException e) {
            if (e.getCause() instanceof IOException failure) {
                throw new UncheckedIOException(failure.getMessage(), failure);
            }
            throw e.getCause() instanceof RuntimeException failure ? failure : new IllegalStateException(e.getCause());
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("The server in vela-embedded's jar is of another release", e);
        } finally {
            thread.setContextClassLoader(callers);
        }
    }
}
