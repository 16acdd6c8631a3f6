package io.gpuinventory.plan;

import io.gpuinventory.api.arch.GpuArch;
import io.gpuinventory.api.inventory.Partition;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.probe.nvidia.child.CudaAttribute;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A GPU model of the catalogue.
 *
 * @param linked whether several in one machine are joined by NVLink or XGMI
 * @param attributes libcuda's, as far as they are known
 */
public record GpuModel(
        String name,
        String deviceId,
        String product,
        GpuArch arch,
        int units,
        long memoryBytes,
        boolean linked,
        List<Partition> partitions,
        Map<CudaAttribute, Long> attributes) {

    public Vendor vendor() {
        return arch.match(sm -> Vendor.NVIDIA, gfx -> Vendor.AMD);
    }

    public Optional<Partition> partition(String profile) {
        return partitions.stream()
                .filter(partition -> partition.profile().equalsIgnoreCase(profile.strip()))
                .findFirst();
    }

    public GpuModel withMemory(long bytes) {
        return new GpuModel(name, deviceId, product, arch, units, bytes, linked, partitions, attributes);
    }
}
