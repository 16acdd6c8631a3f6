package io.gpuinventory.image.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.gpuinventory.api.PlainText;
import io.gpuinventory.image.limit.ImageFailure;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The user's own logins, as Docker, Podman and the kubelet keep them: in a file, or with a credential helper.
 *
 * @param places each a file of logins, or a folder that has a config.json
 */
public record DockerCredentials(List<Path> places) {

    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Duration HELPER_PATIENCE = Duration.ofMinutes(1);

    /** Docker's own key for its Hub. */
    private static final String HUB_KEY = "https://index." + Reference.DOCKER_HUB + "/v1/";

    /** A password, or under this user name a token to be exchanged. */
    static final String TOKEN_USER = "<token>";

    record Login(String user, String secret) {
        String basic() {
            return "Basic " + Base64.getEncoder().encodeToString((user + ":" + secret).getBytes(UTF_8));
        }

        @Override
        public String toString() {
            return user;
        }
    }

    /** @param depth how long the key's path is; negative for a key of the same registry and another path */
    private record Candidate(int depth, Supplier<Optional<Login>> login) {}

    /** The key with the longest path that leads to the image wins, and among equals the first file. Remarks say why a file or a helper gave none. */
    Optional<Login> find(Reference image, Consumer<String> remarks) {
        List<Candidate> candidates = places.stream()
                .map(place -> Files.isDirectory(place) ? place.resolve("config.json") : place)
                .filter(Files::exists)
                .flatMap(file -> candidates(file, image, remarks))
                .sorted(Comparator.comparingInt(Candidate::depth).reversed())
                .toList();
        for (Candidate candidate : candidates) {
            Optional<Login> login = candidate.login().get();
            if (login.isPresent()) {
                return login;
            }
        }
        return Optional.empty();
    }

    private static Stream<Candidate> candidates(Path file, Reference image, Consumer<String> remarks) {
        JsonNode config;
        try {
            config = JSON.readTree(file.toFile());
        } catch (IOException e) {
            // The parser's message would quote the file.
            remarks.accept("The logins in " + file + " cannot be read as JSON");
            return Stream.empty();
        }
        String registry = image.registry();
        String helper = entries(config.path("credHelpers"), registry)
                .findFirst()
                .map(entry -> entry.getValue().asText(""))
                .orElse(config.path("credsStore").asText(""));
        return Stream.concat(
                Stream.of(helper)
                        .filter(name -> !name.isEmpty())
                        .map(name -> new Candidate(
                                0,
                                () -> fromHelper(
                                        name, registry.equals(Reference.DOCKER_HUB) ? HUB_KEY : registry, remarks))),
                entries(config.path("auths"), registry)
                        .map(entry ->
                                new Candidate(depth(entry.getKey(), image), () -> stored(entry.getValue(), file))));
    }

    /** Docker's keys may end in the version of its API, which is no path. */
    private static int depth(String key, Reference image) {
        String path = key.strip()
                .toLowerCase(Locale.ROOT)
                .replaceFirst("^(https?://)?[^/]*(/v[12](?=/|$))?", "")
                .replaceFirst("/+$", "");
        return ("/" + image.repository() + "/").startsWith(path + "/") ? path.length() : -1;
    }

    private static Stream<Map.Entry<String, JsonNode>> entries(JsonNode byRegistry, String registry) {
        return byRegistry.properties().stream()
                .filter(each ->
                        Reference.host(each.getKey()).filter(registry::equals).isPresent());
    }

    private static Optional<Login> stored(JsonNode entry, Path file) {
        if (!entry.path("identitytoken").asText("").isEmpty()) {
            return Optional.of(new Login(TOKEN_USER, entry.path("identitytoken").asText()));
        }
        if (entry.path("auth").asText("").isEmpty()) {
            return Optional.of(new Login(
                            entry.path("username").asText(""),
                            entry.path("password").asText("")))
                    .filter(login -> !login.secret().isEmpty());
        }
        try {
            String[] parts =
                    new String(Base64.getMimeDecoder().decode(entry.path("auth").asText()), UTF_8).split(":", 2);
            return Optional.of(new Login(parts[0], parts.length > 1 ? parts[1] : ""));
        } catch (IllegalArgumentException e) {
            throw new ImageFailure(ImageFailure.FailureReason.REFUSED, "a login in " + file + " is not in Base64");
        }
    }

    /** One that fails costs only its login, since a public image needs none. */
    private static Optional<Login> fromHelper(String helper, String server, Consumer<String> remarks) {
        String program = "docker-credential-" + helper.replaceAll("[^\\w.-]", "");
        try {
            Process process = new ProcessBuilder(program, "get").start();
            try (OutputStream question = process.getOutputStream()) {
                question.write(server.getBytes(UTF_8));
            } catch (IOException e) {
                // It has ended without reading, and what it printed says why.
            }
            if (!process.waitFor(HELPER_PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
                process.destroyForcibly();
                remarks.accept(program + " did not answer");
                return Optional.empty();
            }
            String printed = new String(process.getInputStream().readAllBytes(), UTF_8);
            if (process.exitValue() != 0) {
                // JSON is an answer, and so may hold a secret.
                remarks.accept(program + " says: "
                        + PlainText.line(
                                (printed.contains("{") ? "" : printed) + " "
                                        + new String(process.getErrorStream().readAllBytes(), UTF_8),
                                200));
                return Optional.empty();
            }
            JsonNode answer = JSON.readTree(printed);
            return Optional.of(new Login(
                            answer.path("Username").asText(""),
                            answer.path("Secret").asText("")))
                    .filter(login -> !login.secret().isEmpty());
        } catch (IOException e) {
            remarks.accept(program + " cannot be run or understood");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return Optional.empty();
    }
}
