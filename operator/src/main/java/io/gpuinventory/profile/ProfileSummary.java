package io.gpuinventory.profile;

import static java.util.stream.Collectors.toCollection;

import io.gpuinventory.api.Condition;
import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.fleet.ClaimTemplate;
import io.gpuinventory.api.fleet.PodHint;
import io.gpuinventory.api.fleet.ProfileStatus;
import io.gpuinventory.api.inventory.NodeState;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.api.inventory.Verdict;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.hint.Hints;
import io.gpuinventory.supply.Cohort;
import io.gpuinventory.supply.CohortOffer;
import io.gpuinventory.supply.FreeDevices;
import io.gpuinventory.view.NodeShape;
import io.gpuinventory.view.ProfileClass;
import io.gpuinventory.view.VendorView;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sums up a profile over the cohorts. */
public final class ProfileSummary {
    private static final int MAX_REJECTIONS = 20;
    private static final int MAX_VALUES = 100;

    /** @param foreign whether the nodes have only GPUs that the profile is not for, so that there is nothing to mend */
    private record Why(String reason, String message, boolean foreign) {}

    private final Profile profile;
    private final Hints hints;
    private final FleetDevices devices;
    private final List<CohortOffer> cohortOffers = new ArrayList<>();

    /** The offers without those that offer the same GPUs again. */
    private final List<CohortOffer> counted = new ArrayList<>();

    private final Map<Why, List<Cohort>> rejected = new HashMap<>();

    /** GPUs that will not do, on nodes that have the label for another vendor's. */
    private final List<VendorView> bystanders = new ArrayList<>();

    private int matching;

    public ProfileSummary(Profile profile, Hints hints, FleetDevices devices) {
        this.devices = devices;
        this.profile = profile;
        this.hints = hints;
    }

    public void add(Cohort cohort, Profile.Match match) {
        NodeShape shape = cohort.traits().shape();
        boolean labelled = match.rejection().isEmpty() || cohort.traits().kept().contains(profile.name());
        List<CohortOffer> plugins = cohort.cohortOffers().stream()
                .filter(cohortOffer -> labelled
                        && match.possible().contains(cohortOffer.gpus())
                        && (profile.minCount() == 1 || cohortOffer.offer().whole()))
                .toList();
        List<CohortOffer> claims = claimOffers(cohort);
        cohortOffers.addAll(plugins);
        cohortOffers.addAll(claims);
        counted.addAll(CohortOffer.withoutOverlap(plugins, claims));
        if (labelled) {
            shape.vendors().stream()
                    .filter(gpus -> !match.possible().contains(gpus))
                    .forEach(bystanders::add);
        }
        // Where DRA alone offers the GPUs, the label does not help a pod if the class takes none of them.
        Optional<Rejection> unclaimable =
                plugins.isEmpty() && claims.isEmpty() ? classRejection(cohort, match) : Optional.empty();
        if (unclaimable.isEmpty() && (labelled || claims.stream().anyMatch(this::enoughAreUsable))) {
            matching += cohort.size();
        } else if (shape.state() != NodeState.NO_GPU) {
            Rejection rejection = match.rejection().or(() -> unclaimable).orElseThrow();
            rejected.computeIfAbsent(
                            new Why(
                                    rejection.reason(),
                                    rejection.message(),
                                    shape.state() != NodeState.UNKNOWN
                                            && shape.vendors().stream()
                                                    .noneMatch(gpus ->
                                                            gpus.leading() && profile.isMeantFor(gpus.vendor()))),
                            absent -> new ArrayList<>())
                    .add(cohort);
        }
    }

    public ProfileStatus status(int pods, Condition.Stamp stamp) {
        if (profile.fault().isPresent()) {
            return new ProfileStatus(
                    0,
                    null,
                    null,
                    List.of(),
                    List.of(),
                    List.of(stamp.ready(false, "InvalidSpec", profile.fault().get())),
                    null,
                    pods);
        }
        Condition ready = stamp.ready(
                matching > 0,
                matching > 0 ? "NodesMatch" : "NoNodeMatches",
                PlainText.count(matching, "node") + " can run it.");
        return new ProfileStatus(
                matching,
                CohortOffer.totalFree(counted),
                CohortOffer.largestFree(counted),
                hints.of(
                        cohortOffers,
                        group -> group.get(0).offer().deviceClassName() == null ? placement(group) : claimPlacement()),
                rejections(),
                List.of(ready),
                CohortOffer.podsThatFit(counted, profile.minCount()),
                pods);
    }

    /** A class picks the right GPU within a node, so it serves nodes that cannot have the label too. */
    private List<CohortOffer> claimOffers(Cohort cohort) {
        if (cohort.traits().published().isEmpty()) {
            return List.of();
        }
        return profile.deviceRule(devices).stream()
                .flatMap(rule -> cohort
                        .claimOffers(
                                ProfileClass.nameFor(profile.name()),
                                deviceType -> rule.selects(deviceType.kind()),
                                profile.minCount() == 1)
                        .stream())
                .filter(cohortOffer -> profile.requirements().orElseThrow().linksWillDo(cohortOffer.gpus()))
                .toList();
    }

    private Optional<Rejection> classRejection(Cohort cohort, Profile.Match match) {
        return cohort.traits().published().keySet().stream()
                .map(FreeDevices.DeviceType::kind)
                .filter(kind -> match.possible().stream()
                        .anyMatch(gpus -> gpus.vendor() == kind.driver().vendor()))
                .flatMap(kind -> profile.deviceRule(devices).flatMap(rule -> rule.rejection(kind)).stream())
                .min(Comparator.comparing(Rejection::message));
    }

    private boolean enoughAreUsable(CohortOffer cohortOffer) {
        DeviceRule rule = profile.deviceRule(devices).orElseThrow();
        return cohortOffer.traits().published().entrySet().stream()
                        .filter(deviceType ->
                                deviceType.getKey().kind().driver().vendor()
                                                == cohortOffer.gpus().vendor()
                                        && rule.selects(deviceType.getKey().kind()))
                        .mapToInt(Map.Entry::getValue)
                        .sum()
                >= profile.minCount();
    }

    /** Not the profile's label, which a node with one right GPU and one wrong one lacks. */
    private Hints.Placement claimPlacement() {

        return new Hints.Placement(
                Map.of(LabelKeys.USABLE, Verdict.TRUE.label()),
                profile.requirements().orElseThrow().linkRequirements(),
                List.of(),
                ClaimTemplate.of(profile.name(), ProfileClass.nameFor(profile.name()), profile.minCount(), null));
    }

    /** A hint is pasted and kept, so it names what is here today only where it must. */
    private Hints.Placement placement(List<CohortOffer> group) {
        List<PodHint.Requirement> affinity = new ArrayList<>();
        Vendor vendor = group.get(0).gpus().vendor();
        Set<@Nullable String> wanted = group.stream()
                .map(cohortOffer -> cohortOffer.gpus().hardware().archLabel())
                .collect(toCollection(HashSet::new));
        List<String> unwanted = bystanders.stream()
                .filter(gpus -> gpus.vendor() == vendor)
                .map(own -> own.hardware().archLabel())
                .filter(Objects::nonNull)
                .filter(arch -> !wanted.contains(arch))
                .distinct()
                .sorted()
                .limit(MAX_VALUES)
                .toList();
        if (group.get(0).offer().resourceName() != null && !unwanted.isEmpty()) {
            affinity.add(new PodHint.Requirement(LabelKeys.arch(vendor), "NotIn", unwanted));
        }
        return new Hints.Placement(Map.of(profile.label(), "true"), affinity, List.of(), null);
    }

    private List<ProfileStatus.Rejected> rejections() {
        return Stream.concat(rejections(false), rejections(true))
                .limit(MAX_REJECTIONS)
                .toList();
    }

    private Stream<ProfileStatus.Rejected> rejections(boolean foreign) {
        return rejected.entrySet().stream()
                .filter(same -> same.getKey().foreign() == foreign)
                .map(same -> new ProfileStatus.Rejected(
                        same.getKey().reason(),
                        same.getValue().stream().mapToInt(Cohort::size).sum(),
                        same.getValue().stream()
                                .flatMap(Cohort::examples)
                                .sorted()
                                .limit(PlainText.EXAMPLES)
                                .toList(),
                        same.getKey().message()))
                .sorted(Comparator.comparingInt(ProfileStatus.Rejected::nodeCount)
                        .reversed()
                        .thenComparing(ProfileStatus.Rejected::toString));
    }
}
