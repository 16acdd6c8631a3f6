package io.gpuinventory.view;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.gpuinventory.api.arch.Gfx;
import io.gpuinventory.api.inventory.Candidates;
import io.gpuinventory.api.inventory.Gpu;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.api.inventory.Verdict;
import io.gpuinventory.dra.GpuIdentity;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One GPU of an inventory, as far as a published device is joined to it.
 *
 * @param reason of a verdict that is not true; else empty
 * @param candidate whether it is among its node's candidates
 * @param chip null for NVIDIA's, whose driver publishes the architecture
 * @param heldBy the UIDs of the pods that a device plugin gave it to, while it has a fault
 * @param card its serial or UUID, while it is not usable
 */
public record GpuView(
        String id,
        Vendor vendor,
        GpuIdentity identity,
        Verdict verdict,
        String reason,
        boolean candidate,
        @Nullable Chip chip,
        @Nullable FaultView fault,
        List<String> heldBy,
        @Nullable String card) {
    private static final Interner<Chip> CHIPS = new Interner<>();

    /** An AMD device id as its DRA driver publishes it, with the target that this node found it to be. */
    public record Chip(String deviceId, Gfx target) {}

    static List<GpuView> of(InventoryStatus status, Candidates candidates) {
        Set<String> candidateIds = candidates.all().stream().map(Gpu::id).collect(toSet());
        return status.gpus().stream()
                .flatMap(gpu -> Vendor.of(gpu.vendor()).stream()
                        .map(vendor -> new GpuView(
                                requireNonNull(InventoryLimits.word(gpu.id())).intern(),
                                vendor,
                                new GpuIdentity(
                                        Optional.ofNullable(InventoryLimits.word(gpu.pciAddress()))
                                                .map(String::intern)
                                                .orElse(null),
                                        InventoryLimits.word(gpu.uuid())),
                                gpu.verdict(),
                                gpu.verdict() == Verdict.TRUE
                                        ? ""
                                        : status.cause(gpu)
                                                .map(InventoryLimits::reason)
                                                .orElse("Unusable"),
                                candidateIds.contains(gpu.id()),
                                chipOf(gpu),
                                gpu.verdict() == Verdict.FALSE
                                        ? FaultView.gravest(status.findingsOf(gpu).stream())
                                                .orElse(null)
                                        : null,
                                InventoryLimits.podUids(gpu.heldBy()),
                                gpu.verdict() == Verdict.FALSE
                                        ? InventoryLimits.word(gpu.card().orElse(null))
                                        : null)))
                .toList();
    }

    public boolean usable() {
        return verdict == Verdict.TRUE;
    }

    private static @Nullable Chip chipOf(Gpu gpu) {
        String id = gpu.deviceId();
        return id == null || !gpu.madeBy(Vendor.AMD) || !id.matches("[0-9a-f]{4}")
                ? null
                : gpu.gfx().map(target -> CHIPS.of(new Chip("0x" + id, target))).orElse(null);
    }
}
