package io.gpuinventory.view;

import io.gpuinventory.api.fleet.FleetStatus;
import io.gpuinventory.api.fleet.PoolSpec;
import io.gpuinventory.api.inventory.Candidates;
import io.gpuinventory.api.inventory.Finding;
import io.gpuinventory.api.inventory.GpuInventory;
import io.gpuinventory.api.inventory.Host;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.api.inventory.NodeState;
import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.api.labels.InventoryLabels;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the operator keeps of an inventory: a few hundred bytes, and a hundred for each GPU.
 *
 * @param paused whether its labeller leaves a driver alone, and so repeats earlier verdicts
 * @param pool null for a node without candidates
 * @param sick the devices of each vendor of which some GPU is not usable
 * @param remedies of its errors and warnings, by reason
 */
public record InventoryView(
        NodeShape shape,
        String reason,
        String message,
        @Nullable String bootId,
        @Nullable Instant booted,
        boolean inGrace,
        boolean paused,
        boolean hasDiscrete,
        @Nullable PoolSpec pool,
        GpuCounts gpus,
        GpuCounts candidates,
        Map<Vendor, PluginDevices> sick,
        Map<String, String> remedies,
        List<GpuView> each,
        @Nullable FaultView fault,
        @Nullable NodeEquipment equipment) {

    /** A newer labeller has a few reasons that we do not know. More would push other nodes' out of the fleet. */
    private static final int MAX_UNKNOWN_REASONS = 3;

    private static final Interner<NodeShape> SHAPES = new Interner<>();
    private static final Interner<PoolSpec> POOLS = new Interner<>();

    private static final InventoryView TOO_LARGE = new InventoryView(
            new NodeShape(NodeState.UNKNOWN, List.of()),
            InventoryLimits.INVALID,
            "The inventory lists more GPUs or findings than a labeller does.",
            null,
            null,
            false,
            false,
            false,
            null,
            new GpuCounts(0, 0),
            new GpuCounts(0, 0),
            Map.of(),
            Map.of(
                    InventoryLimits.INVALID,
                    "Delete it, and the labeller writes it afresh: kubectl delete gpuinventory <node>"),
            List.of(),
            null,
            null);

    public record GpuCounts(int all, int usable) {
        static GpuCounts of(Candidates gpus) {
            return new GpuCounts(gpus.all().size(), gpus.usableCount());
        }
    }

    /** Null until the inventory has a status. */
    public static @Nullable InventoryView of(GpuInventory inventory) {
        InventoryStatus status = inventory.getStatus();
        // Every labeller writes a summary or a host, so a status with nothing in it is not a node without GPUs.
        if (status == null || (status.gpus().isEmpty() && status.summary() == null && status.host() == null)) {
            return null;
        }
        if (!InventoryLimits.withinLimits(status)) {
            return TOO_LARGE;
        }
        NodeState state = NodeState.of(status);
        Candidates candidates = Candidates.of(status);
        Optional<Finding> cause = candidates.cause(status);
        String name = inventory.getMetadata().getName();
        List<VendorView> vendors = Arrays.stream(Vendor.values())
                .flatMap(vendor -> VendorView.of(status, vendor, name).stream())
                .toList();
        var sick = new HashMap<Vendor, PluginDevices>();
        for (Vendor vendor : Vendor.values()) {
            PluginDevices.ofSick(status, vendor, name).ifPresent(devices -> sick.put(vendor, devices));
        }
        return new InventoryView(
                SHAPES.of(new NodeShape(state, vendors)),
                cause.map(InventoryLimits::reason).orElse(state.id()),
                InventoryLimits.message(cause.map(Finding::message).orElse(candidates.tally()))
                        .intern(),
                InventoryLimits.word(status.bootId()),
                Optional.ofNullable(status.host()).flatMap(Host::booted).orElse(null),
                status.graceUntil() != null,
                status.findings().stream().anyMatch(finding -> finding.hasReason(Reason.PROBE_PAUSED)),
                candidates.all().stream().anyMatch(gpu -> !gpu.knownIntegrated()),
                candidates.isEmpty() ? null : POOLS.of(PoolSpec.ofLabels(InventoryLabels.ofCandidates(status))),
                GpuCounts.of(new Candidates(status.gpus())),
                GpuCounts.of(candidates),
                Map.copyOf(sick),
                remedies(status, name),
                GpuView.of(status, candidates),
                FaultView.ofNode(status, candidates).orElse(null),
                NodeEquipment.of(status).orElse(null));
    }

    public NodeState state() {
        return shape.state();
    }

    public List<VendorView> vendors() {
        return shape.vendors();
    }

    private static Map<String, String> remedies(InventoryStatus status, String node) {
        var remedies = new HashMap<String, String>();
        int unknown = 0;
        for (Finding finding : status.findings()) {
            String reason = InventoryLimits.reason(finding);
            if (finding.troubling()
                    && !remedies.containsKey(reason)
                    && !FleetStatus.OWN_PROBLEMS.contains(reason)
                    && (Reason.of(reason).isPresent() || ++unknown <= MAX_UNKNOWN_REASONS)) {
                remedies.put(reason, InventoryLimits.remedy(finding, node));
            }
        }
        return Map.copyOf(remedies);
    }
}
