package io.gpuinventory.pool;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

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
import io.gpuinventory.api.labels.LabelValues;
import io.gpuinventory.hint.Hints;
import io.gpuinventory.hint.Offer;
import io.gpuinventory.view.GpuNode;
import io.gpuinventory.view.VendorView;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Groups nodes into pools of interchangeable ones. */
public final class Pools {
    private Pools() {}

    public static Map<PoolSpec, List<GpuNode>> group(List<GpuNode> nodes) {
        return nodes.stream()
                .filter(node -> node.inventory().pool() != null)
                .collect(groupingBy(node -> requireNonNull(node.inventory().pool())));
    }

    /** Readable, and a function of the spec alone. The checksum keeps apart specs that read alike. */
    public static String name(PoolSpec spec) {
        String words = Stream.of(
                        spec.product() != null ? spec.product() : spec.vendor(),
                        spec.arch() == null ? null : spec.arch().replace("_", ""),
                        spec.memoryTier(),
                        spec.partitioning(),
                        Boolean.TRUE.equals(spec.oversubscribed()) ? "shared" : null)
                .filter(word -> word != null && !word.equals("none"))
                .distinct()
                .collect(joining("-"));
        String checksum =
                LabelValues.checksum(String.join(",", spec.labels().values())).substring(0, 4);
        return (words.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "-") + "-" + checksum)
                .replaceFirst("^-", "pool-");
    }

    public static PoolStatus status(PoolSpec spec, List<GpuNode> nodes, Hints hints, Condition.Stamp stamp) {
        List<Offer> offers = nodes.stream()
                .flatMap(node -> node.inventory().vendors().stream()
                        .filter(VendorView::leading)
                        .flatMap(gpus -> Offer.of(node, gpus)))
                .toList();
        List<Offer> usable =
                offers.stream().filter(offer -> offer.gpus().usable()).toList();
        long serving = usable.stream()
                .map(Offer::node)
                .filter(GpuNode::available)
                .map(GpuNode::name)
                .distinct()
                .count();
        String counted = serving + " of " + PlainText.count(nodes.size(), "node") + " available and usable.";
        return new PoolStatus(
                nodes.size(),
                (int) nodes.stream().filter(GpuNode::available).count(),
                nodes.stream()
                        .mapToInt(node -> node.inventory().candidates().all())
                        .sum(),
                nodes.stream()
                        .mapToInt(node -> node.inventory().candidates().usable())
                        .sum(),
                Offer.totalFree(offers),
                Offer.largestFree(offers),
                hints.of(usable, group -> placement(spec, group)),
                List.of(stamp.ready(
                        serving > 0,
                        serving > 0 ? "NodesAvailable" : usable.isEmpty() ? "NoUsableNode" : "NoAvailableNode",
                        counted)));
    }

    private static Hints.Placement placement(PoolSpec spec, List<Offer> offers) {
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
        if (Candidates.MIXED.equals(spec.vendor()) && offers.get(0).resourceName() != null) {
            selector.put(LabelKeys.ready(offers.get(0).gpus().vendor()), Verdict.TRUE.label());
        }
        return new Hints.Placement(selector, absent, override(offers));
    }

    /** The variable hits every GPU, so it is given only where all want the same. */
    private static List<Hint.Variable> override(List<Offer> offers) {
        List<Optional<String>> wanted = offers.stream()
                .flatMap(offer -> offer.gpus().archs().stream())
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
