package io.gpuinventory.reconcile;

import io.fabric8.kubernetes.api.model.HasMetadata;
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
import io.gpuinventory.time.Ticker;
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

    ClusterCache(KubernetesClient client, Runnable onChange, Ticker ticker) {
        nodes = new Mirror<>(client, Node.class, null, NodeView::of, onChange, ticker);
        pools = new Mirror<>(client, GpuPool.class, null, Stored::of, onChange, ticker);
        profiles = new Mirror<>(client, GpuProfile.class, null, Stored::of, onChange, ticker);
        fleets = new Mirror<>(client, GpuFleet.class, null, Stored::of, onChange, ticker);
        inventories = new Mirror<>(client, GpuInventory.class, null, InventoryView::of, onChange, ticker);
        pods = new Mirror<>(client, Pod.class, null, PodView::of, onChange, ticker);
        runtimeClasses =
                new Mirror<>(client, RuntimeClass.class, Hints.NVIDIA_RUNTIME_CLASS, found -> true, onChange, ticker);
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

    void wrote(HasMetadata result) {
        all.forEach(mirror -> mirror.wrote(result));
    }

    void renewWatches() {
        all.forEach(Mirror::renew);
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
