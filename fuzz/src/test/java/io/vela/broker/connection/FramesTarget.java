package io.vela.broker.connection;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.vela.broker.Broker;
import io.vela.broker.catalog.Catalog;
import io.vela.broker.catalog.Cluster;
import io.vela.broker.cluster.Alone;
import io.vela.broker.cluster.Reach;
import io.vela.broker.compaction.Payloads;
import io.vela.broker.replication.Remote;
import io.vela.broker.wire.Budget;
import io.vela.broker.wire.FrameDecoder;
import io.vela.broker.wire.MessageBody;
import io.vela.broker.wire.ProtocolViolation;
import io.vela.broker.wire.Transport;
import io.vela.fuzz.Findings;
import io.vela.fuzz.Inputs;
import io.vela.fuzz.Target;
import io.vela.log.fleeting.NoColdTier;
import io.vela.log.tenure.LedgerIds;
import io.vela.log.topic.LogStore;
import io.vela.platform.Loop;
import io.vela.settings.Settings;
import io.vela.storage.ledger.LedgerStore;
import io.vela.storage.metadata.MetadataStore;
import io.vela.testkit.MemoryLedgerStore;
import io.vela.testkit.MemoryMetadataStore;
import io.vela.testkit.SimulatedPlatform;
import io.vela.testkit.Simulation;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.pulsar.common.api.proto.BaseCommand;
import org.apache.pulsar.common.api.proto.CompressionType;
import org.apache.pulsar.common.api.proto.MessageMetadata;

/**
 * One client of a new broker on stores in memory. The client may lose its connection. But no loop may throw, every
 * reply must parse, the next client must be served, and the broker must stop with all its buffers released.
 */
public final class FramesTarget implements Target {
    private enum Kind {
        CONVERSATION,
        STREAM,
        BATCH,
        /** With no broker behind the parsers, which is a thousand times quicker. */
        PARSERS
    }

    /** Small and odd, so that lengths and frames span reads. */
    private static final int STREAM_READ_BYTES = 23;

    private static final int MAX_FRAME_BYTES = 1 << 16;

    private static final Cluster CLUSTER = Cluster.plain("pulsar://127.0.0.1:1", "http://127.0.0.1:2");
    private static final Settings SETTINGS =
            Settings.of(Map.of("brokerDeduplicationEnabled", "true", "transactionCoordinatorEnabled", "true"));

    @Override
    public List<byte[]> validInputs() {
        List<byte[]> inputs = new ArrayList<>();
        Conversations.all().forEach(each -> inputs.add(Inputs.of(Kind.CONVERSATION.ordinal(), each)));
        byte[][] frames = Conversations.framesOf(Conversations.oneMessage("t")).toArray(byte[][]::new);
        inputs.add(Inputs.of(Kind.STREAM.ordinal(), ByteBufUtil.getBytes(Unpooled.wrappedBuffer(frames))));
        for (byte[] conversation : Conversations.all()) {
            for (byte[] frame : Conversations.framesOf(conversation)) {
                inputs.add(Inputs.of(Kind.PARSERS.ordinal(), frame));
            }
        }
        for (CompressionType compression : CompressionType.values()) {
            inputs.add(Inputs.of(Kind.BATCH.ordinal(), Conversations.batch(compression)));
        }
        return inputs;
    }

    @Override
    public boolean accepts(byte[] input) throws IOException {
        byte[] content = Inputs.content(input);
        return switch (Kind.values()[Inputs.kind(input, Kind.values().length)]) {
            case CONVERSATION -> serve(Conversations.framesOf(content), Integer.MAX_VALUE);
            case STREAM -> serve(List.of(content), STREAM_READ_BYTES);
            case PARSERS -> parse(content);
            case BATCH -> hasMetadata(Conversations.bodyOf(content)) && Payloads.open(Conversations.bodyOf(content));
        };
    }

    /** However the bytes are split into reads, the frames are the same. */
    private static boolean parse(byte[] stream) {
        List<byte[]> frames = framesIn(stream, Integer.MAX_VALUE);
        Findings.require(
                Arrays.deepEquals(
                        frames.toArray(), framesIn(stream, STREAM_READ_BYTES).toArray()),
                "The frames depend on the reads");
        boolean accepted = !frames.isEmpty();
        for (byte[] bytes : frames) {
            ByteBuf frame = Unpooled.wrappedBuffer(bytes);
            BaseCommand command = new BaseCommand();
            try {
                command.parseFrom(
                        frame.readSlice(frame.readInt()), ByteBuffer.wrap(bytes).getInt());
            } catch (RuntimeException | StackOverflowError costsTheConnection) {
                return false;
            }
            if (frame.isReadable()) {
                accepted &= hasMetadata(frame) && Payloads.open(frame);
            }
        }
        return accepted;
    }

    private static List<byte[]> framesIn(byte[] stream, int readBytes) {
        UnpooledByteBufAllocator allocator = new UnpooledByteBufAllocator(true, true);
        List<byte[]> frames = new ArrayList<>();
        FrameDecoder decoder = new FrameDecoder(
                allocator,
                MAX_FRAME_BYTES,
                new Budget(Long.MAX_VALUE),
                frame -> frames.add(ByteBufUtil.getBytes(frame)));
        try {
            for (int start = 0; start < stream.length; start += Math.min(readBytes, stream.length)) {
                decoder.decode(Unpooled.wrappedBuffer(stream, start, Math.min(readBytes, stream.length - start)));
            }
        } catch (ProtocolViolation costsTheConnection) { // The frames before it still count.
        } finally {
            decoder.release();
        }
        Findings.requireNoLeak(allocator);
        return frames;
    }

    private static boolean hasMetadata(ByteBuf body) {
        try {
            MessageBody.parse(body, new MessageMetadata());
            return true;
        } catch (RuntimeException costsTheConnection) {
            return false;
        }
    }

    private static boolean serve(List<byte[]> writes, int readBytes) throws IOException {
        UnpooledByteBufAllocator allocator = new UnpooledByteBufAllocator(true, true);
        try (Simulation simulation = new Simulation(1)) {
            SimulatedPlatform platform = simulation.newPlatform();
            MetadataStore metadata = new MemoryMetadataStore();
            LedgerStore ledgers = new MemoryLedgerStore(simulation);
            Catalog catalog = new Catalog(platform, metadata, SETTINGS);
            catalog.bootstrap(CLUSTER);
            catalog.foundCoordinators(1);
            LogStore logs = new LogStore(
                    platform, SETTINGS, ledgers, metadata, new LedgerIds(platform, metadata), new NoColdTier());
            Loop loop = platform.newLoop();
            Broker broker = new Broker(
                    platform,
                    allocator,
                    SETTINGS,
                    catalog,
                    logs,
                    List.of(loop),
                    Alone.at(CLUSTER),
                    Reach.HERE,
                    "fuzzed",
                    Optional.empty(),
                    Remote.Dialer.NONE);

            Client client = new Client(simulation, loop, allocator, broker);
            writes.forEach(bytes -> client.send(bytes, readBytes));
            simulation.advance(1000);
            boolean accepted = !client.closed && !client.replies.contains(BaseCommand.Type.SEND_ERROR);
            client.close();

            Client next = new Client(simulation, loop, allocator, broker);
            Conversations.framesOf(Conversations.oneMessage(
                            "persistent://public/default/next-" + Arrays.deepHashCode(writes.toArray())))
                    .forEach(bytes -> next.send(bytes, Integer.MAX_VALUE));
            Findings.require(
                    next.replies.contains(BaseCommand.Type.SEND_RECEIPT), "The next client got " + next.replies);
            next.close();

            platform.run(() -> {
                broker.close();
                logs.close();
            });
            simulation.runUntilIdle();
            Findings.requireNoLeak(allocator);
            return accepted;
        }
    }

    private static final class Client implements Transport {
        final List<BaseCommand.Type> replies = new ArrayList<>();
        boolean closed;
        private final Simulation simulation;
        private final Loop loop;
        private final ByteBufAllocator allocator;
        private final FrameDecoder decoder;
        private Receiver connection;

        Client(Simulation simulation, Loop loop, ByteBufAllocator allocator, Broker broker) {
            this.simulation = simulation;
            this.loop = loop;
            this.allocator = allocator;
            this.decoder = new FrameDecoder(allocator, Integer.MAX_VALUE, new Budget(Long.MAX_VALUE), this::onReply);
            loop.execute(() -> connection = broker.accept(this));
        }

        void send(byte[] bytes, int readBytes) {
            for (int start = 0; start < bytes.length && !closed; start += readBytes) {
                int length = Math.min(readBytes, bytes.length - start);
                ByteBuf read = allocator.directBuffer(length).writeBytes(bytes, start, length);
                loop.execute(() -> connection.onBytes(read));
                simulation.advance(10);
            }
        }

        private void onReply(ByteBuf frame) {
            BaseCommand reply = new BaseCommand();
            try {
                reply.parseFrom(ByteBufUtil.getBytes(frame.readSlice(frame.readInt())));
            } catch (RuntimeException e) {
                simulation.fail("A reply cannot be parsed", e);
            }
            replies.add(reply.getType());
        }

        @Override
        public Loop loop() {
            return loop;
        }

        @Override
        public String remoteAddress() {
            return "the fuzzer";
        }

        @Override
        public void write(List<ByteBuf> buffers, Runnable onDone) {
            for (ByteBuf buffer : buffers) {
                decoder.decode(buffer.duplicate());
                buffer.release();
            }
            onDone.run();
        }

        @Override
        public void setReading(boolean reading) {}

        @Override
        public void close() {
            if (!closed) {
                closed = true;
                loop.execute(() -> connection.onClosed());
            }
        }
    }
}
