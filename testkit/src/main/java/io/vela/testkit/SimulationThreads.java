package io.vela.testkit;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;

/** The threads of simulations. Where Java can, they are virtual, so that the baton passes without the kernel. */
public final class SimulationThreads {
    /** Before this, a virtual thread that waits inside a monitor keeps its carrier. */
    private static final int FIRST_SUITABLE_JAVA = 24;

    private SimulationThreads() {}

    /** Its threads do not keep the JVM alive. */
    public static ExecutorService newPool() {
        return Executors.newCachedThreadPool(
                Runtime.version().feature() >= FIRST_SUITABLE_JAVA ? virtualThreads() : SimulationThreads::newDaemon);
    }

    private static Thread newDaemon(Runnable body) {
        Thread thread = new Thread(body, "simulated-worker");
        thread.setDaemon(true);
        return thread;
    }

    private static ThreadFactory virtualThreads() {
        try {
            Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
            return (ThreadFactory) Class.forName("java.lang.Thread$Builder")
                    .getMethod("factory")
                    .invoke(builder);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("This Java has no virtual threads", e);
        }
    }
}
