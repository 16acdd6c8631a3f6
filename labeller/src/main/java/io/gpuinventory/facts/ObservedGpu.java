package io.gpuinventory.facts;

import io.gpuinventory.api.inventory.Gpu;
import io.gpuinventory.host.FileInfo;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A GPU as a probe saw it. Its description has no verdict yet.
 *
 * @param devices the device files that a workload must open
 * @param details null unless its driver answered for it
 */
public record ObservedGpu(
        Gpu description,
        List<Symptom> symptoms,
        List<FileInfo> devices,
        @Nullable Long freeBytes,
        @Nullable Details details) {

    public ObservedGpu describedAs(Gpu other) {
        return new ObservedGpu(other, symptoms, devices, freeBytes, details);
    }
}
