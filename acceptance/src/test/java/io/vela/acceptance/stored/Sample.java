package io.vela.acceptance.stored;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/** The data folder, with its bucket in it, that {@link SampleWriter} got from release 0.1.0. */
final class Sample {
    static final String NAMESPACE = "acme/shop";

    /** The ids that the messages of {@code orders} were given, one to a line. */
    static final String IDS_FILE = "ids.txt";

    static final int ORDERS = 45;
    static final int COLD_ORDERS = 30;

    /** Each has a ledger, so that both the root and the manifest have pages. */
    static final int TICKS = 260;

    private Sample() {}

    /** With these, nothing in the sample expires. */
    static String[] settings() {
        return new String[] {
            "transactionCoordinatorEnabled=true",
            "transactionCoordinators=1",
            "transactionMaxTimeoutSeconds=100000d",
            "brokerDeduplicationProducerInactivityTimeoutMinutes=100000d",
            "brokerDeleteInactiveTopicsEnabled=false",
            "managedLedgerOffloadDeletionLagMs=0",
            "managedLedgerMinLedgerRolloverTimeMinutes=0",
            "managedLedgerMaxEntriesPerLedger=10"
        };
    }

    static String topic(String name) {
        return "persistent://" + NAMESPACE + "/" + name;
    }

    static InputStream open() {
        return requireNonNull(Sample.class.getResourceAsStream("/stored/0.1.0.zip"));
    }

    static void unpack(Path folder) throws IOException {
        try (ZipInputStream zip = new ZipInputStream(open())) {
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                Path file = folder.resolve(entry.getName());
                Files.createDirectories(file.getParent());
                Files.copy(zip, file);
            }
        }
    }
}
