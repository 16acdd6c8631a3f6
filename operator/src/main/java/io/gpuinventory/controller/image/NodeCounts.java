package io.gpuinventory.controller.image;

import io.gpuinventory.api.image.GpuImageStatus;
import io.gpuinventory.scan.ImageLimits;
import io.gpuinventory.steer.KnownImage;
import io.gpuinventory.view.NodeShape;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How many nodes can run each image. Most images have one of a few builds, and a count holds until the fleet changes. */
final class NodeCounts {
    private record BuildKey(
            @Nullable String verdict,
            List<String> builtFor,
            @Nullable String cuda,
            @Nullable Boolean compat) {}

    private final Map<BuildKey, Optional<Integer>> counts = new HashMap<>();
    private Map<NodeShape, Integer> fleet = Map.of();

    synchronized void update(Map<NodeShape, Integer> current) {
        if (!current.equals(fleet) || counts.size() > ImageLimits.IN_ALL) {
            fleet = current;
            counts.clear();
        }
    }

    /** Null where the image's code is not known in full. */
    synchronized @Nullable Integer of(GpuImageStatus status) {
        return counts.computeIfAbsent(
                        new BuildKey(status.verdict(), status.builtFor(), status.cudaVersion(), status.cudaCompat()),
                        absent -> KnownImage.of(status).map(image -> image.nodesThatRunIt(fleet)))
                .orElse(null);
    }
}
