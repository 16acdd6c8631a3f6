package io.gpuinventory.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.gpuinventory.image.testing.Oci;
import io.gpuinventory.testing.Shell;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Debian's docker-registry on loopback, which wants a login. */
final class ImageRegistry implements AutoCloseable {
    static final String AUTH = "bWU6c2VjcmV0";

    /** The user "me" with the password "secret". */
    private static final String PASSWORDS = "me:$2y$04$abcdefghijklmnopqrstuu2r9OfJnfCsdneAXAGHnS4UpFFP8WIrW\n";

    final String host;
    final Daemon daemon;
    private final Path folder;
    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    ImageRegistry(Path folder) throws IOException {
        this.folder = folder;
        host = "127.0.0.1:" + Ports.free();
        Files.writeString(folder.resolve("passwords"), PASSWORDS);
        daemon = serve(host, List.of());
    }

    /** Serves the same images at another address. The prefix is a command that runs its arguments. */
    Daemon serve(String address, List<String> prefix) throws IOException {
        return serve(address, prefix, "");
    }

    /** As above, with a certificate that only {@link #authority} vouches for. */
    Daemon serveWithTls(String address, List<String> prefix) throws IOException {
        Shell.run(
                        "openssl",
                        "req",
                        "-x509",
                        "-newkey",
                        "ec",
                        "-pkeyopt",
                        "ec_paramgen_curve:P-256",
                        "-nodes",
                        "-subj",
                        "/CN=test",
                        "-addext",
                        "subjectAltName=IP:" + address.split(":")[0],
                        "-keyout",
                        folder.resolve("key.pem"),
                        "-out",
                        authority())
                .succeeded();
        return serve(
                address, prefix, ", tls: {certificate: " + authority() + ", key: " + folder.resolve("key.pem") + "}");
    }

    Path authority() {
        return folder.resolve("ca.pem");
    }

    /** For a layer that is too large to hold. */
    void pushLayer(String repository, String digest, Path file) throws IOException, InterruptedException {
        upload(repository, digest, HttpRequest.BodyPublishers.ofFile(file));
    }

    private void upload(String repository, String digest, HttpRequest.BodyPublisher body)
            throws IOException, InterruptedException {
        String upload = send(
                        "POST",
                        "http://" + host + "/v2/" + repository + "/blobs/uploads/",
                        "text/plain",
                        HttpRequest.BodyPublishers.noBody())
                .headers()
                .firstValue("Location")
                .orElseThrow();
        send("PUT", upload + "&digest=" + digest, "application/octet-stream", body);
    }

    private Daemon serve(String address, List<String> prefix, String tls) throws IOException {
        Path config = Files.writeString(
                Files.createTempFile(folder, "config", ".yml"), """
                version: 0.1
                storage: {filesystem: {rootdirectory: %s/storage}}
                auth: {htpasswd: {realm: test, path: %s/passwords}}
                http: {addr: "%s"%s}
                """.formatted(folder, folder, address, tls));
        var started = new Daemon(
                new ProcessBuilder(Shell.words(
                        prefix, Binaries.fromDebian("docker-registry", "usr/bin/docker-registry"), "serve", config)),
                Path.of(config + ".log"));
        await().until(() -> started.log().contains("listening on"));
        return started;
    }

    void push(String repository, String tag, Oci image) throws IOException, InterruptedException {
        String base = "http://" + host + "/v2/" + repository;
        for (Map.Entry<String, byte[]> blob : image.blobs.entrySet()) {
            String type = image.manifests.get(blob.getKey());
            if (type == null) {
                upload(repository, blob.getKey(), HttpRequest.BodyPublishers.ofByteArray(blob.getValue()));
            } else {
                send(
                        "PUT",
                        base + "/manifests/" + (blob.getKey().equals(image.digest()) ? tag : blob.getKey()),
                        type,
                        HttpRequest.BodyPublishers.ofByteArray(blob.getValue()));
            }
        }
    }

    static String dockerConfig(String host) {
        return "{\"auths\": {\"" + host + "\": {\"auth\": \"" + AUTH + "\"}}}";
    }

    @Override
    public void close() {
        daemon.close();
    }

    private HttpResponse<String> send(String method, String url, String type, HttpRequest.BodyPublisher body)
            throws IOException, InterruptedException {
        HttpResponse<String> answer = http.send(
                HttpRequest.newBuilder(URI.create(url))
                        .header("Authorization", "Basic " + AUTH)
                        .header("Content-Type", type)
                        .method(method, body)
                        .build(),
                HttpResponse.BodyHandlers.ofString());
        assertThat(answer.statusCode()).as(answer.body()).isBetween(201, 202);
        return answer;
    }
}
