package io.vela.broker.catalog;

import static io.vela.broker.refusal.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.vela.broker.naming.NamespaceName;
import io.vela.broker.policy.PolicyValues;
import io.vela.broker.refusal.Refusal.Kind;
import io.vela.platform.SystemPlatform;
import io.vela.settings.Settings;
import io.vela.testkit.MemoryMetadataStore;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A catalog that has seen another's write in the store does not deny it while its watch is behind. */
class LateNewsTest {
    private static final List<String> CLUSTERS = List.of("standalone");

    private final MemoryMetadataStore metadata = new MemoryMetadataStore();
    private Catalog late;
    private Catalog other;

    @BeforeEach
    void missTheCreationOfATenant() throws IOException {
        late = start();
        other = start();
        assertThat(late.tenants().find("acme")).isEmpty();
        metadata.muteWatches();
        other.tenants().create("acme", List.of(), CLUSTERS);
        assertThat(late.tenants().find("acme")).isEmpty();
    }

    private Catalog start() throws IOException {
        Catalog started = new Catalog(new SystemPlatform(), metadata, Settings.of(Map.of()));
        started.bootstrap(Cluster.plain("pulsar://a:1", "http://a:2"));
        return started;
    }

    @Test
    void whatAlreadyExistsCanBeUsed() throws IOException {
        assertRefused(Kind.CONFLICT, () -> late.tenants().create("acme", List.of(), CLUSTERS));

        NamespaceName shop = new NamespaceName("acme", "shop");
        late.namespaces().create(shop, 1, PolicyValues.NONE);
        assertThat(late.namespaces().list("acme")).containsExactly(shop);
    }

    @Test
    void whatIsListedIsFound() throws IOException {
        assertThat(late.tenants().list()).contains("acme");

        assertThat(late.tenants().find("acme")).isPresent();
    }

    @Test
    void whatCannotBeChangedSinceItIsGoneIsNotFound() throws IOException {
        assertThat(late.tenants().find("brief")).isEmpty();
        late.tenants().create("brief", List.of(), CLUSTERS);
        assertThat(late.tenants().find("brief")).isPresent();
        other.tenants().deleteEmpty("brief");

        assertRefused(Kind.NOT_FOUND, () -> late.tenants().markDeleting("brief"));
        assertThat(late.tenants().find("brief")).isEmpty();
    }
}
