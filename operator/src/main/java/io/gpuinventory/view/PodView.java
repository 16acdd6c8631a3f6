package io.gpuinventory.view;

import io.fabric8.kubernetes.api.model.Pod;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the operator keeps of a pod that holds GPUs or is a labeller.
 *
 * @param labellerReady null for any other pod
 */
public record PodView(
        String nodeName,
        Map<String, Long> requests,
        @Nullable Boolean labellerReady) {

    /** Null for a pod that is none of our business, as most are. */
    public static @Nullable PodView of(Pod pod) {
        String node = pod.getSpec().getNodeName();
        if (node == null || node.isEmpty() || finished(pod)) {
            return null;
        }
        if (component(pod).filter("labeller"::equals).isPresent()) {
            boolean ready = pod.getStatus() != null
                    && pod.getStatus().getConditions().stream()
                            .anyMatch(condition ->
                                    "Ready".equals(condition.getType()) && "True".equals(condition.getStatus()));
            return new PodView(node.intern(), Map.of(), ready);
        }
        Map<String, Long> requests = GpuRequests.of(pod.getSpec());
        return requests.isEmpty() ? null : new PodView(node.intern(), requests, null);
    }

    public static boolean finished(Pod pod) {
        return pod.getStatus() != null
                && ("Succeeded".equals(pod.getStatus().getPhase())
                        || "Failed".equals(pod.getStatus().getPhase()));
    }

    /** Which part of gpu-inventory a pod is, in any namespace. */
    public static Optional<String> component(Pod pod) {
        Map<String, String> labels = pod.getMetadata().getLabels();
        return Optional.ofNullable(labels.get("app.kubernetes.io/component"))
                .filter(component -> "gpu-inventory".equals(labels.get("app.kubernetes.io/name")));
    }
}
