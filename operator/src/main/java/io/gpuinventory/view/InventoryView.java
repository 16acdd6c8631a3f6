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
 * @param pool null for a node without candidates
 * @param sick the devices of each vendor of which some GPU is not usable
 * @param remedies of its errors and warnings, by reason
 */
public record InventoryView(
        Shape shape,
        String reason,
        String message,
        @Nullable String bootId,
        @Nullable Instant booted,
        boolean inGrace,
        boolean hasDiscrete,
        @Nullable PoolSpec pool,
        Counts gpus,
        Counts candidates,
        Map<Vendor, Devices> sick,
        Map<String, String> remedies,
        List<GpuView> each,
        @Nullable Fault fault) {

    /** A newer labeller has a few reasons that we do not know. More would push other nodes' out of the fleet. */
    private static final int MAX_UNKNOWN_REASONS = 3;

    private static final Shared<Shape> SHAPES = new Shared<>();
    private static final Shared<PoolSpec> POOLS = new Shared<>();

    private static final InventoryView TOO_LARGE = new InventoryView(
            new Shape(NodeState.UNKNOWN, List.of()),
            Checked.INVALID,
            "The inventory lists more GPUs or findings than a labeller does.",
            null,
            null,
            false,
            false,
            null,
            new Counts(0, 0),
            new Counts(0, 0),
            Map.of(),
            Map.of(Checked.INVALID, "Delete it, and the labeller writes it afresh: kubectl delete gpuinventory <node>"),
            List.of(),
            null);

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
        if (!Checked.withinLimits(status)) {
            return TOO_LARGE;
        }
        NodeState state = NodeState.of(status);
        Candidates candidates = Candidates.of(status);
        Optional<Finding> cause = candidates.cause(status);
        String name = inventory.getMetadata().getName();
        List<VendorView> vendors = Arrays.stream(Vendor.values())
                .flatMap(vendor -> VendorView.of(status, vendor, name).stream())
                .toList();
        var sick = new HashMap<Vendor, Devices>();
        for (Vendor vendor : Vendor.values()) {
            Devices.ofSick(status, vendor, name).ifPresent(devices -> sick.put(vendor, devices));
        }
        return new InventoryView(
                SHAPES.of(new Shape(state, vendors)),
                cause.map(Checked::reason).orElse(state.id()),
                Checked.message(cause.map(Finding::message).orElse(candidates.tally()))
                        .intern(),
                Checked.word(status.bootId()),
                Optional.ofNullable(status.host()).flatMap(Host::booted).orElse(null),
                status.graceUntil() != null,
                candidates.all().stream().anyMatch(gpu -> !gpu.knownIntegrated()),
                candidates.isEmpty() ? null : POOLS.of(PoolSpec.ofLabels(InventoryLabels.ofCandidates(status))),
                Counts.of(new Candidates(status.gpus())),
                Counts.of(candidates),
                Map.copyOf(sick),
                remedies(status, name),
                GpuView.of(status, candidates),
                Fault.ofNode(status, candidates).orElse(null));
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
            String reason = Checked.reason(finding);
            if (finding.troubling()
                    && !remedies.containsKey(reason)
                    && !reason.equals(FleetStatus.NOT_REPORTING)
                    && (Reason.of(reason).isPresent() || ++unknown <= MAX_UNKNOWN_REASONS)) {
                remedies.put(reason, Checked.remedy(finding, node));
            }
        }
        return Map.copyOf(remedies);
    }
}
