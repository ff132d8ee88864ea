package io.vela.fuzz;

import io.netty.buffer.UnpooledByteBufAllocator;
import io.vela.platform.Action;
import io.vela.platform.format.DamagedDataException;
import java.io.IOException;
import java.util.function.Function;

/** What counts as a fault, beside an unexpected exception. */
public final class Findings {
    @FunctionalInterface
    public interface Conversion<A, B> {
        B apply(A from) throws IOException;
    }

    private Findings() {}

    public static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new AssertionError(otherwise);
        }
    }

    /** False if the reading ends in the one error that stored data may give. */
    public static boolean isUndamaged(Action reading) throws IOException {
        try {
            reading.run();
            return true;
        } catch (DamagedDataException refused) {
            return false;
        }
    }

    /**
     * Reads a value, and requires that it is the same after it was written and read again.
     *
     * @param facts of a value, as something that has {@code equals}
     */
    public static <S, T> T readTwice(S stored, Conversion<S, T> read, Conversion<T, S> write, Function<T, ?> facts)
            throws IOException {
        T value = read.apply(stored);
        Object before = facts.apply(value);
        try {
            Object after = facts.apply(read.apply(write.apply(value)));
            if (!before.equals(after)) {
                throw new AssertionError(before + " came back as " + after);
            }
        } catch (DamagedDataException e) {
            throw new AssertionError("What was read cannot be written and read again", e);
        }
        return value;
    }

    public static void requireNoLeak(UnpooledByteBufAllocator allocator) {
        long bytes = allocator.metric().usedDirectMemory() + allocator.metric().usedHeapMemory();
        require(bytes == 0, "Buffers of " + bytes + " bytes were never released");
    }
}
