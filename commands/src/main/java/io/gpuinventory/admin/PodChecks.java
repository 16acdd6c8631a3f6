package io.gpuinventory.admin;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.Quantity;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.view.NodeChoice;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds what the API server would refuse in a pod from a file, and explain would otherwise misread. */
final class PodChecks {
    private PodChecks() {}

    static void check(PodSpec pod, Manifest manifest) {
        unknown(pod.getAdditionalProperties(), "the pod's spec", manifest);
        for (Container container : Stream.concat(pod.getInitContainers().stream(), pod.getContainers().stream())
                .toList()) {
            String where = "the container " + container.getName();
            unknown(container.getAdditionalProperties(), where, manifest);
            if (container.getResources() != null) {
                var resources = container.getResources();
                unknown(resources.getAdditionalProperties(), "the resources of " + where, manifest);
                Stream.concat(resources.getLimits().keySet().stream(), resources.getRequests().keySet().stream())
                        .filter(resource -> Vendor.ofResource(resource.strip().toLowerCase(Locale.ROOT))
                                .isPresent())
                        .filter(resource -> Vendor.ofResource(resource).isEmpty()
                                || !wholeNumber(resources.getLimits().get(resource)))
                        .findFirst()
                        .ifPresent(resource -> {
                            throw manifest.fault(
                                    where + " must give " + resource.strip().toLowerCase(Locale.ROOT)
                                            + " under limits, spelled so, as a whole number");
                        });
            }
        }
        NodeChoice.of(pod).terms().stream()
                .flatMap(List::stream)
                .filter(each -> each.getKey() == null || each.getOperator() == null)
                .findFirst()
                .ifPresent(each -> {
                    throw manifest.fault("a requirement of the node affinity lacks its key or its operator");
                });
    }

    private static boolean wholeNumber(@Nullable Quantity limit) {
        return limit != null && limit.toString().matches("[0-9]{1,9}([.]0*)?");
    }

    private static void unknown(Map<String, Object> fields, String where, Manifest manifest) {
        if (!fields.isEmpty()) {
            throw manifest.fault(where + " has the unknown field "
                    + fields.keySet().iterator().next());
        }
    }
}
