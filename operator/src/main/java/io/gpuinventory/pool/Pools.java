package io.gpuinventory.pool;

import static java.util.stream.Collectors.toCollection;

import io.gpuinventory.api.Condition;
import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.fleet.ClaimTemplate;
import io.gpuinventory.api.fleet.Hint;
import io.gpuinventory.api.fleet.PodHint;
import io.gpuinventory.api.fleet.PoolSpec;
import io.gpuinventory.api.fleet.PoolStatus;
import io.gpuinventory.api.inventory.Candidates;
import io.gpuinventory.api.inventory.Verdict;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.dra.DraDriver;
import io.gpuinventory.hint.Hints;
import io.gpuinventory.profile.DeviceRule;
import io.gpuinventory.supply.Cohort;
import io.gpuinventory.supply.CohortOffer;
import io.gpuinventory.supply.FreeDevices;
import io.gpuinventory.view.DeviceKind;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Sums up a pool of interchangeable nodes. */
public final class Pools {
    private static final String ANY_CLASS = "*";

    private static final int MAX_IDS = 32;

    private Pools() {}

    public static PoolStatus status(PoolSpec spec, Collection<Cohort> cohorts, Hints hints, Condition.Stamp stamp) {
        List<CohortOffer> cohortOffers = new ArrayList<>();
        List<CohortOffer> ways = new ArrayList<>();
        for (Cohort cohort : cohorts) {
            List<CohortOffer> plugins = cohort.cohortOffers().stream()
                    .filter(cohortOffer -> cohortOffer.gpus().leading())
                    .toList();
            // A GPU and the partitions that it could become are alternatives, so the total is not the sum of the
            // classes.
            cohortOffers.addAll(CohortOffer.withoutOverlap(
                    plugins, cohort.claimOffers(ANY_CLASS, FreeDevices.DeviceType::forPools, true)));
            ways.addAll(plugins);
            cohort.traits().published().keySet().stream()
                    .map(deviceType ->
                            deviceType.kind().driver().classOf(deviceType.kind().form()))
                    .distinct()
                    .forEach(name -> ways.addAll(cohort.claimOffers(
                            name,
                            deviceType ->
                                    deviceType.candidate() && deviceType.kind().inVendorsClass(name),
                            true)));
        }
        List<CohortOffer> usable =
                ways.stream().filter(cohortOffer -> cohortOffer.gpus().usable()).toList();
        int nodes = cohorts.stream().mapToInt(Cohort::size).sum();
        int serving = cohorts.stream()
                .filter(cohort ->
                        cohort.traits().shape().vendors().stream().anyMatch(gpus -> gpus.leading() && gpus.usable()))
                .mapToInt(Cohort::available)
                .sum();
        String counted = serving + " of " + PlainText.count(nodes, "node") + " available and usable.";
        return new PoolStatus(
                nodes,
                cohorts.stream().mapToInt(Cohort::available).sum(),
                cohorts.stream()
                        .mapToInt(cohort ->
                                cohort.size() * cohort.traits().candidates().all())
                        .sum(),
                cohorts.stream()
                        .mapToInt(cohort ->
                                cohort.size() * cohort.traits().candidates().usable())
                        .sum(),
                CohortOffer.totalFree(cohortOffers),
                CohortOffer.largestFree(cohortOffers),
                hints.of(usable, group -> placement(spec, group)),
                List.of(stamp.ready(
                        serving > 0,
                        serving > 0 ? "NodesAvailable" : usable.isEmpty() ? "NoUsableNode" : "NoAvailableNode",
                        counted)),
                CohortOffer.totalFree(cohortOffers) == null
                        ? null
                        : cohorts.stream().mapToLong(Cohort::total).sum());
    }

    private static Hints.Placement placement(PoolSpec spec, List<CohortOffer> cohortOffers) {
        var selector = new TreeMap<String, String>();
        List<PodHint.Requirement> absent = new ArrayList<>();
        // A value that the pool's nodes lack must be lacking, or the hint would select other pools too.
        spec.labels().forEach((key, value) -> {
            if (value.isEmpty()) {
                absent.add(new PodHint.Requirement(key, "DoesNotExist", List.of()));
            } else {
                selector.put(key, value);
            }
        });
        selector.put(LabelKeys.USABLE, Verdict.TRUE.label());
        if (Candidates.MIXED.equals(spec.vendor())
                && cohortOffers.get(0).offer().name().isPresent()) {
            selector.put(LabelKeys.ready(cohortOffers.get(0).gpus().vendor()), Verdict.TRUE.label());
        }
        return new Hints.Placement(selector, absent, override(cohortOffers), claim(cohortOffers));
    }

    /** Null for a device plugin's offers. AMD's class would also give the iGPU beside the pool's cards, so the claim names them. */
    private static @Nullable ClaimTemplate claim(List<CohortOffer> cohortOffers) {
        String deviceClass = cohortOffers.get(0).offer().deviceClassName();
        if (deviceClass == null) {
            return null;
        }
        List<DeviceKind> kinds = cohortOffers.stream()
                .flatMap(cohortOffer -> cohortOffer.traits().published().keySet().stream())
                .filter(deviceType ->
                        deviceType.candidate() && deviceType.kind().inVendorsClass(deviceClass))
                .map(FreeDevices.DeviceType::kind)
                .toList();
        String name = deviceClass.replace('.', '-');
        if (!kinds.stream().allMatch(kind -> kind.driver() == DraDriver.AMD && kind.deviceId() != null)) {
            return ClaimTemplate.of(name, deviceClass, 1, null);
        }
        Set<String> ids = kinds.stream()
                .map(DeviceKind::deviceId)
                .sorted()
                .distinct()
                .limit(MAX_IDS)
                .collect(toCollection(TreeSet::new));
        // A template cannot be changed, so one that selects otherwise has another name.
        return ClaimTemplate.of(
                name + "-" + String.join("-", ids).replace("0x", ""), deviceClass, 1, DeviceRule.amdDevices(ids));
    }

    /** The variable hits every GPU, so it is given only where all want the same. */
    private static List<Hint.Variable> override(List<CohortOffer> cohortOffers) {
        List<Optional<String>> wanted = cohortOffers.stream()
                .flatMap(cohortOffer -> cohortOffer.gpus().hardware().archs().stream())
                .distinct()
                .map(arch -> arch.<Optional<String>>match(
                        sm -> Optional.empty(), gfx -> gfx.override().filter(version -> !gfx.supportedByRocm())))
                .distinct()
                .toList();
        return wanted.size() == 1
                ? wanted.get(0).map(version -> new Hint.Variable("HSA_OVERRIDE_GFX_VERSION", version)).stream()
                        .toList()
                : List.of();
    }
}
