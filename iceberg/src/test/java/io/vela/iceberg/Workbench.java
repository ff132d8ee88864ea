package io.vela.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vela.broker.catalog.Catalog;
import io.vela.broker.catalog.Cluster;
import io.vela.broker.control.ScanControl;
import io.vela.broker.naming.TopicName;
import io.vela.broker.policy.CompatibilityStrategy;
import io.vela.broker.policy.PolicyCatalog;
import io.vela.broker.schema.SchemaDefinition;
import io.vela.broker.schema.SchemaKind;
import io.vela.broker.schema.SchemaRegistry;
import io.vela.broker.wire.MessageBody;
import io.vela.log.entry.Entry;
import io.vela.log.entry.EntryHeader;
import io.vela.log.entry.Position;
import io.vela.log.scan.Extent;
import io.vela.log.scan.ScanRequest;
import io.vela.log.scan.Stretch;
import io.vela.platform.Action;
import io.vela.platform.Platform;
import io.vela.platform.SystemPlatform;
import io.vela.settings.Settings;
import io.vela.sql.decode.TableShape;
import io.vela.sql.table.TopicTables;
import io.vela.storage.metadata.MetadataStore;
import io.vela.testkit.MemoryMetadataStore;
import io.vela.testkit.MemoryObjectStore;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.StreamSupport;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetReaders;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.parquet.Parquet;
import org.apache.pulsar.common.api.proto.MessageMetadata;

/** A topic in memory with real catalogs and real Parquet, for exporters that meet faults and each other. */
final class Workbench implements ScanControl {
    static final TopicName TOPIC = TopicName.parse("orders");

    final MemoryObjectStore bucket = new MemoryObjectStore();
    final List<Entry> entries = new ArrayList<>();
    final Map<String, String> settings = new HashMap<>();
    Position exportedBelow = Position.EARLIEST;
    long ledgerId = 1;
    long heapBytes = 1L << 32;

    /** Runs once, in the middle of the next export. */
    Action meanwhile = () -> {};

    private final Platform platform = new SystemPlatform();
    private final Path folder;
    private final TopicTables tables;
    private long brokerTimeMs;
    private long schemaVersion;

    Workbench(Path folder) throws IOException {
        this.folder = folder;
        MemoryMetadataStore metadata = new MemoryMetadataStore();
        Catalog catalog = new Catalog(platform, metadata, Settings.of(Map.of()));
        catalog.bootstrap(Cluster.plain("pulsar://a:1", "http://a:2"));
        metadata.put(TOPIC.logName().rootKey(), new byte[1], MetadataStore.ABSENT);
        tables = new TopicTables(catalog, new SchemaRegistry(platform, catalog), this);
        catalog.policies()
                .change(
                        TOPIC.namespace(),
                        values -> values.with(
                                PolicyCatalog.SCHEMA_COMPATIBILITY, CompatibilityStrategy.ALWAYS_COMPATIBLE));
    }

    ExportServices services() throws IOException {
        Settings given = Settings.of(settings);
        return new ExportServices(
                platform,
                given,
                tables,
                bucket.asBuckets(),
                CatalogAddress.of(given, true, folder),
                heapBytes,
                () -> false);
    }

    TopicExport newExport() throws IOException {
        return new TopicExport(services(), TOPIC);
    }

    /** Steps until nothing is left, and returns the error that stopped it, if one did. */
    static String finish(TopicExport export) {
        while (export.step()) {
            // Each step is one commit.
        }
        return export.status().error();
    }

    void useSchema(String fields) throws IOException {
        String text = "{'type':'record','name':'R','fields':[" + fields + "]}";
        schemaVersion = tables.schemas()
                .upload(TOPIC, SchemaDefinition.ofText(SchemaKind.JSON, text.replace('\'', '"'), Map.of()));
    }

    void send(String payload) {
        send(platform.nowMs(), payload, metadata -> {});
    }

    void sendChunk(String id, int index, String payload) {
        send(1, payload, metadata -> metadata.setUuid(id).setChunkId(index).setNumChunksFromMsg(2));
    }

    void send(long publishTimeMs, String payload, Consumer<MessageMetadata> more) {
        MessageMetadata metadata = new MessageMetadata()
                .setProducerName("p")
                .setSequenceId(0)
                .setPublishTime(publishTimeMs)
                .setSchemaVersion(
                        ByteBuffer.allocate(Long.BYTES).putLong(schemaVersion).array());
        more.accept(metadata);
        EntryHeader header = new EntryHeader(0, ++brokerTimeMs, entries.size(), 1, publishTimeMs, publishTimeMs, 0);
        entries.add(new Entry(
                entries.size(),
                ledgerId,
                entries.size(),
                header,
                MessageBody.of(metadata, payload.replace('\'', '"').getBytes(UTF_8))));
    }

    void pass(Duration time) {
        brokerTimeMs += time.toMillis();
    }

    ExportedTable open() throws IOException {
        return ExportedTable.open(
                services(), TOPIC, new TableShape(tables.describe(TOPIC).schemas()));
    }

    List<DataFile> files() throws IOException {
        try (ExportedTable exported = open();
                CloseableIterable<FileScanTask> tasks =
                        exported.table().newScan().planFiles()) {
            return StreamSupport.stream(tasks.spliterator(), false)
                    .map(FileScanTask::file)
                    .toList();
        }
    }

    /** Each row as the values of these columns. */
    List<String> rows(String... columns) throws IOException {
        List<String> rows = new ArrayList<>();
        try (ExportedTable exported = open()) {
            for (DataFile file : files()) {
                try (CloseableIterable<Record> records = Parquet.read(
                                exported.io().newInputFile(file))
                        .project(exported.schema())
                        .createReaderFunc(stored -> GenericParquetReaders.buildReader(exported.schema(), stored))
                        .build()) {
                    records.forEach(record -> rows.add(Arrays.stream(columns)
                            .map(name -> "" + record.getField(name))
                            .collect(Collectors.joining(" "))));
                }
            }
        }
        return rows;
    }

    @Override
    public Extent extent(TopicName topic) {
        return new Extent(new Position(ledgerId, entries.size()), entries.size(), 0);
    }

    @Override
    public Stretch read(TopicName topic, ScanRequest request) throws IOException {
        Action once = meanwhile;
        meanwhile = () -> {};
        once.run();
        List<Entry> found = entries.stream()
                .filter(entry -> entry.position().compareTo(request.from()) >= 0
                        && entry.position().compareTo(request.end()) < 0)
                .toList();
        return Stretch.of(found, request.end(), found.isEmpty());
    }

    @Override
    public Position firstArrivedAfter(TopicName topic, long timeMs) {
        return entries.stream()
                .filter(entry -> entry.header().brokerTimeMs() > timeMs)
                .map(Entry::position)
                .findFirst()
                .orElse(extent(topic).end());
    }

    @Override
    public void release(TopicName topic, long scanId) {}

    @Override
    public void noteExported(TopicName topic, Position below) {
        exportedBelow = below;
    }

    @Override
    public Position stepBack(TopicName topic, Position from, long count) {
        throw new AssertionError("An export only reads on");
    }
}
