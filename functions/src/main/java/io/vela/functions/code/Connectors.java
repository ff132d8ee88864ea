package io.vela.functions.code;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.vela.broker.naming.UserText;
import io.vela.broker.refusal.Refusal;
import io.vela.platform.Extra;
import io.vela.platform.Failures;
import io.vela.runner.protocol.Kind;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.pulsar.common.io.ConnectorDefinition;
import org.apache.pulsar.common.util.ObjectMapperFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The connectors that need no upload: Vela's own, and the NAR files in a folder, which is read on each call. */
public final class Connectors {
    public static final String SCHEME = "builtin://";

    private static final Logger LOG = LoggerFactory.getLogger(Connectors.class);
    private static final String DEFINITION = "META-INF/services/pulsar-io.yaml";

    /** @param file empty for one that is on Vela's class path */
    public record Connector(ConnectorDefinition definition, Optional<PackageFile> file) {}

    private final Path folder;

    public Connectors(Path folder) {
        this.folder = folder;
    }

    public static Optional<String> classOf(ConnectorDefinition definition, Kind kind) {
        return Optional.ofNullable(kind == Kind.SOURCE ? definition.getSourceClass() : definition.getSinkClass())
                .filter(name -> !name.isEmpty());
    }

    public static Optional<ConnectorDefinition> definitionIn(Archive archive) throws IOException {
        Optional<byte[]> yaml = archive.smallFile(DEFINITION);
        try {
            return yaml.isEmpty()
                    ? Optional.empty()
                    : Optional.ofNullable(ObjectMapperFactory.getYamlMapper()
                            .reader()
                            .readValue(yaml.get(), ConnectorDefinition.class));
        } catch (JsonProcessingException e) {
            throw Refusal.Kind.BAD_REQUEST.because("The package's " + DEFINITION + " is not valid");
        }
    }

    /** By name. Vela's own win over those in the folder. */
    public Map<String, Connector> of(Kind kind) throws IOException {
        Map<String, Connector> all = new TreeMap<>();
        if (Files.isDirectory(folder)) {
            try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, "*.nar")) {
                files.forEach(path -> addTo(all, new PackageFile(path, path.toString())));
            }
        }
        all.put("kafka", new Connector(kafka(), Optional.empty()));
        all.values()
                .removeIf(connector -> kind == Kind.FUNCTION
                        || classOf(connector.definition, kind).isEmpty());
        return all;
    }

    /** Names the connector's class in the configuration, and returns its package. */
    public Optional<PackageFile> choose(Kind kind, String url, ObjectNode config) throws IOException {
        Connector connector = get(kind, url.substring(SCHEME.length()));
        if (connector.file.isEmpty()) {
            Extra.KAFKA.require(Refusal.Kind.PRECONDITION::because);
        }
        config.put("archive", url);
        classOf(connector.definition, kind).ifPresent(name -> config.put("className", name));
        return connector.file;
    }

    private Connector get(Kind kind, String name) throws IOException {
        Map<String, Connector> all = of(kind);
        Connector connector = all.get(name);
        if (connector == null) {
            throw Refusal.Kind.BAD_REQUEST.because("There is no built-in " + kind + " '" + UserText.forLog(name) + "'"
                    + (all.isEmpty() ? "" : ". There are: " + String.join(", ", all.keySet())));
        }
        return connector;
    }

    private static void addTo(Map<String, Connector> all, PackageFile file) {
        try (Archive archive = Archive.open(file)) {
            definitionIn(archive)
                    .filter(definition -> definition.getName() != null)
                    .ifPresent(
                            definition -> all.put(definition.getName(), new Connector(definition, Optional.of(file))));
        } catch (IOException | Refusal e) {
            LOG.warn("The connector {} cannot be used: {}", file.path(), Failures.describe(e));
        }
    }

    private static ConnectorDefinition kafka() {
        ConnectorDefinition definition = new ConnectorDefinition();
        definition.setName("kafka");
        definition.setDescription("Copies records from and to Apache Kafka");
        definition.setSourceClass("io.vela.kafka.KafkaSource");
        definition.setSinkClass("io.vela.kafka.KafkaSink");
        return definition;
    }
}
