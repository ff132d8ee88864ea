package io.vela.simulator.bank;

import io.vela.broker.control.StoredEntry;
import io.vela.broker.control.TransactionControl;
import io.vela.broker.naming.CoordinatorNames;
import io.vela.broker.naming.TopicName;
import io.vela.log.entry.Position;
import io.vela.simulator.client.Accountant;
import io.vela.simulator.client.Auditor;
import io.vela.simulator.client.Inlet;
import io.vela.simulator.client.OrderDesk;
import io.vela.simulator.client.Poster;
import io.vela.simulator.model.Book;
import io.vela.simulator.model.Deal;
import io.vela.simulator.model.Violation;
import io.vela.simulator.model.WallClock;
import io.vela.simulator.server.Controls;
import io.vela.simulator.server.Milestone;
import io.vela.simulator.server.Trace;
import io.vela.testkit.Simulation;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import org.apache.pulsar.common.protocol.Commands;

/** One seed's run of the bank: transfers under faults, and then a calm in which the books have to come right. */
public final class BankScenario {
    private static final int ACTIVITIES = 250;
    private static final long RECOVERY_MS = 180_000;
    private static final int POLL_MS = 50;

    private final Simulation simulation;
    private final SplittableRandom random;
    private final Trace trace;
    private final WallClock clock;
    private final Site site;
    private final Bank bank;
    private final List<Runnable> tickets = new ArrayList<>();
    private final List<String> openRequests = new ArrayList<>();

    public BankScenario(Simulation simulation, Trace trace, Site site) {
        this.simulation = simulation;
        this.random = simulation.random();
        this.trace = trace;
        this.clock = new WallClock(simulation);
        this.site = site;
        this.bank = new Bank(simulation, trace, site);
    }

    /** Returns how many transactions have committed. */
    public long run() throws IOException {
        settle();
        chooseActivities();
        for (int i = 0; i < ACTIVITIES; i++) {
            bank.anyOf(tickets).run();
            // Counted in turns, so that the next activity can fall between any two steps of a server.
            long until = simulation.turns() + random.nextInt(120);
            simulation.runUntil(() -> simulation.turns() >= until, random.nextInt(2 * POLL_MS));
        }

        noteOutcomes();
        trace.onFaultsStopped();
        site.recover();
        site.rehearseDisaster(bank.books);
        bank.library.startDraining();
        // A clock that was set back has put off the timeouts.
        clock.advanceTo(clock.highestSince(0));
        bank.books.forEach(book -> clock.advanceTo(book.lastDeliveryTimeMs()));
        simulation.advance(1000);
        settle();

        trace.log("---", "no transaction may hold back what comes now");
        bank.posters.forEach(Poster::postPlainly);
        settle();
        endWithAbortedEntries();
        requireNoBacklogs();
        requireNothingOpen();
        if (random.nextBoolean()) {
            for (Book book : bank.books) {
                insist("compact " + book.name(), controls -> compact(controls, book));
                site.attempt(
                        "offload " + book.name(),
                        controls -> controls.topics().offload(nameOf(book), Position.LATEST),
                        done -> {});
            }
            settle();
        }

        trace.log("---", "messages and outcomes must outlast a crash");
        site.crashAll();
        simulation.advance(POLL_MS);
        clock.shift(Transfer.LONGEST_TIMEOUT_MS);
        for (Deal deal : bank.deals.all()) {
            bank.links.get((int) deal.id().coordinator()).end(deal, true, () -> {});
        }
        for (Book book : bank.books) {
            bank.startAuditor(book, false);
            bank.startAuditor(book, true);
        }
        settle();
        requireNoBacklogs();
        bank.books.forEach(Book::checkInHindsight);
        site.stop();
        noteOutcomes();
        return bank.deals.all().stream().filter(Deal::isCommitted).count();
    }

    /** Each seed leaves some out and stresses others. */
    private void chooseActivities() {
        always(30, bank::placeOrders);
        always(70, () -> bank.anyOf(bank.tellers).work());
        always(
                25,
                () -> bank.consumers().stream()
                        .filter(any -> random.nextBoolean())
                        .forEach(Inlet::keepFlowing));
        always(random.nextInt(5, 25), () -> site.misbehave(anyTopicOrCoordinator()));
        often(8, () -> bank.anyOf(bank.posters).postPlainly());
        surely(4, () -> bank.startAuditor(bank.anyOf(bank.books), random.nextInt(3) == 0));
        often(3, () -> bank.auditors.forEach(Auditor::askForEnd));
        often(2, () -> bank.anyOf(bank.accountants).seekBack());
        often(3, () -> bank.anyOf(bank.producersAndConsumers()).closeFor(random.nextInt(500)));
        often(3, bank.library::dropAnyConnection);
        often(5, () -> simulation.advance(random.nextInt(random.nextInt(6) == 0 ? 15_000 : 2000)));
        often(1, () -> clock.shift(random.nextLong(-120_000, 300_000)));
        often(4, () -> {
            TopicName topic = anyTopicOrCoordinator();
            site.attempt("unload " + topic, controls -> controls.topics().unload(topic), done -> {});
        });
        surely(
                6,
                () -> operate("offload", (controls, book) -> controls.topics().offload(nameOf(book), Position.LATEST)));
        often(3, () -> operate("trim", (controls, book) -> controls.topics().trim(nameOf(book))));
        surely(4, () -> operate("compact", this::compact));
        often(3, () -> operate("examine", this::examine));
        often(1, this::abortLatest);
    }

    private interface Operation {
        void run(Controls controls, Book book) throws IOException;
    }

    private void operate(String what, Operation operation) {
        Book book = bank.anyOf(bank.books);
        site.attempt(what + " " + book.name(), controls -> operation.run(controls, book), done -> {});
    }

    private void compact(Controls controls, Book book) throws IOException {
        boolean hasMessages = book.owed().findAny().isPresent();
        controls.compact(nameOf(book));
        if (hasMessages) {
            trace.milestones().reach(Milestone.COMPACTION);
        }
    }

    private void noteOutcomes() {
        if (bank.deals.all().stream().anyMatch(Deal::isCommitted)) {
            trace.milestones().reach(Milestone.COMMIT);
        }
        if (bank.deals.all().stream().anyMatch(Deal::isSeenAborted)) {
            trace.milestones().reach(Milestone.ABORT);
        }
    }

    private void examine(Controls controls, Book book) throws IOException {
        StoredEntry entry = book.placed().isEmpty() || random.nextBoolean()
                ? controls.messages().examine(nameOf(book), random.nextBoolean(), random.nextInt(1, 4))
                : controls.messages()
                        .entry(nameOf(book), bank.anyOf(book.placed()).position());
        book.onShown("an operator", Commands.parseMessageMetadata(entry.body()), entry.position());
    }

    private void abortLatest() {
        List<Deal> deals = bank.deals.all();
        if (!deals.isEmpty()) {
            Deal deal = deals.get(deals.size() - 1);
            site.attempt(
                    "abort " + deal,
                    controls -> {
                        controls.transactions()
                                .abort(
                                        CoordinatorNames.of(deal.id().coordinator()),
                                        deal.id().sequence());
                        deal.onOutcome(false, "An operator's abort succeeds");
                    },
                    done -> {});
        }
    }

    /** So that whoever reads to the last message id would wait for ever, if that were the id of the last entry. */
    private void endWithAbortedEntries() {
        Transfer transfer = new Transfer(bank, Transfer.Plan.ABORT);
        bank.posters.forEach(transfer::sending);
        transfer.start(deal -> {});
        settle();
    }

    private void requireNoBacklogs() {
        for (Book book : bank.books) {
            String subscription = book.equals(bank.input) ? OrderDesk.SUBSCRIPTION : Accountant.SUBSCRIPTION;
            insist(
                    "show no backlog on " + book.name(),
                    controls -> controls.requireNoBacklog(nameOf(book), subscription));
        }
        settle();
    }

    private void requireNothingOpen() {
        insist("show that no transaction is open", controls -> {
            TransactionControl transactions = controls.transactions();
            long open = transactions.pendingAckStats(nameOf(bank.input), OrderDesk.SUBSCRIPTION).ongoingTxnSize;
            for (Book book : bank.books) {
                open += transactions.bufferStats(nameOf(book)).ongoingTxnSize;
            }
            for (int id = 0; id < site.coordinators(); id++) {
                open += transactions.coordinatorStats(CoordinatorNames.of(id)).ongoingTxnSize;
            }
            if (open > 0) {
                throw new IOException(open + " are open");
            }
        });
        settle();
    }

    private void insist(String what, Site.Request request) {
        openRequests.add(what);
        site.attempt(
                what,
                request,
                succeeded -> simulation.later(succeeded ? 0 : 10 * POLL_MS, () -> {
                    openRequests.remove(what);
                    if (!succeeded) {
                        insist(what, request);
                    }
                }));
    }

    /** Has the clients work until nobody waits for anything. */
    private void settle() {
        long deadlineMs = simulation.elapsedMs() + RECOVERY_MS;
        for (int pauseMs = POLL_MS; ; pauseMs += 2) {
            Optional<String> waiting =
                    bank.unfinished().or(() -> openRequests.stream().findFirst().map(what -> "No broker will " + what));
            if (waiting.isEmpty()) {
                return;
            }
            if (simulation.elapsedMs() > deadlineMs) {
                throw new Violation("Long after the last fault: " + waiting.get());
            }
            bank.consumers().forEach(Inlet::keepFlowing);
            bank.tellers.forEach(Teller::work);
            simulation.advance(pauseMs);
        }
    }

    private TopicName anyTopicOrCoordinator() {
        return random.nextInt(3) == 0
                ? CoordinatorNames.of(random.nextInt(site.coordinators()))
                : nameOf(bank.anyOf(bank.books));
    }

    private static TopicName nameOf(Book book) {
        return TopicName.parse(book.name());
    }

    private void always(int weight, Runnable activity) {
        tickets.addAll(Collections.nCopies(weight, activity));
    }

    private void surely(int weight, Runnable activity) {
        always(weight * bank.anyOf(List.of(1, 1, 3)), activity);
    }

    private void often(int weight, Runnable activity) {
        always(weight * bank.anyOf(List.of(0, 1, 1, 1, 3)), activity);
    }
}
