package io.gpuinventory.explain;

import io.fabric8.kubernetes.api.model.PodResourceClaim;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodSpecBuilder;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimSpec;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.snapshot.GpuPod;
import io.gpuinventory.view.DeviceRef;
import io.gpuinventory.view.GpuRequests;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What is explained: some pods that are alike.
 *
 * @param kind in lower case, as for kubectl
 * @param role which of the object's pods these are, such as Worker; empty where it has only one template
 * @param labels of the pod
 * @param admitted true for a pod that exists, to which admission has done all that it will
 * @param replicas how many are to run at once; empty for one on each node that they select
 * @param own the object's pods that exist, whose GPUs are its own to use
 */
public record Workload(
        String kind,
        String namespace,
        String name,
        String role,
        Map<String, String> labels,
        PodSpec pod,
        OptionalInt replicas,
        Predicate<GpuPod> own,
        List<PodClaim> claims,
        boolean admitted) {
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
        return new Workload(
                PROFILE, "", name, "", Map.of(), pod, OptionalInt.empty(), holder -> false, List.of(), true);
    }

    public Workload withClaims(List<PodClaim> resolved) {
        return new Workload(kind, namespace, name, role, labels, pod, replicas, own, resolved, admitted);
    }

    Workload withPod(PodSpec steered) {
        return new Workload(kind, namespace, name, role, labels, steered, replicas, own, claims, admitted);
    }

    /** Two roles of one object, whose pods the scheduler treats alike. */
    Workload mergedWith(Workload other) {
        return new Workload(
                kind,
                namespace,
                name,
                role + ", " + other.role,
                labels,
                pod,
                OptionalInt.of((int) Math.min(Integer.MAX_VALUE, (long) replicas.orElse(0) + other.replicas.orElse(0))),
                own,
                claims,
                admitted);
    }

    /** As "job default/train", with its role. */
    public String title() {
        return kind + " " + (namespace.isEmpty() ? "" : namespace + "/") + name
                + (role.isEmpty() ? "" : " (" + role + ")");
    }

    /** @param nameInPod as containers name the claim */
    Optional<ResourceClaimSpec> claimSpec(String nameInPod) {
        int index = pod.getResourceClaims().stream()
                .map(PodResourceClaim::getName)
                .toList()
                .indexOf(nameInPod);
        return index < 0 || index >= claims.size()
                ? Optional.empty()
                : Optional.ofNullable(claims.get(index).spec());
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
