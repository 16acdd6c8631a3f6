package io.gpuinventory.view;

import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.gpuinventory.api.Api;
import io.gpuinventory.api.image.GpuImage;
import io.gpuinventory.api.labels.LabelKeys;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the operator keeps of a pod that asks for GPUs, has claims, is held or is a labeller.
 *
 * @param nodeName empty until it is placed
 * @param profiles those that it selects
 * @param labellerReady null for any other pod
 * @param claims its ResourceClaims, as namespace/name
 * @param heldSince when it was created, while it has our scheduling gate
 */
public record PodView(
        String uid,
        String nodeName,
        Map<String, Long> requests,
        Set<String> profiles,
        @Nullable Boolean labellerReady,
        List<String> claims,
        List<ImageUse> images,
        @Nullable Instant heldSince) {
    private static final int MAX_PROFILES = 16;
    private static final int MAX_CLAIMS = 32;
    private static final Interner<Map<String, Long>> REQUESTS = new Interner<>();
    private static final Interner<List<ImageUse>> IMAGES = new Interner<>();

    /** Null for a pod that is none of our business, as most are. */
    public static @Nullable PodView of(Pod pod) {
        if (finished(pod)) {
            return null;
        }
        String node = requireNonNullElse(pod.getSpec().getNodeName(), "").intern();
        String uid = requireNonNullElse(pod.getMetadata().getUid(), "");
        Map<String, Long> requests = fromPlugins(pod);
        List<String> claims = claims(pod);
        List<ImageUse> images = ImageUse.of(pod.getSpec());
        Instant heldSince = isHeld(pod.getSpec())
                ? Api.time(pod.getMetadata().getCreationTimestamp()).orElse(Instant.EPOCH)
                : null;
        // Anyone can give a pod a labeller's labels, and must not hide its GPUs by that.
        if (!requests.isEmpty() || !claims.isEmpty() || heldSince != null) {
            return new PodView(
                    uid,
                    node,
                    REQUESTS.of(requests),
                    selectedProfiles(pod.getSpec()),
                    null,
                    claims,
                    IMAGES.of(images),
                    heldSince);
        }
        if (node.isEmpty() || component(pod).filter("labeller"::equals).isEmpty()) {
            return null;
        }
        boolean ready = pod.getStatus() != null
                && pod.getStatus().getConditions().stream()
                        .anyMatch(condition ->
                                "Ready".equals(condition.getType()) && "True".equals(condition.getStatus()));
        return new PodView(uid, node, Map.of(), Set.of(), ready, List.of(), List.of(), null);
    }

    /** A limit that the scheduler met with a claim is counted as that claim. */
    private static Map<String, Long> fromPlugins(Pod pod) {
        var requests = new HashMap<>(GpuRequests.of(pod.getSpec()));
        Optional.ofNullable(pod.getStatus())
                .map(PodStatus::getExtendedResourceClaimStatus)
                .ifPresent(claimed ->
                        claimed.getRequestMappings().forEach(mapping -> requests.remove(mapping.getResourceName())));
        return Map.copyOf(requests);
    }

    private static List<String> claims(Pod pod) {
        PodStatus status = requireNonNullElseGet(pod.getStatus(), PodStatus::new);
        return Stream.of(
                        pod.getSpec().getResourceClaims().stream().map(claim -> claim.getResourceClaimName()),
                        status.getResourceClaimStatuses().stream().map(claim -> claim.getResourceClaimName()),
                        Stream.ofNullable(status.getExtendedResourceClaimStatus())
                                .map(claim -> claim.getResourceClaimName()))
                .flatMap(names -> names)
                .filter(Objects::nonNull)
                .distinct()
                .limit(MAX_CLAIMS)
                .map(name -> pod.getMetadata().getNamespace() + "/" + name)
                .toList();
    }

    private static Set<String> selectedProfiles(PodSpec pod) {
        return Set.copyOf(NodeChoice.of(pod)
                .neededKeys()
                .filter(key -> key.startsWith(LabelKeys.PROFILE_PREFIX))
                .map(key -> key.substring(LabelKeys.PROFILE_PREFIX.length()).intern())
                .limit(MAX_PROFILES)
                .toList());
    }

    public static boolean isHeld(PodSpec pod) {
        return pod.getSchedulingGates().stream().anyMatch(gate -> GpuImage.GATE.equals(gate.getName()));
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
