package io.gpuinventory.plan;

import static java.util.Objects.requireNonNull;

import io.gpuinventory.api.arch.MemorySize;
import io.gpuinventory.api.arch.Sm;
import io.gpuinventory.api.inventory.Partition;
import io.gpuinventory.facts.PciAddress;
import io.gpuinventory.probe.nvidia.child.CudaAttribute;
import org.jspecify.annotations.Nullable;

/** What NVML and libcuda would answer for a sketch's NVIDIA GPUs. */
final class NvidiaSketch {
    private final Sketch sketch;
    private int devices;

    NvidiaSketch(Sketch sketch) {
        this.sketch = sketch;
    }

    void add(GpuModel model, Sm sm, PciAddress address, @Nullable Partition partition, boolean several) {
        String at = "/" + devices++;
        answer("nvmlInit", "");
        answer("nvmlDeviceGetHandleByIndex" + at, "");
        answer("nvmlDeviceGetPciInfo" + at, Integer.parseInt(model.deviceId(), 16) + " " + address);
        answer("nvmlDeviceGetName" + at, model.product());
        answer("nvmlDeviceGetCudaComputeCapability" + at, sm.major() + " " + sm.minor());
        answer("nvmlDeviceGetMemoryInfo" + at, model.memoryBytes());
        answer("nvmlDeviceGetMigMode" + at, partition == null ? 0 : 1);
        // Whether an SXM module that is alone, or under MIG, has its links up depends on the machine.
        if (!model.linked() || (several && partition == null)) {
            answer("nvmlDeviceGetNvLinkState" + at + "/0", model.linked() ? 1 : 0);
        }
        for (int slot = 0; partition != null && slot < partition.count(); slot++) {
            answer("nvmlDeviceGetMigDeviceHandleByIndex" + at + "/" + slot, "");
            answer("nvmlDeviceGetName" + at + "/" + slot, model.product() + " MIG " + partition.profile());
            answer(
                    "nvmlDeviceGetAttributes" + at + "/" + slot,
                    requireNonNull(partition.memoryBytes()) / MemorySize.MIB);
        }

        answer("cuInit", "");
        answer("cuDeviceGet" + at, "");
        answer("cuDeviceGetPCIBusId" + at, address);
        answer(CudaAttribute.COMPUTE_CAPABILITY_MAJOR.call(at), sm.major());
        answer(CudaAttribute.COMPUTE_CAPABILITY_MINOR.call(at), sm.minor());
        answer(CudaAttribute.MULTIPROCESSOR_COUNT.call(at), model.units());
        model.attributes().forEach((attribute, value) -> answer(attribute.call(at), value));
    }

    private void answer(String call, Object value) {
        sketch.reply(call, 0, value);
    }
}
