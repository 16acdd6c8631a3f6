package io.gpuinventory.explain;

import static java.util.Objects.requireNonNull;

import io.gpuinventory.api.fleet.GpuPool;
import io.gpuinventory.api.fleet.Hint;
import io.gpuinventory.api.fleet.PoolStatus;
import io.gpuinventory.snapshot.ClusterSnapshot;
import io.gpuinventory.snapshot.GpuPod;
import io.gpuinventory.snapshot.ReadScope;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What the operator counts as free, for someone who may not see who holds the devices. Its counts include the
 * workload's own pods, which are given back.
 */
record PublishedFreeCounts(ClusterSnapshot snapshot, Workload workload) {
    /** A node can have no more than the most that any node of its pool has. */
    Optional<Cause> onNode(String node, String resource, long count) {
        return poolStatus(node)
                .map(PoolStatus::largestFreeOnOneNode)
                .map(largest -> largest + ownHold(resource, node::equals))
                .filter(most -> most < count)
                .map(most -> Cause.blocking(
                        "NoFreeDevices",
                        "The pod asks for " + count + " of " + resource + "; no node of this pool has more than " + most
                                + " free.",
                        null));
    }

    /** The most pods that the nodes of one pool can take together. */
    long inPoolOf(String node, Map<String, Long> limits) {
        Optional<GpuPool> pool = snapshot.poolOf(node);
        return poolStatus(node).stream()
                .flatMap(status -> status.hints().stream())
                .filter(hint -> hint.resourceName() != null
                        && limits.containsKey(hint.resourceName())
                        && hint.freeDevices() != null)
                .mapToLong(hint -> {
                    String resource = requireNonNull(hint.resourceName());
                    long own = ownHold(resource, other -> snapshot.poolOf(other).equals(pool));
                    return (requireNonNull(hint.freeDevices()) + own) / requireNonNull(limits.get(resource));
                })
                .min()
                .orElse(Long.MAX_VALUE);
    }

    /** The most pods that a class can serve in the whole cluster. */
    long ofClass(DeviceRequestView deviceRequest) {
        List<Long> free = Stream.concat(
                        snapshot.pools.values().stream()
                                .flatMap(pool -> Stream.ofNullable(pool.getStatus()))
                                .flatMap(status -> status.hints().stream()),
                        snapshot.profiles.values().stream()
                                .flatMap(profile -> Stream.ofNullable(profile.getStatus()))
                                .flatMap(status -> status.hints().stream()))
                .filter(hint -> deviceRequest.deviceClass().equals(hint.deviceClassName()))
                .map(Hint::freeDevices)
                .filter(Objects::nonNull)
                .toList();
        if (free.isEmpty()
                || deviceRequest.admin()
                || !deviceRequest.amounts().isEmpty()
                || snapshot.unseen.stream().noneMatch(Set.of(ReadScope.DEVICES, ReadScope.CLAIMS)::contains)) {
            return Long.MAX_VALUE;
        }
        long running = snapshot.holders.stream()
                .filter(workload.own())
                .filter(holder -> !holder.view().nodeName().isEmpty())
                .count();
        return free.stream().mapToLong(Long::longValue).sum()
                        / deviceRequest.count().orElse(1)
                + running;
    }

    private Optional<PoolStatus> poolStatus(String node) {
        return snapshot.unseen.contains(ReadScope.PODS)
                ? snapshot.poolOf(node).map(pool -> pool.getStatus())
                : Optional.empty();
    }

    private long ownHold(String resource, Predicate<String> nodes) {
        return snapshot.holders.stream()
                .filter(workload.own())
                .map(GpuPod::view)
                .filter(pod -> nodes.test(pod.nodeName()))
                .mapToLong(pod -> pod.requests().getOrDefault(resource, 0L))
                .sum();
    }
}
