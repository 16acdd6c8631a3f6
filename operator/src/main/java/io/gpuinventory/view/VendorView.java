package io.gpuinventory.view;

import io.gpuinventory.api.arch.CudaVersion;
import io.gpuinventory.api.arch.GpuArch;
import io.gpuinventory.api.inventory.AmdSoftware;
import io.gpuinventory.api.inventory.Candidates;
import io.gpuinventory.api.inventory.Gpu;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.api.inventory.NvidiaSoftware;
import io.gpuinventory.api.inventory.Oversubscription;
import io.gpuinventory.api.inventory.RdmaFabric;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.api.inventory.Verdict;
import io.gpuinventory.api.labels.LabelValues;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One vendor's candidates on a node: what holds for every one of them that a pod may be given.
 *
 * @param reason of a verdict that is not true, with its remedy; else empty
 * @param leading whether they are among the node's candidates too; an iGPU beside a card is not
 * @param fabric the node's RDMA network; null where none is seen
 * @param wholeCount GPUs that are neither False nor partitioned
 */
public record VendorView(
        Vendor vendor,
        Verdict verdict,
        String reason,
        String remedy,
        boolean leading,
        int wholeCount,
        Hardware hardware,
        DriverInfo driver,
        @Nullable RdmaFabric fabric) {
    private static final int MAX_ARCHS = 8;

    /** @param archs empty if that of any GPU is unknown, like the other figures */
    public record Hardware(
            @Nullable String archLabel,
            Set<GpuArch> archs,
            @Nullable Long deviceMemoryBytes,
            Set<String> features,
            @Nullable String interconnect,
            boolean oversubscribed) {

        static Hardware of(Candidates own, boolean oversubscribed) {
            List<Gpu> described = own.described();
            List<GpuArch> archs =
                    described.stream().flatMap(gpu -> gpu.parsedArch().stream()).toList();
            return new Hardware(
                    own.common(Gpu::arch).flatMap(LabelValues::from).orElse(null),
                    archs.size() == described.size() && Set.copyOf(archs).size() <= MAX_ARCHS
                            ? Set.copyOf(archs)
                            : Set.of(),
                    own.least(Gpu::deviceMemoryBytes).orElse(null),
                    Set.copyOf(GpuArch.FEATURES.stream()
                            .filter(feature -> described.stream().allMatch(gpu -> has(gpu, feature)))
                            .toList()),
                    InventoryLimits.word(own.common(Gpu::interconnectType).orElse(null)),
                    oversubscribed);
        }
    }

    /** @param renderGids the groups that a pod needs to open the driver's devices */
    public record DriverInfo(
            @Nullable String version, @Nullable CudaVersion cuda, List<Long> renderGids) {
        static DriverInfo of(InventoryStatus status, Vendor vendor) {
            String version =
                    status.driverVersion(vendor).map(InventoryLimits::word).orElse(null);
            return switch (vendor) {
                case NVIDIA ->
                    new DriverInfo(
                            version,
                            Optional.ofNullable(status.nvidia())
                                    .flatMap(NvidiaSoftware::cuda)
                                    .orElse(null),
                            List.of());
                case AMD ->
                    new DriverInfo(
                            version,
                            null,
                            Optional.ofNullable(status.amd())
                                    .map(AmdSoftware::renderGids)
                                    .map(InventoryLimits::groups)
                                    .orElse(List.of()));
            };
        }
    }

    static Optional<VendorView> of(InventoryStatus status, Vendor vendor, String node) {
        Candidates own = Candidates.of(status, vendor);
        if (own.isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(new VendorView(
                vendor,
                own.verdict(),
                own.cause(status).map(InventoryLimits::reason).orElse(own.verdict() == Verdict.FALSE ? "Unusable" : ""),
                own.cause(status)
                        .map(finding -> InventoryLimits.remedy(finding, node))
                        .orElse(""),
                Candidates.of(status).all().stream().anyMatch(gpu -> gpu.madeBy(vendor)),
                (int) own.notFalse().stream().filter(gpu -> !gpu.partitioned()).count(),
                Hardware.of(own, Oversubscription.of(status, vendor).orElse(false)),
                DriverInfo.of(status, vendor),
                status.rdmaFabric().map(InventoryLimits::fabric).orElse(null)));
    }

    public boolean usable() {
        return verdict == Verdict.TRUE;
    }

    /** The labeller's table may be older than ours, or newer. */
    private static boolean has(Gpu gpu, String feature) {
        return gpu.features().contains(feature)
                || gpu.parsedArch()
                        .filter(arch -> arch.features().contains(feature))
                        .isPresent();
    }
}
