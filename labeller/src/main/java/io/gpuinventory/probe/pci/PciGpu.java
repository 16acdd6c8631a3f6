package io.gpuinventory.probe.pci;

import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.facts.GpuDraft;
import io.gpuinventory.facts.PciAddress;
import io.gpuinventory.facts.Symptom;
import io.gpuinventory.host.FileInfo;
import io.gpuinventory.probe.Attributes;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A GPU on the bus. {@code folder} is its place in sysfs; {@code driver} is null where none is bound. */
public record PciGpu(
        PciAddress address,
        String folder,
        int pciClass,
        String deviceId,
        @Nullable String driver) {

    public boolean boundTo(Vendor vendor) {
        return vendor.module().equals(driver);
    }

    /** The kernel answers this without waking the card. */
    public boolean asleep(Attributes read) {
        return power(read).equals("suspended");
    }

    /** Some files wake a card, or touch it as if it were awake. They are read only when this says yes. */
    public boolean awake(Attributes read) {
        return power(read).equals("active");
    }

    /** Empty text where it cannot be read. */
    public String power(Attributes read) {
        return read.line(folder + "/power/runtime_status").orElse("");
    }

    /** The bridges between it and the processor, nearest first, as their folders. */
    List<String> bridges(Attributes read) {
        return Stream.iterate(
                        read.info(folder).map(FileInfo::realPath).orElse(""),
                        path -> path.contains("/"),
                        path -> path.substring(0, path.lastIndexOf('/')))
                .skip(1)
                .takeWhile(path -> PciAddress.parse(path.substring(path.lastIndexOf('/') + 1))
                        .isPresent())
                .toList();
    }

    /** What the bus alone tells of it. */
    public GpuDraft draft(Vendor vendor, Attributes read) {
        GpuDraft gpu = GpuDraft.at(vendor, address);
        gpu.deviceId = deviceId;
        gpu.numaNode = read.number(folder + "/numa_node")
                .filter(node -> node >= 0 && node < 65536)
                .map(Long::intValue)
                .orElse(null);
        return gpu;
    }

    /**
     * For a GPU that its vendor's driver does not report: why, if the binding explains it.
     *
     * @param remedy for a GPU that lacks its driver
     */
    public Optional<Symptom> bindingSymptom(Vendor vendor, Supplier<String> remedy) {
        if (boundTo(vendor)) {
            return Optional.empty();
        }
        // The variant VFIO drivers have names such as nvgrace_gpu_vfio_pci.
        if (driver != null && (driver.contains("vfio") || driver.equals("pci-stub"))) {
            return Optional.of(new Symptom(
                    Reason.PASSTHROUGH_BOUND, "The GPU is bound to " + driver + ", so the host's pods cannot use it."));
        }
        String holder = driver == null ? "No driver is bound to the GPU" : "The GPU is bound to " + driver;
        return Optional.of(new Symptom(Reason.DRIVER_NOT_LOADED, holder + "; compute needs " + vendor.module() + ".")
                .withRemedy(remedy.get()));
    }
}
