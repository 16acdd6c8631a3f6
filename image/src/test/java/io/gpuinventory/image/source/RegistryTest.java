package io.gpuinventory.image.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import io.gpuinventory.image.Inspection;
import io.gpuinventory.image.testing.Code;
import io.gpuinventory.image.testing.Inspectors;
import io.gpuinventory.image.testing.Oci;
import io.gpuinventory.image.testing.Tar;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the real registry of the other tests does not do: tokens, redirects and lies. Both servers are this test's, on loopback. */
class RegistryTest {
    private static final Oci IMAGE =
            Oci.of(new Tar().file("lib.so", Code.cuda("sm_90")).gzip());
    private static final String LOGIN = "Basic bWU6c2VjcmV0";

    @TempDir
    Path docker;

    private final List<HttpServer> servers = new ArrayList<>();
    private final List<String> seenElsewhere = new CopyOnWriteArrayList<>();
    private String registry;
    private String elsewhere;
    private String realmHost;

    @BeforeEach
    void start() throws IOException {
        elsewhere = serve("127.0.0.2", exchange -> {
            seenElsewhere.add(String.valueOf(exchange.getRequestHeaders().getFirst("Authorization")));
            answer(
                    exchange,
                    200,
                    IMAGE.blobs.getOrDefault(
                            exchange.getRequestURI().getPath().substring(1), Oci.json("{'token': 'anonymous'}")));
        });
        registry = serve("127.0.0.1", exchange -> {
            String path = exchange.getRequestURI().getPath();
            String given = exchange.getRequestHeaders().getFirst("Authorization");
            if (path.equals("/token")) {
                answer(exchange, LOGIN.equals(given) ? 200 : 401, Oci.json("{'access_token': 'granted'}"));
            } else if (!"Bearer granted".equals(given)) {
                exchange.getResponseHeaders()
                        .add(
                                "WWW-Authenticate",
                                "Bearer scope=\"a,b\",service=test, realm=\"http://" + realmHost + "/token\"");
                answer(exchange, 401, Oci.json("{}"));
            } else if (path.contains("/manifests/") && !path.endsWith("/loop")) {
                answer(exchange, 200, IMAGE.blobs.get(IMAGE.digest()));
            } else {
                exchange.getResponseHeaders()
                        .add(
                                "Location",
                                path.endsWith("/loop")
                                        ? path
                                        : "http://" + elsewhere + path.substring(path.lastIndexOf('/')));
                answer(exchange, 307, Oci.json("{}"));
            }
        });
        realmHost = registry;
        Files.write(
                docker.resolve("config.json"),
                Oci.json("{'auths': {'http://" + registry + "/v2/': {'auth': 'bWU6c2VjcmV0'}}}"));
    }

    @AfterEach
    void stop() {
        servers.forEach(server -> server.stop(0));
    }

    @Test
    void theTokenDoesNotFollowARedirect() {
        assertThat(pull("app:1").files()).containsOnlyKeys("/lib.so");
        assertThat(seenElsewhere).containsExactly("null", "null");
    }

    @Test
    void aTokenServiceElsewhereGetsNoLogin() {
        realmHost = elsewhere;

        assertThatThrownBy(() -> pull("app:1")).hasMessageContaining("not its own domain");
        assertThat(seenElsewhere).containsOnly("null");
    }

    @Test
    void anotherRegistrysLoginIsNotOffered() throws IOException {
        Files.write(
                docker.resolve("config.json"), Oci.json("{'auths': {'" + elsewhere + "': {'auth': 'bWU6c2VjcmV0'}}}"));

        assertThatThrownBy(() -> pull("app:1")).hasMessageContaining("401: there is no login for it");
    }

    @Test
    void aManifestOtherThanThePinnedOneAndAnEndlessRedirectAreErrors() {
        assertThatThrownBy(() -> pull("app@sha256:" + "0".repeat(64))).hasMessageContaining("does not have its digest");
        assertThatThrownBy(() -> pull("app:loop")).hasMessageContaining("redirects more than");
    }

    private Inspection pull(String name) {
        return Inspectors.with(Inspectors.settings(List.of(docker))).pull(registry + "/" + name);
    }

    private String serve(String host, HttpHandler handler) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(host, 0), 0);
        server.createContext("/", handler);
        server.start();
        servers.add(server);
        return host + ":" + server.getAddress().getPort();
    }

    private static void answer(HttpExchange exchange, int code, byte[] body) throws IOException {
        exchange.sendResponseHeaders(code, body.length);
        exchange.getResponseBody().write(body);
        exchange.close();
    }
}
