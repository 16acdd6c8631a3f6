package io.gpuinventory.pool;

import io.gpuinventory.api.Condition;
import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.arch.Gfx;
import io.gpuinventory.api.fleet.Hint;
import io.gpuinventory.api.fleet.PodHint;
import io.gpuinventory.api.fleet.PoolSpec;
import io.gpuinventory.api.fleet.PoolStatus;
import io.gpuinventory.api.inventory.Candidates;
import io.gpuinventory.api.inventory.Verdict;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.hint.Hints;
import io.gpuinventory.supply.Cohort;
import io.gpuinventory.supply.Lot;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;

/** Sums up a pool of interchangeable nodes. */
public final class Pools {
    private Pools() {}

    public static PoolStatus status(PoolSpec spec, Collection<Cohort> cohorts, Hints hints, Condition.Stamp stamp) {
        List<Lot> lots = cohorts.stream()
                .flatMap(cohort -> cohort.lots().stream())
                .filter(lot -> lot.gpus().leading())
                .toList();
        List<Lot> usable = lots.stream().filter(lot -> lot.gpus().usable()).toList();
        int nodes = cohorts.stream().mapToInt(Cohort::size).sum();
        int serving = cohorts.stream()
                .filter(cohort -> cohort.lots().stream()
                        .anyMatch(lot -> lot.gpus().leading() && lot.gpus().usable()))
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
                Lot.totalFree(lots),
                Lot.largestFree(lots),
                hints.of(usable, group -> placement(spec, group)),
                List.of(stamp.ready(
                        serving > 0,
                        serving > 0 ? "NodesAvailable" : usable.isEmpty() ? "NoUsableNode" : "NoAvailableNode",
                        counted)));
    }

    private static Hints.Placement placement(PoolSpec spec, List<Lot> lots) {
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
        if (Candidates.MIXED.equals(spec.vendor()) && lots.get(0).offer().resourceName() != null) {
            selector.put(LabelKeys.ready(lots.get(0).gpus().vendor()), Verdict.TRUE.label());
        }
        return new Hints.Placement(selector, absent, override(lots));
    }

    /** The variable hits every GPU, so it is given only where all want the same. */
    private static List<Hint.Variable> override(List<Lot> lots) {
        List<Optional<String>> wanted = lots.stream()
                .flatMap(lot -> lot.gpus().archs().stream())
                .distinct()
                .map(arch ->
                        arch instanceof Gfx gfx && !gfx.supportedByRocm() ? gfx.override() : Optional.<String>empty())
                .distinct()
                .toList();
        return wanted.size() == 1
                ? wanted.get(0).map(version -> new Hint.Variable("HSA_OVERRIDE_GFX_VERSION", version)).stream()
                        .toList()
                : List.of();
    }
}
