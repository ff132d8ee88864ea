package io.vela.sqlite;

import static io.vela.storage.metadata.MetadataStore.ABSENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.vela.platform.format.DamagedDataException;
import io.vela.storage.metadata.MetadataDriver;
import io.vela.storage.metadata.MetadataStore;
import io.vela.testkit.MetadataStoreContract;
import io.vela.testkit.SimulatedPlatform;
import io.vela.testkit.Simulation;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SqliteMetadataStoreTest extends MetadataStoreContract {
    private static final byte[] VALUE = {1};

    @TempDir
    Path temporary;

    private Path file() {
        return SqliteDriver.fileIn(temporary.resolve("odd ?mode=memory#%41'"));
    }

    @Override
    protected MetadataStore open() throws IOException {
        return SqliteMetadataStore.open(file());
    }

    @Test
    void isFoundByItsScheme() throws IOException {
        assertThat(MetadataDriver.forUrl("SQLite:")).isInstanceOf(SqliteDriver.class);
        assertThatThrownBy(() -> MetadataDriver.forUrl("zk:user:secret@host"))
                .hasMessageContainingAll("'zk'", "sqlite")
                .hasMessageNotContaining("secret");
    }

    @Test
    void syncsEveryCommitToAWriteAheadLog() throws Exception {
        try (Connection connection = new DatabaseFile(file()).openForWriting()) {
            assertThat(DatabaseFile.queryNumber(connection, "PRAGMA synchronous"))
                    .isEqualTo(2);
            assertThat(DatabaseFile.queryNumber(connection, "SELECT journal_mode = 'wal' FROM pragma_journal_mode"))
                    .isOne();
        }
    }

    @Test
    void writesThatWaitTogetherShareACommitAndNoReadWaitsForThem() throws Exception {
        try (Simulation simulation = new Simulation(1);
                MetadataStore store = SqliteMetadataStore.open(file(), simulation.newPlatform())) {
            long journalBefore = Files.size(journal());
            SimulatedPlatform callers = simulation.newPlatform();
            for (int i = 0; i < 100; i++) {
                String key = "p/" + i;
                callers.submit(() -> store.put(key, VALUE, ABSENT));
            }
            simulation.runUntilIdle();
            assertThat(store.allChildren("p")).hasSize(100);
            // A commit adds three pages to the journal: the table's, the index's and the last version's.
            assertThat((Files.size(journal()) - journalBefore) / (3 * 4096)).isLessThan(50);

            try (Connection writer = new DatabaseFile(file()).connect()) {
                DatabaseFile.execute(writer, "BEGIN IMMEDIATE", "DELETE FROM records");
                assertThat(store.get("p/1")).isPresent();
            }
        }
    }

    @Test
    void goesOnAfterAFailedTransaction() throws Exception {
        store().put("a", VALUE, ABSENT);
        alter("CREATE TRIGGER refuse BEFORE UPDATE ON versions BEGIN SELECT abs(-9223372036854775808); END");
        assertThatThrownBy(() -> store().put("b", VALUE, ABSENT))
                .isExactlyInstanceOf(IOException.class)
                .hasMessageContaining("vela.db");
        assertThat(store().get("b")).isEmpty();
        alter("DROP TRIGGER refuse");
        store().put("b", VALUE, ABSENT);
        assertThat(store().get("b")).isPresent();
    }

    @Test
    void refusesANewerSchema() throws Exception {
        open().close();
        alter("PRAGMA user_version = 2");
        assertRefusedAndUntouched("newer release");
    }

    @Test
    void refusesAnotherProgramsDatabase() throws Exception {
        open().close();
        Files.delete(file());
        alter("CREATE TABLE theirs (a)");
        assertRefusedAndUntouched("another program");
    }

    @Test
    void refusesWhatIsNoDatabase() throws IOException {
        Files.createDirectories(file().getParent());
        Files.writeString(file(), "not a database ".repeat(100));
        assertRefusedAndUntouched("not a database");
    }

    @Test
    void refusesATruncatedFile() throws IOException {
        store().put("a", new byte[100_000], ABSENT);
        closeStore();
        Files.write(file(), Arrays.copyOf(Files.readAllBytes(file()), 50_000));
        assertRefusedAndUntouched("damaged");
    }

    @Test
    void refusesAJournalWhoseDatabaseIsGone() throws IOException {
        Files.createDirectories(file().getParent());
        Files.write(file(), new byte[0]);
        Files.write(journal(), new byte[5000]);
        assertRefusedAndUntouched("its journal");
        assertThat(journal()).hasSize(5000);
    }

    @Test
    void reportsADamagedPage() throws IOException {
        store().put("a", VALUE, ABSENT);
        closeStore();
        byte[] content = Files.readAllBytes(file());
        Arrays.fill(content, 4096, 8192, (byte) 0x55);
        Files.write(file(), content);
        assertThatThrownBy(() -> store().get("a")).isInstanceOf(DamagedDataException.class);
    }

    @Test
    void finishesAFileWhoseMakingWasCutShort() throws Exception {
        open().close();
        Files.write(file(), new byte[0]);
        alter("PRAGMA journal_mode = WAL", "BEGIN", "CREATE TABLE records (a)");
        store().put("a", VALUE, ABSENT);
        assertThat(store().get("a")).isPresent();
    }

    @Test
    void saysThatItIsClosed() throws IOException {
        MetadataStore store = store();
        closeStore();
        assertThatThrownBy(() -> store.get("a")).hasMessageContaining("closed");
        assertThatThrownBy(() -> store.put("a", VALUE, ABSENT)).hasMessageContaining("closed");
    }

    @Test
    void refusesAFileWithADamagedKey() throws IOException {
        store().put("topics/orders", VALUE, ABSENT);
        closeStore();
        byte[] content = Files.readAllBytes(file());
        content[new String(content, StandardCharsets.ISO_8859_1).lastIndexOf("orders")] ^= 1;
        Files.write(file(), content);

        assertRefusedAndUntouched("damaged");
    }

    @Test
    void tellsDamageInAJournalFromATornLastCommit() throws IOException {
        for (int i = 0; i < 3; i++) {
            store().put("key-" + i, VALUE, ABSENT);
        }
        byte[] database = Files.readAllBytes(file());
        byte[] journal = Files.readAllBytes(journal());
        closeStore();

        for (int position : List.of(3, 17, 30, 33, 41, 50, 1000, 5000, journal.length - 1)) {
            byte[] damaged = journal.clone();
            damaged[position] ^= 1;
            Files.write(file(), database);
            Files.write(journal(), damaged);
            if (position < journal.length - 1) {
                assertRefusedAndUntouched("damaged at offset");
                assertThat(journal()).hasBinaryContent(damaged);
            }
        }
        assertThat(store().get("key-1")).isPresent();
        assertThat(store().get("key-2")).isEmpty();
    }

    private Path journal() {
        return file().resolveSibling("vela.db-wal");
    }

    private void alter(String... statements) throws IOException, SQLException {
        try (Connection connection = new DatabaseFile(file()).connect()) {
            DatabaseFile.execute(connection, statements);
        }
    }

    private void assertRefusedAndUntouched(String reason) throws IOException {
        byte[] before = Files.readAllBytes(file());
        assertThatThrownBy(this::open)
                .isInstanceOf(DamagedDataException.class)
                .hasMessageContainingAll(file().toString(), reason);
        assertThat(file()).hasBinaryContent(before);
    }
}
