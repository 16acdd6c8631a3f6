package io.gpuinventory.reconcile;

import static java.util.stream.Collectors.toMap;

import io.gpuinventory.api.fleet.FleetStatus;
import io.gpuinventory.api.fleet.GpuFleet;
import io.gpuinventory.api.fleet.PoolSpec;
import io.gpuinventory.api.fleet.PoolStatus;
import io.gpuinventory.api.fleet.ProfileStatus;
import io.gpuinventory.cluster.Metrics;
import io.gpuinventory.controller.ClusterCache;
import java.util.Map;
import java.util.Optional;

/** What the operator tells Prometheus: the counts in its resources. */
final class FleetMetrics {
    private FleetMetrics() {}

    static void report(Metrics metrics, ClusterCache cache) {
        cache.pools
                .snapshot()
                .forEach((name, seen) -> Optional.ofNullable(seen.view().status())
                        .ifPresent(pool -> {
                            Optional<PoolSpec> spec =
                                    Optional.ofNullable(seen.view().spec());
                            pool(
                                    metrics,
                                    pool,
                                    "pool",
                                    name,
                                    "vendor",
                                    spec.map(PoolSpec::vendor).orElse(""),
                                    "product",
                                    spec.map(PoolSpec::product).orElse(""));
                        }));
        cache.profiles
                .snapshot()
                .forEach((name, seen) -> Optional.ofNullable(seen.view().status())
                        .ifPresent(profile -> profile(metrics, profile, "profile", name)));
        cache.fleets.get(GpuFleet.NAME).map(seen -> seen.view().status()).ifPresent(fleet -> fleet(metrics, fleet));
    }

    private static void pool(Metrics metrics, PoolStatus pool, String... labels) {
        metrics.gauge("pool_nodes", "Nodes in the pool.", pool.nodeCount(), labels);
        metrics.gauge("pool_available_nodes", "Those that are available.", pool.availableNodeCount(), labels);
        metrics.gauge("pool_gpus", "GPUs in the pool.", pool.gpuCount(), labels);
        metrics.gauge("pool_usable_gpus", "Those that are usable.", pool.usableGpuCount(), labels);
        metrics.gauge(
                "pool_free_devices", "Devices that are offered, usable and not held.", pool.freeDevices(), labels);
    }

    private static void profile(Metrics metrics, ProfileStatus profile, String... labels) {
        metrics.gauge("profile_matching_nodes", "Nodes that can run the profile.", profile.matchingNodeCount(), labels);
        metrics.gauge("profile_free_devices", "Free devices on them.", profile.freeDevices(), labels);
        metrics.gauge(
                "profile_pods_that_fit", "Pods of the profile that could start now.", profile.podsThatFit(), labels);
        metrics.gauge("profile_pods", "GPU pods that select the profile.", profile.podCount(), labels);
    }

    private static void fleet(Metrics metrics, FleetStatus fleet) {
        metrics.gauge("fleet_nodes", "Nodes that have GPUs.", fleet.nodeCount());
        metrics.gauge("fleet_gpus", "GPUs in the cluster.", fleet.gpuCount());
        metrics.gauge("fleet_usable_gpus", "Those that are usable.", fleet.usableGpuCount());
        Map<String, Integer> problems = fleet.problems().stream()
                .collect(toMap(FleetStatus.Problem::reason, FleetStatus.Problem::count, Integer::sum));
        problems.forEach((reason, nodes) ->
                metrics.gauge("fleet_problem_nodes", "Nodes that have a problem.", nodes, "reason", reason));
        metrics.gauge(
                "fleet_silent_nodes",
                "Nodes that offer GPUs, and whose inventory is missing or out of date.",
                problems.getOrDefault(FleetStatus.NOT_REPORTING, 0));
    }
}
