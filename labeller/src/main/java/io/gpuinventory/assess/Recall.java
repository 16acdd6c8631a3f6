package io.gpuinventory.assess;

import static java.util.Objects.requireNonNullElse;

import io.gpuinventory.api.inventory.Advertised;
import io.gpuinventory.api.inventory.AmdSoftware;
import io.gpuinventory.api.inventory.Gpu;
import io.gpuinventory.api.inventory.Host;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.api.inventory.NodeState;
import io.gpuinventory.api.inventory.NvidiaSoftware;
import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.facts.GpuDraft;
import io.gpuinventory.facts.ObservedGpu;
import io.gpuinventory.facts.Symptom;
import io.gpuinventory.facts.VendorFacts;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the previous inventory adds to a probe: labels are load-bearing, so what was known is not forgotten. */
record Recall(InventoryStatus previous, boolean sameBoot) {
    static final InventoryStatus NOTHING =
            new InventoryStatus(null, List.of(), null, null, List.of(), null, List.of(), null, List.of());

    /** With these a probe sees only what the bus shows, which is less and may be otherwise. */
    private static final Set<Reason> BLINDING = EnumSet.of(
            Reason.PASSTHROUGH_BOUND,
            Reason.DRIVER_NOT_LOADED,
            Reason.PROBE_DENIED,
            Reason.PROBE_FAILED,
            Reason.KFD_UNAVAILABLE,
            Reason.DRIVER_LIBRARY_MISSING,
            Reason.DRIVER_VERSION_MISMATCH,
            Reason.GPU_LOST);

    static Recall of(@Nullable InventoryStatus previous, Host host) {
        return new Recall(
                requireNonNullElse(previous, NOTHING),
                previous != null && (host.bootId() == null || host.bootId().equals(previous.bootId())));
    }

    Host host(Host seen) {
        Host before = requireNonNullElse(previous.host(), Host.UNKNOWN);
        return new Host(
                seen.logicalCores() != null ? seen.logicalCores() : before.logicalCores(),
                seen.memoryBytes() != null ? seen.memoryBytes() : before.memoryBytes(),
                seen.logicalCores() != null || !seen.simd().isEmpty() ? seen.simd() : before.simd(),
                seen.bootId() != null ? seen.bootId() : before.bootId());
    }

    /** A restart of the device plugin or the kubelet must not turn a time-sliced node into an exclusive one. */
    List<Advertised> advertised(List<Advertised> seen) {
        return seen.stream()
                .map(resource -> Vendor.ofResource(resource.resourceName())
                        .filter(vendor -> Advertised.pluginDown(vendor, seen))
                        .flatMap(vendor -> previous.advertised().stream()
                                .filter(old ->
                                        old.resourceName().equals(resource.resourceName()) && old.usualCount() > 0)
                                .findFirst())
                        .map(old -> new Advertised(resource.resourceName(), 0, old.usualCount()))
                        .orElse(resource))
                .toList();
    }

    /** A read that fails does not undo what a whole census found earlier in this boot. */
    boolean knownToHaveNoGpu() {
        return sameBoot && NodeState.of(previous) == NodeState.NO_GPU;
    }

    /** The same model in the same place. */
    Optional<Gpu> before(Gpu gpu) {
        return previous.gpus().stream()
                .filter(old -> old.id().equals(gpu.id()) && old.vendor().equals(gpu.vendor()))
                .filter(old -> old.deviceId() == null
                        || gpu.deviceId() == null
                        || old.deviceId().equals(gpu.deviceId()))
                .findFirst();
    }

    /** The GPUs that were seen, filled in, and those that should have been. */
    List<ObservedGpu> gpus(VendorFacts facts) {
        return Stream.concat(facts.gpus().stream().map(gpu -> filledIn(facts.vendor(), gpu)), missing(facts))
                .sorted(Comparator.comparing(gpu -> gpu.description().id()))
                .toList();
    }

    VendorFacts.Software software(VendorFacts facts, List<ObservedGpu> gpus) {
        if (gpus.isEmpty()) {
            return VendorFacts.Software.UNKNOWN;
        }
        VendorFacts.Software seen = facts.software();
        return switch (facts.vendor()) {
            case NVIDIA -> new VendorFacts.Software(nvidia(seen.nvidia()), null, null);
            case AMD ->
                new VendorFacts.Software(null, amd(seen, gpus.stream().anyMatch(Recall::blind)), seen.searchFault());
        };
    }

    private ObservedGpu filledIn(Vendor vendor, ObservedGpu gpu) {
        return before(gpu.description())
                .map(old -> {
                    GpuDraft draft = GpuDraft.of(vendor, blind(gpu) ? old : gpu.description());
                    draft.fillFrom(blind(gpu) ? gpu.description() : old);
                    boolean partitionsUnseen = gpu.description().deviceMemoryBytes() == null
                            && gpu.symptoms().stream()
                                    .noneMatch(symptom -> symptom.reason() == Reason.MIG_UNCONFIGURED);
                    if (partitionsUnseen
                            && !old.partitions().isEmpty()
                            && Objects.equals(draft.partitioning, old.partitioning())) {
                        draft.partitions = old.partitions();
                    }
                    return gpu.describedAs(draft.observed().description());
                })
                .orElse(gpu);
    }

    private Stream<ObservedGpu> missing(VendorFacts facts) {
        Optional<Symptom> why = facts.blindSpots().stream().findFirst();
        return previous.gpusOf(facts.vendor()).stream()
                .filter(old -> sameBoot || why.isPresent())
                .filter(old -> facts.gpus().stream()
                        .map(ObservedGpu::description)
                        .noneMatch(gpu -> gpu.id().equals(old.id())
                                || (old.uuid() != null && old.uuid().equals(gpu.uuid()))))
                .map(old -> new ObservedGpu(
                        old,
                        List.of(unbound(old)
                                .filter(symptom ->
                                        why.isPresent() || symptom.reason().reserves())
                                .or(() -> why)
                                .orElseGet(() -> lost(old))),
                        List.of(),
                        null,
                        null));
    }

    /** A GPU that its driver never had has no description, and as a candidate would take the others' labels away. */
    private Optional<Symptom> unbound(Gpu old) {
        return previous.cause(old)
                .flatMap(finding -> Stream.of(Reason.PASSTHROUGH_BOUND, Reason.DRIVER_NOT_LOADED)
                        .filter(finding::hasReason)
                        .findFirst()
                        .map(reason -> new Symptom(reason, String.valueOf(finding.message()))));
    }

    private static Symptom lost(Gpu gpu) {
        return new Symptom(
                Reason.GPU_LOST,
                "The GPU " + requireNonNullElse(gpu.pciAddress(), gpu.id())
                        + " was there earlier in this boot, and is gone.");
    }

    private @Nullable NvidiaSoftware nvidia(@Nullable NvidiaSoftware seen) {
        NvidiaSoftware before = previous.nvidia();
        if (seen == null || before == null) {
            return seen != null ? seen : before;
        }
        return new NvidiaSoftware(
                seen.driverVersion() != null ? seen.driverVersion() : before.driverVersion(),
                seen.cudaVersion() != null ? seen.cudaVersion() : before.cudaVersion(),
                seen.toolkits());
    }

    private @Nullable AmdSoftware amd(VendorFacts.Software software, boolean blind) {
        AmdSoftware seen = software.amd();
        AmdSoftware before = previous.amd();
        if (seen == null || before == null) {
            return seen != null ? seen : before;
        }
        return new AmdSoftware(
                seen.driverVersion() == null && blind ? before.driverVersion() : seen.driverVersion(),
                software.searchFault() != null ? before.hostRocm() : seen.hostRocm(),
                blind ? before.renderAccess() : null,
                blind ? before.renderGids() : List.of());
    }

    private static boolean blind(ObservedGpu gpu) {
        return gpu.symptoms().stream().anyMatch(symptom -> BLINDING.contains(symptom.reason()));
    }
}
