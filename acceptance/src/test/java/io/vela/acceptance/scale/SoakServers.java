package io.vela.acceptance.scale;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.MACSigner;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import io.vela.acceptance.fixture.Messages;
import io.vela.acceptance.process.RoleProcess;
import io.vela.acceptance.process.ServerProcess;
import io.vela.acceptance.security.Authority;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.apache.pulsar.client.admin.PulsarAdmin;
import org.apache.pulsar.client.admin.PulsarAdminException;
import org.apache.pulsar.client.api.AuthenticationFactory;
import org.apache.pulsar.client.api.ClientBuilder;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.common.policies.data.ClusterData;
import org.apache.pulsar.common.policies.data.TenantInfo;

/** A server with every feature on and short lifetimes, and a second one that it replicates to. */
final class SoakServers implements AutoCloseable {
    static final String REPLICATED = "shared/ns";

    final ServerProcess east;
    final ServerProcess west;
    final PulsarAdmin admin;
    final PulsarClient client;
    final PulsarClient westClient;
    private final String tlsUrl;
    private final Authority authority;
    private final String token;
    private final HttpClient http = HttpClient.newHttpClient();

    /** @param east not started yet, like {@code west} */
    SoakServers(Path folder, ServerProcess east, ServerProcess west) throws Exception {
        this.east = east;
        this.west = west;
        byte[] secret = UUID.randomUUID().toString().getBytes(UTF_8);
        SignedJWT signed = new SignedJWT(
                new JWSHeader(JWSAlgorithm.HS256),
                new JWTClaimsSet.Builder().subject("root").build());
        signed.sign(new MACSigner(secret));
        token = signed.serialize();
        authority = new Authority(folder, "authority");
        Authority.Issued identity = authority.issue("east", "EC");
        Path bucket = Files.createDirectory(east.dataDir().resolveSibling("bucket"));
        int tlsPort = RoleProcess.freePort();
        tlsUrl = "pulsar+ssl://127.0.0.1:" + tlsPort;
        east.set(
                "clusterName=east",
                "brokerServicePortTls=" + tlsPort,
                "tlsCertificateFilePath=" + identity.certificateFile(),
                "tlsKeyFilePath=" + identity.keyFile(),
                "tlsTrustCertsFilePath=" + authority.file(),
                "authenticationEnabled=true",
                "authorizationEnabled=true",
                "superUserRoles=root",
                "authenticationProviders=org.apache.pulsar.broker.authentication.AuthenticationProviderToken",
                "tokenSecretKey="
                        + Files.write(folder.resolve("secret.key"), secret).toUri(),
                "functionsWorkerEnabled=true",
                "transactionCoordinatorEnabled=true",
                "brokerDeduplicationEnabled=true",
                "messageExpiryCheckIntervalInMinutes=1s",
                "defaultRetentionTimeInMinutes=1",
                "defaultRetentionSizeInMB=1",
                "managedLedgerOffloadDriver=filesystem",
                "managedLedgerOffloadDeletionLagMs=0",
                "offloadBufferPoolSize=32M",
                "fileSystemURI=" + bucket.toUri(),
                "icebergCommitIntervalSeconds=10",
                "icebergSnapshotRetentionSeconds=10");
        west.set("clusterName=west");
        for (ServerProcess server : List.of(east, west)) {
            // What fills up in hours by default has to do so within the warm-up.
            server.set(
                    "managedLedgerMinLedgerRolloverTimeMinutes=0",
                    "managedLedgerMaxEntriesPerLedger=200",
                    "retentionCheckIntervalInSeconds=10",
                    "ledgerFileSizeBytes=2M",
                    "minorCompactionInterval=30",
                    "majorCompactionInterval=120",
                    "managedLedgerCacheSizeMB=4");
            server.useLauncher("-Xmx1g");
            server.start();
        }
        admin = PulsarAdmin.builder()
                .serviceHttpUrl(east.httpUrl())
                .authentication(AuthenticationFactory.token(token))
                .build();
        try (PulsarAdmin westAdmin =
                PulsarAdmin.builder().serviceHttpUrl(west.httpUrl()).build()) {
            admin.clusters()
                    .createCluster(
                            "west",
                            ClusterData.builder()
                                    .serviceUrl(west.httpUrl())
                                    .brokerServiceUrl(west.serviceUrl())
                                    .build());
            share(westAdmin, Set.of("west"));
            share(admin, Set.of("east", "west"));
        }
        client = newClient().enableTransaction(true).build();
        westClient = Messages.client(west.serviceUrl()).build();
    }

    private static void share(PulsarAdmin admin, Set<String> clusters) throws PulsarAdminException {
        admin.tenants()
                .createTenant(
                        "shared", TenantInfo.builder().allowedClusters(clusters).build());
        admin.namespaces().createNamespace(REPLICATED, clusters);
    }

    ClientBuilder newClient() {
        return Messages.client(tlsUrl)
                .tlsTrustCertsFilePath(authority.file().toString())
                .authentication(AuthenticationFactory.token(token));
    }

    String call(String method, String path, String body) throws Exception {
        HttpRequest request = HttpRequest.newBuilder(URI.create(east.httpUrl() + path))
                .version(HttpClient.Version.HTTP_1_1)
                .header("Authorization", "Bearer " + token)
                .method(method, HttpRequest.BodyPublishers.ofString(body))
                .build();
        HttpResponse<String> response = http.send(request, HttpResponse.BodyHandlers.ofString());
        assertThat(response.statusCode()).as(response.body()).isBetween(200, 204);
        return response.body();
    }

    @Override
    public void close() throws IOException {
        try (admin;
                client;
                westClient) {
            // Each is closed even if another fails to.
        }
    }
}
