package io.gpuinventory.scan;

import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.gpuinventory.image.source.Reference;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Which images the operator has read, and how.
 *
 * @param registries each host, with whether it is reached without TLS
 * @param discover whether the images of GPU pods are read too, and held pods are let go
 * @param holdFor how long a pod may wait for its image to be read
 * @param pod runs inspect in its first container, to whose arguments the image is added; null for no scans
 */
public record ScanPolicy(
        Map<String, Boolean> registries,
        @Nullable PodTemplateSpec pod,
        int atOnce,
        boolean discover,
        Duration holdFor) {
    public static final Duration USUAL_HOLD = Duration.ofMinutes(10);
    public static final ScanPolicy NONE = new ScanPolicy(Map.of(), null, 1);

    public ScanPolicy(Map<String, Boolean> registries, @Nullable PodTemplateSpec pod, int atOnce) {
        this(registries, pod, atOnce, false, USUAL_HOLD);
    }

    public boolean scans() {
        return pod != null && !registries.isEmpty();
    }

    /** Empty for text that is no name, and for an image that may not be read. */
    Optional<Reference> readable(String image) {
        // A name just below the length limit passes it once its registry and its tag are spelled out.
        return Reference.parse(image)
                .flatMap(name -> Reference.parse(name.toString()))
                .filter(name -> scans() && registries.containsKey(name.registry()));
    }
}
