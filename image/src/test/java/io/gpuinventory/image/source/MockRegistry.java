package io.gpuinventory.image.source;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.gpuinventory.image.testing.Oci;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import javax.net.ssl.SSLContext;

/** A registry on loopback with a token service of its own. A test may answer any request in its place. */
final class MockRegistry implements AutoCloseable {
    interface Interference {
        /** Returns whether it has answered. */
        boolean answer(HttpExchange exchange) throws IOException;
    }

    final List<String> requests = new CopyOnWriteArrayList<>();
    final Set<String> validTokens = ConcurrentHashMap.newKeySet();
    volatile Interference interference = exchange -> false;
    volatile boolean servesRanges = true;

    /** The only login that gets a token; null for any or none. */
    volatile String login;

    private final Oci image;
    private final HttpServer server;
    private final ExecutorService threads = Executors.newCachedThreadPool();

    MockRegistry(Oci image, String address, SSLContext tls) throws IOException {
        this.image = image;
        var place = new InetSocketAddress(address, 0);
        server = tls == null ? HttpServer.create(place, 0) : HttpsServer.create(place, 0);
        if (server instanceof HttpsServer secure) {
            secure.setHttpsConfigurator(new HttpsConfigurator(tls));
        }
        server.setExecutor(threads);
        server.createContext("/", this::handle);
        server.start();
    }

    String host() {
        return server.getAddress().getAddress().getHostAddress() + ":" + port();
    }

    int port() {
        return server.getAddress().getPort();
    }

    static String authorization(HttpExchange exchange) {
        return exchange.getRequestHeaders().getFirst("Authorization");
    }

    static boolean send(HttpExchange exchange, int code, String json, String... headers) throws IOException {
        for (int at = 0; at < headers.length; at += 2) {
            exchange.getResponseHeaders().add(headers[at], headers[at + 1]);
        }
        byte[] body = Oci.json(json);
        exchange.sendResponseHeaders(code, body.length);
        exchange.getResponseBody().write(body);
        return true;
    }

    boolean hasValidToken(HttpExchange exchange) {
        return validTokens.contains(String.valueOf(authorization(exchange)));
    }

    /** @param share how much of the body is sent before the connection is closed */
    boolean sendBlob(HttpExchange exchange, double share) throws IOException {
        String name = exchange.getRequestURI().getPath().replaceFirst(".*/", "");
        byte[] blob = image.blobs.getOrDefault(name, image.blobs.get(image.digest()));
        String range = exchange.getRequestHeaders().getFirst("Range");
        int from = range == null || !servesRanges ? 0 : Integer.parseInt(range.replaceAll("\\D", ""));
        exchange.sendResponseHeaders(from == 0 ? 200 : 206, blob.length - from);
        exchange.getResponseBody().write(blob, from, (int) ((blob.length - from) * share));
        exchange.getResponseBody().flush();
        return true;
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }

    private void handle(HttpExchange exchange) throws IOException {
        requests.add(exchange.getRequestURI() + " " + authorization(exchange) + " "
                + exchange.getRequestHeaders().getFirst("Range"));
        if (!interference.answer(exchange)) {
            if (exchange.getRequestURI().getPath().equals("/token")) {
                String token = UUID.randomUUID().toString();
                validTokens.add("Bearer " + token);
                boolean known = login == null || login.equals(authorization(exchange));
                send(
                        exchange,
                        known ? 200 : 401,
                        known ? "{'token': '" + token + "', 'expires_in': 600}" : "{'details': 'wrong password'}");
            } else if (hasValidToken(exchange)) {
                sendBlob(exchange, 1);
            } else {
                send(exchange, 401, "{}", "WWW-Authenticate", "Bearer realm=\"/token\"");
            }
        }
        // This throws for a body that is short, and the server then closes the connection.
        exchange.getResponseBody().close();
    }
}
