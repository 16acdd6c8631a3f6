package io.gpuinventory.api.labels;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import io.gpuinventory.api.arch.CudaVersion;
import io.gpuinventory.api.arch.Gfx;
import io.gpuinventory.api.arch.GpuArch;
import io.gpuinventory.api.arch.MemorySize;
import io.gpuinventory.api.arch.Sm;
import io.gpuinventory.api.inventory.AmdSoftware;
import io.gpuinventory.api.inventory.Candidates;
import io.gpuinventory.api.inventory.CudaToolkit;
import io.gpuinventory.api.inventory.Finding;
import io.gpuinventory.api.inventory.Gpu;
import io.gpuinventory.api.inventory.Host;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.api.inventory.NodeState;
import io.gpuinventory.api.inventory.NvidiaSoftware;
import io.gpuinventory.api.inventory.Oversubscription;
import io.gpuinventory.api.inventory.Vendor;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The labels of an inventory. Each is a promise about any GPU that a pod on the node may be given. */
public final class InventoryLabels {
    public static final List<Integer> MEMORY_TIERS_GB = List.of(8, 12, 16, 24, 32, 40, 48, 64, 80, 96, 128, 192, 256);

    private final InventoryStatus status;
    private final SortedMap<String, String> labels = new TreeMap<>();

    private InventoryLabels(InventoryStatus status) {
        this.status = status;
    }

    public static SortedMap<String, String> of(InventoryStatus status) {
        var result = new InventoryLabels(status);
        result.addNode();
        return result.labels;
    }

    /** Those by which the GpuInventory itself can be selected. */
    public static SortedMap<String, String> ofInventory(InventoryStatus status) {
        SortedMap<String, String> labels = of(status);
        labels.keySet().retainAll(Set.of(LabelKeys.HEALTHY, LabelKeys.VENDOR, LabelKeys.ARCH, LabelKeys.MODEL));
        labels.put(LabelKeys.STATE, NodeState.of(status).id());
        return labels;
    }

    /** Those that describe the candidates, of which a pool is made. None where there are no candidates. */
    public static SortedMap<String, String> ofCandidates(InventoryStatus status) {
        var result = new InventoryLabels(status);
        result.addCandidates(Candidates.of(status));
        return result.labels;
    }

    private void addCandidates(Candidates candidates) {
        if (!candidates.isEmpty()) {
            addDescription(candidates);
            addMemoryTiers(candidates);
        }
    }

    private void addNode() {
        NodeState state = NodeState.of(status);
        put("usable", state.verdict().label());
        requireNonNullElse(status.host(), Host.UNKNOWN).simd().forEach(name -> put("cpu." + name, true));
        if (state == NodeState.UNKNOWN && status.gpus().isEmpty()) {
            return; // We could not look, so neither present nor count is known.
        }
        Candidates candidates = Candidates.of(status);
        put("present", !status.gpus().isEmpty());
        put("count", candidates.notFalse().size());
        if (!status.gpus().isEmpty()) {
            put("state", state.id());
            put(
                    "healthy",
                    state == NodeState.READY && status.findings().stream().noneMatch(Finding::warnsOfHealth));
            status.rdmaFabric().ifPresent(fabric -> {
                put("rdma", Optional.ofNullable(fabric.kind()));
                put("rdma.ports", fabric.activePorts());
                put("rdma.gbps", fabric.gbps());
            });
        }
        status.gpus().stream()
                .flatMap(gpu -> gpu.parsedArch().stream())
                .collect(groupingBy(GpuArch::toString, counting()))
                .forEach((arch, count) -> put("count." + arch, count));
        addCandidates(candidates);
        for (Vendor vendor : Vendor.values()) {
            Candidates own = Candidates.of(status, vendor);
            if (!own.isEmpty()) {
                addVendor(vendor, own);
            }
        }
    }

    private void addDescription(Candidates candidates) {
        put("vendor", candidates.common(Gpu::vendor));
        put("product", candidates.common(Gpu::product));
        put("model", candidates.common(Gpu::model));
        put("family", candidates.common(Gpu::family));
        put("arch", candidates.common(Gpu::arch));
        put("memory-mib", memoryMib(candidates));
        put("integrated", candidates.common(gpu -> Objects.toString(gpu.integrated(), null)));
        put("oversubscribed", Oversubscription.of(status));
        put("partitioning", candidates.common(Gpu::partitioning));
        put("interconnect", candidates.common(Gpu::interconnectType));
        GpuArch.FEATURES.stream().filter(candidates::allHave).forEach(feature -> put("feature." + feature, true));
    }

    private void addMemoryTiers(Candidates candidates) {
        // A small iGPU reports half of the host's RAM, which would outrank real cards.
        boolean small = candidates.described().stream()
                .flatMap(gpu -> gpu.gfx().stream())
                .anyMatch(Gfx::smallIntegrated);
        candidates.least(Gpu::deviceMemoryBytes).ifPresent(bytes -> {
            List<Integer> reached = MEMORY_TIERS_GB.stream()
                    .filter(tier -> !small && bytes >= tier * MemorySize.GB)
                    .toList();
            reached.forEach(tier -> put("memory-at-least." + tier + "gb", true));
            put("memory-tier", reached.isEmpty() ? "none" : Collections.max(reached) + "gb");
        });
    }

    private void addVendor(Vendor vendor, Candidates own) {
        put(vendor.runtime() + ".ready", own.verdict().label());
        put(vendor.runtime() + ".reason", own.cause(status).map(Finding::reason));
        put(vendor.id() + ".arch", own.common(Gpu::arch));
        put(vendor.id() + ".count", own.notFalse().size());
        put(vendor.id() + ".memory-mib", memoryMib(own));
        switch (vendor) {
            case NVIDIA -> {
                put("cuda.compute-capability", own.least(InventoryLabels::computeCapability));
                // A scheduler would take "mixed" for the name of one domain.
                put(
                        "nvlink.domain",
                        own.common(gpu -> gpu.interconnect() == null
                                        ? null
                                        : gpu.interconnect().group())
                                .filter(domain -> !domain.equals(Candidates.MIXED)));
                Optional.ofNullable(status.nvidia()).ifPresent(this::addNvidia);
            }
            case AMD -> Optional.ofNullable(status.amd()).ifPresent(this::addAmd);
        }
    }

    private void addNvidia(NvidiaSoftware nvidia) {
        put("nvidia.driver", Optional.ofNullable(nvidia.driverVersion()));
        put("cuda.version", nvidia.cuda());
        put("cuda.level", nvidia.cuda().map(CudaVersion::level));
        Optional<CudaToolkit> selected =
                nvidia.toolkits().stream().filter(CudaToolkit::selected).findFirst();
        // Without the driver's CUDA version there is no telling which toolkit would run.
        if (selected.isPresent() || nvidia.toolkits().isEmpty() || nvidia.cuda().isPresent()) {
            put(
                    "cuda.host-toolkit",
                    selected.map(toolkit -> versionOrFound(toolkit.version())).orElse("none"));
        }
    }

    private void addAmd(AmdSoftware amd) {
        put("amd.driver", Optional.ofNullable(amd.driverVersion()));
        put(
                "rocm.host-runtime",
                amd.hostRocm() == null ? "none" : versionOrFound(amd.hostRocm().version()));
        put("amd.render-access", Optional.ofNullable(amd.renderAccess()));
        if (AmdSoftware.GROUP.equals(amd.renderAccess()) && amd.renderGids().size() == 1) {
            put("amd.render-gid", amd.renderGids().get(0));
        }
    }

    private static String versionOrFound(@Nullable String version) {
        return Optional.ofNullable(version).flatMap(LabelValues::from).orElse("found");
    }

    private static Optional<Long> memoryMib(Candidates candidates) {
        return candidates.least(Gpu::deviceMemoryBytes).map(bytes -> bytes / MemorySize.MIB);
    }

    private static @Nullable Long computeCapability(Gpu gpu) {
        return gpu.parsedArch().orElse(null) instanceof Sm sm ? Long.valueOf(sm.level()) : null;
    }

    private void put(String name, Optional<?> value) {
        value.ifPresent(present -> put(name, present));
    }

    private void put(String name, Object value) {
        LabelValues.from(value.toString()).ifPresent(valid -> labels.put(LabelKeys.PREFIX + name, valid));
    }
}
