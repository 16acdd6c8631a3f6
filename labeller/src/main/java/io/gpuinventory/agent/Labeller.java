package io.gpuinventory.agent;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.gpuinventory.api.inventory.GpuInventory;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.assess.Policy;
import io.gpuinventory.cluster.Kinds;
import io.gpuinventory.cluster.Mirror;
import io.gpuinventory.facts.Facts;
import io.gpuinventory.facts.LogFacts;
import io.gpuinventory.facts.VendorFacts;
import io.gpuinventory.probe.DeviceCheckpoint;
import io.gpuinventory.probe.Probes;
import io.gpuinventory.publish.OwnNode;
import io.gpuinventory.publish.Publisher;
import io.gpuinventory.publish.StoredInventory;
import io.gpuinventory.terminal.CommandFailure;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;

/** The labeller of one Node, from the moment that it has found its Node and its earlier inventory. */
public record Labeller(
        KubernetesClient client,
        Probes probes,
        Publisher publisher,
        Mirror.Seen<OwnNode> node,
        Optional<Mirror.Seen<StoredInventory>> stored,
        String kubeletDir) {

    public Labeller(
            KubernetesClient client,
            Probes probes,
            Publisher publisher,
            Mirror.Seen<OwnNode> node,
            Optional<Mirror.Seen<StoredInventory>> stored) {
        this(client, probes, publisher, node, stored, DeviceCheckpoint.KUBELET_DIR);
    }

    /** With every option at its default. */
    public static Labeller find(KubernetesClient client, Probes probes, String nodeName, InstantSource clock) {
        return find(client, probes, Policy.lenient(nodeName), Publisher.Outlet.toNode(client, clock), clock);
    }

    public static Labeller find(
            KubernetesClient client, Probes probes, Policy policy, Publisher.Outlet outlet, InstantSource clock) {
        String name = policy.nodeName();
        Node found = client.nodes().withName(name).get();
        if (found == null) {
            throw new CommandFailure(
                    "the cluster has no Node named " + name + ": pass --node-name with a name from kubectl get nodes");
        }
        GpuInventory inventory =
                client.resources(GpuInventory.class).withName(name).get();
        if (inventory == null) {
            Kinds.require(client, GpuInventory.class, name);
        }
        var node = Mirror.Seen.of(found, OwnNode.of(found));
        var stored =
                Optional.ofNullable(inventory).map(present -> Mirror.Seen.of(present, StoredInventory.of(present)));
        return new Labeller(
                client,
                probes,
                new Publisher(
                        client,
                        policy,
                        outlet,
                        clock,
                        probes.timing().ticker(),
                        node.view(),
                        stored.map(Mirror.Seen::view)),
                node,
                stored);
    }

    /** @param folder the kubelet's root on the host */
    public Labeller withKubeletDir(String folder) {
        return new Labeller(client, probes, publisher, node, stored, folder);
    }

    /** Probes and publishes once. */
    public InventoryStatus once() {
        LogFacts log = probes.kernelLog().read();
        boolean paused = node.view().driverPaused();
        List<VendorFacts> vendors = probes.vendors().stream()
                .map(probe -> paused
                        ? probe.glance().paused().withOverdue(pausedFor().compareTo(DriverPause.LONGEST) >= 0)
                        : probe.probe())
                .toList();
        Facts probed = probes.host()
                .withLog(log)
                .withVendors(vendors)
                .withRdma(probes.rdma().probe());
        Facts facts = DraOffers.read(client, node.view().name(), DraOffers.inQuestion(probed, node.view()))
                .addTo(probed);
        InventoryStatus status = newHolders().addTo(publisher.assess(facts, node.view()), facts);
        publisher.publish(facts, status, node, stored, result -> {});
        return status;
    }

    /** How long the driver had been paused when the inventory was found. */
    Duration pausedFor() {
        return DriverPause.spent(
                stored.map(seen -> seen.view().status()), publisher.clock().instant());
    }

    DeviceHolders newHolders() {
        return new DeviceHolders(
                new DeviceCheckpoint(probes.machine(), kubeletDir),
                stored.map(seen -> seen.view().status()));
    }
}
