package io.gpuinventory.steer;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.NodeSelectorRequirement;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.image.GpuImageStatus;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.image.verdict.ImageVerdict;
import io.gpuinventory.scan.ImageLookup;
import io.gpuinventory.view.ImageUse;
import io.gpuinventory.view.NodeChoice;
import io.gpuinventory.view.NodeShape;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What is done with a held pod when its gate is lifted, and the Event that says so.
 *
 * @param exclusions null if the pod is let go unsteered
 * @param reason of the Event
 */
public record Steering(@Nullable NodeExclusions exclusions, String reason, boolean warning, String message) {
    public static final String STEERED = "ImageSteered";
    public static final String NOT_STEERED = "ImageNotSteered";
    public static final String CANNOT_RUN = "ImageCannotRun";

    /** With this, ROCm runs the code of another architecture, and only the pod's author knows whether that works. */
    private static final String OVERRIDE = "HSA_OVERRIDE_GFX_VERSION";

    public static Steering unsteered(String why) {
        return new Steering(null, NOT_STEERED, true, "The pod was released unsteered. " + why);
    }

    /**
     * An image without an answer restricts nothing, and the pod's other images still do.
     *
     * @param fleet how many nodes have each shape
     */
    public static Steering of(
            PodSpec pod, List<ImageUse> uses, Function<String, ImageLookup> images, Map<NodeShape, Integer> fleet) {
        List<NodeExclusions.ImageDemand> demands = new ArrayList<>();
        Set<String> doubts = new LinkedHashSet<>();
        for (ImageUse use : uses) {
            String name = PlainText.line(use.image(), 200);
            ImageLookup found = images.apply(use.image());
            GpuImageStatus answer = found.answer();
            if (answer == null) {
                doubts.add(name + " was not read" + (found.pending() ? " within images.holdFor" : "") + " ("
                        + found.reason() + "): " + sentence(found.message()));
            } else if (use.vendor() != Vendor.NVIDIA && setsOverride(pod, use)) {
                doubts.add(name + " is run with " + OVERRIDE + ", so its targets do not say where it runs.");
            } else if (!ImageVerdict.NO_GPU_CODE.id().equals(answer.verdict())) {
                KnownImage.of(answer)
                        .ifPresentOrElse(
                                known -> demands.add(new NodeExclusions.ImageDemand(name, known, use.vendor())),
                                () -> doubts.add(name + " is Unknown: "
                                        + sentence(requireNonNullElse(answer.message(), "nothing decides"))));
            }
        }
        if (!demands.isEmpty()) {
            Steering steered = steered(
                    new NodeExclusions(
                            demands, fleet, !NodeChoice.of(pod).terms().isEmpty()),
                    String.join(" ", doubts));
            boolean mayOverride = demands.stream()
                            .anyMatch(demand -> demand.vendor() != Vendor.NVIDIA
                                    && demand.image().build().hasCodeFor(Vendor.AMD))
                    && containers(pod)
                            .anyMatch(container -> !container.getEnvFrom().isEmpty());
            return steered.reason().equals(CANNOT_RUN) && mayOverride
                    ? unsteered("No node has code for its images, but its envFrom may set " + OVERRIDE + ".")
                    : steered;
        }
        return doubts.isEmpty()
                ? new Steering(
                        null,
                        NOT_STEERED,
                        false,
                        "The pod needs no steering: "
                                + (uses.isEmpty() ? "it asks for no GPU." : "no GPU code was found in its images."))
                : unsteered(String.join(" ", doubts));
    }

    public List<List<NodeSelectorRequirement>> terms() {
        return exclusions == null ? List.of() : exclusions.terms();
    }

    private static Steering steered(NodeExclusions exclusions, String doubts) {
        String example = exclusions
                .anyRejection()
                .map(why -> " For example, " + sentence(why))
                .orElse("");
        if (exclusions.eligibleNodes() == 0 && exclusions.unableNodes() > 0) {
            return new Steering(
                    exclusions,
                    CANNOT_RUN,
                    true,
                    "No node can run the pod's images, so it stays Pending until one joins." + example
                            + " If that is wrong, give the pod's template the label " + LabelKeys.ADMISSION + "=skip.");
        }
        String outcome = PlainText.count(exclusions.eligibleNodes(), "node") + " can take the pod, and it is kept off "
                + exclusions.unableNodes() + " that cannot run its images." + example;
        return doubts.isEmpty()
                ? new Steering(exclusions, STEERED, false, outcome)
                : new Steering(
                        exclusions,
                        NOT_STEERED,
                        true,
                        "The pod was steered by only some of its images. " + doubts + " " + outcome);
    }

    private static boolean setsOverride(PodSpec pod, ImageUse use) {
        return containers(pod)
                .filter(container -> use.image().equals(container.getImage()))
                .flatMap(container -> container.getEnv().stream())
                .anyMatch(variable -> OVERRIDE.equals(variable.getName()));
    }

    private static Stream<Container> containers(PodSpec pod) {
        return Stream.concat(pod.getInitContainers().stream(), pod.getContainers().stream());
    }

    private static String sentence(String text) {
        return text.endsWith(".") ? text : text + ".";
    }
}
