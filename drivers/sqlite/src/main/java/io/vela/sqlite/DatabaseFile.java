package io.vela.sqlite;

import static java.util.Objects.requireNonNull;

import io.vela.platform.format.DamagedDataException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.jdbc4.JDBC4Connection;

/**
 * The file: how it is made, recognised and connected to.
 *
 * <pre>
 * application_id  "Vela"
 * user_version    the schema's version, 1
 * records         one row for each key, split at its last slash. A leased row holds the version that it was made with
 * versions        one row: the last version given to any key, so that none is given twice
 * </pre>
 *
 * All of that appears in one transaction, so a file whose making was cut short is merely empty.
 */
final class DatabaseFile {
    private static final int APPLICATION_ID = 0x56656C61;
    private static final int SCHEMA_VERSION = 1;
    private static final int BUSY_TIMEOUT_MS = 10_000;
    private static final int IDLE_JOURNAL_BYTES = 4 << 20;

    private final Path path;

    DatabaseFile(Path path) {
        this.path = path.toAbsolutePath();
    }

    /** Makes or checks the file, and returns the one connection that writes to it. */
    Connection openForWriting() throws IOException {
        Path folder = requireNonNull(path.getParent());
        createDurably(folder);
        refuseJournalWithoutDatabase();
        JournalCheck.run(journal());
        NativeLibrary.load(folder);
        Connection connection = connect();
        try {
            // Nothing is written before the file is known to be ours.
            boolean empty = checkIdentity(connection);
            checkStructure(connection);
            execute(
                    connection,
                    "PRAGMA synchronous = FULL",
                    "PRAGMA fullfsync = ON",
                    "PRAGMA journal_mode = WAL",
                    "PRAGMA journal_size_limit = " + IDLE_JOURNAL_BYTES);
            if (empty) {
                createSchema(connection);
            }
            execute(connection, "DELETE FROM records WHERE lease IS NOT NULL");
            sync(folder);
            return connection;
        } catch (SQLException e) {
            throw closeAfter(explain(e), connection);
        } catch (IOException e) {
            throw closeAfter(e, connection);
        }
    }

    Connection connect() throws IOException {
        Properties options = new Properties();
        options.setProperty("busy_timeout", Integer.toString(BUSY_TIMEOUT_MS));
        options.setProperty("jdbc.get_generated_keys", "false");
        // As a URI, so that a question mark in the path starts no options.
        String uri = path.toUri().toASCIIString();
        try {
            return new JDBC4Connection("jdbc:sqlite:" + uri, uri, options);
        } catch (SQLException e) {
            throw explain(e);
        }
    }

    IOException explain(SQLException failure) {
        int code = failure.getErrorCode();
        if (code == SQLiteErrorCode.SQLITE_CORRUPT.code || code == SQLiteErrorCode.SQLITE_NOTADB.code) {
            return new DamagedDataException(
                    this + " is damaged, or is not a database. Restore it from a backup: " + failure.getMessage(),
                    failure);
        }
        return new IOException(this + " cannot be used: " + failure.getMessage(), failure);
    }

    static IOException closeAfter(IOException failure, Connection connection) {
        try {
            connection.close();
        } catch (SQLException e) {
            failure.addSuppressed(e);
        }
        return failure;
    }

    static void execute(Connection connection, String... statements) throws SQLException {
        for (String sql : statements) {
            try (Statement statement = connection.createStatement()) {
                statement.execute(sql);
            }
        }
    }

    static long queryNumber(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(sql)) {
            if (!rows.next()) {
                throw new SQLException("No row for " + sql, null, SQLiteErrorCode.SQLITE_CORRUPT.code);
            }
            return rows.getLong(1);
        }
    }

    /** SQLite would delete such a journal and start afresh. */
    private void refuseJournalWithoutDatabase() throws IOException {
        Path journal = journal();
        if (hasContent(journal) && !hasContent(path)) {
            throw new DamagedDataException(
                    this + " is missing or empty, though its journal " + journal + " is not. Restore it from a backup");
        }
    }

    private Path journal() {
        return path.resolveSibling(path.getFileName() + "-wal");
    }

    /**
     * Values have checksums, but SQLite's pages have none, and a damaged key would pass for a deleted record. Each key is in
     * both the table and its index, which this compares.
     */
    private static void checkStructure(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet findings = statement.executeQuery("PRAGMA integrity_check(1)")) {
            String finding = findings.next() ? findings.getString(1) : "it cannot be checked";
            if (!finding.equals("ok")) {
                throw new SQLException(finding, null, SQLiteErrorCode.SQLITE_CORRUPT.code);
            }
        }
    }

    private static boolean hasContent(Path file) throws IOException {
        return Files.exists(file) && Files.size(file) > 0;
    }

    /** Returns whether the database is still empty. */
    private boolean checkIdentity(Connection connection) throws SQLException, DamagedDataException {
        long application = queryNumber(connection, "PRAGMA application_id");
        long version = queryNumber(connection, "PRAGMA user_version");
        if (application == 0 && version == 0 && queryNumber(connection, "SELECT count(*) FROM sqlite_schema") == 0) {
            return true;
        }
        if (application != APPLICATION_ID) {
            throw new DamagedDataException(this + " is another program's database. Choose another data folder");
        }
        if (version > SCHEMA_VERSION) {
            throw new DamagedDataException(this + " has schema version " + version + " and this release reads up to "
                    + SCHEMA_VERSION + ". Use the newer release that wrote it");
        }
        return false;
    }

    private static void createSchema(Connection connection) throws SQLException {
        execute(
                connection,
                "BEGIN IMMEDIATE",
                """
                CREATE TABLE records (
                    parent TEXT NOT NULL, name TEXT NOT NULL, version INTEGER NOT NULL, lease INTEGER,
                    value BLOB NOT NULL, PRIMARY KEY (parent, name)) STRICT""",
                "CREATE INDEX leased ON records (lease) WHERE lease IS NOT NULL",
                "CREATE TABLE versions (last INTEGER NOT NULL) STRICT",
                "INSERT INTO versions VALUES (0)",
                "PRAGMA application_id = " + APPLICATION_ID,
                "PRAGMA user_version = " + SCHEMA_VERSION,
                "COMMIT");
    }

    /** The parent is synced even if the folder exists: whoever made it may have been killed before doing that. */
    private static void createDurably(Path folder) throws IOException {
        Path parent = folder.getParent();
        if (parent == null) {
            return;
        }
        if (!Files.isDirectory(parent)) {
            createDurably(parent);
        }
        if (!Files.isDirectory(folder)) {
            Files.createDirectory(folder);
        }
        if (Files.isReadable(parent)) {
            sync(parent);
        }
    }

    private static void sync(Path folder) throws IOException {
        // Windows cannot open a folder, and has no need to.
        if (folder.getFileSystem().supportedFileAttributeViews().contains("posix")) {
            try (FileChannel channel = FileChannel.open(folder)) {
                channel.force(true);
            }
        }
    }

    @Override
    public String toString() {
        return "The metadata file " + path;
    }
}
