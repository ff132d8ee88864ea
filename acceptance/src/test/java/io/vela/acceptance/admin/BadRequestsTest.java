package io.vela.acceptance.admin;

import static org.assertj.core.api.Assertions.assertThat;

import io.vela.acceptance.fixture.StandaloneOnly;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Mistakes, as {@code curl} would send them. Each gets its status and a reason that names the cause. */
class BadRequestsTest {
    private static AdminServer server;

    @BeforeAll
    static void start(@TempDir Path folder) throws Exception {
        server = new AdminServer(folder, Map.of("managedLedgerOffloadDriver", ""));
        server.admin.topics().createNonPartitionedTopic("plain");
        server.admin.topics().createPartitionedTopic("wide", 2);
    }

    @AfterAll
    static void stop() throws IOException {
        server.close();
    }

    @Test
    @StandaloneOnly("A broker does hand its bundles over")
    void aPacedShutdownIsRefusedWithNobodyToHandOverTo() throws Exception {
        isRefusedWithItsCause("POST", "brokers/shutdown?maxConcurrentUnloadPerSec=5", "", 501, "no other broker");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            GET    | clusters/none                 |                                 | 404 | does not exist
            PUT    | clusters/c                    |                                 | 400 | missing
            PUT    | clusters/c                    | {"serviceUrl":"west:8080"}      | 400 | http://host:port
            PUT    | clusters/c                    | {"authenticationPlugin":"x"}    | 501 | authenticationPlugin
            DELETE | clusters/standalone           |                                 | 412 | own
            PUT    | tenants/a%20b                 | {"allowedClusters":["standalone"]} | 412 | not a valid tenant name
            PUT    | tenants/t                     | {}                              | 412 | allowed cluster
            PUT    | tenants/t                     | {"allowedCluster":[]}           | 400 | allowedClusters
            PUT    | tenants/t                     | {"allowedClusters":[null]}      | 400 | must be a string
            PUT    | tenants/t                     | []                              | 400 | JSON object
            PUT    | tenants/t                     | {"allowedClusters":             | 400 | not valid JSON
            DELETE | tenants/public?force=true     |                                 | 405 | forceDeleteTenantAllowed
            GET    | namespaces/none               |                                 | 404 | Tenant none
            PUT    | namespaces/none/n             |                                 | 404 | Tenant none
            PUT    | namespaces/public/n           | {"retention_policy":{}}         | 400 | retention_policy
            PUT    | namespaces/public/n           | {"resource_group_name":"g"}     | 501 | resource_group_name
            PUT    | namespaces/public/n           | {"auth_policies":{"namespace_auth":{"r":["fly"]}}} | 400 | unknown action
            PUT    | namespaces/public/n           | {"auth_policies":{"subscription_auth_roles":{"s":[""]}}} | 400 | A role has
            PUT    | namespaces/public/n           | {"bundles":{"numBundles":-1}}   | 400 | bundles
            PUT    | namespaces/public/n           | {"replication_clusters":["x"]}  | 403 | may not use
            PUT    | namespaces/useast/tenant/prod |                                 | 501 | tenant/namespace/topic
            DELETE | @N                            |                                 | 409 | still has topics
            DELETE | @N?force=true                 |                                 | 405 | forceDeleteNamespaceAllowed
            GET    | @N/topics?mode=some           |                                 | 400 | NON_PERSISTENT
            GET    | @N/entryFilters               |                                 | 501 | does not implement
            POST   | @N/retention                  | {"retentionTimeInMinutes":5}    | 400 | retentionSizeInMB is missing
            POST   | @N/retention | {"retentionTimeInMinutes":5,"retentionSizeInMB":0}  | 400 | keep nothing
            POST   | @N/retention | {"retentionTimeInMinutes":-2,"retentionSizeInMB":1} | 400 | no limit
            POST   | @N/retention | {"retentionTimeInMinutes":1,"retentionSizeInMb":1}  | 400 | retentionSizeInMb
            POST   | @N/deduplication              | "yes"                           | 400 | true or false
            POST   | @N/maxTopicsPerNamespace      | -1                              | 412 | "maxTopicsPerNamespace must be 0 or more"
            POST   | @N/subscriptionExpirationTime | -1                              | 412 | "Invalid value for subscription expiration time"
            PUT    | @N/offloadThreshold           | 1.5                             | 400 | whole number
            POST   | @N/offloadPolicies            | {"s3ManagedLedgerOffloadBucket":"b"} | 412 | managedLedgerOffloadDriver
            GET    | persistent/public/none        |                                 | 404 | Namespace public/none
            PUT    | persistent/public/none/x      |                                 | 404 | Namespace public/none
            PUT    | @T/a%2Fb                      |                                 | 412 | tenant/namespace/topic
            PUT    | @T/x                          | {"k":1}                         | 400 | must be a string
            PUT    | @T/plain                      |                                 | 409 | already exists
            PUT    | @T/wide                       |                                 | 409 | already exists
            PUT    | @T/wide-partition-0           |                                 | 409 | already exists
            PUT    | @T/wide-partition-2           |                                 | 412 | kept for partitions
            PUT    | @T/plain/partitions           | 2                               | 409 | already exists
            PUT    | @T/x/partitions               | 0                               | 406 | 1 to 10000
            PUT    | @T/x/partitions               | 2000000000                      | 406 | 1 to 10000
            PUT    | @T/x/partitions               |                                 | 400 | missing
            PUT    | @T/x-partition-y/partitions   | 1                               | 412 | -partition-
            POST   | @T/wide/partitions            | 1                               | 422 | not removed
            POST   | @T/plain/partitions           | 3                               | 409 | not a partitioned topic
            DELETE | @T/plain/partitions           |                                 | 409 | Use delete
            DELETE | @T/wide                       |                                 | 409 | delete-partitioned-topic
            DELETE | @T/none                       |                                 | 404 | does not exist
            DELETE | @T/none/partitions            |                                 | 404 | does not exist
            GET    | @T/none/partitions            |                                 | 404 | does not exist
            GET    | @T/none/stats                 |                                 | 404 | does not exist
            GET    | @T/wide/stats                 |                                 | 404 | partitioned-stats
            GET    | @T/plain/partitioned-stats    |                                 | 404 | Partitioned topic
            PUT    | @T/none/unload                |                                 | 404 | does not exist
            GET    | @T/none/subscriptions         |                                 | 404 | does not exist
            DELETE | @T/wide/subscription/none     |                                 | 404 | Subscription none
            PUT    | @T/plain/subscription/s       | {"ledgerID":1}                  | 400 | ledgerID
            PUT    | @T/plain/subscription/s       | {"ledgerId":1}                  | 400 | entryId is missing
            PUT    | @T/plain/subscription/pulsar.repl.x |                           | 405 | kept for replication
            PUT    | @T/x/subscription/+           |                                 | 400 | needs a name
            PUT    | @T/x/subscription/100%25      |                                 | 400 | encoded twice
            POST   | @T/plain/subscription/s/skip/many |                             | 400 | whole number
            POST   | @T/plain/subscription/s/skip/-1 |                               | 400 | 0 or more
            POST   | @T/plain/subscription/s/skip/1 |                                | 404 | does not exist
            POST   | @T/none/subscription/s/skip_all |                               | 404 | does not exist
            POST   | @T/plain/all_subscription/expireMessages/-1 |                   | 400 | 0 seconds or more
            POST   | @T/plain/subscription/s/resetcursor |                           | 400 | ledgerId is missing
            POST   | @T/plain/subscription/s/resetcursor | {"ledgerId":1,"entryId":1,"batchIndex":-2} | 400 | batch index
            GET    | @T/plain/subscription/s/position/0 |                            | 400 | position 1
            GET    | @T/plain/examinemessage?initialPosition=middle |                | 400 | earliest or latest
            GET    | @T/plain/getMessageIdByIndex  |                                 | 400 | index is missing
            GET    | @T/wide/ledger/1/entry/1      |                                 | 405 | wide-partition-0
            POST   | @T/plain/messageTTL           |                                 | 400 | messageTTL is missing
            POST   | @N/maxUnackedMessagesPerConsumer | -1                           | 412 | must be 0 or more
            POST   | namespaces/public/none/clearBacklog |                           | 404 | Namespace public/none
            PUT    | @T/plain/offload              |                                 | 400 | ledgerId is missing
            GET    | @T/wide/offload               |                                 | 404 | one partition
            GET    | @T/none/retention             |                                 | 404 | does not exist
            POST   | @T/plain/retention            |                                 | 400 | missing
            POST   | @T/wide-partition-0/deduplicationEnabled | true                 | 412 | no policies of its own
            GET    | @T/plain/retention?isGlobal=true |                              | 501 | isGlobal
            GET    | schemas/public/default/plain/schema |                           | 404 | no schema
            GET    | brokers/none                  |                                 | 404 | Cluster none
            GET    | brokers/standalone/a:1/ownedNamespaces |                        | 404 | no broker a:1
            POST   | bookies/racks-info/b          | {"rack":"r"}                    | 412 | group is missing
            POST   | bookies/racks-info/b?group=g  | {"rack":"/a/b/c"}               | 412 | /region/rack
            PUT    | @N/0x0_0x1/unload             |                                 | 412 | 0x00000000_0x08000000
            PUT    | @N/0x00000000_0x08000000/split?splitAlgorithmName=specified_positions_divide | [0] | 412 | inside
            POST   | @N/antiAffinity               |                                 | 412 | cannot be empty
            PUT    | @T/plain/properties           | {"PULSAR.SHADOW_SOURCE":"t"}    | 501 | shadow topics
            GET    | /admin/v3/transactions/coordinators |                          | 503 | Transactions are off
            GET    | persistent/pulsar/system/transaction_coordinator_assign/partitions | | 405 | Transactions are off
            GET    | /lookup/v2/topic/persistent/public/none/x |                     | 404 | Namespace public/none
            """)
    void isRefusedWithItsCause(String method, String path, String body, int status, String cause) throws Exception {
        String fullPath = path.replace("@N", "namespaces/public/default").replace("@T", "persistent/public/default");
        assertThat(server.ask(method, fullPath, body == null ? "" : body))
                .startsWith(status + " {\"reason\":")
                .contains(cause);
        assertThat(server.ask("GET", "namespaces/public", "")).isEqualTo("200 [\"public/default\"]");
        assertThat(server.admin.topics().getList("public/default")).hasSize(3);
    }

    @Test
    void noPagesImageCreatesATopic() throws Exception {
        server.admin.namespaces().createNamespace("public/images");
        try {
            String creation = """
                    {"allowAutoTopicCreation": true, "topicType": "partitioned", "defaultNumPartitions": 2}
                    """;
            String reply = server.ask("POST", "namespaces/public/images/autoTopicCreation", creation);
            assertThat(reply).startsWith("204");
            String path = "persistent/public/images/t/partitions?checkAllowAutoCreation=true";
            server.ask("GET", path, "", "Accept-Language", "en");
            server.ask("GET", path, "", "Sec-Fetch-Site", "same-origin");
            var created = server.admin.topics().getPartitionedTopicList("public/images");
            assertThat(created).isEmpty();
            assertThat(server.ask("GET", path, "")).contains("\"partitions\":2");
            server.admin.topics().deletePartitionedTopic("public/images/t");
        } finally {
            server.admin.namespaces().deleteNamespace("public/images");
        }
    }

    @Test
    void anotherSitesPageReadsAndChangesNothing() throws Exception {
        String path = "namespaces/public/default/deduplication";
        assertThat(server.ask("POST", path, "true", "Origin", "http://other.invalid"))
                .startsWith("403");
        assertThat(server.ask("GET", path, "")).isEqualTo("200 ");
        assertThat(server.ask("GET", path, "", "Sec-Fetch-Site", "cross-site")).startsWith("403");
        assertThat(server.ask("POST", path, "true", "Origin", server.deployment.httpUrl()))
                .isEqualTo("204 ");
        assertThat(server.ask("GET", path, "")).isEqualTo("200 true");
    }
}
