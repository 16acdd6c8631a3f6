package io.gpuinventory.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import io.gpuinventory.testing.Shell;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/** A process that a test started, with its output in a file. */
final class Daemon implements AutoCloseable {
    private static final Pattern PORT = Pattern.compile("serving HTTP on port ([0-9]+)");

    private static final HttpClient HTTP = HttpClient.newHttpClient();

    private final ProcessBuilder command;
    private final Path log;
    private Process process;

    Daemon(ProcessBuilder command, Path log) {
        this.command = command.redirectErrorStream(true).redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
        this.log = log;
        start();
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    }

    void start() {
        try {
            process = command.start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Process process() {
        return process;
    }

    /** SIGTERM; returns the exit code. */
    int stop() {
        process.destroy();
        return process.onExit().orTimeout(30, TimeUnit.SECONDS).join().exitValue();
    }

    void signal(String name) {
        signal(name, process.pid());
    }

    static void signal(String name, long pid) {
        Shell.run("sh", "-c", "kill -" + name + " " + pid).succeeded();
    }

    String log() {
        try {
            return new String(Files.readAllBytes(log), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    int httpPort() {
        return await().until(
                        () -> PORT.matcher(log())
                                .results()
                                .map(found -> Integer.parseInt(found.group(1)))
                                .reduce(0, (first, last) -> last),
                        port -> port > 0);
    }

    HttpResponse<String> get(String path) throws IOException, InterruptedException {
        return get(httpPort(), path);
    }

    static HttpResponse<String> get(int port, String path) throws IOException, InterruptedException {
        return HTTP.send(
                HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }

    void awaitReady() {
        await().ignoreExceptions().until(() -> get("/readyz").statusCode() == 200);
    }

    /** SIGKILL. */
    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
