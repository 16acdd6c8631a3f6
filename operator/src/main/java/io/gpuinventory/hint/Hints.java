package io.gpuinventory.hint;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.fabric8.kubernetes.api.model.Taint;
import io.gpuinventory.api.fleet.Hint;
import io.gpuinventory.api.fleet.PodHint;
import io.gpuinventory.api.inventory.Vendor;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * Makes the hints for a set of offers.
 *
 * @param nvidiaRuntimeClass whether the cluster has the RuntimeClass "nvidia"
 */
public record Hints(boolean nvidiaRuntimeClass) {
    public static final String NVIDIA_RUNTIME_CLASS = "nvidia";

    /** How a pod is kept to the nodes of one hint, and what its container needs there. */
    public record Placement(
            Map<String, String> nodeSelector, List<PodHint.Requirement> affinity, List<Hint.Variable> env) {}

    /** One for each resource; one without a resource only where there is none at all. */
    public List<Hint> of(List<Offer> offers, Function<List<Offer>, Placement> placement) {
        SortedMap<String, List<Offer>> byResource = offers.stream()
                .filter(offer -> offer.resourceName() != null)
                .collect(groupingBy(offer -> requireNonNull(offer.resourceName()), TreeMap::new, toList()));
        Collection<List<Offer>> groups =
                byResource.isEmpty() && !offers.isEmpty() ? List.of(offers) : byResource.values();
        return groups.stream().map(group -> hint(group, placement.apply(group))).toList();
    }

    private Hint hint(List<Offer> offers, Placement placement) {
        List<Long> groups = offers.stream()
                .flatMap(offer -> offer.gpus().renderGids().stream())
                .distinct()
                .sorted()
                .toList();
        boolean nvidia = offers.stream().allMatch(offer -> offer.gpus().vendor() == Vendor.NVIDIA);
        var podSpec = new PodHint(
                placement.nodeSelector(),
                PodHint.Affinity.requiring(placement.affinity()),
                tolerations(offers),
                nvidia && nvidiaRuntimeClass ? NVIDIA_RUNTIME_CLASS : null,
                groups.isEmpty() ? null : new PodHint.SecurityContext(groups));
        return new Hint(offers.get(0).resourceName(), Offer.totalFree(offers), podSpec, placement.env());
    }

    private static List<PodHint.Toleration> tolerations(List<Offer> offers) {
        return offers.stream()
                .flatMap(offer -> offer.node().node().taints().stream())
                .filter(taint -> !"PreferNoSchedule".equals(taint.getEffect()))
                .flatMap(taint -> toleration(taint).stream())
                .distinct()
                .sorted(Comparator.comparing(PodHint.Toleration::toString))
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
