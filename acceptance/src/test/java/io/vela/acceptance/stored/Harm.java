package io.vela.acceptance.stored;

import io.vela.acceptance.fixture.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** A kind of damage to a data folder: the files that it strikes, and how. */
enum Harm {
    FORMAT_FILE("FORMAT", Harm::flipAnywhere),
    STORE_FILE("ledgers/store", Harm::flipAnywhere),
    LEDGER_HEADER(Harm.LEDGERS, (file, random) -> flip(file, random, 0, 32)),
    LEDGER_GROUP(Harm.LEDGERS, Harm::flipAnywhere),
    LEDGER_INDEX(Harm.LEDGERS, (file, random) -> flipNearEnd(file, random, 300)),
    LEDGER_FOOTER(Harm.LEDGERS, (file, random) -> flipNearEnd(file, random, 32)),
    METADATA_FILE(Harm.DATABASE, Harm::flipAnywhere),
    METADATA_VALUE(Harm.DATABASE, (file, random) -> flipInRecord(file, random, "%")),
    STORE_MANIFEST(Harm.DATABASE, (file, random) -> flipInRecord(file, random, "local/manifest")),
    SEGMENT_BLOCK(Harm.SEGMENTS, (file, random) -> flip(file, random, 0, 64)),
    SEGMENT_FOOTER(Harm.SEGMENTS, (file, random) -> flipNearEnd(file, random, 150)),
    MANIFEST(".*\\.manifest", Harm::flipAnywhere),
    MANIFEST_PAGE(".*\\.page", Harm::flipAnywhere),
    CUT_FORMAT_FILE("FORMAT", Harm::cut),
    CUT_STORE_FILE("ledgers/store", Harm::cut),
    CUT_LEDGER_FILE(Harm.LEDGERS, Harm::cut),
    CUT_METADATA_FILE(Harm.DATABASE, Harm::cut),
    CUT_SEGMENT(Harm.SEGMENTS, Harm::cut),
    CUT_MANIFEST(".*\\.manifest", Harm::cut),
    CUT_MANIFEST_PAGE(".*\\.page", Harm::cut),
    CRASHED_LEDGER_FILE(Harm.LEDGERS, Harm::flipAnywhere),
    CRASHED_METADATA_JOURNAL(Harm.DATABASE + "-wal", Harm::flipAnywhere);

    static final String DATABASE = "metadata/vela.db";
    private static final String LEDGERS = "ledgers/.*\\.log";
    private static final String SEGMENTS = ".*\\.segment";

    private interface Blow {
        void strike(Path file, Random random) throws IOException, SQLException;
    }

    private final String files;

    @SuppressWarnings("ImmutableEnumChecker")
    private final Blow blow;

    Harm(String files, Blow blow) {
        this.files = files;
        this.blow = blow;
    }

    boolean followsACrash() {
        return name().startsWith("CRASHED");
    }

    /** Only a restore reads these. */
    boolean strikesManifests() {
        return files.endsWith("manifest") || files.endsWith("page");
    }

    /** Returns the file that it struck, from the folder. */
    Path strike(Path folder, Random random) throws IOException, SQLException {
        List<Path> candidates = Folders.files(folder).stream()
                .map(file -> folder.relativize(file.toPath()))
                .filter(file -> file.toString().matches(files))
                .sorted()
                .toList();
        Path victim = candidates.get(random.nextInt(candidates.size()));
        blow.strike(folder.resolve(victim), random);
        return victim;
    }

    /** Puts back the records that have not been written since. */
    static void mendRecords(Path database, Path intact) throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + database);
                PreparedStatement attach = connection.prepareStatement("ATTACH ? AS intact");
                Statement update = connection.createStatement()) {
            attach.setString(1, intact.toString());
            attach.execute();
            update.execute(
                    "UPDATE main.records AS r SET value = i.value FROM intact.records AS i WHERE (r.parent, r.name, r.version) = (i.parent, i.name, i.version)");
        }
    }

    private static void flipAnywhere(Path file, Random random) throws IOException {
        flip(file, random, 0, Files.size(file));
    }

    private static void flipNearEnd(Path file, Random random, int bytes) throws IOException {
        flip(file, random, Math.max(0, Files.size(file) - bytes), Files.size(file));
    }

    /** It spares zeros, since most of those are padding. */
    private static void flip(Path file, Random random, long from, long to) throws IOException {
        byte[] content = Files.readAllBytes(file);
        int[] positions = IntStream.range((int) from, (int) to)
                .filter(position -> content[position] != 0)
                .toArray();
        content[positions[random.nextInt(positions.length)]] ^= (byte) (1 << random.nextInt(Byte.SIZE));
        Files.write(file, content);
    }

    private static void flipInRecord(Path database, Random random, String keyPattern) throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + database);
                PreparedStatement select = connection.prepareStatement(
                        "SELECT rowid, value FROM records WHERE parent || '/' || name LIKE ? AND length(value) > 0 ORDER BY (rowid * ?) % 1009");
                PreparedStatement update =
                        connection.prepareStatement("UPDATE records SET value = ? WHERE rowid = ?")) {
            select.setString(1, keyPattern);
            select.setInt(2, random.nextInt(1, 1009));
            try (ResultSet row = select.executeQuery()) {
                if (!row.next()) {
                    throw new SQLException("No record is like " + keyPattern);
                }
                byte[] value = row.getBytes(2);
                value[random.nextInt(value.length)] ^= (byte) (1 << random.nextInt(Byte.SIZE));
                update.setBytes(1, value);
                update.setLong(2, row.getLong(1));
            }
            update.execute();
        }
    }

    private static void cut(Path file, Random random) throws IOException {
        byte[] content = Files.readAllBytes(file);
        Files.write(file, Arrays.copyOf(content, random.nextInt(content.length)));
    }
}
