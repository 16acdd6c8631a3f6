package io.gpuinventory.explain;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import io.fabric8.kubernetes.api.model.PodSpecBuilder;
import io.gpuinventory.api.image.GpuImage;
import io.gpuinventory.api.image.GpuImageStatus;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.fleet.SteeringProfiles;
import io.gpuinventory.profile.Profile;
import io.gpuinventory.scan.ImageLookup;
import io.gpuinventory.snapshot.ClassView;
import io.gpuinventory.snapshot.ClusterSnapshot;
import io.gpuinventory.snapshot.LabelledNode;
import io.gpuinventory.steer.ClaimedImages;
import io.gpuinventory.steer.Steering;
import io.gpuinventory.view.ImageUse;
import io.gpuinventory.view.NodeChoice;
import io.gpuinventory.view.PodView;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** What our admission and our operator will do to a workload's pods, worked out by the code that does it. */
final class OwnSteering {
    /** Stands for the creation time of a profile from a file, and sorts after every real one. */
    private static final String NOT_YET = "9999";

    private final Workload workload;
    private final ClusterSnapshot snapshot;
    private final boolean held;
    private final List<String> profiles;
    private final List<ImageUse> uses;
    private final Steering steering;
    private final NodeChoice affinity;

    OwnSteering(Workload workload, ClusterSnapshot snapshot) {
        this.workload = workload;
        this.snapshot = snapshot;
        Map<String, String> namespace = snapshot.namespaces.getOrDefault(workload.namespace(), Map.of());
        boolean admitted = workload.admitted()
                || workload.placed()
                || Stream.of(namespace, workload.labels())
                        .anyMatch(labels -> "skip".equals(labels.get(LabelKeys.ADMISSION)));
        held = PodView.isHeld(workload.pod())
                || (!admitted && "true".equalsIgnoreCase(namespace.get(GpuImage.STEER_LABEL)));
        profiles = admitted ? List.of() : steeringProfiles();
        uses = ClaimedImages.of(
                workload.pod(),
                workload::claimSpec,
                name -> Optional.ofNullable(snapshot.classes.get(name)).map(ClassView::expressions));
        steering = Steering.of(
                workload.pod(),
                uses,
                image -> answer(image).map(ImageLookup::of).orElse(ImageLookup.failed(ImageLookup.SCANNING, "")),
                snapshot.shapes());
        affinity = new NodeChoice(List.of(), held ? steering.terms() : List.of());
    }

    /**
     * The workload with the selectors of the profiles that steer its images. Where admission only warns, a pod may still land
     * on another node, but the profile says that it cannot run there.
     */
    Workload steered() {
        return profiles.isEmpty()
                ? workload
                : workload.withPod(new PodSpecBuilder(workload.pod())
                        .addToNodeSelector(
                                profiles.stream().collect(toMap(LabelKeys.PROFILE_PREFIX::concat, name -> "true")))
                        .build());
    }

    /** In words, for the reader who wrote no such selector. */
    List<String> notes() {
        return Stream.concat(
                        profiles.stream()
                                .map(name -> "The profile " + name
                                        + " steers its image, so only that profile's nodes count."),
                        Stream.of("Its namespace is steered by image.").filter(note -> held && !uses.isEmpty()))
                .toList();
    }

    List<Cause> causes(LabelledNode node) {
        Optional<String> rejection = Optional.ofNullable(steering.exclusions())
                .flatMap(exclusions -> Optional.ofNullable(node.inventory())
                        .flatMap(inventory -> exclusions.rejection(inventory.shape())));
        if (!affinity.unmet(node.labels()).isEmpty()) {
            return List.of(Cause.blocking(
                    Steering.CANNOT_RUN,
                    "Steering keeps the pod off the node. "
                            + rejection.orElse(
                                    "It has the architecture or the driver of nodes that cannot run the image")
                            + ".",
                    null));
        }
        // With --inspect, the image itself has said more than the operator's record of it.
        Stream<Cause> known = rejection
                .filter(why -> uses.stream().noneMatch(use -> snapshot.images.containsKey(use.image())))
                .map(why -> Cause.mayFail(
                        Steering.CANNOT_RUN,
                        why + ".",
                        "Have its pods steered: kubectl label namespace " + workload.namespace() + " "
                                + GpuImage.STEER_LABEL + "=true"))
                .stream();
        Stream<Cause> unread = uses.stream()
                .map(ImageUse::image)
                .distinct()
                .filter(image -> held && answer(image).isEmpty() && !snapshot.unreadImages.containsKey(image))
                .map(image -> Cause.unsure(
                        "ImageNotRead",
                        "The operator has not read " + image
                                + " yet, or you may not see its GpuImage. --inspect reads it now."));
        return Stream.concat(known, unread).toList();
    }

    private Optional<GpuImageStatus> answer(String image) {
        return Optional.ofNullable(snapshot.scanned.get(image))
                .or(() -> snapshot.gpuImage(image).filter(GpuImageStatus::hasAnswer));
    }

    /** As the chart's policy, it goes by the containers that have a GPU limit. */
    private List<String> steeringProfiles() {
        var choice = new SteeringProfiles();
        snapshot.profiles.forEach((name, profile) -> choice.standing(
                name,
                SteeringProfiles.Standing.of(
                        profile.getStatus(),
                        requireNonNullElse(profile.getMetadata().getCreationTimestamp(), NOT_YET))));
        var unused = choice.settle(snapshot.profiles.values().stream()
                .filter(profile -> profile.getSpec() != null
                        && Boolean.TRUE.equals(profile.getSpec().steerPods()))
                .map(Profile::of)
                .toList());
        return ImageUse.of(workload.pod()).stream()
                .filter(use -> use.vendor() != null)
                .flatMap(use -> Stream.ofNullable(choice.images().get(use.image())))
                .distinct()
                .filter(name -> !workload.pod().getNodeSelector().containsKey(LabelKeys.PROFILE_PREFIX + name))
                .toList();
    }
}
