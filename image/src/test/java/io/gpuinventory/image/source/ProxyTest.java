package io.gpuinventory.image.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuinventory.image.Inspector;
import io.gpuinventory.image.testing.Code;
import io.gpuinventory.image.testing.Inspectors;
import io.gpuinventory.image.testing.Oci;
import io.gpuinventory.image.testing.Tar;
import io.gpuinventory.time.Threads;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A registry with a certificate of its own, whose name only a proxy knows. Both are on loopback. */
class ProxyTest {
    private static final String PASSWORD = "secret";

    @TempDir
    static Path folder;

    @AutoClose
    private static MockRegistry registry;

    @AutoClose
    private static ServerSocket proxy;

    private static volatile String proxyLogin;

    @BeforeAll
    static void start() throws Exception {
        Path file = folder.resolve("keys.p12");
        assertThat(new ProcessBuilder(
                                Path.of(System.getProperty("java.home"), "bin/keytool")
                                        .toString(),
                                "-genkeypair",
                                "-keyalg",
                                "EC",
                                "-alias",
                                "a",
                                "-dname",
                                "CN=test",
                                "-ext",
                                "SAN=dns:registry.test",
                                "-keystore",
                                file.toString(),
                                "-storepass",
                                PASSWORD)
                        .start()
                        .waitFor())
                .isZero();
        KeyStore store = KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
        Files.writeString(
                folder.resolve("ca.pem"),
                "Our own\r\n-----BEGIN CERTIFICATE-----\r\n"
                        + Base64.getMimeEncoder()
                                .encodeToString(store.getCertificate("a").getEncoded())
                        + "\r\n-----END CERTIFICATE-----");
        KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
        keys.init(store, PASSWORD.toCharArray());
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(keys.getKeyManagers(), null, null);
        registry = new MockRegistry(
                Oci.of(new Tar().file("lib.so", Code.cuda("sm_90")).gzip()), "127.0.0.1", tls);
        proxy = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
        inBackground(() -> {
            while (!proxy.isClosed()) {
                Socket client = proxy.accept();
                inBackground(() -> tunnel(client));
            }
            return null;
        });
    }

    @ParameterizedTest
    @CsvSource({
        "HTTPS_PROXY,http://HOST,",
        "https_proxy,' HOST/ ',",
        "HTTPS_PROXY,http://me:p%40ss+@HOST,me:p@ss+",
        "HTTPS_PROXY,me:p@ss%@HOST,me:p@ss%"
    })
    void aPullGoesThroughTheProxyAndTrustsTheSitesAuthority(String variable, String value, String login) {
        proxyLogin = login;

        assertThat(inspector(variable, value, true).pull("registry.test/app").files())
                .hasSize(1);
    }

    @Test
    void eachFailureSaysWhatToChangeAndNoPassword() {
        proxyLogin = "me:right";

        assertThatThrownBy(
                        () -> inspector("HTTPS_PROXY", "me:right@HOST", false).pull("registry.test/app"))
                .hasMessageContaining("--ca-file")
                .hasMessageNotContaining("--plain-http");
        assertThatThrownBy(() -> inspector("HTTPS_PROXY", "me:wrong@HOST", true).pull("registry.test/app"))
                .hasMessageContainingAll("through the proxy", "407")
                .hasMessageNotContaining("wrong");
        assertThatThrownBy(() ->
                        inspector("HTTPS_PROXY", "socks5://me:wrong@HOST", true).pull("registry.test/app"))
                .hasMessageContaining("HTTPS_PROXY is not")
                .hasMessageNotContaining("wrong");
        assertThatThrownBy(() -> inspector("HTTPS_PROXY", "HOST", true).inspect("built-here:dev"))
                .hasMessageContaining("docker save built-here:dev");
        assertThatThrownBy(() -> CertificateAuthorities.trusting(List.of(folder.resolve("keys.p12"))))
                .hasMessageContaining("no certificate in PEM");
    }

    /** Nothing here connects. */
    @ParameterizedTest
    @CsvSource({
        "a.corp.test,,true",
        "localhost:5000,,false",
        "a.corp.test,*,false",
        "a.corp.test,'x, .Corp.Test',false",
        "corp.test,corp.test,false",
        "notcorp.test,corp.test,true",
        "a.test:5000,a.test:5000,false",
        "a.test,a.test:5000,true",
        "10.1.2.3,10.0.0.0/8,false",
        "11.1.2.3,10.0.0.0/8,true",
        "[fd12::1],fd12::1,false"
    })
    void noProxyIsReadAsDockerReadsIt(String host, String exempt, boolean proxied) {
        var settings = new ProxySettings(Map.of("HTTPS_PROXY", "proxy.test:3128", "no_proxy", String.valueOf(exempt)));

        assertThat(settings.proxyFor(URI.create("https://" + host + "/")).isPresent())
                .isEqualTo(proxied);
    }

    private static Inspector inspector(String variable, String value, boolean trusting) {
        return Inspectors.with(new PullSettings(
                false,
                new DockerCredentials(List.of()),
                new ProxySettings(Map.of(variable, value.replace("HOST", "127.0.0.1:" + proxy.getLocalPort()))),
                trusting ? CertificateAuthorities.trusting(List.of(folder.resolve("ca.pem"))) : null,
                Set.of(),
                Duration.ofMillis(1)));
    }

    /** Every tunnel leads to the mock, whatever it names. */
    private static Object tunnel(Socket client) throws IOException {
        try (client;
                var server = new Socket(InetAddress.getLoopbackAddress(), registry.port())) {
            List<String> request = new BufferedReader(new InputStreamReader(client.getInputStream(), UTF_8))
                    .lines()
                    .takeWhile(line -> !line.isEmpty())
                    .toList();
            if (proxyLogin != null
                    && request.stream()
                            .noneMatch(
                                    ("Proxy-Authorization: Basic "
                                                    + Base64.getEncoder().encodeToString(proxyLogin.getBytes(UTF_8)))
                                            ::equalsIgnoreCase)) {
                client.getOutputStream()
                        .write(
                                "HTTP/1.1 407 Log in\r\nProxy-Authenticate: Basic realm=\"a\"\r\nConnection: close\r\nContent-Length: 0\r\n\r\n"
                                        .getBytes(UTF_8));
                return null;
            }
            client.getOutputStream().write("HTTP/1.1 200 OK\r\n\r\n".getBytes(UTF_8));
            inBackground(() -> client.getInputStream().transferTo(server.getOutputStream()));
            return server.getInputStream().transferTo(client.getOutputStream());
        }
    }

    private static void inBackground(Callable<Object> task) {
        Threads.daemon("proxy", new FutureTask<>(task)).start();
    }
}
