package io.gpuinventory.probe.amd;

import io.gpuinventory.api.arch.MemorySize;
import io.gpuinventory.api.inventory.GpuMemory;
import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.facts.GpuDraft;
import io.gpuinventory.facts.Symptom;
import io.gpuinventory.hardware.AmdModels;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Holds what KFD offers of a GPU against what the GPU says of itself. */
final class AmdCapacity {
    private static final Map<String, Integer> PARTITIONS_BY_MODE = Map.of("dpx", 2, "tpx", 3, "qpx", 4);

    /** KFD keeps a little of the carve-out for itself. */
    private static final double LEAST_SHARE_OF_CARVE_OUT = 0.9;

    private AmdCapacity() {}

    static Optional<Symptom> mismatch(GpuDraft gpu, int kfdNodes) {
        return missingPartitions(gpu, kfdNodes)
                .or(() -> Optional.ofNullable(gpu.memory).flatMap(AmdCapacity::unusedCarveOut));
    }

    private static Optional<Symptom> missingPartitions(GpuDraft gpu, int kfdNodes) {
        return Optional.ofNullable(gpu.partitioning)
                .flatMap(
                        mode -> (mode.equals("cpx")
                                        ? AmdModels.dies(gpu.deviceId)
                                        : Optional.ofNullable(PARTITIONS_BY_MODE.get(mode)))
                                .filter(expected -> kfdNodes < expected)
                                .map(
                                        expected -> new Symptom(
                                                        Reason.CAPACITY_MISMATCH,
                                                        "In " + mode.toUpperCase(Locale.ROOT) + " mode the GPU has "
                                                                + expected + " partitions, and KFD shows " + kfdNodes
                                                                + ". Older kernels allow 64 DRM devices, and a server's display chip takes one.")
                                                .withRemedy(
                                                        "Upgrade the kernel, or free the display chip's device: sudo modprobe -r ast mgag200 && sudo modprobe -r amdgpu && sudo modprobe amdgpu")));
    }

    private static Optional<Symptom> unusedCarveOut(GpuMemory memory) {
        Long pool = memory.totalBytes();
        Long carveOut = memory.carveOutBytes();
        if (pool == null || carveOut == null || pool >= carveOut * LEAST_SHARE_OF_CARVE_OUT) {
            return Optional.empty();
        }
        return Optional.of(
                new Symptom(
                                Reason.CAPACITY_MISMATCH,
                                "The firmware sets " + MemorySize.rounded(carveOut)
                                        + " aside for the GPU, and KFD gives programs " + MemorySize.rounded(pool)
                                        + ", as kernels before 6.16.9 do.")
                        .withRemedy(
                                "Upgrade to Linux 6.16.9 or later, or shrink the carve-out in the firmware. To see the kernel's version: uname -r"));
    }
}
