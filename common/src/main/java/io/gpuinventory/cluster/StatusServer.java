package io.gpuinventory.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.gpuinventory.terminal.CommandFailure;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves /healthz, /readyz and /metrics. */
public final class StatusServer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(StatusServer.class);

    /** What a long-running process says of itself. */
    public interface Subject {
        boolean healthy();

        boolean ready();

        void report(Metrics metrics);
    }

    private final HttpServer server;
    private volatile @Nullable Subject subject;

    /** Until it has a subject, the process counts as healthy and not ready. */
    public StatusServer(int port, WriteCounter writes) {
        if (port < 0 || port > 65535) {
            throw CommandFailure.usage("--http-port must be from 0 to 65535, not " + port);
        }
        try {
            server = HttpServer.create(new InetSocketAddress(port), 0);
        } catch (IOException e) {
            throw new CommandFailure(
                    "cannot listen on port " + port + ": " + e.getMessage() + ". Choose another with --http-port", e);
        }
        check(
                "/healthz",
                () -> Optional.ofNullable(subject).map(Subject::healthy).orElse(true));
        check("/readyz", () -> Optional.ofNullable(subject).map(Subject::ready).orElse(false));
        server.createContext("/metrics", exchange -> {
            var metrics = new Metrics();
            writes.report(metrics);
            Optional.ofNullable(subject).ifPresent(known -> known.report(metrics));
            exchange.getResponseHeaders().set("Content-Type", Metrics.CONTENT_TYPE);
            respond(exchange, 200, metrics.text());
        });
        server.setExecutor(new HttpExchangePool());
        server.start();
    }

    public void serve(Subject newSubject) {
        subject = newSubject;
        LOG.info("serving HTTP on port {}", port());
    }

    int port() {
        return server.getAddress().getPort();
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void check(String path, BooleanSupplier passes) {
        server.createContext(path, exchange -> {
            boolean ok = passes.getAsBoolean();
            respond(exchange, ok ? 200 : 503, (ok ? "ok\n" : "not ok\n").getBytes(UTF_8));
        });
    }

    private static void respond(HttpExchange exchange, int code, byte[] body) throws IOException {
        try (exchange) {
            exchange.sendResponseHeaders(code, body.length);
            exchange.getResponseBody().write(body);
        }
    }
}
