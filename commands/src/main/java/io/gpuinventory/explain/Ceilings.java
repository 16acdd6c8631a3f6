package io.gpuinventory.explain;

import static java.util.Objects.requireNonNull;

import io.gpuinventory.api.fleet.GpuPool;
import io.gpuinventory.api.fleet.Hint;
import io.gpuinventory.api.fleet.PoolStatus;
import io.gpuinventory.survey.Holder;
import io.gpuinventory.survey.Sight;
import io.gpuinventory.survey.Survey;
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
record Ceilings(Survey survey, Workload workload) {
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
        Optional<GpuPool> pool = survey.poolOf(node);
        return poolStatus(node).stream()
                .flatMap(status -> status.hints().stream())
                .filter(hint -> hint.resourceName() != null
                        && limits.containsKey(hint.resourceName())
                        && hint.freeDevices() != null)
                .mapToLong(hint -> {
                    String resource = requireNonNull(hint.resourceName());
                    long own = ownHold(resource, other -> survey.poolOf(other).equals(pool));
                    return (requireNonNull(hint.freeDevices()) + own) / requireNonNull(limits.get(resource));
                })
                .min()
                .orElse(Long.MAX_VALUE);
    }

    /** The most pods that a class can serve in the whole cluster. */
    long ofClass(Ask ask) {
        List<Long> free = Stream.concat(
                        survey.pools.values().stream()
                                .flatMap(pool -> Stream.ofNullable(pool.getStatus()))
                                .flatMap(status -> status.hints().stream()),
                        survey.profiles.values().stream()
                                .flatMap(profile -> Stream.ofNullable(profile.getStatus()))
                                .flatMap(status -> status.hints().stream()))
                .filter(hint -> ask.deviceClass().equals(hint.deviceClassName()))
                .map(Hint::freeDevices)
                .filter(Objects::nonNull)
                .toList();
        if (free.isEmpty()
                || ask.admin()
                || !ask.amounts().isEmpty()
                || survey.unseen.stream().noneMatch(Set.of(Sight.DEVICES, Sight.CLAIMS)::contains)) {
            return Long.MAX_VALUE;
        }
        long running = survey.holders.stream()
                .filter(workload.own())
                .filter(holder -> !holder.view().nodeName().isEmpty())
                .count();
        return free.stream().mapToLong(Long::longValue).sum() / ask.count().orElse(1) + running;
    }

    private Optional<PoolStatus> poolStatus(String node) {
        return survey.unseen.contains(Sight.PODS)
                ? survey.poolOf(node).map(pool -> pool.getStatus())
                : Optional.empty();
    }

    private long ownHold(String resource, Predicate<String> nodes) {
        return survey.holders.stream()
                .filter(workload.own())
                .map(Holder::view)
                .filter(pod -> nodes.test(pod.nodeName()))
                .mapToLong(pod -> pod.requests().getOrDefault(resource, 0L))
                .sum();
    }
}
