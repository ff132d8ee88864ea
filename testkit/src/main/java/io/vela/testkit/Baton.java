package io.vela.testkit;

import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Lets exactly one of a simulation's threads run. */
final class Baton {
    /** Shared by all simulations, because starting a thread costs more than most jobs. */
    private static final Executor THREADS = SimulationThreads.newPool();

    private volatile @Nullable Thread holder;

    void passTo(Thread next) {
        holder = next;
        LockSupport.unpark(next);
    }

    void passToNewThread(Runnable body) {
        holder = null;
        THREADS.execute(() -> {
            holder = Thread.currentThread();
            body.run();
        });
    }

    /** Blocks until the baton is passed to this thread. */
    void take() {
        while (!Thread.currentThread().equals(holder)) {
            LockSupport.park(this);
            if (Thread.currentThread().isInterrupted()) {
                throw stuck();
            }
        }
    }

    /** A test's time limit ends up here, most likely because a worker blocks on something that is not simulated. */
    private AssertionError stuck() {
        AssertionError stuck = new AssertionError("Interrupted while another thread had the baton, at this place");
        Thread other = holder;
        if (other != null) {
            stuck.setStackTrace(other.getStackTrace());
        }
        return stuck;
    }
}
