package io.gpuinventory.explain;

import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodSpecBuilder;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimSpec;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.snapshot.GpuPod;
import io.gpuinventory.view.DeviceRef;
import io.gpuinventory.view.GpuRequests;
import java.util.List;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What is explained: some pods that are alike.
 *
 * @param kind in lower case, as for kubectl
 * @param replicas how many are to run at once; empty for one on each node that they select
 * @param own its pods that exist, whose GPUs are its own to use
 */
public record Workload(
        String kind,
        String namespace,
        String name,
        PodSpec pod,
        OptionalInt replicas,
        Predicate<GpuPod> own,
        List<PodClaim> claims) {
    public static final String PROFILE = "gpuprofile";

    /**
     * One of the pod's claims.
     *
     * @param name of the template, or of the claim where there is none
     * @param spec null where that does not exist, or may not be read
     * @param held the devices of a claim that is allocated already
     */
    public record PodClaim(
            String name,
            boolean fromTemplate,
            @Nullable ResourceClaimSpec spec,
            List<DeviceRef> held,
            boolean forbidden) {}

    /** A profile is explained as a pod that selects it and minds nothing else. */
    public static Workload ofProfile(String name) {
        PodSpec pod = new PodSpecBuilder()
                .addToNodeSelector(LabelKeys.PROFILE_PREFIX + name, "true")
                .addNewToleration()
                .withOperator("Exists")
                .endToleration()
                .build();
        return new Workload(PROFILE, "", name, pod, OptionalInt.empty(), holder -> false, List.of());
    }

    public Workload withClaims(List<PodClaim> resolved) {
        return new Workload(kind, namespace, name, pod, replicas, own, resolved);
    }

    public boolean placed() {
        return pod.getNodeName() != null && !pod.getNodeName().isEmpty();
    }

    /** Those of the containers that ask for a device. */
    public List<String> gpuImages() {
        return Stream.concat(pod.getInitContainers().stream(), pod.getContainers().stream())
                .filter(GpuRequests::asksForDevices)
                .map(container -> container.getImage())
                .filter(Objects::nonNull)
                .distinct()
                .toList();
    }
}
