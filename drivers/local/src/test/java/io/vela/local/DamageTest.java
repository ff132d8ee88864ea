package io.vela.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBufAllocator;
import io.vela.platform.Platform;
import io.vela.platform.SystemPlatform;
import io.vela.platform.format.DamagedDataException;
import io.vela.platform.format.StoredFormat;
import io.vela.settings.Settings;
import io.vela.storage.DriverContext;
import io.vela.storage.disk.SystemDisk;
import io.vela.storage.ledger.LedgerEntry;
import io.vela.storage.ledger.LedgerStore;
import io.vela.storage.ledger.LedgerWriter;
import io.vela.testkit.MemoryMetadataStore;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Spoils real files. */
class DamageTest {
    private static final int PAGE = GroupHeader.PAGE_BYTES;
    private static final String FIRST_FILE = "data-0000000001.0.log";

    private final Platform platform = new SystemPlatform();
    private MemoryMetadataStore metadata = new MemoryMetadataStore();
    private LedgerStore store;
    private long locator;

    @TempDir
    Path dataFolder;

    @AfterEach
    void close() throws IOException {
        store.close();
    }

    private LedgerStore open() throws IOException {
        DriverContext context =
                new DriverContext(platform, ByteBufAllocator.DEFAULT, Settings.of(Map.of()), dataFolder);
        store = LocalLedgerStore.open(context, metadata, new SystemDisk());
        return store;
    }

    private Path file(String name) {
        return dataFolder.resolve("ledgers").resolve(name);
    }

    /** Each entry is a group of one page, behind the page of the header. */
    private LedgerWriter write(int entries) throws IOException {
        LedgerWriter writer = open().create(Entries.DATA);
        locator = writer.locator();
        Entries.append(platform, writer, 0, entries, 1000);
        return writer;
    }

    private byte[] manifest() {
        return metadata.peek(Manifest.KEY).orElseThrow().value();
    }

    private void restoreManifest(byte[] manifest) throws IOException {
        metadata.put(
                Manifest.KEY,
                manifest,
                metadata.peek(Manifest.KEY).orElseThrow().version());
    }

    /** Leaves the file and the metadata as they are now, though the store is closed. */
    private void kill() throws IOException {
        byte[] content = Files.readAllBytes(file(FIRST_FILE));
        byte[] manifest = manifest();
        store.close();
        Files.write(file(FIRST_FILE), content);
        restoreManifest(manifest);
    }

    private void flip(String name, long offset) throws IOException {
        byte[] content = Files.readAllBytes(file(name));
        content[(int) offset] ^= 0x10;
        Files.write(file(name), content);
    }

    private void cut(long size) throws IOException {
        Files.write(file(FIRST_FILE), Arrays.copyOf(Files.readAllBytes(file(FIRST_FILE)), (int) size));
    }

    private void assertRefusesToStart(String cause) throws IOException {
        Map<String, Long> before = sizes();
        assertThatThrownBy(this::open).isInstanceOf(DamagedDataException.class).hasMessageContaining(cause);
        assertThat(sizes()).isEqualTo(before);
    }

    private Map<String, Long> sizes() throws IOException {
        Map<String, Long> sizes = new TreeMap<>();
        for (String name : new SystemDisk().list(file(""))) {
            sizes.put(name, Files.size(file(name)));
        }
        return sizes;
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 26, 45, 500})
    void aBadLastGroupIsSetAside(int offsetInGroup) throws IOException {
        write(3);
        kill();
        flip(FIRST_FILE, 3L * PAGE + offsetInGroup);
        byte[] content = Files.readAllBytes(file(FIRST_FILE));
        byte[] torn = Arrays.copyOfRange(content, 3 * PAGE, content.length);

        assertThat(open().seal(locator).entries()).isEqualTo(2);
        Entries.check(platform, store, locator, 0, 2);
        assertThat(file(FIRST_FILE + ".torn")).hasBinaryContent(torn);
    }

    @Test
    void zerosBehindTheLastGroupAreNoTornWrite() throws IOException {
        write(3);
        kill();
        assertThat(Files.size(file(FIRST_FILE))).isGreaterThan(4L * PAGE);

        assertThat(open().seal(locator).entries()).isEqualTo(3);
        assertThat(file(FIRST_FILE + ".torn")).doesNotExist();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 26, 45, 500})
    void aBadGroupBeforeAGoodOneStopsStartUpUntilTheFileIsCut(int offsetInGroup) throws IOException {
        write(3);
        kill();
        flip(FIRST_FILE, 2L * PAGE + offsetInGroup);
        assertRefusesToStart(FIRST_FILE + " is damaged at offset " + 2 * PAGE);

        cut(2L * PAGE);
        assertThat(open().seal(locator).entries()).isEqualTo(1);
    }

    @Test
    void aTornPayloadThatHoldsGroupsOfItsOwnFileIsStillATornWrite() throws IOException {
        LedgerWriter writer = write(3);
        byte[] groups = Files.readAllBytes(file(FIRST_FILE));
        int toNextPage = PAGE - GroupHeader.BYTES - RunFormat.HEADER_BYTES - Integer.BYTES;
        byte[] payload = ByteBuffer.allocate(toNextPage + groups.length)
                .position(toNextPage)
                .put(groups)
                .array();
        platform.await(writer.append(List.of(LedgerEntry.of(payload))), 60_000, "an append");
        kill();
        flip(FIRST_FILE, 4L * PAGE);

        assertThat(open().seal(locator).entries()).isEqualTo(3);
    }

    @Test
    void aFlippedBitInASealedFileSpoilsOnlyItsOwnEntry() throws IOException {
        write(3);
        store.close();
        flip(FIRST_FILE, 2L * PAGE + 500);
        open();

        assertThatThrownBy(() -> Entries.check(platform, store, locator, 1, 1))
                .isInstanceOf(DamagedDataException.class)
                .hasMessageContaining(FIRST_FILE + " is damaged at offset " + (2 * PAGE + GroupHeader.BYTES));
        Entries.check(platform, store, locator, 0, 1);
        Entries.check(platform, store, locator, 2, 1);
    }

    @Test
    void damageToAnyByteOfAFooterIsReportedAndNeverShortensALedger() throws IOException {
        write(2);
        store.close();
        for (long offset = 3L * PAGE; offset < Files.size(file(FIRST_FILE)); offset++) {
            flip(FIRST_FILE, offset);
            assertThatThrownBy(() -> open().seal(locator))
                    .isInstanceOf(DamagedDataException.class)
                    .hasMessageContaining(FIRST_FILE);
            store.close();
            flip(FIRST_FILE, offset);
        }
        cut(2L * PAGE);
        assertThatThrownBy(() -> open().seal(locator)).isInstanceOf(DamagedDataException.class);
    }

    @Test
    void aSealedLedgerThatLostItsLastGroupSaysSo() throws IOException {
        write(2);
        store.seal(locator);
        kill();
        cut(2L * PAGE);
        open();

        assertThatThrownBy(() -> Entries.check(platform, store, locator, 0, 2))
                .hasMessageContaining("has lost entry 1");
    }

    @Test
    void dataWithoutItsMetadataStopsStartUp() throws IOException {
        write(1);
        store.close();
        metadata = new MemoryMetadataStore();

        assertRefusesToStart("the metadata store has no record of them");
        assertThat(metadata.keys()).isEmpty();
    }

    @Test
    void metadataFromAnOlderBackupStopsStartUp() throws IOException {
        write(1);
        store.close();
        byte[] backup = manifest();
        write(1);
        store.close();
        restoreManifest(backup);

        assertRefusesToStart("data-0000000002.0.log is newer than the metadata store");
    }

    @Test
    void metadataThatLacksALaterLedgerOfTheSameFileStopsStartUp() throws IOException {
        write(1);
        store.delete(store.create(Entries.DATA).locator());
        MemoryMetadataStore backup = new MemoryMetadataStore();
        for (String key : metadata.keys()) {
            backup.put(key, metadata.peek(key).orElseThrow().value(), MemoryMetadataStore.ABSENT);
        }
        Entries.append(platform, store.create(Entries.DATA), 0, 1, 1000);
        store.close();
        metadata = backup;
        byte[] manifest = manifest();

        assertRefusesToStart("is newer than the metadata store");
        assertThat(manifest()).isEqualTo(manifest);
    }

    @Test
    void aFolderWhoseFilesWereAllCollectedStillNeedsItsMetadata() throws IOException {
        write(1);
        store.close();
        Files.delete(file(FIRST_FILE));
        metadata = new MemoryMetadataStore();

        assertRefusesToStart("the metadata store has no record of them");
    }

    @Test
    void metadataOfAnotherServerStopsStartUp(@TempDir Path otherFolder) throws IOException {
        write(1);
        store.close();
        Path first = dataFolder;
        dataFolder = otherFolder;
        metadata = new MemoryMetadataStore();
        open().close();
        dataFolder = first;

        assertRefusesToStart("from different servers");
    }

    @ParameterizedTest
    @ValueSource(strings = {FIRST_FILE, "store"})
    void aMissingFileStopsStartUp(String name) throws IOException {
        write(1);
        store.close();
        Files.delete(file(name));

        assertRefusesToStart(name + " is missing");
    }

    @Test
    void aFolderOfANewerFormatIsRefused() throws IOException {
        write(1);
        store.close();
        Files.write(file("store"), new StoredFormat("VLST", 2).encode(sections -> {}));

        assertRefusesToStart("format version 2");
    }
}
