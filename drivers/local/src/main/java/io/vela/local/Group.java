package io.vela.local;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.vela.storage.disk.DiskFile;
import io.vela.storage.ledger.LedgerEntry;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Lays appends out as the runs of one group, in a buffer that is used again for the next. One thread uses it. */
final class Group {
    /** Appends join a group up to this size. Only a single append makes a larger one. */
    static final int TARGET_BYTES = 4 << 20;

    private static final int MAX_KEPT_BYTES = 2 * TARGET_BYTES;

    private final ByteBufAllocator allocator;
    private final List<Run> runs = new ArrayList<>();
    private final List<OpenLedger> runLedgers = new ArrayList<>();
    private GroupHeader.BodyChecksum checksum = new GroupHeader.BodyChecksum();
    private ByteBuf kept = Unpooled.EMPTY_BUFFER;
    private ByteBuf buffer = Unpooled.EMPTY_BUFFER;
    private long offset;

    private @Nullable OpenLedger ledger;
    private int nextEntry;
    private int runIndex;
    private int runEntries;

    Group(ByteBufAllocator allocator) {
        this.allocator = allocator;
    }

    /** Starts a group for {@code offset} in its file. {@link #clear} must follow. */
    void begin(long offset, int maxBodyBytes) {
        int bytes = GroupHeader.paddedBytes(maxBodyBytes);
        if (bytes > kept.capacity() && bytes <= MAX_KEPT_BYTES) {
            int capacity = Integer.highestOneBit(bytes - 1) << 1;
            kept = Unpooled.wrappedBuffer(ByteBuffer.allocateDirect(capacity + DiskFile.PAGE_BYTES)
                    .alignedSlice(DiskFile.PAGE_BYTES)
                    .limit(capacity));
        }
        this.buffer = bytes <= kept.capacity() ? kept : allocator.directBuffer(bytes, bytes);
        this.offset = offset;
        buffer.setIndex(0, GroupHeader.BYTES);
    }

    /** All appends of one ledger must be added one after the other. */
    void add(Append append) {
        if (append.ledger() != ledger) {
            endRun();
            ledger = append.ledger();
            nextEntry = ledger.placement().entries();
        }
        for (LedgerEntry entry : append.entries()) {
            int size = entry.storedSize();
            if (buffer.writerIndex() - runIndex + size > RunFormat.TARGET_BYTES) {
                endRun();
            }
            if (runEntries == 0) {
                runIndex = buffer.writerIndex();
                buffer.writerIndex(runIndex + RunFormat.HEADER_BYTES);
            }
            int start = buffer.writeInt(size).writerIndex();
            entry.writeTo(buffer);
            if (buffer.writerIndex() - start != size) {
                throw new IllegalStateException(
                        "An entry announced " + size + " bytes and wrote " + (buffer.writerIndex() - start));
            }
            runEntries++;
        }
    }

    private void endRun() {
        if (runEntries == 0) {
            return;
        }
        OpenLedger owner = requireNonNull(ledger);
        Run run = new Run(owner.locator(), nextEntry, runEntries, offset + runIndex, buffer.writerIndex() - runIndex);
        checksum.add(RunFormat.finish(buffer, runIndex, run));
        runs.add(run);
        runLedgers.add(owner);
        nextEntry += runEntries;
        runEntries = 0;
    }

    /** Ends the last run, and pads. The group's bytes are then {@link #bytes}. */
    GroupHeader finish(FileHeader file, int sequence) {
        endRun();
        int bodyBytes = buffer.writerIndex() - GroupHeader.BYTES;
        buffer.writeZero(GroupHeader.paddedBytes(bodyBytes) - buffer.writerIndex());
        GroupHeader header = new GroupHeader(offset, sequence, bodyBytes, checksum.value());
        header.writeAtStartOf(buffer, file);
        return header;
    }

    ByteBuffer bytes() {
        return buffer.nioBuffer();
    }

    /** Lets readers find the runs, which are now durable. */
    void publish(long fileId, GrowingIndex index) {
        index.addAll(runs);
        for (int i = 0; i < runs.size(); i++) {
            runLedgers.get(i).placement().add(fileId, runs.get(i));
        }
    }

    void clear() {
        if (buffer.capacity() > MAX_KEPT_BYTES) {
            buffer.release();
        }
        buffer = kept;
        runs.clear();
        runLedgers.clear();
        checksum = new GroupHeader.BodyChecksum();
        ledger = null;
        runEntries = 0;
    }
}
