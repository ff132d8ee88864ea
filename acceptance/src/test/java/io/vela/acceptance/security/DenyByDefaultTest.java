package io.vela.acceptance.security;

import static org.assertj.core.api.Assertions.assertThat;

import io.vela.acceptance.messaging.RawConnection;
import io.vela.broker.auth.Access;
import io.vela.broker.connection.CommandTable;
import io.vela.http.RouteTable;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.SocketException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.SubscriptionType;
import org.apache.pulsar.client.api.transaction.TxnID;
import org.apache.pulsar.common.api.proto.BaseCommand;
import org.apache.pulsar.common.api.proto.ServerError;
import org.apache.pulsar.common.policies.data.AuthAction;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Tries every route and every protocol command of the server's own tables with no credentials, with a bad token, and as
 * another tenant's admin. The exceptions are the two lists here, which docs/security.md has to give too.
 */
class DenyByDefaultTest {
    private static final List<String> PUBLIC = List.of(
            "GET /", "GET /console/*", "GET /status.html", "GET /metrics", "GET /admin/v2/brokers/ready", "CONNECT");
    private static final List<String> FOR_ANY_ROLE = List.of(
            "GET /admin/v2/clusters",
            "GET /admin/v2/brokers/version",
            "GET /admin/openapi.json",
            "POST /admin/vela/sql",
            "GET /admin/v3/source/builtinsources",
            "GET /admin/v3/sources/builtinsources",
            "GET /admin/v3/sink/builtinsinks",
            "GET /admin/v3/sinks/builtinsinks",
            "PING",
            "PONG",
            "AUTH_RESPONSE",
            "TC_CLIENT_CONNECT_REQUEST",
            "NEW_TXN",
            "END_TXN");

    /** It takes a broker's signature, for which no role stands in. */
    private static final String FOR_BROKERS = "POST /admin/vela/peer";

    private static final String NAMESPACE = "victim/ns";
    private static final String TOPIC = "persistent://" + NAMESPACE + "/topic";
    private static final String STRANGER = "other-admin";

    /** Names the victim for the routes that take their target from the body. */
    private static final String BODY = "[{'topic':'" + TOPIC + "','role':'" + STRANGER + "'ACTIONS}]";

    @TempDir
    static Path folder;

    private static SecuredServer server;

    @BeforeAll
    static void start() throws Exception {
        server = new SecuredServer(folder, "transactionCoordinatorEnabled=true");
        server.tenant("victim");
        String own = server.tenant("other");
        server.root().namespaces().grantPermissionOnNamespace(own, STRANGER, EnumSet.allOf(AuthAction.class));
        server.root().topics().createSubscription(TOPIC, "kept", MessageId.earliest);
        // Both stay connected, with the ids that the sample commands use.
        PulsarClient owner = server.client("victim-admin");
        owner.newConsumer()
                .topic(TOPIC)
                .subscriptionName("kept")
                .subscriptionType(SubscriptionType.Shared)
                .subscribe();
        owner.newProducer().topic(TOPIC).create().send(new byte[1]);
    }

    @AfterAll
    static void stop() throws Exception {
        try (SecuredServer closing = server) {
            var stats = closing.root().topics().getStats(TOPIC, true);
            assertThat(stats.getMsgInCounter()).isEqualTo(1);
            assertThat(stats.getPublishers()).hasSize(1);
            assertThat(stats.getSubscriptions().get("kept").getMsgBacklog()).isEqualTo(1);
            assertThat(stats.getSubscriptions().get("kept").getConsumers()).hasSize(1);
        }
    }

    @Test
    void everyRouteRefusesAllThree() throws Exception {
        List<String> open = new ArrayList<>();
        List<String> forAnyRole = new ArrayList<>();
        for (RouteTable.Entry route : RouteTable.all()) {
            String name = route.method() + " " + route.path();
            int withNone = call("", route, "victim").statusCode();
            assertThat(call(server.forgedToken(), route, "victim").statusCode())
                    .as(name)
                    .isEqualTo(withNone);
            HttpResponse<String> asStranger = call(server.token(STRANGER), route, "victim");
            if (name.equals(FOR_BROKERS)) {
                int asRoot =
                        call(server.token(SecuredServer.ROOT), route, "victim").statusCode();
                assertThat(List.of(withNone, asStranger.statusCode(), asRoot)).containsOnly(401);
            } else if (withNone != 401) {
                open.add(name);
            } else if (!isDenial(asStranger)) {
                forAnyRole.add(name);
            } else {
                // For these, as on Pulsar, a missing tenant is a 404. So it is the namespace that is missing.
                boolean namesTenant =
                        route.access() == Access.TENANT_ADMIN && route.path().contains(":namespace");
                String present = namesTenant ? "victim/ns" : "victim";
                String missing = namesTenant ? "victim/none" : "nobody";
                String path = route.path().replace(namesTenant ? ":tenant/:namespace" : ":tenant", missing);
                HttpResponse<String> ofMissing = call(
                        server.token(STRANGER), new RouteTable.Entry(route.access(), route.method(), path), "nobody");
                assertThat(ofMissing.statusCode() + ofMissing.body())
                        .as("%s tells whether its target exists", name)
                        .isEqualTo(asStranger.statusCode() + asStranger.body().replace(present, missing));
            }
        }
        assertThat(open).containsExactlyInAnyOrderElementsOf(routesIn(PUBLIC));
        assertThat(forAnyRole).containsExactlyInAnyOrderElementsOf(routesIn(FOR_ANY_ROLE));
    }

    @Test
    void aGrantOrATenantsOfficeOpensNoRouteAboveIt() throws Exception {
        server.root().namespaces().grantPermissionOnNamespace(NAMESPACE, "writer", Set.of(AuthAction.produce));
        server.root().namespaces().grantPermissionOnNamespace(NAMESPACE, "reader", Set.of(AuthAction.consume));
        for (RouteTable.Entry route : RouteTable.all()) {
            List<String> below = switch (route.access()) {
                case PUBLIC, AUTHENTICATED, CLIENT -> List.of();
                case PRODUCER -> List.of("reader");
                case CONSUMER -> List.of("writer");
                case FUNCTIONS, SOURCES, SINKS, TENANT_ADMIN -> List.of("reader", "writer");
                case SUPER_USER -> List.of("reader", "writer", "victim-admin");
            };
            for (String role : below) {
                assertThat(isDenial(call(server.token(role), route, "victim")))
                        .as("%s as %s", route, role)
                        .isTrue();
            }
        }
    }

    @Test
    void anyRoleMayFindTheCoordinatorsAndLearnNoMoreOfThem() throws Exception {
        String all = "persistent/pulsar/system/transaction_coordinator_assign";
        String token = server.token(STRANGER);
        assertThat(server.call(token, "GET", "/admin/v2/" + all + "/partitions", "")
                        .body())
                .contains("\"partitions\":1");
        assertThat(server.call(token, "GET", "/lookup/v2/topic/" + all + "-partition-0", "")
                        .body())
                .contains(server.running.serviceUrl());
        assertThat(isDenial(server.call(token, "GET", "/admin/v2/" + all + "-partition-0/stats", "")))
                .isTrue();
        assertThat(isDenial(server.call(token, "GET", "/admin/v2/" + all + "2/partitions", "")))
                .isTrue();
        assertThat(isDenial(
                        server.call(token, "GET", "/admin/v2/" + all.replace("persistent", "schemas") + "/schema", "")))
                .isTrue();
    }

    @Test
    void aTransactionIsForTheRoleThatBeganIt() throws Exception {
        try (RawConnection owner = connected("victim-admin");
                RawConnection stranger = connected(STRANGER);
                RawConnection root = connected(SecuredServer.ROOT)) {
            // The first that this server begins, so it has the id that the sample commands name.
            assertThat(ask(owner, BaseCommand.Type.NEW_TXN, NAMESPACE)).isEqualTo("NEW_TXN_RESPONSE");
            for (var type : List.of(BaseCommand.Type.ADD_PARTITION_TO_TXN, BaseCommand.Type.ADD_SUBSCRIPTION_TO_TXN)) {
                assertThat(ask(stranger, type, "other/ns")).isEqualTo(ServerError.AuthorizationError.name());
                assertThat(ask(owner, type, "other/ns")).isEqualTo(ServerError.AuthorizationError.name());
                assertThat(ask(owner, type, NAMESPACE)).isEqualTo(type + "_RESPONSE");
            }
            assertThat(ask(stranger, BaseCommand.Type.END_TXN, NAMESPACE))
                    .isEqualTo(ServerError.AuthorizationError.name());

            var metadata = server.root().transactions().getTransactionMetadata(new TxnID(0, 0));
            assertThat(List.of(metadata.status, metadata.owner)).containsExactly("OPEN", "victim-admin");
            assertThat(metadata.producedPartitions).containsOnlyKeys(TOPIC);
            assertThat(metadata.ackedPartitions).containsOnlyKeys(TOPIC);
            assertThat(server.call(
                                    server.token("victim-admin"),
                                    "GET",
                                    "/admin/v3/transactions/pendingAckStats/victim/ns/topic/kept",
                                    "")
                            .statusCode())
                    .isEqualTo(200);
            assertThat(ask(root, BaseCommand.Type.END_TXN, NAMESPACE)).isEqualTo("END_TXN_RESPONSE");
        }
    }

    @Test
    void whatIsNoRouteNeedsCredentialsToo() throws Exception {
        for (String path : List.of("/nothing", "/admin/v3/packages", "/lookup/v2/x")) {
            assertThat(server.call("", "GET", path, "").statusCode()).isEqualTo(401);
            assertThat(server.call(server.token(STRANGER), "GET", path, "").statusCode())
                    .isIn(404, 501);
        }
    }

    @Test
    void noCommandIsServedWithoutGoodCredentials() throws Exception {
        for (BaseCommand.Type type : BaseCommand.Type.values()) {
            for (List<String> tokens : List.of(List.<String>of(), List.of(""), List.of(server.forgedToken()))) {
                try (RawConnection raw = server.raw()) {
                    ByteArrayOutputStream together = new ByteArrayOutputStream();
                    tokens.forEach(token -> together.writeBytes(
                            RawConnection.frame(SecuredServer.connect(token).toByteArray(), new byte[0])));
                    together.writeBytes(SampleCommands.frame(type, NAMESPACE));
                    raw.write(together.toByteArray());
                    assertThat(repliesUntilClosed(raw))
                            .as("%s", type)
                            .isSubsetOf(ServerError.AuthenticationError.name());
                }
            }
        }
    }

    @Test
    void noCommandGivesAnotherTenantsRoleAnything() throws Exception {
        Map<BaseCommand.Type, CommandTable.Entry> table = CommandTable.all();
        for (BaseCommand.Type type : BaseCommand.Type.values()) {
            CommandTable.Entry entry = table.get(type);
            if (PUBLIC.contains(type.name()) || FOR_ANY_ROLE.contains(type.name())) {
                assertThat(entry.access())
                        .isEqualTo(PUBLIC.contains(type.name()) ? Access.PUBLIC : Access.AUTHENTICATED);
                continue;
            }
            try (RawConnection raw = connected(STRANGER)) {
                if (entry == null) {
                    raw.write(SampleCommands.frame(type, NAMESPACE));
                    assertThat(repliesUntilClosed(raw)).as("%s", type).isEmpty();
                } else if (entry.namesItsTarget()) {
                    for (String namespace : List.of(NAMESPACE, "nobody/ns")) {
                        raw.write(SampleCommands.frame(type, namespace));
                        assertThat(outcomeOf(raw.read()))
                                .as("%s", type)
                                .isEqualTo(ServerError.AuthorizationError.name());
                    }
                    raw.write(SampleCommands.frame(type, "other/ns"));
                    assertThat(outcomeOf(raw.read()))
                            .as("%s at home", type)
                            .isNotEqualTo(ServerError.AuthorizationError.name());
                } else {
                    assertFindsNothingOpen(raw, type);
                }
            }
        }
    }

    @Test
    void theManualListsTheExceptions() throws IOException {
        List<String> lines = Files.readAllLines(Path.of("../docs/security.md"));
        List<String> withoutCredentials = new ArrayList<>(PUBLIC);
        withoutCredentials.add(FOR_BROKERS);
        Map.of("| Anybody |", withoutCredentials, "| Any role |", FOR_ANY_ROLE)
                .forEach((row, names) -> assertThat(lines.stream()
                                .filter(line -> line.startsWith(row))
                                .flatMap(line -> Pattern.compile("`([^`]+)`")
                                        .matcher(line)
                                        .results())
                                .map(match -> match.group(1)))
                        .containsExactlyInAnyOrderElementsOf(names));
    }

    /** These commands name only an id, so the stranger first tries to open each kind of thing under that id. */
    private static void assertFindsNothingOpen(RawConnection raw, BaseCommand.Type type) throws IOException {
        for (var opening :
                List.of(BaseCommand.Type.PRODUCER, BaseCommand.Type.SUBSCRIBE, BaseCommand.Type.WATCH_TOPIC_LIST)) {
            raw.write(SampleCommands.frame(opening, NAMESPACE));
            raw.expect(BaseCommand.Type.ERROR);
        }
        raw.write(SampleCommands.frame(type, NAMESPACE));
        raw.write(RawConnection.ping());
        // Closing what is not open succeeds, as in Pulsar.
        String harmless = type.name().contains("CLOSE") ? "SUCCESS" : ServerError.ConsumerNotFound.name();
        for (String outcome = outcomeOf(raw.read()); !outcome.equals("PONG"); outcome = outcomeOf(raw.read())) {
            assertThat(outcome).as("%s", type).isEqualTo(harmless);
        }
    }

    private static String ask(RawConnection raw, BaseCommand.Type type, String namespace) throws IOException {
        raw.write(SampleCommands.frame(type, namespace));
        return outcomeOf(raw.read());
    }

    private static RawConnection connected(String role) throws IOException {
        RawConnection raw = server.raw();
        raw.call(SecuredServer.connect(server.token(role)), BaseCommand.Type.CONNECTED);
        return raw;
    }

    private static List<String> repliesUntilClosed(RawConnection raw) throws IOException {
        List<String> replies = new ArrayList<>();
        try {
            while (replies.size() < 2) {
                replies.add(outcomeOf(raw.read()));
            }
            throw new AssertionError("The connection is being served: " + replies);
        } catch (EOFException | SocketException closed) {
            return replies;
        }
    }

    /** The name of its error, or else of its type. */
    private static String outcomeOf(BaseCommand reply) {
        Enum<?> outcome = switch (reply.getType()) {
            case ERROR -> reply.getError().getError();
            case ACK_RESPONSE ->
                reply.getAckResponse().hasError() ? reply.getAckResponse().getError() : reply.getType();
            case LOOKUP_RESPONSE ->
                reply.getLookupTopicResponse().hasError()
                        ? reply.getLookupTopicResponse().getError()
                        : reply.getType();
            case PARTITIONED_METADATA_RESPONSE ->
                reply.getPartitionMetadataResponse().hasError()
                        ? reply.getPartitionMetadataResponse().getError()
                        : reply.getType();
            case GET_SCHEMA_RESPONSE ->
                reply.getGetSchemaResponse().hasErrorCode()
                        ? reply.getGetSchemaResponse().getErrorCode()
                        : reply.getType();
            case GET_OR_CREATE_SCHEMA_RESPONSE ->
                reply.getGetOrCreateSchemaResponse().hasErrorCode()
                        ? reply.getGetOrCreateSchemaResponse().getErrorCode()
                        : reply.getType();
            case ADD_PARTITION_TO_TXN_RESPONSE ->
                reply.getAddPartitionToTxnResponse().hasError()
                        ? reply.getAddPartitionToTxnResponse().getError()
                        : reply.getType();
            case ADD_SUBSCRIPTION_TO_TXN_RESPONSE ->
                reply.getAddSubscriptionToTxnResponse().hasError()
                        ? reply.getAddSubscriptionToTxnResponse().getError()
                        : reply.getType();
            case END_TXN_RESPONSE ->
                reply.getEndTxnResponse().hasError() ? reply.getEndTxnResponse().getError() : reply.getType();
            default -> reply.getType();
        };
        return outcome.name();
    }

    private static boolean isDenial(HttpResponse<String> response) {
        return (response.statusCode() == 401 || response.statusCode() == 403)
                && response.body().contains("is not authorized");
    }

    private static List<String> routesIn(List<String> names) {
        return names.stream().filter(name -> name.contains("/")).toList();
    }

    private static HttpResponse<String> call(String token, RouteTable.Entry route, String tenant) throws Exception {
        String path = route.path()
                .replace(":tenant", tenant)
                .replace(":namespace", "ns")
                .replace(":cluster", "standalone")
                .replace(":topic", "topic")
                .replace(":subscription", "kept")
                .replaceAll(":\\w+", "1");
        String body = BODY.replace("victim", tenant)
                .replace("ACTIONS", path.contains("/grant") ? ",'actions':['consume']" : "");
        return server.call(token, route.method(), path, path.endsWith("OnTopics") ? body : "");
    }
}
