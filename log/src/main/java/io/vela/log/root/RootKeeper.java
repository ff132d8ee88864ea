package io.vela.log.root;

import io.vela.log.LogName;
import io.vela.log.root.LedgerPages.Page;
import io.vela.platform.Failures;
import io.vela.platform.Job;
import io.vela.platform.Platform;
import io.vela.platform.Turnstile;
import io.vela.platform.format.DamagedDataException;
import io.vela.storage.ledger.FencedException;
import io.vela.storage.metadata.MetadataStore;
import io.vela.storage.metadata.MetadataStore.Stored;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One owner's hold on a topic's root record. Workers change the root through it, one compare-and-set at a time. Once a
 * change meets another owner's, or its outcome cannot be learnt, the hold is lost for good and the topic has to be
 * loaded again.
 */
public final class RootKeeper {
    private static final Logger LOG = LoggerFactory.getLogger(RootKeeper.class);
    private static final int ATTEMPTS = 5;
    private static final long FIRST_PAUSE_MS = 20;
    private static final long TURN_TIMEOUT_MS = 60_000;

    /** Called on the worker that made the change, in the order of the changes. */
    public interface Listener {
        void onChanged(Root root);

        void onLost(IOException cause);
    }

    private final Platform platform;
    private final MetadataStore metadata;
    private final LogName name;
    private final LedgerPages pageStore;
    private final Turnstile turnstile;

    private volatile Root root;
    private volatile @Nullable IOException lost;
    private volatile @Nullable Listener listener;
    private List<Page> pages = List.of();
    private long version;

    private RootKeeper(Platform platform, MetadataStore metadata, LogName name, Root root, long version) {
        this.platform = platform;
        this.metadata = metadata;
        this.name = name;
        this.pageStore = new LedgerPages(metadata, name.rootKey(), root.incarnation());
        this.turnstile = new Turnstile(platform);
        this.root = root;
        this.version = version;
    }

    /** @throws FencedException if the topic exists */
    public static RootKeeper create(Platform platform, MetadataStore metadata, LogName name, Root root)
            throws IOException {
        RootKeeper keeper = new RootKeeper(platform, metadata, name, root, MetadataStore.ABSENT);
        keeper.update(unchanged -> {});
        return keeper;
    }

    /** Becomes the topic's owner by raising its epoch, after which no earlier owner can change the root. */
    public static Optional<RootKeeper> takeOver(Platform platform, MetadataStore metadata, LogName name)
            throws IOException {
        return takeOver(platform, metadata, name, any -> true);
    }

    /**
     * As {@link #takeOver}, for an owner that has let go and still acts on what it knew.
     *
     * @throws FencedException if the topic has had another owner since the root was {@code held}
     */
    public static Optional<RootKeeper> takeBack(Platform platform, MetadataStore metadata, LogName name, Root held)
            throws IOException {
        return takeOver(platform, metadata, name, held::hasOwnerOf);
    }

    private static Optional<RootKeeper> takeOver(
            Platform platform, MetadataStore metadata, LogName name, Predicate<Root> expected) throws IOException {
        Optional<RootKeeper> found = load(platform, metadata, name);
        if (found.isEmpty()) {
            return found;
        }
        if (!expected.test(found.get().root)) {
            throw new FencedException("Another owner has taken " + name + " over");
        }
        RootKeeper keeper = found.get();
        try {
            keeper.raiseEpoch();
            return found;
        } catch (FencedException overtaken) {
            // An owner that was closed may have had one last change under way. A rival would have raised the epoch.
            RootKeeper second = load(platform, metadata, name)
                    .filter(again -> again.root.hasOwnerOf(keeper.root))
                    .orElseThrow(() -> overtaken);
            second.raiseEpoch();
            return Optional.of(second);
        }
    }

    private void raiseEpoch() throws IOException {
        update(draft -> {
            draft.epoch++;
            // Should this owner die, nobody knows what it left undone.
            draft.nextDueMs = 0;
        });
        pageStore.deleteUnused(pages, root.epoch());
    }

    /** The root as it is stored, for someone who is not the owner. */
    public static Optional<Root> peek(Platform platform, MetadataStore metadata, LogName name) throws IOException {
        return load(platform, metadata, name).map(RootKeeper::current);
    }

    /** As {@link #peek}, at the cost of one read: the result lacks the ledgers that are in pages. */
    public static Optional<Root> peekHead(MetadataStore metadata, LogName name) throws IOException {
        Optional<Stored> stored = metadata.get(name.rootKey());
        return stored.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        RootRecord.decode(stored.get().value(), name.rootKey()).head());
    }

    private static Optional<RootKeeper> load(Platform platform, MetadataStore metadata, LogName name)
            throws IOException {
        long incompleteVersion = MetadataStore.ABSENT;
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            Optional<Stored> stored = metadata.get(name.rootKey());
            if (stored.isEmpty()) {
                return Optional.empty();
            }
            if (stored.get().version() == incompleteVersion) {
                throw new DamagedDataException(
                        "A page of the ledger list of " + name + " is missing from the metadata");
            }
            RootRecord record = RootRecord.decode(stored.get().value(), name.rootKey());
            RootKeeper keeper = new RootKeeper(
                    platform, metadata, name, record.head(), stored.get().version());
            Optional<List<Page>> pages = keeper.pageStore.read(record.pageIds());
            if (pages.isPresent()) {
                keeper.pages = pages.get();
                List<SealedLedger> paged = keeper.pages.stream()
                        .flatMap(page -> page.ledgers().stream())
                        .toList();
                keeper.root = record.head().changed(draft -> draft.ledgers.addAll(0, paged));
                return Optional.of(keeper);
            }
            incompleteVersion = stored.get().version();
        }
        throw new IOException("The root record of " + name + " keeps changing while it is read");
    }

    public LogName name() {
        return name;
    }

    /** The root as of the last change that is known to be stored. */
    public Root current() {
        return root;
    }

    public void listen(Listener newListener) {
        listener = newListener;
    }

    /** Applies a change to the latest root and stores the result. It blocks. If it throws, the change may be stored. */
    public Root update(Consumer<Root.Draft> change) throws IOException {
        return inTurn(() -> {
            Root next = root.changed(change);
            List<Page> oldPages = pages;
            try {
                store(next);
            } catch (IOException e) {
                lose(e);
                throw e;
            }
            root = next;
            Listener current = listener;
            if (current != null) {
                current.onChanged(next);
            }
            if (!new HashSet<>(ids(pages)).containsAll(ids(oldPages))) {
                deleteUnusedPages();
            }
            return next;
        });
    }

    /** Reads the record, and loses the hold if another owner has changed it. It blocks. */
    public void confirm() throws IOException {
        turnstile.pass(TURN_TIMEOUT_MS, "the root record of " + name, () -> {
            if (isHeld() && versionOf(metadata.get(name.rootKey())) != version) {
                lose(changedByAnother());
            }
            return true;
        });
    }

    /** Deletes the record with its pages, and ends this hold. The ledgers that it lists must be gone already. */
    public void remove() throws IOException {
        inTurn(() -> {
            lost = new FencedException(name + " was deleted");
            if (!pages.isEmpty()) {
                // A root that outlived one of its pages could never be loaded, not even to finish deleting it.
                store(root.changed(draft -> draft.ledgers.clear()));
            }
            pageStore.deleteUnused(List.of(), root.epoch());
            metadata.delete(name.rootKey(), version);
            return true;
        });
    }

    /** Ends this hold, so that work which is still running for it changes nothing. It does not block. */
    public void release() {
        lost = new FencedException(name + " was closed");
    }

    public boolean isHeld() {
        return lost == null;
    }

    private <T> T inTurn(Job<T> job) throws IOException {
        return turnstile.pass(TURN_TIMEOUT_MS, "the root record of " + name, () -> {
            IOException cause = lost;
            if (cause != null) {
                throw new FencedException(Failures.describe(cause));
            }
            return job.run();
        });
    }

    private void store(Root next) throws IOException {
        List<Page> nextPages = pageStore.paginate(next, pages);
        int paged = nextPages.stream().mapToInt(page -> page.ledgers().size()).sum();
        Root head = paged == 0
                ? next
                : next.changed(draft -> draft.ledgers.subList(0, paged).clear());
        version = put(new RootRecord(head, ids(nextPages), platform.randomLong()).encode());
        pages = nextPages;
    }

    /** Writes the record, and after a failure reads it back to learn whether the write took effect. */
    private long put(byte[] record) throws IOException {
        for (int attempt = 1; ; attempt++) {
            try {
                if (attempt > 1) {
                    Optional<Stored> found = metadata.get(name.rootKey());
                    // The write token makes these bytes unlike those of any other write.
                    if (found.isPresent() && Arrays.equals(found.get().value(), record)) {
                        return found.get().version();
                    }
                    if (versionOf(found) != version) {
                        throw changedByAnother();
                    }
                }
                return metadata.put(name.rootKey(), record, version);
            } catch (IOException e) {
                if (e instanceof FencedException || attempt == ATTEMPTS) {
                    throw e;
                }
                platform.sleep(FIRST_PAUSE_MS << (attempt - 1));
            }
        }
    }

    private static long versionOf(Optional<Stored> record) {
        return record.map(Stored::version).orElse(MetadataStore.ABSENT);
    }

    private FencedException changedByAnother() {
        return new FencedException("Another owner has changed the root record of " + name);
    }

    private void deleteUnusedPages() {
        try {
            pageStore.deleteUnused(pages, root.epoch());
        } catch (IOException e) {
            LOG.warn("Old ledger pages of {} stay until it is next loaded: {}", name, Failures.describe(e));
        }
    }

    private void lose(IOException cause) {
        lost = cause;
        Listener current = listener;
        if (current != null) {
            current.onLost(cause);
        }
    }

    private static List<Long> ids(List<Page> pages) {
        return pages.stream().map(Page::id).toList();
    }
}
