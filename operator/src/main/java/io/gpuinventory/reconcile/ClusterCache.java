package io.gpuinventory.reconcile;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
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
import io.gpuinventory.cluster.KubernetesVersion;
import io.gpuinventory.cluster.Mirror;
import io.gpuinventory.cluster.StreamedList;
import io.gpuinventory.hint.Hints;
import io.gpuinventory.ledger.Ledger;
import io.gpuinventory.time.Ticker;
import io.gpuinventory.view.InventoryView;
import io.gpuinventory.view.NodeView;
import io.gpuinventory.view.PodView;
import io.gpuinventory.view.Unread;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All that the operator watches, pruned to what it uses. Each change goes to the ledger. */
final class ClusterCache implements AutoCloseable {
    private static final String KUEUE = "resourceflavors.kueue.x-k8s.io";

    final Mirror<Node, NodeView> nodes;
    final Mirror<GpuPool, Stored<PoolSpec, PoolStatus>> pools;
    final Mirror<GpuProfile, Stored<ProfileSpec, ProfileStatus>> profiles;
    final Mirror<GpuFleet, Stored<Void, FleetStatus>> fleets;

    final DraCache dra;
    private final KubernetesClient client;
    private final Ledger ledger;
    private final Mirror<RuntimeClass, Boolean> runtimeClasses;
    private final Mirror<CustomResourceDefinition, Boolean> kueue;
    private final List<Mirror<?, ?>> all;

    /** @param onChange runs after the ledger has been told */
    ClusterCache(
            KubernetesClient client,
            Ledger ledger,
            Runnable onChange,
            Runnable onFleetChange,
            Consumer<String> onProfileDeleted,
            Ticker ticker) {
        this.client = client;
        this.ledger = ledger;
        var watch = new Watcher(client, new StreamedList(Unread.FIELDS), onChange, ticker);
        nodes = watch.all(Node.class, NodeView::of, ledger::node);
        pools = watch.all(
                GpuPool.class, Stored::of, (name, pool) -> ledger.storedPool(name, pool == null ? null : pool.spec()));
        profiles = watch.all(GpuProfile.class, Stored::of, (name, profile) -> {
            if (profile == null) {
                ledger.profileDeleted(name);
                onProfileDeleted.accept(name);
            } else {
                ledger.profile(name, Stored.input(profile));
            }
        });
        fleets = watch.all(GpuFleet.class, Stored::of, (name, fleet) -> onFleetChange.run());
        runtimeClasses =
                new Mirror<>(client, RuntimeClass.class, Hints.NVIDIA_RUNTIME_CLASS, found -> true, onChange, ticker);
        // A role that was written for an earlier release lacks the right to this one.
        kueue = new Mirror<CustomResourceDefinition, Boolean>(
                        client, CustomResourceDefinition.class, KUEUE, found -> true, onChange, ticker)
                .optional(nodes);
        dra = new DraCache(
                watch, new Watcher(client, new StreamedList(Unread.MANAGED_FIELDS), onChange, ticker), ledger, nodes);
        all = Stream.<Mirror<?, ?>>concat(
                        dra.all().stream(),
                        Stream.of(
                                nodes,
                                pools,
                                profiles,
                                fleets,
                                runtimeClasses,
                                kueue,
                                watch.all(GpuInventory.class, InventoryView::of, ledger::inventory),
                                watch.all(Pod.class, PodView::of, ledger::pod)))
                .toList();
    }

    /** Completes when every first list is whole. */
    CompletableFuture<Void> start() {
        KubernetesVersion.minor(client).ifPresent(ledger::kubernetes);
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

    Hints hints() {
        return new Hints(
                runtimeClasses.get(Hints.NVIDIA_RUNTIME_CLASS).isPresent(),
                kueue.get(KUEUE).isPresent());
    }

    @Override
    public void close() {
        all.forEach(Mirror::close);
    }

    record Watcher(KubernetesClient client, StreamedList list, Runnable onChange, Ticker ticker) {
        <T extends HasMetadata, V> Mirror<T, V> all(
                Class<T> kind, Function<T, @Nullable V> viewer, Mirror.Listener<V> listener) {
            return new Mirror<>(
                    client,
                    kind,
                    list,
                    viewer,
                    (key, view) -> {
                        listener.changed(key, view);
                        onChange.run();
                    },
                    ticker);
        }
    }
}
