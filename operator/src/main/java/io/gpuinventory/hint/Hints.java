package io.gpuinventory.hint;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.fabric8.kubernetes.api.model.Taint;
import io.gpuinventory.api.fleet.ClaimTemplate;
import io.gpuinventory.api.fleet.Hint;
import io.gpuinventory.api.fleet.PodHint;
import io.gpuinventory.api.fleet.PoolSpec;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.supply.Cohort;
import io.gpuinventory.supply.CohortOffer;
import io.gpuinventory.view.NodeView;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes the hints for a set of offers.
 *
 * @param nvidiaRuntimeClass whether the cluster has the RuntimeClass "nvidia"
 * @param kueue whether it serves Kueue's API
 */
public record Hints(boolean nvidiaRuntimeClass, boolean kueue) {
    private static final int MAX_LIST = 50;
    private static final int MAX_OF_ONE_NODE = 8;
    private static final int MAX_VALUES = 100;

    public static final String NVIDIA_RUNTIME_CLASS = "nvidia";

    /** How a pod is kept to the nodes of one hint, and what its container needs there. */
    public record Placement(
            Map<String, String> nodeSelector,
            List<PodHint.Requirement> affinity,
            List<Hint.Variable> env,
            @Nullable ClaimTemplate claim) {}

    /** One for each resource, then one for each DeviceClass; one with neither only where there is none at all. */
    public List<Hint> of(List<CohortOffer> cohortOffers, Function<List<CohortOffer>, Placement> placement) {
        SortedMap<String, List<CohortOffer>> byResource = cohortOffers.stream()
                .filter(cohortOffer -> cohortOffer.offer().name().isPresent())
                .collect(groupingBy(cohortOffer -> cohortOffer.offer().name().orElseThrow(), TreeMap::new, toList()));
        Collection<List<CohortOffer>> groups =
                byResource.isEmpty() && !cohortOffers.isEmpty() ? List.of(cohortOffers) : byResource.values();
        return groups.stream()
                .sorted(Comparator.comparing(group -> group.get(0).offer().deviceClassName() != null))
                .limit(MAX_LIST)
                .map(group -> hint(group, placement.apply(group)))
                .toList();
    }

    private Hint hint(List<CohortOffer> cohortOffers, Placement placement) {
        List<Long> groups = cohortOffers.stream()
                .flatMap(cohortOffer -> cohortOffer.gpus().driver().renderGids().stream())
                .distinct()
                .sorted()
                .limit(MAX_LIST)
                .toList();
        ClaimTemplate claim = placement.claim();
        // DRA hands devices over by CDI, which needs no runtime of its own.
        boolean nvidia = claim == null
                && cohortOffers.stream()
                        .allMatch(cohortOffer -> cohortOffer.gpus().vendor() == Vendor.NVIDIA);
        var podSpec = new PodHint(
                placement.nodeSelector(),
                PodHint.Affinity.requiring(
                        Stream.concat(flavorKeys(cohortOffers, placement), placement.affinity().stream())
                                .toList()),
                sorted(
                        cohortOffers.stream().flatMap(cohortOffer -> cohortOffer.traits().tolerations().stream()),
                        MAX_LIST),
                nvidia && nvidiaRuntimeClass ? NVIDIA_RUNTIME_CLASS : null,
                groups.isEmpty() ? null : new PodHint.SecurityContext(groups),
                claim == null
                        ? List.of()
                        : List.of(new PodHint.ResourceClaim(
                                ClaimTemplate.GPU, claim.metadata().name())));
        return new Hint(
                cohortOffers.get(0).offer().resourceName(),
                CohortOffer.totalFree(cohortOffers),
                podSpec,
                placement.env(),
                cohortOffers.get(0).offer().deviceClassName(),
                claim);
    }

    /** Kueue ignores selector keys that its flavors lack, so a hint repeats its choice in the keys that they have. */
    private Stream<PodHint.Requirement> flavorKeys(List<CohortOffer> cohortOffers, Placement placement) {
        if (!kueue) {
            return Stream.empty();
        }
        BiFunction<String, Function<PoolSpec, @Nullable Object>, Optional<PodHint.Requirement>> ofPool =
                (key, field) -> oneOf(
                        key,
                        cohortOffers,
                        traits -> Optional.ofNullable(traits.pool()).map(field).map(Object::toString));
        return Stream.of(
                        ofPool.apply(LabelKeys.PRODUCT, PoolSpec::product),
                        oneOf(LabelKeys.MODEL, cohortOffers, traits -> Optional.ofNullable(traits.model())),
                        ofPool.apply(LabelKeys.PARTITIONING, PoolSpec::partitioning),
                        ofPool.apply(LabelKeys.OVERSUBSCRIBED, PoolSpec::oversubscribed))
                .flatMap(Optional::stream)
                .filter(requirement -> !placement.nodeSelector().containsKey(requirement.key()));
    }

    /** Empty where a node lacks the label or the list would be cut, since a node would be shut out. */
    private static Optional<PodHint.Requirement> oneOf(
            String key, List<CohortOffer> cohortOffers, Function<Cohort.Traits, Optional<String>> label) {
        List<Optional<String>> values = cohortOffers.stream()
                .map(cohortOffer -> label.apply(cohortOffer.traits()))
                .distinct()
                .toList();
        return values.contains(Optional.<String>empty()) || values.size() > MAX_VALUES
                ? Optional.empty()
                : Optional.of(new PodHint.Requirement(
                        key,
                        "In",
                        values.stream().flatMap(Optional::stream).sorted().toList()));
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
