package io.gpuinventory.e2e;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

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

    /** One JSON event each. */
    List<String> lines() throws IOException {
        return Files.readAllLines(file());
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
}
