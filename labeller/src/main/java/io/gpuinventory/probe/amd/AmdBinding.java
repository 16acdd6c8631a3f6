package io.gpuinventory.probe.amd;

import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.facts.Symptom;
import io.gpuinventory.probe.Attributes;
import io.gpuinventory.probe.pci.PciGpu;
import java.util.Optional;

/** Why a GPU on the bus is not amdgpu's. */
final class AmdBinding {
    private AmdBinding() {}

    static Optional<Symptom> symptom(PciGpu gpu, Attributes read) {
        if ("gim".equals(gpu.driver())) {
            return Optional.of(
                    new Symptom(
                                    Reason.PASSTHROUGH_BOUND,
                                    "AMD's hypervisor driver, gim, holds the GPU, so the host's pods cannot use it.")
                            .withRemedy(
                                    "No action is needed if the GPU is meant for virtual machines. To give it back to the host: sudo modprobe -r gim && sudo modprobe amdgpu"));
        }
        return gpu.bindingSymptom(Vendor.AMD, () -> remedy(gpu, read));
    }

    private static String remedy(PciGpu gpu, Attributes read) {
        if ("radeon".equals(gpu.driver())) {
            return "ROCm has never run on most cards that radeon drives. To try amdgpu on a GCN card, boot with: radeon.si_support=0 radeon.cik_support=0 amdgpu.si_support=1 amdgpu.cik_support=1";
        }
        return gpu.driver() == null && read.info("/sys/module/amdgpu").isPresent()
                ? "amdgpu is loaded and did not take the GPU: a new card needs a newer kernel, amdgpu-dkms or firmware. The kernel says why: sudo dmesg | grep -i 'amdgpu.*<address>'"
                : Reason.DRIVER_NOT_LOADED.remedy();
    }
}
