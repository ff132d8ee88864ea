package io.vela.simulator.server;

import io.netty.buffer.AbstractByteBufAllocator;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.UnpooledDirectByteBuf;
import io.netty.buffer.UnpooledHeapByteBuf;
import io.vela.simulator.model.Violation;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Hands out unpooled buffers, which throw when used after their release, and knows which are still out. */
public final class TrackingAllocator extends AbstractByteBufAllocator {
    /** Too slow for a thousand seeds, so only the replay of one says where a leaked buffer came from. */
    private static final boolean RECORDS_ORIGINS = System.getProperty("vela.seed") != null;

    private record Allocation(ByteBuf buffer, Throwable origin) {}

    private final List<Allocation> allocations = new ArrayList<>();

    @Override
    protected ByteBuf newHeapBuffer(int initialCapacity, int maxCapacity) {
        return track(new UnpooledHeapByteBuf(this, initialCapacity, maxCapacity));
    }

    @Override
    protected ByteBuf newDirectBuffer(int initialCapacity, int maxCapacity) {
        return track(new UnpooledDirectByteBuf(this, initialCapacity, maxCapacity));
    }

    @Override
    public boolean isDirectBufferPooled() {
        return false;
    }

    private ByteBuf track(ByteBuf buffer) {
        allocations.add(new Allocation(buffer, RECORDS_ORIGINS ? new Throwable("Allocated here") : null));
        return buffer;
    }

    Optional<Violation> firstLeak() {
        allocations.removeIf(allocation -> allocation.buffer().refCnt() == 0);
        return allocations.stream().findFirst().map(leak -> {
            Violation violation = new Violation("A buffer is never released: " + leak.buffer());
            violation.initCause(leak.origin());
            return violation;
        });
    }

    /** What the system does for a process that has ended. */
    public void reclaim() {
        for (Allocation allocation : allocations) {
            if (allocation.buffer().refCnt() > 0) {
                allocation.buffer().release(allocation.buffer().refCnt());
            }
        }
    }
}
