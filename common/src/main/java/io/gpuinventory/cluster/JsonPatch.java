package io.gpuinventory.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.StatusBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A JSON Patch. Unlike server-side apply it never creates an object, always wins a label back, and touches nothing
 * that it does not name.
 */
public final class JsonPatch {
    private static final int MAX_REQUEST_BYTES = 3 * 1024 * 1024;

    private final List<Map<String, Object>> operations = new ArrayList<>();

    public JsonPatch add(String path, Object value) {
        operations.add(Map.of("op", "add", "path", path, "value", value));
        return this;
    }

    public JsonPatch remove(String path) {
        operations.add(Map.of("op", "remove", "path", path));
        return this;
    }

    /** The whole patch fails unless the object still has this value. */
    public JsonPatch test(String path, Object value) {
        operations.add(Map.of("op", "test", "path", path, "value", value));
        return this;
    }

    /** The whole patch fails with a conflict if the object has changed since. */
    public JsonPatch ifUnchangedSince(String resourceVersion) {
        return add("/metadata/resourceVersion", resourceVersion);
    }

    /** Makes {@code wanted} of {@code current}, which holds only the labels that the caller owns. */
    public JsonPatch labels(Map<String, String> current, Map<String, String> wanted) {
        wanted.forEach((key, value) -> {
            if (!value.equals(current.get(key))) {
                add(labelPath(key), value);
            }
        });
        // Removing what is already gone would fail the whole patch; after an add it is there.
        current.keySet().stream()
                .filter(key -> !wanted.containsKey(key))
                .forEach(key -> add(labelPath(key), "").remove(labelPath(key)));
        return this;
    }

    public boolean isEmpty() {
        return operations.isEmpty();
    }

    public Node applyToNode(KubernetesClient client, String name) {
        return applyTo(client, Resources.named(new Node(), name));
    }

    /** Only the target's kind and name count. Given a name alone, the client would fetch the object first. */
    public <T extends HasMetadata> T applyTo(KubernetesClient client, T target) {
        return client.resource(target).patch(PatchContext.of(PatchType.JSON), json(client));
    }

    public <T extends HasMetadata> T applyToStatus(KubernetesClient client, T target) {
        return client.resource(target).subresource("status").patch(PatchContext.of(PatchType.JSON), json(client));
    }

    /** The API server hangs up on a larger request before it has all of it, and its answer is then often lost. */
    private String json(KubernetesClient client) {
        String json = client.getKubernetesSerialization().asJson(operations);
        int bytes = json.getBytes(UTF_8).length;
        if (bytes > MAX_REQUEST_BYTES) {
            throw new KubernetesClientException(new StatusBuilder()
                    .withCode(ApiErrors.TOO_LARGE)
                    .withMessage("it has " + bytes + " bytes, and the API server takes " + MAX_REQUEST_BYTES)
                    .build());
        }
        return json;
    }

    private static String labelPath(String key) {
        return "/metadata/labels/" + key.replace("~", "~0").replace("/", "~1");
    }
}
