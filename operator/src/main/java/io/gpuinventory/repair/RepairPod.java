package io.gpuinventory.repair;

import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Taint;
import io.gpuinventory.api.Api;
import io.gpuinventory.marks.Taints;
import io.gpuinventory.view.PodView;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A pod that still runs on the node.
 *
 * @param key namespace/name
 * @param evictable false for a DaemonSet's pod, a static pod, and our operator and Jobs
 * @param gpus what it has from device plugins, by resource
 * @param endsByItself whether it is a GPU pod that is not restarted when it succeeds, as a Job's is
 * @param deleted when its grace period ends, once it is terminating
 */
public record RepairPod(
        String key,
        String uid,
        boolean evictable,
        Map<String, Long> gpus,
        boolean hasClaims,
        boolean holdsFailedGpu,
        boolean endsByItself,
        boolean toleratesCordon,
        Instant created,
        @Nullable Instant deleted) {
    public static final String CORDON_TAINT = "node.kubernetes.io/unschedulable";

    /** The component of the pods of our Jobs. */
    public static final String COMPONENT = "repair";

    /** The operator is never evicted: in a cluster of one node it would have nowhere to go. */
    public static RepairPod of(Pod pod, String ownNamespace, Predicate<PodView> holdsFailedGpu) {
        ObjectMeta metadata = pod.getMetadata();
        Optional<PodView> view = Optional.ofNullable(PodView.of(pod));
        Map<String, Long> gpus = view.map(PodView::requests).orElse(Map.of());
        boolean hasClaims = view.filter(known -> !known.claims().isEmpty()).isPresent();
        boolean ours = ownNamespace.equals(metadata.getNamespace())
                && PodView.component(pod)
                        .filter(Set.of("operator", COMPONENT)::contains)
                        .isPresent();
        boolean ofTheNode = metadata.getAnnotations().containsKey("kubernetes.io/config.mirror")
                || metadata.getOwnerReferences().stream()
                        .anyMatch(owner ->
                                "DaemonSet".equals(owner.getKind()) && Boolean.TRUE.equals(owner.getController()));
        return new RepairPod(
                metadata.getNamespace() + "/" + metadata.getName(),
                metadata.getUid(),
                !ours && !ofTheNode,
                gpus,
                hasClaims,
                view.filter(holdsFailedGpu).isPresent(),
                (hasClaims || !gpus.isEmpty()) && !"Always".equals(pod.getSpec().getRestartPolicy()),
                pod.getSpec().getTolerations().stream()
                        .anyMatch(toleration ->
                                Taints.tolerates(toleration, new Taint("NoSchedule", CORDON_TAINT, null, null))),
                Instant.parse(metadata.getCreationTimestamp()),
                Api.time(metadata.getDeletionTimestamp()).orElse(null));
    }

    /** Such a pod would come back after each eviction, so it is left alone, as kubectl drain leaves it. */
    boolean passedTheCordonAfter(Instant time) {
        return toleratesCordon && created.isAfter(time);
    }
}
