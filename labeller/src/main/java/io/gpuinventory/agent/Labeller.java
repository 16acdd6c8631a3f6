package io.gpuinventory.agent;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.gpuinventory.api.inventory.GpuInventory;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.assess.Policy;
import io.gpuinventory.cluster.ApiErrors;
import io.gpuinventory.cluster.Mirror;
import io.gpuinventory.facts.Facts;
import io.gpuinventory.facts.VendorFacts;
import io.gpuinventory.probe.Probes;
import io.gpuinventory.publish.OwnNode;
import io.gpuinventory.publish.Publisher;
import io.gpuinventory.publish.StoredInventory;
import io.gpuinventory.terminal.CommandFailure;
import java.util.List;
import java.util.Optional;

/** The labeller of one Node, from the moment that it has found its Node and its earlier inventory. */
public record Labeller(
        KubernetesClient client,
        Probes probes,
        Publisher publisher,
        Mirror.Seen<OwnNode> node,
        Optional<Mirror.Seen<StoredInventory>> stored) {

    public static Labeller find(KubernetesClient client, Probes probes, Policy policy, Publisher.Outlet outlet) {
        String name = policy.nodeName();
        Node found = client.nodes().withName(name).get();
        if (found == null) {
            throw new CommandFailure(
                    "the cluster has no Node named " + name + ": pass --node-name with a name from kubectl get nodes");
        }
        GpuInventory inventory =
                client.resources(GpuInventory.class).withName(name).get();
        if (inventory == null) {
            ApiErrors.requireKind(client, GpuInventory.class, name);
        }
        var node = new Mirror.Seen<>(found.getMetadata().getResourceVersion(), OwnNode.of(found));
        var stored = Optional.ofNullable(inventory)
                .map(present ->
                        new Mirror.Seen<>(present.getMetadata().getResourceVersion(), StoredInventory.of(present)));
        return new Labeller(
                client,
                probes,
                new Publisher(client, policy, outlet, node.view(), stored.map(Mirror.Seen::view)),
                node,
                stored);
    }

    /** Probes and publishes once. */
    public InventoryStatus once() {
        boolean paused = node.view().driverPaused();
        List<VendorFacts> vendors = probes.vendors().stream()
                .map(probe -> paused ? probe.glance() : probe.probe())
                .toList();
        Facts facts = probes.host().with(vendors, List.of());
        InventoryStatus status = publisher.assess(facts, node.view());
        publisher.publish(facts, status, node, stored);
        return status;
    }
}
