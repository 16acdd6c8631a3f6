package io.gpuinventory.controller.repair;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeStatus;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.gpuinventory.api.inventory.GpuInventory;
import io.gpuinventory.api.repair.GpuRepair;
import io.gpuinventory.api.repair.RepairStatus;
import io.gpuinventory.cluster.ResourceQuery;
import io.gpuinventory.cluster.ResourceReader;
import io.gpuinventory.ledger.Ledger;
import io.gpuinventory.repair.NodeHealth;
import io.gpuinventory.repair.RepairBook;
import io.gpuinventory.repair.RepairNode;
import io.gpuinventory.repair.RepairPod;
import io.gpuinventory.repair.RepairPolicy;
import io.gpuinventory.repair.RepairSituation;
import io.gpuinventory.supply.DraSupply;
import io.gpuinventory.supply.FailedHold;
import io.gpuinventory.view.DeviceRef;
import io.gpuinventory.view.GpuNode;
import io.gpuinventory.view.InventoryView;
import io.gpuinventory.view.NodeDra;
import io.gpuinventory.view.NodeView;
import io.gpuinventory.view.PodView;
import io.gpuinventory.view.SkippedFields;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Reads a repair's situation from the API server, and not from the caches. A watch can be silent for minutes, and no pod
 * may be evicted for a fault that is gone, or from a node that a person has uncordoned.
 */
record RepairReader(KubernetesClient client, Ledger ledger, RepairPolicy policy, RepairBook book, RepairJobs jobs) {
    private static final ResourceReader NODES = ResourceReader.skipping(Map.of(NodeStatus.class, Set.of("images")));
    private static final ResourceReader INVENTORIES = ResourceReader.skipping(SkippedFields.FIELDS);
    private static final ResourceReader OTHERS = ResourceReader.skipping(SkippedFields.MANAGED_FIELDS);

    /** @param node as it was read, for the writes that must not outlive that version */
    record RepairReading(Node node, RepairSituation situation) {}

    Optional<GpuRepair> repair(String name) {
        return one(OTHERS, ResourceQuery.named(GpuRepair.class, name));
    }

    /** Empty if the Node is gone. */
    Optional<RepairReading> read(GpuRepair repair, Map<String, String> refusals, Instant now) {
        String name = repair.getMetadata().getName();
        ResourceQuery<Node> named = ResourceQuery.named(Node.class, name);
        Optional<Node> selected = one(NODES, named.selecting(policy.selector()));
        return selected.or(() -> one(NODES, named)).map(node -> {
            GpuNode known = ledger.gpuNode(name).orElse(null);
            var fresh = new GpuNode(
                    NodeView.of(node),
                    one(INVENTORIES, ResourceQuery.named(GpuInventory.class, name))
                            .map(InventoryView::of)
                            .orElse(null),
                    ledger.podsOn(name).values(),
                    known == null ? NodeDra.NONE : known.dra());
            RepairNode view = RepairNode.of(node, selected.isPresent());
            RepairStatus stored = repair.getStatus();
            RepairSituation.FleetRoom room = book.roomFor(name);
            boolean out = view.mark() != null || (stored != null && stored.keepsNodeOut());
            return new RepairReading(
                    node,
                    new RepairSituation(
                            policy,
                            stored,
                            view,
                            NodeHealth.of(fresh, ledger.hasLabellerPods()),
                            out || (policy.dryRun() && room.toCordon()) ? pods(fresh) : List.of(),
                            out ? jobs.of(repair) : Map.of(),
                            Map.copyOf(refusals),
                            room,
                            now));
        });
    }

    private List<RepairPod> pods(GpuNode node) {
        Map<DeviceRef, String> gpus = FailedHold.heldGpus(node, new DraSupply(node), Map.of());
        return OTHERS.all(client, ResourceQuery.onNode(Pod.class, node.name())).stream()
                .filter(pod -> !PodView.finished(pod))
                .map(pod -> RepairPod.of(
                        pod,
                        jobs.namespace(),
                        view -> FailedHold.of(view, node, ledger::claimNamed, gpus)
                                .isPresent()))
                .toList();
    }

    private <T extends HasMetadata> Optional<T> one(ResourceReader reader, ResourceQuery<T> query) {
        return reader.all(client, query).stream().findFirst();
    }
}
