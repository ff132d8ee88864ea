package io.vela.testkit;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The threads of simulations. Where Java can, they are virtual, so that the baton passes without the kernel. */
public final class SimulationThreads {
    /** Before this, a virtual thread that waits inside a monitor keeps its carrier. */
    private static final int FIRST_SUITABLE_JAVA = 24;

    private SimulationThreads() {}

    /** Its threads do not keep the JVM alive. */
    public static ExecutorService newPool() {
        if (Runtime.version().feature() < FIRST_SUITABLE_JAVA) {
            return Executors.newCachedThreadPool(SimulationThreads::newDaemon);
        }
        return new ThreadPoolExecutor(0, Integer.MAX_VALUE, 0, TimeUnit.SECONDS, new EndlessWait(), virtualThreads());
    }

    /** Keeps idle threads for good. A virtual thread's timeout is set by another thread, and so by way of the kernel. */
    @SuppressWarnings("serial")
    private static final class EndlessWait extends SynchronousQueue<Runnable> {
        @Override
        public Runnable poll(long timeout, TimeUnit unit) throws InterruptedException {
            return take();
        }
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
