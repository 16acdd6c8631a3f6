package io.gpuinventory.view;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.gpuinventory.api.inventory.Vendor;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The image of a container that asks for a GPU.
 *
 * @param image as the pod spells it
 * @param vendor whose GPU it asks for; null where a claim may give it any
 */
public record ImageUse(String image, @Nullable Vendor vendor) {
    private static final int MAX_IN_A_POD = 32;

    /** No image has a name this long, so one that is cut off here is still refused. */
    private static final int LONGEST_NAME = 600;

    /** Of init containers too. */
    public static List<ImageUse> of(PodSpec pod) {
        return of(pod, container -> Stream.of(new ImageUse(nameOf(container), null)));
    }

    /** @param byClaims what a container that has claims asks for with them */
    public static List<ImageUse> of(PodSpec pod, Function<Container, Stream<ImageUse>> byClaims) {
        return Stream.concat(pod.getInitContainers().stream(), pod.getContainers().stream())
                .flatMap(container -> Stream.concat(
                        byLimits(container),
                        container.getResources() == null
                                        || container.getResources().getClaims().isEmpty()
                                ? Stream.empty()
                                : byClaims.apply(container)))
                .distinct()
                .limit(MAX_IN_A_POD)
                .toList();
    }

    public static String nameOf(Container container) {
        String name = requireNonNullElse(container.getImage(), "");
        return name.substring(0, Math.min(name.length(), LONGEST_NAME));
    }

    /** The GPUs of a node that the container may be given. */
    public static Stream<VendorView> gpusOn(NodeShape node, @Nullable Vendor vendor) {
        return node.vendors().stream().filter(gpus -> vendor == null ? gpus.leading() : gpus.vendor() == vendor);
    }

    private static Stream<ImageUse> byLimits(Container container) {
        return GpuRequests.of(container).stream()
                .filter(limit -> limit.count() > 0)
                .flatMap(limit -> Vendor.ofResource(limit.resourceName()).stream())
                .map(vendor -> new ImageUse(nameOf(container), vendor));
    }
}
