package io.vela.simulator.bank;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.Unpooled;
import io.vela.broker.archive.Outcome;
import io.vela.broker.archive.RestoreJob;
import io.vela.broker.naming.NamespaceName;
import io.vela.broker.naming.TopicName;
import io.vela.broker.refusal.Refusal;
import io.vela.log.entry.Position;
import io.vela.simulator.model.Book;
import io.vela.simulator.model.Posting;
import io.vela.simulator.server.Route;
import io.vela.simulator.server.Server;
import io.vela.simulator.server.Spare;
import io.vela.simulator.server.Trace;
import io.vela.testkit.Simulation;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.pulsar.common.protocol.Commands;

/** One server, on the simulated disk. */
public final class LoneSite implements Site {
    private final Simulation simulation;
    private final Server server;
    private final int coordinators;

    public LoneSite(Simulation simulation, Trace trace) {
        this.simulation = simulation;
        this.coordinators = simulation.random().nextInt(1, 4);
        this.server = new Server(
                simulation,
                trace,
                Map.of(
                        "transactionCoordinatorEnabled", "true",
                        "transactionCoordinators", Integer.toString(coordinators),
                        "ttlDurationDefaultInSeconds", "0"));
        server.start();
    }

    @Override
    public Route route() {
        return server;
    }

    @Override
    public boolean isAlone() {
        return true;
    }

    @Override
    public int coordinators() {
        return coordinators;
    }

    @Override
    public NamespaceName namespace(boolean keepsAll) {
        return Server.namespace(keepsAll);
    }

    @Override
    public void attempt(String what, Request request, Consumer<Boolean> onEnd) {
        server.attempt(what, process -> request.run(process.controls()), onEnd);
    }

    @Override
    public void misbehave(TopicName topic) {
        SplittableRandom random = simulation.random();
        switch (random.nextInt(20)) {
            case 0, 1, 2, 3 -> server.crash(random.nextInt(4) > 0);
            case 4 -> server.stopCleanly(true);
            case 5, 6 -> server.stores().spoilMetadata();
            case 7, 8 -> server.stores().spoilDisk();
            case 9 -> server.stores().spoilBucket();
            case 10 -> server.stallSockets(random.nextInt(1, 300));
            case 11 -> server.stores().hangAnyOperation();
            default -> server.recover();
        }
    }

    @Override
    public void recover() {
        server.recover();
    }

    @Override
    public void crashAll() {
        server.crash(true);
    }

    @Override
    public void rehearseDisaster(List<Book> books) throws IOException {
        try (Spare spare = server.newSpare()) {
            if (spare.keys().isEmpty()) {
                return;
            }
            RestoreJob.Status status = spare.restore(
                    books.stream().map(book -> TopicName.parse(book.name())).toList(),
                    simulation.random().nextBoolean());
            assertThat(status.error()).isEmpty();
            assertThat(status.outcomes()).allMatch(outcome -> outcome.state() == Outcome.State.RESTORED);
            for (Book book : books) {
                checkRestored(spare, book);
            }
        }
    }

    @Override
    public void stop() {
        simulation.runUntil(() -> server.unfinished().isEmpty());
        server.stopCleanly(false);
        simulation.runUntil(() -> server.unfinished().isEmpty());
    }

    private static void checkRestored(Spare spare, Book book) throws IOException {
        TopicName topic = TopicName.parse(book.name());
        Set<Long> ledgers = spare.rootOf(topic).stream()
                .flatMap(root -> root.ledgers().stream())
                .map(ledger -> ledger.summary().id())
                .collect(Collectors.toSet());
        for (Posting posting : book.placed()) {
            Position id = posting.position();
            if (ledgers.contains(id.ledgerId())) {
                try {
                    byte[] body = spare.bodyAt(topic, id);
                    book.onShown("a restored server", Commands.parseMessageMetadata(Unpooled.wrappedBuffer(body)), id);
                } catch (Refusal refusal) {
                    assertThat(refusal.kind()).isEqualTo(Refusal.Kind.NOT_FOUND);
                    book.onPassed(
                            "a restored server",
                            new Position(id.ledgerId(), id.entryId() - 1),
                            new Position(id.ledgerId(), id.entryId() + 1));
                }
            }
        }
    }
}
