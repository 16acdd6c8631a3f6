package io.gpuinventory.reconcile;

import io.gpuinventory.cluster.Metrics;
import io.gpuinventory.cluster.Mirror;
import java.util.Optional;
import java.util.function.BiConsumer;

/** What the operator tells Prometheus: the counts in its resources. */
final class FleetMetrics {
    private FleetMetrics() {}

    static void report(Metrics metrics, ClusterCache cache) {
        each(cache.pools, (name, pool) -> {
            metrics.gauge("pool_nodes", "Nodes in the pool.", pool.nodeCount(), "pool", name);
            metrics.gauge("pool_available_nodes", "Those that are available.", pool.availableNodeCount(), "pool", name);
            metrics.gauge("pool_gpus", "GPUs in the pool.", pool.gpuCount(), "pool", name);
            metrics.gauge("pool_usable_gpus", "Those that are usable.", pool.usableGpuCount(), "pool", name);
            metrics.gauge(
                    "pool_free_devices",
                    "Allocatable devices less what pods request.",
                    pool.freeDevices(),
                    "pool",
                    name);
        });
        each(cache.profiles, (name, profile) -> {
            metrics.gauge(
                    "profile_matching_nodes",
                    "Nodes that can run the profile.",
                    profile.matchingNodeCount(),
                    "profile",
                    name);
            metrics.gauge("profile_free_devices", "Free devices on them.", profile.freeDevices(), "profile", name);
        });
        each(cache.fleets, (name, fleet) -> {
            metrics.gauge("fleet_nodes", "Nodes that have GPUs.", fleet.nodeCount());
            metrics.gauge("fleet_gpus", "GPUs in the cluster.", fleet.gpuCount());
            metrics.gauge("fleet_usable_gpus", "Those that are usable.", fleet.usableGpuCount());
        });
    }

    private static <S, T> void each(Mirror<?, Stored<S, T>> mirror, BiConsumer<String, T> action) {
        mirror.snapshot()
                .forEach((name, seen) ->
                        Optional.ofNullable(seen.view().status()).ifPresent(status -> action.accept(name, status)));
    }
}
