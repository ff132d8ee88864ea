package io.vela.log.manifest;

import io.vela.log.root.LedgerSummary;
import io.vela.log.root.ObjectName;
import io.vela.log.root.SealedLedger;
import io.vela.platform.format.DamagedDataException;
import io.vela.storage.object.NoSuchObjectException;
import io.vela.storage.object.ObjectStore;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a topic's manifest from a bucket, with no server, and even while its owner replaces it. */
public final class ManifestReader {
    private static final int ATTEMPTS = 10;

    /** A manifest, and the keys of its head and pages. */
    public record Stored(Manifest manifest, List<String> keys) {}

    private final ManifestFolder folder;

    public ManifestReader(ObjectStore store, ObjectName topicFolder) {
        this.folder = new ManifestFolder(store, topicFolder);
    }

    /** The manifest with the highest version. If that is damaged this fails, since an older one would hide messages. */
    public Optional<Manifest> readLatest() throws IOException {
        return readLatestStored().map(Stored::manifest);
    }

    /** As {@link #readLatest}. */
    public Optional<Stored> readLatestStored() throws IOException {
        return read(null);
    }

    /** As {@link #readLatest}, but nothing is read or returned if the latest is the {@code known} one. */
    public Optional<Manifest> readLatestUnless(@Nullable ObjectName known) throws IOException {
        return read(known).map(Stored::manifest);
    }

    private Optional<Stored> read(@Nullable ObjectName known) throws IOException {
        String incomplete = "";
        for (int attempt = 1; ; attempt++) {
            Optional<Map.Entry<String, Long>> latest = folder.list().descendingMap().entrySet().stream()
                    .filter(object -> ManifestNames.isHead(object.getKey()))
                    .findFirst();
            if (latest.isEmpty() || folder.objectOf(latest.get().getKey()).equals(known)) {
                return Optional.empty();
            }
            String name = latest.get().getKey();
            try {
                ManifestHead head = folder.readHead(name, latest.get().getValue());
                List<String> keys = Stream.concat(
                                Stream.of(name), head.pages().stream().map(ManifestPage::name))
                        .map(part -> folder.objectOf(part).key())
                        .toList();
                return Optional.of(new Stored(withPages(head), keys));
            } catch (NoSuchObjectException e) {
                if (name.equals(incomplete) || attempt == ATTEMPTS) {
                    throw e;
                }
                incomplete = name;
            }
        }
    }

    /** Whether this is the name of a manifest, as a key has it behind the topic's folder. */
    public static boolean isHead(String name) {
        return name.startsWith(ManifestNames.FOLDER)
                && ManifestNames.isHead(name.substring(ManifestNames.FOLDER.length()));
    }

    /** Checked page by page, so that a head which names one page many times fills no memory. */
    private void append(List<SealedLedger> more, List<SealedLedger> ledgers) throws DamagedDataException {
        for (SealedLedger ledger : more) {
            LedgerSummary next = ledger.summary();
            LedgerSummary last =
                    ledgers.isEmpty() ? null : ledgers.get(ledgers.size() - 1).summary();
            if (next.id() < 0
                    || next.firstOffset() < 0
                    || next.endOffset() < 0
                    || (last != null && (next.id() <= last.id() || next.firstOffset() < last.endOffset()))) {
                throw new DamagedDataException("The manifest in " + folder.objectOf("") + " is damaged: its ledger "
                        + next.id() + " is out of order");
            }
            ledgers.add(ledger);
        }
    }

    private Manifest withPages(ManifestHead head) throws IOException {
        List<SealedLedger> ledgers = new ArrayList<>();
        for (ManifestPage page : head.pages()) {
            append(folder.readPage(page), ledgers);
        }
        append(head.rest().ledgers(), ledgers);
        ledgers.replaceAll(ledger -> ManifestFolder.readdressed(ledger, ManifestFolder.THIS_BUCKET, folder.bucket()));
        if (ledgers.isEmpty() || ledgers.stream().anyMatch(ledger -> ledger.cold() == null)) {
            throw new DamagedDataException(
                    "The manifest in " + folder.objectOf("") + " is damaged: it lists no cold copy");
        }
        return head.rest().withLedgers(ledgers);
    }
}
