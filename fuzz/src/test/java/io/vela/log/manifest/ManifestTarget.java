package io.vela.log.manifest;

import io.vela.fuzz.Findings;
import io.vela.fuzz.Inputs;
import io.vela.fuzz.Target;
import io.vela.log.LogName;
import io.vela.log.root.ObjectName;
import io.vela.log.root.RootRecords;
import io.vela.log.root.SealedLedger;
import io.vela.log.state.TopicState;
import io.vela.storage.object.NoSuchObjectException;
import io.vela.testkit.MemoryObjectStore;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A manifest in a bucket, of which the input is the head or the page. */
public final class ManifestTarget implements Target {
    private static final int HEAD = 0;
    private static final int PAGE = 1;
    private static final ObjectName FOLDER = new ObjectName("b", "t/");
    private static final Manifest.Version VERSION = new Manifest.Version(3, 4);
    private static final String PAGE_NAME = ManifestNames.page(VERSION, 0);

    private final byte[] validPage = ManifestPage.encode(RootRecords.ledgers(0, 2));
    private final Map<String, byte[]> cursors = exportedCursors();

    @Override
    public List<byte[]> validInputs() {
        return List.of(
                Inputs.of(HEAD, head(validPage, RootRecords.ledgers(100, 2))),
                Inputs.of(HEAD, head(validPage, RootRecords.ledgers(Inputs.WIDE, 2))),
                Inputs.of(PAGE, validPage),
                Inputs.of(PAGE, ManifestPage.encode(RootRecords.ledgers(Inputs.WIDE, 3))));
    }

    @Override
    public boolean accepts(byte[] input) throws IOException {
        byte[] record = Inputs.record(input);
        boolean isPage = Inputs.kind(input, 2) == PAGE && record.length >= Integer.BYTES;
        MemoryObjectStore store = new MemoryObjectStore();
        ManifestFolder folder = new ManifestFolder(store, FOLDER);
        folder.put(PAGE_NAME, isPage ? record : validPage);
        folder.put(ManifestNames.head(VERSION), isPage ? head(record, List.of()) : record);
        try {
            return Findings.isUndamaged(() -> {
                Manifest manifest =
                        Findings.readTwice(store, ManifestTarget::read, ManifestTarget::write, ManifestTarget::factsOf);
                requireOrder(manifest.ledgers());
                TopicState.ofExported(CursorAttachments.in(manifest));
            });
        } catch (NoSuchObjectException namesAnotherPage) {
            return false;
        }
    }

    /** Readers bisect them. */
    private static void requireOrder(List<SealedLedger> ledgers) {
        long id = -1;
        long offset = 0;
        for (SealedLedger ledger : ledgers) {
            Findings.require(
                    ledger.summary().id() > id
                            && ledger.summary().firstOffset() >= offset
                            && ledger.summary().endOffset() >= offset,
                    "Ledgers are out of order");
            id = ledger.summary().id();
            offset = ledger.summary().endOffset();
        }
    }

    private static Manifest read(MemoryObjectStore store) throws IOException {
        return new ManifestReader(store, FOLDER).readLatest().orElseThrow();
    }

    private static MemoryObjectStore write(Manifest manifest) throws IOException {
        MemoryObjectStore store = new MemoryObjectStore();
        new ManifestWriter(store, FOLDER).write(manifest, null);
        return store;
    }

    private static List<Object> factsOf(Manifest manifest) {
        return List.of(
                manifest.cluster(),
                manifest.topic(),
                manifest.incarnation(),
                manifest.version(),
                manifest.writtenAtMs(),
                manifest.ledgerIdCeiling(),
                Manifest.digestOf(manifest.properties(), manifest.attachments()),
                manifest.ledgers());
    }

    private byte[] head(byte[] page, List<SealedLedger> rest) {
        Manifest manifest = new Manifest(
                "c",
                new LogName("persistent", "t", "n", "o"),
                "one",
                VERSION,
                5,
                2 * Inputs.WIDE,
                Map.of("k", "v"),
                cursors,
                new ArrayList<>(rest));
        return new ManifestHead(manifest, List.of(ManifestPage.of(PAGE_NAME, 1, page))).encode();
    }

    private static Map<String, byte[]> exportedCursors() {
        TopicState state = new TopicState();
        state.openCursor("s", 1, Map.of());
        return CursorAttachments.of(state.exportCursors());
    }
}
