package io.gpuinventory.profile;

import static java.util.Objects.requireNonNullElse;

import io.gpuinventory.api.Condition;
import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.fleet.PodHint;
import io.gpuinventory.api.fleet.PoolSpec;
import io.gpuinventory.api.fleet.ProfileSpec;
import io.gpuinventory.api.fleet.ProfileStatus;
import io.gpuinventory.api.inventory.NodeState;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.hint.Hints;
import io.gpuinventory.hint.Offer;
import io.gpuinventory.view.GpuNode;
import io.gpuinventory.view.InventoryView;
import io.gpuinventory.view.VendorView;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Matches one GpuProfile against nodes. */
public final class Profile {
    private static final int MAX_REJECTIONS = 20;

    /**
     * What a profile makes of the cluster.
     *
     * @param labelled for each node that could be judged, whether it is to have the label
     */
    public record Result(Map<String, Boolean> labelled, ProfileStatus status) {}

    private final String label;
    private final Requirements requirements;
    /** Fleets have few kinds of node. */
    private final Map<VendorView, Optional<Rejection>> verdicts = new HashMap<>();

    /** @throws IllegalArgumentException as {@link Requirements} does */
    public Profile(String name, @Nullable ProfileSpec spec) {
        label = LabelKeys.PROFILE_PREFIX + name;
        requirements = new Requirements(requireNonNullElse(spec, ProfileSpec.ANY));
    }

    /** A profile that cannot be read changes no label. */
    public static Result evaluate(
            String name, @Nullable ProfileSpec spec, List<GpuNode> nodes, Hints hints, Condition.Stamp stamp) {
        Profile profile;
        try {
            profile = new Profile(name, spec);
        } catch (IllegalArgumentException e) {
            Condition invalid = stamp.ready(false, "InvalidSpec", String.valueOf(e.getMessage()));
            return new Result(Map.of(), new ProfileStatus(0, null, null, List.of(), List.of(), List.of(invalid)));
        }
        return profile.evaluate(nodes, hints, stamp);
    }

    /** Empty if the GPUs of any one vendor on the node will do. Else the vendor that the profile is likeliest to mean speaks. */
    public Optional<Rejection> rejection(InventoryView inventory) {
        if (inventory.vendors().isEmpty()) {
            return inventory.state() == NodeState.UNKNOWN
                    ? Rejection.unknown("the node could not be probed")
                    : Rejection.because(inventory.state().id(), "the node has no GPU for pods");
        }
        if (inventory.vendors().stream().anyMatch(gpus -> rejection(gpus).isEmpty())) {
            return Optional.empty();
        }
        return inventory.vendors().stream()
                .sorted(Comparator.comparing((VendorView gpus) -> !requirements.wants(gpus.vendor()))
                        .thenComparing(gpus -> !gpus.leading()))
                .flatMap(gpus -> rejection(gpus).stream())
                .min(Comparator.comparing(Rejection::certain));
    }

    private Optional<Rejection> rejection(VendorView gpus) {
        return verdicts.computeIfAbsent(gpus, requirements::rejection);
    }

    private Result evaluate(List<GpuNode> nodes, Hints hints, Condition.Stamp stamp) {
        var labelled = new HashMap<String, Boolean>();
        var rejected = new HashMap<Rejection, List<String>>();
        List<Offer> offers = new ArrayList<>();
        for (GpuNode node : nodes) {
            Optional<Rejection> rejection = rejection(node.inventory());
            boolean kept = node.node().hasProfile(label)
                    && (node.inventory().inGrace()
                            || rejection.filter(Rejection::certain).isEmpty());
            labelled.put(node.name(), rejection.isEmpty() || kept);
            if (rejection.isEmpty() || kept) {
                node.inventory().vendors().stream()
                        .filter(gpus ->
                                rejection(gpus).filter(Rejection::certain).isEmpty())
                        .flatMap(gpus -> Offer.of(node, gpus))
                        .filter(offer -> !requirements.needsWholeGpus() || offer.whole())
                        .forEach(offers::add);
            } else if (node.inventory().state() != NodeState.NO_GPU) {
                rejected.computeIfAbsent(rejection.get(), absent -> new ArrayList<>())
                        .add(node.name());
            }
        }
        int matching = Collections.frequency(labelled.values(), true);
        Condition ready = stamp.ready(
                matching > 0,
                matching > 0 ? "NodesMatch" : "NoNodeMatches",
                PlainText.count(matching, "node") + " can run it.");
        return new Result(
                labelled,
                new ProfileStatus(
                        matching,
                        Offer.totalFree(offers),
                        Offer.largestFree(offers),
                        hints.of(offers, this::placement),
                        summarise(rejected),
                        List.of(ready)));
    }

    /** Kueue ignores selector keys that its flavors lack, so the affinity repeats the choice in keys that they have. */
    private Hints.Placement placement(List<Offer> offers) {
        List<PoolSpec> pools = offers.stream()
                .map(offer -> offer.node().inventory().pool())
                .filter(Objects::nonNull)
                .distinct()
                .toList();
        List<PodHint.Requirement> affinity = new ArrayList<>();
        oneOf(LabelKeys.PRODUCT, pools.stream().map(PoolSpec::product).toList()).ifPresent(affinity::add);
        // From the Node itself: an older labeller does not write this label.
        oneOf(
                        LabelKeys.MODEL,
                        offers.stream()
                                .map(offer -> offer.node().node().model())
                                .toList())
                .ifPresent(affinity::add);
        oneOf(LabelKeys.PARTITIONING, pools.stream().map(PoolSpec::partitioning).toList())
                .ifPresent(affinity::add);
        // A node of two vendors may have the label for the other vendor's GPUs.
        if (offers.get(0).resourceName() != null
                && offers.stream()
                        .anyMatch(offer -> offer.node().inventory().vendors().size() > 1)) {
            oneOf(
                            LabelKeys.arch(offers.get(0).gpus().vendor()),
                            offers.stream()
                                    .map(offer -> offer.gpus().archLabel())
                                    .toList())
                    .ifPresent(affinity::add);
        }
        return new Hints.Placement(Map.of(label, "true"), affinity, List.of());
    }

    /** Empty where a node lacks the label, since it would be shut out. */
    private static Optional<PodHint.Requirement> oneOf(String key, List<@Nullable String> values) {
        return values.stream().anyMatch(Objects::isNull)
                ? Optional.empty()
                : Optional.of(new PodHint.Requirement(
                        key, "In", values.stream().distinct().sorted().toList()));
    }

    private static List<ProfileStatus.Rejected> summarise(Map<Rejection, List<String>> rejected) {
        return rejected.entrySet().stream()
                .map(same -> new ProfileStatus.Rejected(
                        same.getKey().reason(),
                        same.getValue().size(),
                        same.getValue().stream().limit(PlainText.EXAMPLES).toList(),
                        same.getKey().message()))
                .sorted(Comparator.comparingInt(ProfileStatus.Rejected::nodeCount)
                        .reversed()
                        .thenComparing(ProfileStatus.Rejected::toString))
                .limit(MAX_REJECTIONS)
                .toList();
    }
}
