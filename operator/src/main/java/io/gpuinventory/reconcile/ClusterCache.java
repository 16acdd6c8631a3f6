package io.gpuinventory.reconcile;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.node.v1.RuntimeClass;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.gpuinventory.api.fleet.FleetStatus;
import io.gpuinventory.api.fleet.GpuFleet;
import io.gpuinventory.api.fleet.GpuPool;
import io.gpuinventory.api.fleet.GpuProfile;
import io.gpuinventory.api.fleet.PoolSpec;
import io.gpuinventory.api.fleet.PoolStatus;
import io.gpuinventory.api.fleet.ProfileSpec;
import io.gpuinventory.api.fleet.ProfileStatus;
import io.gpuinventory.api.inventory.GpuInventory;
import io.gpuinventory.cluster.Mirror;
import io.gpuinventory.hint.Hints;
import io.gpuinventory.view.GpuNode;
import io.gpuinventory.view.InventoryView;
import io.gpuinventory.view.NodeView;
import io.gpuinventory.view.PodView;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** All that the operator watches, pruned to what it uses. */
final class ClusterCache implements AutoCloseable {
    final Mirror<Node, NodeView> nodes;
    final Mirror<GpuPool, Stored<PoolSpec, PoolStatus>> pools;
    final Mirror<GpuProfile, Stored<ProfileSpec, ProfileStatus>> profiles;
    final Mirror<GpuFleet, Stored<Void, FleetStatus>> fleets;

    private final Mirror<GpuInventory, InventoryView> inventories;
    private final Mirror<Pod, PodView> pods;
    private final Mirror<RuntimeClass, Boolean> runtimeClasses;
    private final List<Mirror<?, ?>> all;

    ClusterCache(KubernetesClient client, Runnable onChange) {
        nodes = new Mirror<>(client.nodes(), Node::new, NodeView::of, onChange);
        pools = new Mirror<>(client.resources(GpuPool.class), GpuPool::new, Stored::of, onChange);
        profiles = new Mirror<>(client.resources(GpuProfile.class), GpuProfile::new, Stored::of, onChange);
        fleets = new Mirror<>(client.resources(GpuFleet.class), GpuFleet::new, Stored::of, onChange);
        inventories =
                new Mirror<>(client.resources(GpuInventory.class), GpuInventory::new, InventoryView::of, onChange);
        pods = new Mirror<>(client.pods().inAnyNamespace(), Pod::new, PodView::of, onChange);
        runtimeClasses = new Mirror<>(
                client.resources(RuntimeClass.class).withName(Hints.NVIDIA_RUNTIME_CLASS),
                RuntimeClass::new,
                found -> true,
                onChange);
        all = List.of(nodes, pools, profiles, fleets, inventories, pods, runtimeClasses);
    }

    /** Completes when every first list is whole. */
    CompletableFuture<Void> start() {
        return CompletableFuture.allOf(all.stream().map(Mirror::start).toArray(CompletableFuture<?>[]::new));
    }

    /** Nothing may be concluded from a cache that is partial or cut off. */
    boolean live() {
        return all.stream().allMatch(Mirror::live);
    }

    List<GpuNode> gpuNodes() {
        return GpuNode.join(nodes.views(), name -> inventories.get(name).map(Mirror.Seen::view), pods.views());
    }

    Hints hints() {
        return new Hints(runtimeClasses.get(Hints.NVIDIA_RUNTIME_CLASS).isPresent());
    }

    @Override
    public void close() {
        all.forEach(Mirror::close);
    }
}
