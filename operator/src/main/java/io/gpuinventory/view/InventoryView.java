package io.gpuinventory.view;

import static java.util.stream.Collectors.toMap;

import io.gpuinventory.api.fleet.PoolSpec;
import io.gpuinventory.api.inventory.Candidates;
import io.gpuinventory.api.inventory.Finding;
import io.gpuinventory.api.inventory.GpuInventory;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.api.inventory.NodeState;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.api.labels.InventoryLabels;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the operator keeps of an inventory: a few hundred bytes, however many GPUs it has.
 *
 * @param pool null for a node without candidates
 * @param remedies of its errors and warnings, by reason
 */
public record InventoryView(
        NodeState state,
        String reason,
        String message,
        @Nullable String bootId,
        boolean inGrace,
        boolean hasDiscrete,
        @Nullable PoolSpec pool,
        Counts gpus,
        Counts candidates,
        List<VendorView> vendors,
        Map<String, String> remedies) {

    public record Counts(int all, int usable) {
        static Counts of(Candidates gpus) {
            return new Counts(gpus.all().size(), gpus.usableCount());
        }
    }

    /** Null until the inventory has a status. */
    public static @Nullable InventoryView of(GpuInventory inventory) {
        InventoryStatus status = inventory.getStatus();
        // Every labeller writes a summary or a host, so a status with nothing in it is not a node without GPUs.
        if (status == null || (status.gpus().isEmpty() && status.summary() == null && status.host() == null)) {
            return null;
        }
        NodeState state = NodeState.of(status);
        Candidates candidates = Candidates.of(status);
        Optional<Finding> cause = candidates.cause(status);
        String name = inventory.getMetadata().getName();
        return new InventoryView(
                state,
                cause.map(Finding::reason).orElse(state.id()),
                cause.map(Finding::message).orElse(candidates.tally()),
                status.bootId(),
                status.graceUntil() != null,
                candidates.all().stream().anyMatch(gpu -> !gpu.knownIntegrated()),
                candidates.isEmpty() ? null : PoolSpec.ofLabels(InventoryLabels.of(status)),
                Counts.of(new Candidates(status.gpus())),
                Counts.of(candidates),
                Arrays.stream(Vendor.values())
                        .flatMap(vendor -> VendorView.of(status, vendor, name).stream())
                        .toList(),
                Map.copyOf(status.findings().stream()
                        .filter(Finding::troubling)
                        .collect(toMap(
                                Finding::reason,
                                finding -> finding.remedyForAnyNode(name),
                                (first, second) -> first))));
    }
}
