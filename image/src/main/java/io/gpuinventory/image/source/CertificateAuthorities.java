package io.gpuinventory.image.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuinventory.image.limit.ImageFailure;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;

/** Trusts a site's own certificate authorities beside Java's, since a registry may send us on to a public blob store. */
public final class CertificateAuthorities {
    private static final Pattern CERTIFICATE =
            Pattern.compile("-----BEGIN CERTIFICATE-----([^-]*)-----END CERTIFICATE-----");

    private CertificateAuthorities() {}

    /** @param files in PEM, whose text outside the certificates is passed over */
    public static SSLSocketFactory trusting(List<Path> files) {
        try {
            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init((KeyStore) null);
            List<Certificate> all =
                    new ArrayList<>(List.of(((X509TrustManager) trust.getTrustManagers()[0]).getAcceptedIssuers()));
            files.forEach(file -> all.addAll(read(file)));
            KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
            store.load(null, null);
            for (Certificate certificate : all) {
                store.setCertificateEntry("ca-" + store.size(), certificate);
            }
            trust.init(store);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, trust.getTrustManagers(), null);
            return context.getSocketFactory();
        } catch (GeneralSecurityException | IOException e) {
            throw new IllegalStateException("every Java has TLS", e);
        }
    }

    /** Why a file cannot be used, if it cannot. */
    public static Optional<String> problem(Path file) {
        try {
            var unused = read(file);
            return Optional.empty();
        } catch (ImageFailure e) {
            return Optional.ofNullable(e.getMessage());
        }
    }

    private static List<Certificate> read(Path file) {
        List<Certificate> found = new ArrayList<>();
        Matcher block = CERTIFICATE.matcher(
                new String(SmallJson.bytes(() -> Files.newInputStream(file), "CA file " + file), UTF_8));
        try {
            while (block.find()) {
                found.add(CertificateFactory.getInstance("X.509")
                        .generateCertificate(
                                new ByteArrayInputStream(Base64.getMimeDecoder().decode(block.group(1)))));
            }
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            throw ImageFailure.unreadable("a certificate in the CA file " + file + " is damaged");
        }
        if (found.isEmpty()) {
            throw ImageFailure.unreadable("the CA file " + file + " has no certificate in PEM");
        }
        return found;
    }
}
