package io.gpuinventory.scan;

import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Which images the operator has read, and how.
 *
 * @param registries each host, with whether it is reached without TLS
 * @param pod runs inspect in its first container, to whose arguments the image is added; null for no scans
 */
public record ScanPolicy(
        Map<String, Boolean> registries, @Nullable PodTemplateSpec pod, int atOnce) {
    public static final ScanPolicy NONE = new ScanPolicy(Map.of(), null, 1);
}
