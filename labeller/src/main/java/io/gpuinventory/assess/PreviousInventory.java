package io.gpuinventory.assess;

import static java.util.Objects.requireNonNullElse;

import io.gpuinventory.api.inventory.Advertised;
import io.gpuinventory.api.inventory.Gpu;
import io.gpuinventory.api.inventory.Host;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.api.inventory.NodeState;
import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.api.inventory.Verdict;
import io.gpuinventory.facts.Facts;
import io.gpuinventory.facts.GpuDraft;
import io.gpuinventory.facts.ObservedGpu;
import io.gpuinventory.facts.VendorFacts;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What the previous inventory adds to a probe: labels are load-bearing, so what was known is not forgotten. */
record PreviousInventory(InventoryStatus previous, boolean sameBoot) {
    static final InventoryStatus NOTHING =
            new InventoryStatus(null, List.of(), null, null, List.of(), null, List.of(), null, List.of());

    /** With these a probe sees only what the bus shows, which is less and may be otherwise. */
    private static final Set<Reason> BLINDING = EnumSet.of(
            Reason.PASSTHROUGH_BOUND,
            Reason.DRIVER_NOT_LOADED,
            Reason.PROBE_DENIED,
            Reason.PROBE_FAILED,
            Reason.PROBE_PAUSED,
            Reason.KFD_UNAVAILABLE,
            Reason.DRIVER_LIBRARY_MISSING,
            Reason.DRIVER_VERSION_MISMATCH,
            Reason.GPU_LOST,
            Reason.GPU_NOT_STARTED);

    static PreviousInventory of(@Nullable InventoryStatus previous, Host host) {
        return new PreviousInventory(
                requireNonNullElse(previous, NOTHING),
                previous != null && (host.bootId() == null || host.bootId().equals(previous.bootId())));
    }

    /** The boot is dated once. Without an uptime, one that is seen to be new has just begun. */
    Host host(Host seen, @Nullable Duration uptime, Instant now) {
        Host before = requireNonNullElse(previous.host(), Host.UNKNOWN);
        String bootedAt = sameBoot ? before.bootedAt() : null;
        if (bootedAt == null && (uptime != null || (!sameBoot && before.bootId() != null))) {
            bootedAt = FindingList.date(now.minus(requireNonNullElse(uptime, Duration.ZERO)));
        }
        return new Host(
                seen.logicalCores() != null ? seen.logicalCores() : before.logicalCores(),
                seen.memoryBytes() != null ? seen.memoryBytes() : before.memoryBytes(),
                seen.logicalCores() != null || !seen.simd().isEmpty() ? seen.simd() : before.simd(),
                seen.bootId() != null ? seen.bootId() : before.bootId(),
                bootedAt);
    }

    /** A restart of the device plugin or the kubelet must not turn a time-sliced node into an exclusive one. A move to DRA does. */
    List<Advertised> advertised(Facts facts, List<Gpu> gpus) {
        List<Advertised> seen = facts.advertised();
        return seen.stream()
                .map(resource -> Vendor.ofResource(resource.resourceName())
                        .filter(vendor -> Advertised.pluginDown(vendor, seen)
                                && facts.published()
                                        .getOrDefault(vendor, Set.of())
                                        .isEmpty())
                        .flatMap(vendor -> previous.advertised().stream()
                                .filter(old ->
                                        old.resourceName().equals(resource.resourceName()) && old.usualCount() > 0)
                                .findFirst())
                        .map(old -> new Advertised(resource.resourceName(), 0, old.usualCount()))
                        .orElse(resource))
                .map(resource -> withHealthyCapacity(resource, gpus))
                .toList();
    }

    private Advertised withHealthyCapacity(Advertised resource, List<Gpu> gpus) {
        if (allUsable(resource, gpus)) {
            return resource;
        }
        Long healthy = previous.advertised().stream()
                .filter(old -> old.resourceName().equals(resource.resourceName()))
                .findFirst()
                .map(old -> allUsable(old, previous.gpus())
                        ? Long.valueOf(requireNonNullElse(old.capacity(), old.usualCount()))
                        : old.healthyCapacity())
                .filter(capacity -> capacity > 0)
                .orElse(null);
        return new Advertised(
                resource.resourceName(), resource.count(), resource.lastCount(), resource.capacity(), healthy);
    }

    private static boolean allUsable(Advertised resource, List<Gpu> gpus) {
        Optional<Vendor> vendor = Vendor.ofResource(resource.resourceName());
        return gpus.stream()
                .filter(gpu -> vendor.filter(gpu::madeBy).isPresent())
                .allMatch(gpu -> gpu.verdict() == Verdict.TRUE);
    }

    /** A read that fails does not undo what a whole scan of the bus found earlier in this boot. */
    boolean knownToHaveNoGpu() {
        return sameBoot && NodeState.of(previous) == NodeState.NO_GPU;
    }

    /** The vendor's GPUs of before, without entries that stand for no card. */
    List<Gpu> cards(VendorFacts facts) {
        var byPlace = new TreeMap<String, Gpu>();
        previous.gpusOf(facts.vendor()).stream()
                .filter(gpu -> !bare(gpu) && !facts.virtualFunctions().contains(gpu.id()))
                .forEach(gpu -> byPlace.putIfAbsent(requireNonNullElse(gpu.pciAddress(), gpu.id()), gpu));
        return List.copyOf(byPlace.values());
    }

    PreviousGpu previousGpu(Gpu old) {
        return PreviousGpu.of(old, previous, sameBoot);
    }

    /** Whether nothing says what it is. No probe makes such an entry. */
    static boolean bare(Gpu gpu) {
        return gpu.deviceId() == null && gpu.uuid() == null && gpu.product() == null && gpu.arch() == null;
    }

    /** What the probe lacks comes from the earlier description, which wins altogether where the probe was blind. */
    static ObservedGpu filledIn(Vendor vendor, ObservedGpu gpu, Gpu old) {
        Gpu seen = gpu.description();
        var draft = new GpuDraft(vendor, seen.id());
        draft.pciAddress = seen.pciAddress();
        draft.uuid = seen.uuid();
        draft.numaNode = seen.numaNode();
        draft.serial = seen.serial();
        draft.vbios = seen.vbios();
        draft.fillFrom(blind(gpu) ? old : seen);
        draft.fillFrom(blind(gpu) ? seen : old);
        // Whoever sends a card back goes by these, so they never pass to another card or place.
        if (GpuMatcher.replaces(seen, old)) {
            draft.serial = seen.serial();
            draft.vbios = seen.vbios();
        }
        draft.slot = seen.slot() == null && seen.id().equals(old.id()) ? old.slot() : seen.slot();
        boolean partitionsUnseen = seen.deviceMemoryBytes() == null && !gpu.shows(Reason.MIG_UNCONFIGURED);
        if (partitionsUnseen && !old.partitions().isEmpty() && Objects.equals(draft.partitioning, old.partitioning())) {
            draft.partitions = old.partitions();
        }
        return gpu.describedAs(draft.observed().description());
    }

    static boolean blind(ObservedGpu gpu) {
        return gpu.symptoms().stream()
                .anyMatch(symptom -> symptom.verdict() != Verdict.TRUE && BLINDING.contains(symptom.reason()));
    }
}
