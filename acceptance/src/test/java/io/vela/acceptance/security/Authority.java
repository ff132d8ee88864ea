package io.vela.acceptance.security;

import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Base64;
import java.util.Date;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** A certificate authority that lasts for one test run, with its files in a folder. */
public final class Authority {
    private final Path folder;
    private final X500Name name;
    private final KeyPair keys = newKeys("EC");
    private final X509Certificate own;
    private final Path file;
    private int issued;

    public record Issued(X509Certificate certificate, KeyPair keys, Path certificateFile, Path keyFile) {
        /** As PKCS#1 or SEC 1, in place of PKCS#8. */
        String olderKeyText() throws IOException {
            return pem(
                    keys.getPrivate().getAlgorithm() + " PRIVATE KEY",
                    PrivateKeyInfo.getInstance(keys.getPrivate().getEncoded())
                            .parsePrivateKey()
                            .toASN1Primitive()
                            .getEncoded());
        }
    }

    public Authority(Path parent, String commonName) throws Exception {
        folder = Files.createDirectories(parent.resolve(commonName));
        name = new X500Name("CN=" + commonName);
        own = sign(name, keys);
        file = Files.writeString(folder.resolve("ca.pem"), pem("CERTIFICATE", own.getEncoded()));
    }

    static KeyPair newKeys(String algorithm) throws Exception {
        KeyPairGenerator generator = KeyPairGenerator.getInstance(algorithm);
        generator.initialize(algorithm.equals("EC") ? 256 : 2048);
        return generator.generateKeyPair();
    }

    static String pem(String label, byte[] der) {
        return "-----BEGIN " + label + "-----\n"
                + Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der) + "\n-----END " + label + "-----\n";
    }

    public Path file() {
        return file;
    }

    /** It is good for a client, and for a server on loopback. */
    public Issued issue(String commonName, String algorithm) throws Exception {
        KeyPair pair = newKeys(algorithm);
        X509Certificate certificate = sign(new X500Name("O=Vela,CN=" + commonName), pair);
        return new Issued(
                certificate,
                pair,
                Files.writeString(folder.resolve(issued + ".pem"), pem("CERTIFICATE", certificate.getEncoded())),
                Files.writeString(
                        folder.resolve(issued + ".key"),
                        pem("PRIVATE KEY", pair.getPrivate().getEncoded())));
    }

    /** For a client that trusts this authority, and shows the certificate if it is given one. */
    SSLContext clientContext(Issued... shown) throws Exception {
        KeyStore store = KeyStore.getInstance("JKS");
        store.load(null, null);
        store.setCertificateEntry("ca", own);
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(store);
        for (Issued each : shown) {
            store.setKeyEntry("own", each.keys.getPrivate(), new char[0], new Certificate[] {each.certificate});
        }
        KeyManagerFactory keyManagers = KeyManagerFactory.getInstance("SunX509");
        keyManagers.init(store, new char[0]);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keyManagers.getKeyManagers(), trust.getTrustManagers(), null);
        return context;
    }

    private X509Certificate sign(X500Name subject, KeyPair pair) throws Exception {
        Instant now = Instant.now();
        return new JcaX509CertificateConverter()
                .getCertificate(new JcaX509v3CertificateBuilder(
                                name,
                                BigInteger.valueOf(++issued),
                                Date.from(now.minusSeconds(3600)),
                                Date.from(now.plusSeconds(86_400)),
                                subject,
                                pair.getPublic())
                        .addExtension(Extension.basicConstraints, true, new BasicConstraints(subject.equals(name)))
                        .addExtension(Extension.subjectAlternativeName, false, new GeneralNames(new GeneralName[] {
                            new GeneralName(GeneralName.iPAddress, "127.0.0.1"),
                            new GeneralName(GeneralName.dNSName, "localhost")
                        }))
                        .build(new JcaContentSignerBuilder("SHA256withECDSA").build(keys.getPrivate())));
    }
}
