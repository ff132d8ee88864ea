package io.vela.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.util.ResourceLeakDetector;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Fails a test class after which a buffer was collected without having been released. JUnit loads it under {@code -Dleaks}. */
public final class LeakWatch implements AfterAllCallback {
    private static final long COLLECTION_MS = 10_000;

    private final Queue<String> leaks = new ConcurrentLinkedQueue<>();

    public LeakWatch() {
        ByteBufUtil.setLeakListener((type, records) -> {
            if (!isBookKeepersOwn(records)) {
                leaks.add(records);
            }
        });
    }

    /** Its client loses the reply to a batch read in which a checksum is wrong, before any of our code has seen it. */
    private static boolean isBookKeepersOwn(String records) {
        String lastUse = records.split("#2:|Created at:", 2)[0];
        return lastUse.contains("DigestManager.verifyDigest") && lastUse.contains("BatchedReadOp");
    }

    @Override
    public void afterAll(ExtensionContext context) throws InterruptedException {
        assertThat(ResourceLeakDetector.getLevel())
                .as("A library has changed the level")
                .isEqualTo(ResourceLeakDetector.Level.PARANOID);
        // The second collection's references are queued only after all those of the first.
        collect();
        collect();
        // Netty looks for leaks when it tracks a new buffer.
        UnpooledByteBufAllocator.DEFAULT.directBuffer(1).release();
        List<String> found = List.copyOf(leaks);
        leaks.removeAll(found);
        assertThat(found).as("Buffers that were never released").isEmpty();
    }

    private static void collect() throws InterruptedException {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        WeakReference<Object> witness = new WeakReference<>(new Object(), queue);
        System.gc();
        assertThat(queue.remove(COLLECTION_MS)).isSameAs(witness);
    }
}
