package io.gpuinventory.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.net.URI;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which objects to list or watch.
 *
 * @param namespace null for all
 * @param selectors the query parameters, such as fieldSelector
 */
public record ResourceQuery<T extends HasMetadata>(
        Class<T> kind, @Nullable String namespace, Map<String, String> selectors) {
    public static <T extends HasMetadata> ResourceQuery<T> all(Class<T> kind) {
        return new ResourceQuery<>(kind, null, Map.of());
    }

    public static <T extends HasMetadata> ResourceQuery<T> named(Class<T> kind, String name) {
        return new ResourceQuery<>(kind, null, Map.of("fieldSelector", "metadata.name=" + name));
    }

    public static <T extends HasMetadata> ResourceQuery<T> named(Class<T> kind, String namespace, String name) {
        return new ResourceQuery<>(kind, namespace, named(kind, name).selectors());
    }

    public static <T extends HasMetadata> ResourceQuery<T> onNode(Class<T> kind, String node) {
        return new ResourceQuery<>(kind, null, Map.of("fieldSelector", "spec.nodeName=" + node));
    }

    public static <T extends HasMetadata> ResourceQuery<T> inNamespace(Class<T> kind, String namespace) {
        return new ResourceQuery<>(kind, namespace, Map.of());
    }

    public static <T extends HasMetadata> ResourceQuery<T> labelled(Class<T> kind, Map<String, String> labels) {
        return all(kind)
                .selecting(labels.entrySet().stream()
                        .map(label -> label.getKey() + "=" + label.getValue())
                        .collect(joining(",")));
    }

    /** Only those that a label selector takes, written as kubectl takes it. An empty one takes all. */
    public ResourceQuery<T> selecting(String labelSelector) {
        var all = new HashMap<>(selectors);
        if (!labelSelector.isEmpty()) {
            all.put("labelSelector", labelSelector);
        }
        return new ResourceQuery<>(kind, namespace, Map.copyOf(all));
    }

    URI uri(KubernetesClient client, Map<String, String> parameters) {
        String version = HasMetadata.getApiVersion(kind);
        return URI.create(client.getMasterUrl().toString().replaceFirst("/$", "")
                + (version.contains("/") ? "/apis/" : "/api/") + version
                + (namespace == null ? "" : "/namespaces/" + URLEncoder.encode(namespace, UTF_8)) + "/"
                + HasMetadata.getPlural(kind)
                + Stream.concat(selectors.entrySet().stream(), new TreeMap<>(parameters).entrySet().stream())
                        .map(parameter -> parameter.getKey() + "=" + URLEncoder.encode(parameter.getValue(), UTF_8))
                        .collect(joining("&", "?", "")));
    }
}
