package io.gpuinventory.e2e;

import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** The API server's record of what the labeller and the operator have asked. */
record AuditLog(Path folder) {
    /** Writes the policy, and returns the API server's flags. */
    List<Object> prepare() throws IOException {
        Path policy = Files.writeString(folder.resolve("audit.yaml"), """
                apiVersion: audit.k8s.io/v1
                kind: Policy
                omitStages: [ResponseStarted, ResponseComplete]
                rules: [{level: Metadata, users: [labeller, operator]}, {level: None}]
                """);
        return List.of("--audit-policy-file", policy, "--audit-log-path", file());
    }

    Path file() {
        return folder.resolve("audit.log");
    }

    /** One JSON event each, without the one that is being written. */
    List<String> lines() throws IOException {
        String text = Files.readString(file());
        return text.substring(0, text.lastIndexOf('\n') + 1).lines().toList();
    }

    /** What a user has asked so far, as "verb resource[/subresource]". */
    List<String> requests(String user) throws IOException {
        List<String> requests = new ArrayList<>();
        var json = new ObjectMapper();
        for (String line : lines()) {
            JsonNode event = json.readTree(line);
            if (event.at("/user/username").asText().equals(user)) {
                requests.add((event.get("verb").asText() + " "
                                + event.at("/objectRef/resource").asText() + "/"
                                + event.at("/objectRef/subresource").asText())
                        .replaceFirst("/$", ""));
            }
        }
        return requests;
    }

    List<String> writes(String user) throws IOException {
        return requests(user).stream()
                .filter(request -> !request.matches("(get|list|watch) .*"))
                .toList();
    }

    long requestsBesideWatches(String user) throws IOException {
        return requests(user).stream()
                .filter(request -> !request.startsWith("watch "))
                .count();
    }

    long watches(String user) throws IOException {
        return requests(user).stream()
                .filter(request -> request.startsWith("watch "))
                .count();
    }

    /** Until the user has asked nothing for 1.5 s. The labeller ticks each second, and the operator delays a status as long. */
    void awaitRest(String user) {
        var before = new AtomicInteger(-1);
        await().pollInterval(Duration.ofMillis(1500)).until(() -> {
            int now = requests(user).size();
            return before.getAndSet(now) == now;
        });
    }
}
