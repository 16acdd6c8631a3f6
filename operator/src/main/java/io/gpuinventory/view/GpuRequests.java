package io.gpuinventory.view;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.gpuinventory.api.inventory.Advertised;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The GPU resources that a pod holds, counted as the scheduler counts them. */
public final class GpuRequests {
    private GpuRequests() {}

    /** Sidecars run beside all that starts after them; other init containers run one at a time, before the rest. */
    public static Map<String, Long> of(PodSpec pod) {
        var running = new HashMap<String, Long>();
        var peak = new HashMap<String, Long>();
        for (Container container : pod.getInitContainers()) {
            for (Advertised request : of(container)) {
                long withSidecars = running.getOrDefault(request.resourceName(), 0L) + request.count();
                peak.merge(request.resourceName(), withSidecars, Math::max);
                if ("Always".equals(container.getRestartPolicy())) {
                    running.put(request.resourceName(), withSidecars);
                }
            }
        }
        pod.getContainers().stream()
                .flatMap(container -> of(container).stream())
                .forEach(request -> running.merge(request.resourceName(), request.count(), Long::sum));
        running.forEach((resource, count) -> peak.merge(resource, count, Math::max));
        Advertised.among(pod.getOverhead())
                .forEach(overhead -> peak.merge(overhead.resourceName(), overhead.count(), Long::sum));
        peak.values().removeIf(count -> count == 0);
        return Map.copyOf(peak);
    }

    /** An extended resource always has a limit, and its request is the same. */
    public static List<Advertised> of(Container container) {
        return container.getResources() == null
                ? List.of()
                : Advertised.among(container.getResources().getLimits());
    }

    /** By a GPU resource, or by any claim. */
    public static boolean asksForDevices(Container container) {
        return !of(container).isEmpty()
                || (container.getResources() != null
                        && !container.getResources().getClaims().isEmpty());
    }
}
