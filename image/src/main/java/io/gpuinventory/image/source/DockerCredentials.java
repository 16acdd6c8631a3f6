package io.gpuinventory.image.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.gpuinventory.image.limit.ImageFailure;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The user's own logins, as Docker keeps them: in config.json, or with a credential helper. */
public record DockerCredentials(List<Path> folders) {
    private static final Logger LOG = LoggerFactory.getLogger(DockerCredentials.class);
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

    /** The first folder that has one speaks. */
    Optional<Login> find(String registry) {
        return folders.stream()
                .map(folder -> folder.resolve("config.json"))
                .filter(Files::exists)
                .flatMap(file -> in(file, registry).stream())
                .findFirst();
    }

    private static Optional<Login> in(Path file, String registry) {
        JsonNode config;
        try {
            config = JSON.readTree(file.toFile());
        } catch (IOException e) {
            // The parser's message would quote the file.
            throw new ImageFailure(
                    ImageFailure.FailureReason.REFUSED, "cannot read the logins in " + file + " as JSON");
        }
        return Optional.of(entry(config.path("credHelpers"), registry)
                        .asText(config.path("credsStore").asText("")))
                .filter(helper -> !helper.isEmpty())
                .flatMap(helper -> fromHelper(helper, registry.equals(Reference.DOCKER_HUB) ? HUB_KEY : registry))
                .or(() -> stored(entry(config.path("auths"), registry), file));
    }

    private static JsonNode entry(JsonNode byRegistry, String registry) {
        return byRegistry.properties().stream()
                .filter(each ->
                        Reference.host(each.getKey()).filter(registry::equals).isPresent())
                .map(Map.Entry::getValue)
                .findFirst()
                .orElse(JSON.missingNode());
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
    private static Optional<Login> fromHelper(String helper, String server) {
        String program = "docker-credential-" + helper.replaceAll("[^\\w.-]", "");
        try {
            Process process = new ProcessBuilder(program, "get")
                    .redirectError(ProcessBuilder.Redirect.DISCARD)
                    .start();
            try (OutputStream question = process.getOutputStream()) {
                question.write(server.getBytes(UTF_8));
            }
            if (!process.waitFor(HELPER_PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
                process.destroyForcibly();
                LOG.warn("going on without {}, which did not answer", program);
                return Optional.empty();
            }
            JsonNode answer = process.exitValue() == 0 ? JSON.readTree(process.getInputStream()) : JSON.missingNode();
            return Optional.of(new Login(
                            answer.path("Username").asText(""),
                            answer.path("Secret").asText("")))
                    .filter(login -> !login.secret().isEmpty());
        } catch (IOException e) {
            LOG.warn("going on without {}, which cannot be run or understood", program);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return Optional.empty();
    }
}
