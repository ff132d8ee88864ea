package io.vela.broker.catalog;

import static io.vela.broker.refusal.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.vela.broker.naming.NamespaceName;
import io.vela.broker.policy.PolicyValues;
import io.vela.broker.refusal.Refusal.Kind;
import io.vela.platform.Action;
import io.vela.platform.SystemPlatform;
import io.vela.settings.Settings;
import io.vela.storage.metadata.MetadataStore;
import io.vela.testkit.MemoryMetadataStore;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A catalog that has seen another's write in the store does not deny it while its watch is behind. */
class LateNewsTest {
    private static final List<String> CLUSTERS = List.of("standalone");

    private final MemoryMetadataStore metadata = new MemoryMetadataStore();
    private Catalog late;
    private Catalog other;
    private final Queue<Action> beforeNextAnswer = new ArrayDeque<>();

    @BeforeEach
    void missTheCreationOfATenant() throws IOException {
        late = start(slowToAnswerReads());
        other = start(metadata);
        assertThat(late.tenants().find("acme")).isEmpty();
        metadata.muteWatches();
        other.tenants().create("acme", List.of(), CLUSTERS);
        assertThat(late.tenants().find("acme")).isEmpty();
    }

    private Catalog start(MetadataStore store) throws IOException {
        Catalog started = new Catalog(new SystemPlatform(), store, Settings.of(Map.of()));
        started.bootstrap(Cluster.plain("pulsar://a:1", "http://a:2"));
        return started;
    }

    private MetadataStore slowToAnswerReads() {
        InvocationHandler handler = (proxy, method, arguments) -> {
            Object answer = method.invoke(metadata, arguments);
            if (method.getName().equals("get") && !beforeNextAnswer.isEmpty()) {
                beforeNextAnswer.remove().run();
            }
            return answer;
        };
        return (MetadataStore)
                Proxy.newProxyInstance(getClass().getClassLoader(), new Class<?>[] {MetadataStore.class}, handler);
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
    void whatIsListedIsFoundThoughAnEarlierReadEndsLater() throws IOException {
        assertThat(late.tenants().list()).contains("acme");
        beforeNextAnswer.add(() -> {
            other.tenants().create("quick", List.of(), CLUSTERS);
            assertThat(late.tenants().list()).contains("quick");
        });
        assertThat(late.tenants().find("quick")).isEmpty();

        assertThat(late.tenants().find("quick")).isPresent();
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
