package io.gpuinventory.plan;

import static java.util.Objects.requireNonNull;

import io.gpuinventory.api.arch.Gfx;
import io.gpuinventory.api.inventory.Partition;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.facts.PciAddress;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The KFD nodes and device files of a sketch's AMD GPUs. */
final class AmdSketch {
    private static final int FIRST_RENDER_MINOR = 128;

    private final Sketch sketch;
    private int nodes;

    AmdSketch(Sketch sketch) {
        this.sketch = sketch;
    }

    void add(GpuModel model, Gfx gfx, PciAddress address, String folder, @Nullable Partition partition) {
        if (!gfx.integrated()) {
            sketch.file(folder + "/mem_info_vram_total", model.memoryBytes() + "\n");
        }
        if (partition != null) {
            sketch.file(
                    folder + "/current_compute_partition", partition.profile().toUpperCase(Locale.ROOT) + "\n");
        }
        sketch.device("/dev/kfd", 0, 0666);
        int count = partition == null ? 1 : partition.count();
        boolean rdna = gfx.major() >= 10;
        for (int index = 0; index < count; index++) {
            int minor = FIRST_RENDER_MINOR + nodes;
            String node = "/sys/class/kfd/kfd/topology/nodes/" + ++nodes;
            sketch.file(
                    node + "/properties",
                    String.join(
                            "\n",
                            "simd_count " + model.units() / count * (rdna ? 2 : 4),
                            "simd_per_cu " + (rdna ? 2 : 4),
                            "wave_front_size " + (rdna ? 32 : 64),
                            "gfx_target_version " + (gfx.major() * 10000 + gfx.minor() * 100 + gfx.stepping()),
                            "vendor_id " + Vendor.AMD.pciId(),
                            "device_id " + Integer.parseInt(model.deviceId(), 16),
                            "location_id " + (address.bus() << 8 | index),
                            "domain 0",
                            "drm_render_minor " + minor,
                            "hive_id " + (model.linked() ? 1 : 0),
                            ""));
            sketch.file(
                    node + "/mem_banks/0/properties",
                    "heap_type 1\nsize_in_bytes "
                            + (partition == null ? model.memoryBytes() : requireNonNull(partition.memoryBytes()))
                            + "\n");
            sketch.device("/dev/dri/renderD" + minor, 0, 0666);
        }
    }
}
