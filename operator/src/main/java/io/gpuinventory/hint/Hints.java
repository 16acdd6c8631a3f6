package io.gpuinventory.hint;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.fabric8.kubernetes.api.model.Taint;
import io.gpuinventory.api.fleet.Hint;
import io.gpuinventory.api.fleet.PodHint;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.supply.Lot;
import io.gpuinventory.view.NodeView;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Makes the hints for a set of lots.
 *
 * @param nvidiaRuntimeClass whether the cluster has the RuntimeClass "nvidia"
 * @param kueue whether it serves Kueue's API
 */
public record Hints(boolean nvidiaRuntimeClass, boolean kueue) {
    private static final int MAX_LIST = 50;
    private static final int MAX_OF_ONE_NODE = 8;

    public static final String NVIDIA_RUNTIME_CLASS = "nvidia";

    /** How a pod is kept to the nodes of one hint, and what its container needs there. */
    public record Placement(
            Map<String, String> nodeSelector, List<PodHint.Requirement> affinity, List<Hint.Variable> env) {}

    /** One for each resource; one without a resource only where there is none at all. */
    public List<Hint> of(List<Lot> lots, Function<List<Lot>, Placement> placement) {
        SortedMap<String, List<Lot>> byResource = lots.stream()
                .filter(lot -> lot.offer().resourceName() != null)
                .collect(groupingBy(lot -> requireNonNull(lot.offer().resourceName()), TreeMap::new, toList()));
        Collection<List<Lot>> groups = byResource.isEmpty() && !lots.isEmpty() ? List.of(lots) : byResource.values();
        return groups.stream()
                .limit(MAX_LIST)
                .map(group -> hint(group, placement.apply(group)))
                .toList();
    }

    private Hint hint(List<Lot> lots, Placement placement) {
        List<Long> groups = lots.stream()
                .flatMap(lot -> lot.gpus().renderGids().stream())
                .distinct()
                .sorted()
                .limit(MAX_LIST)
                .toList();
        boolean nvidia = lots.stream().allMatch(lot -> lot.gpus().vendor() == Vendor.NVIDIA);
        var podSpec = new PodHint(
                placement.nodeSelector(),
                PodHint.Affinity.requiring(placement.affinity()),
                sorted(lots.stream().flatMap(lot -> lot.traits().tolerations().stream()), MAX_LIST),
                nvidia && nvidiaRuntimeClass ? NVIDIA_RUNTIME_CLASS : null,
                groups.isEmpty() ? null : new PodHint.SecurityContext(groups));
        return new Hint(lots.get(0).offer().resourceName(), Lot.totalFree(lots), podSpec, placement.env());
    }

    /** What a pod needs to get past a Node's GPU taints. */
    public static List<PodHint.Toleration> tolerations(NodeView node) {
        return sorted(
                node.taints().stream()
                        .filter(taint -> !"PreferNoSchedule".equals(taint.getEffect()))
                        .flatMap(taint -> toleration(taint).stream()),
                MAX_OF_ONE_NODE);
    }

    private static List<PodHint.Toleration> sorted(Stream<PodHint.Toleration> tolerations, int limit) {
        return tolerations
                .distinct()
                .sorted(Comparator.comparing(PodHint.Toleration::toString))
                .limit(limit)
                .toList();
    }

    /**
     * Only for taints that keep other pods off GPU nodes: nvidia.com/gpu, or sku=gpu. Those for a team, an upgrade or
     * a fault are not ours to wave through.
     */
    private static Optional<PodHint.Toleration> toleration(Taint taint) {
        String key = taint.getKey();
        if (Vendor.ofResource(key).isPresent()
                || key.substring(key.indexOf('/') + 1).equalsIgnoreCase("gpu")) {
            return Optional.of(new PodHint.Toleration(key, "Exists", null, taint.getEffect()));
        }
        return "gpu".equalsIgnoreCase(taint.getValue())
                ? Optional.of(new PodHint.Toleration(key, "Equal", taint.getValue(), taint.getEffect()))
                : Optional.empty();
    }
}
