package io.vela.platform;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.PooledByteBufAllocator;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SystemPlatformTest {
    private static final long PATIENCE_MS = 30_000;

    private final Platform platform = new SystemPlatform();

    @Test
    void awaitThrowsWhatTheJobThrew() {
        try (Workers workers = platform.newWorkers("test", 1)) {
            IOException checked = new IOException();
            RuntimeException unchecked = new IllegalStateException();
            assertThatThrownBy(() -> await(workers.start(() -> {
                        throw checked;
                    })))
                    .isSameAs(checked);
            assertThatThrownBy(() -> await(workers.start(() -> {
                        throw unchecked;
                    })))
                    .isSameAs(unchecked);
        }
    }

    @Test
    void aWorkerGetsNoCacheOfBuffers() throws IOException {
        PooledByteBufAllocator allocator = new PooledByteBufAllocator(true);
        try (Workers workers = platform.newWorkers("test", 1)) {
            Job<Integer> allocationsAfterARelease = () -> {
                allocator.directBuffer(100).release();
                return allocator.metric().directArenas().stream()
                        .mapToInt(arena -> (int) arena.numActiveAllocations())
                        .sum();
            };
            assertThat(platform.await(workers.submit(allocationsAfterARelease), PATIENCE_MS, "a job"))
                    .isZero();
        }
    }

    @Test
    void aDeadlineSaysWhatWasWaitedFor() {
        assertThatThrownBy(() -> platform.await(new CompletableFuture<>(), 1, "the disk"))
                .isInstanceOf(DeadlineException.class)
                .hasMessageContaining("the disk");
    }

    @Test
    void closingFinishesQueuedJobsInOrderAndTakesNoMore() {
        List<Integer> ran = new CopyOnWriteArrayList<>();
        Workers workers = platform.newWorkers("test", 1);
        IntStream.range(0, 100).forEach(job -> workers.submit(() -> ran.add(job)));
        workers.close();
        assertThat(ran).hasSize(100).isSorted();
        assertThatThrownBy(() -> await(workers.submit(() -> 1))).hasMessageContaining("stopping");
    }

    @Test
    void aFullQueueRefusesAtOnce() throws IOException {
        CompletableFuture<Boolean> release = new CompletableFuture<>();
        try (Workers workers = platform.newWorkers("test", 1)) {
            CompletableFuture<?> last = workers.submit(() -> await(release));
            for (int i = 0; i < Workers.MAX_QUEUED_JOBS; i++) {
                last = workers.submit(() -> true);
            }
            assertThat(workers.submit(() -> true)).isCompletedExceptionally();
            release.complete(true);
            assertThat(await(last)).isEqualTo(true);
        }
    }

    private <T> T await(CompletableFuture<T> result) throws IOException {
        return platform.await(result, PATIENCE_MS, "a job");
    }
}
