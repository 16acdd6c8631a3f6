package io.gpuinventory.repair;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.gpuinventory.api.inventory.Advertised;
import io.gpuinventory.api.inventory.Finding;
import io.gpuinventory.api.inventory.NodeState;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.api.repair.RepairedFault;
import io.gpuinventory.view.FaultView;
import io.gpuinventory.view.GpuNode;
import io.gpuinventory.view.GpuView;
import io.gpuinventory.view.InventoryView;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a node's inventory says, as far as a repair may rely on it.
 *
 * @param doubt why it may not be acted on now; null if it may
 * @param bootId null unless the inventory is of the Node's current boot; empty if the inventory names no boot
 * @param unusableGpus the ids of the candidates that are not known to be usable
 * @param offers how each vendor's usable GPUs reach pods
 */
public record NodeHealth(
        @Nullable String doubt,
        @Nullable String bootId,
        List<RepairedFault> faults,
        boolean anyUsable,
        Set<String> unusableGpus,
        Map<Vendor, GpuOffer> offers) {
    private static final int MAX_FAULTS = 16;

    /** @param resources what its device plugin offers */
    public record GpuOffer(Map<String, Long> resources, boolean underDra) {}

    /** @param labellersArePods whether the cluster has labeller pods, so that a node without one has an inventory that nobody keeps */
    public static NodeHealth of(GpuNode node, boolean labellersArePods) {
        InventoryView inventory = node.inventory();
        if (inventory == null || !node.probedInThisBoot()) {
            return new NodeHealth(
                    "it has no inventory of its current boot", null, List.of(), false, Set.of(), Map.of());
        }
        return new NodeHealth(
                doubt(node, inventory, labellersArePods),
                requireNonNullElse(inventory.bootId(), ""),
                faults(inventory),
                inventory.state() != NodeState.UNUSABLE,
                inventory.each().stream()
                        .filter(gpu -> gpu.candidate() && !gpu.usable())
                        .map(GpuView::id)
                        .collect(toSet()),
                inventory.each().stream()
                        .filter(gpu -> gpu.candidate() && gpu.usable())
                        .map(GpuView::vendor)
                        .distinct()
                        .collect(toMap(vendor -> vendor, vendor -> offer(node, vendor))));
    }

    public boolean faulty() {
        return doubt == null && !faults.isEmpty();
    }

    /** A fault that is no longer listed is not enough: after a reboot the driver may simply not be loaded yet. */
    public boolean recoveredFrom(List<RepairedFault> repaired) {
        return doubt == null
                && faults.isEmpty()
                && anyUsable
                && repaired.stream().noneMatch(fault -> fault.gpuId() != null && unusableGpus.contains(fault.gpuId()));
    }

    /** Why it is neither faulty nor recovered. */
    String whyUnclear() {
        return requireNonNullElse(doubt, "the GPU is not usable yet");
    }

    private static @Nullable String doubt(GpuNode node, InventoryView inventory, boolean labellersArePods) {
        if (!node.node().ready()) {
            return "the Node is not Ready";
        }
        if (!node.reporting()
                || (labellersArePods && node.pods().stream().allMatch(pod -> pod.labellerReady() == null))) {
            return "it has no labeller that is Ready";
        }
        if (inventory.paused()) {
            return "its probe is paused";
        }
        return inventory.state() == NodeState.UNKNOWN && inventory.fault() == null ? "its GPUs cannot be judged" : null;
    }

    private static List<RepairedFault> faults(InventoryView inventory) {
        FaultView ofNode = inventory.fault();
        if (ofNode == null) {
            return List.of();
        }
        List<RepairedFault> ofGpus = inventory.each().stream()
                .filter(GpuView::candidate)
                .flatMap(gpu -> Stream.ofNullable(gpu.fault()).map(fault -> repaired(gpu.id(), gpu.card(), fault)))
                .sorted(Comparator.comparing(fault -> !Finding.REPLACE.equals(fault.action())))
                .limit(MAX_FAULTS)
                .toList();
        return ofGpus.isEmpty() ? List.of(repaired(null, null, ofNode)) : ofGpus;
    }

    private static RepairedFault repaired(@Nullable String gpuId, @Nullable String card, FaultView fault) {
        return new RepairedFault(
                gpuId,
                card,
                fault.reason(),
                fault.action(),
                fault.message().isEmpty() ? null : fault.message(),
                fault.since());
    }

    private static GpuOffer offer(GpuNode node, Vendor vendor) {
        return new GpuOffer(
                Advertised.of(vendor, node.node().advertised()).stream()
                        .filter(resource -> resource.count() > 0)
                        .collect(toMap(Advertised::resourceName, Advertised::count)),
                node.dra().publishes());
    }
}
