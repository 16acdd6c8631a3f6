package io.gpuinventory.explain;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.fleet.GpuPool;
import io.gpuinventory.api.inventory.NodeState;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.snapshot.ClusterSnapshot;
import io.gpuinventory.snapshot.LabelledNode;
import io.gpuinventory.view.InventoryView;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/**
 * How many of a workload's pods fit, and why the others are Pending or may fail, node group by node group.
 *
 * @param asks what each pod asks for, in words
 * @param wanted for a profile, the nodes that it could mean
 * @param everywhere the causes that every group has, which the groups then leave out
 * @param groups those that come closest to fitting are first
 * @param steering what our own steering adds to the pod, in words
 * @param room how many of its pods each node could take
 * @param withoutGpus the nodes that have no GPU for the pod at all, like those that have only another vendor's
 */
public record Explanation(
        List<String> asks,
        long wanted,
        long fitting,
        List<Cause> everywhere,
        List<Group> groups,
        List<String> ofAnotherVendor,
        List<String> withoutGpus,
        List<String> steering,
        SortedMap<String, Long> room) {

    private static final Set<String> WILL_PASS = Set.of("NoFreeDevices", "DeviceTainted");

    /** @param hardware empty where the nodes differ in it */
    public record Group(String hardware, List<Cause> causes, List<String> nodes) {}

    public static Explanation of(Workload given, ClusterSnapshot snapshot) {
        var steering = new OwnSteering(given, snapshot);
        Workload workload = steering.steered();
        List<LabelledNode> all = snapshot.labelledNodes(workload.own());
        var judge = new PodFitChecker(workload, snapshot, all, steering);
        Set<Vendor> vendors = judge.vendors();
        var fits = new LinkedHashMap<LabelledNode, NodeFit>();
        List<String> foreign = new ArrayList<>();
        List<String> bare = new ArrayList<>();
        List<LabelledNode> labelledNodes = all.stream()
                .filter(labelledNode -> !workload.placed()
                        || labelledNode.name().equals(workload.pod().getNodeName()))
                .toList();
        for (LabelledNode labelledNode : labelledNodes) {
            InventoryView inventory = labelledNode.inventory();
            if (vendors.isEmpty()
                    || inventory == null
                    || inventory.state() == NodeState.UNKNOWN
                    || inventory.each().stream().anyMatch(gpu -> vendors.contains(gpu.vendor()))) {
                fits.put(labelledNode, judge.fit(labelledNode));
            } else {
                (inventory.each().isEmpty() ? bare : foreign).add(labelledNode.name());
            }
        }
        List<Group> groups = grouped(fits);
        List<Cause> everywhere = groups.size() < 2
                ? List.of()
                : groups.get(0).causes().stream()
                        .filter(cause ->
                                groups.stream().allMatch(group -> group.causes().contains(cause)))
                        .toList();
        long wanted = workload.kind().equals(Workload.PROFILE)
                ? fits.size()
                : workload.replicas().orElseGet(() -> (int) labelledNodes.stream()
                        .filter(labelledNode ->
                                judge.placement(labelledNode).stream().noneMatch(Cause::blocking))
                        .count());
        return new Explanation(
                judge.inWords(),
                wanted,
                Math.min(wanted, room(workload, snapshot, judge, fits)),
                everywhere,
                groups.stream()
                        .map(group -> new Group(
                                group.hardware(),
                                group.causes().stream()
                                        .filter(cause -> !everywhere.contains(cause))
                                        .toList(),
                                group.nodes()))
                        .toList(),
                foreign,
                bare,
                steering.notes(),
                new TreeMap<>(fits.entrySet().stream()
                        .collect(toMap(
                                fit -> fit.getKey().name(),
                                fit -> fit.getValue().room()))));
    }

    Explanation withDoubt(Cause doubt) {
        return fitting == 0
                ? this
                : new Explanation(
                        asks,
                        wanted,
                        fitting,
                        Stream.concat(everywhere.stream(), Stream.of(doubt)).toList(),
                        groups,
                        ofAnotherVendor,
                        withoutGpus,
                        steering,
                        room);
    }

    /** Whether something that was not judged may let fewer pods fit. */
    public boolean unsure() {
        return fitting > 0
                && Stream.concat(everywhere.stream(), groups.stream().flatMap(group -> group.causes().stream()))
                        .anyMatch(cause -> cause.effect() == Cause.Impact.UNSURE);
    }

    /** Why not all fit: what holds everywhere, else that the nodes which suit are full, else what the closest nodes lack. */
    public Optional<Cause> mainCause() {
        if (fitting == wanted && wanted > 0) {
            return Optional.empty();
        }
        if (groups.isEmpty()) {
            return Optional.of(Cause.blocking("NoGpu", "No node has a GPU of the kind that it needs.", null));
        }
        Predicate<Cause> certain = cause -> cause.effect() != Cause.Impact.UNSURE;
        return everywhere.stream()
                .filter(certain)
                .findFirst()
                .or(() -> groups.get(0).causes().stream().filter(certain).min(Comparator.comparing(Cause::effect)))
                .or(() -> Optional.of(Cause.blocking(
                                "NoFreeDevices",
                                "All GPUs on the " + PlainText.count(matchingNodes(), "matching node") + " are in use.",
                                null))
                        .filter(full -> wanted > 0));
    }

    private int matchingNodes() {
        return groups.stream()
                .filter(group -> group.causes().stream()
                        .allMatch(cause -> cause.effect() == Cause.Impact.UNSURE || WILL_PASS.contains(cause.reason())))
                .mapToInt(group -> group.nodes().size())
                .sum();
    }

    private static long room(
            Workload workload, ClusterSnapshot snapshot, PodFitChecker judge, Map<LabelledNode, NodeFit> fits) {
        long mostOnANode = workload.replicas().isPresent() ? Integer.MAX_VALUE : 1;
        var byPool = new HashMap<Optional<GpuPool>, List<LabelledNode>>();
        fits.keySet()
                .forEach(labelledNode -> byPool.computeIfAbsent(
                                snapshot.poolOf(labelledNode.name()), absent -> new ArrayList<>())
                        .add(labelledNode));
        ToLongFunction<LabelledNode> room = labelledNode ->
                Math.min(mostOnANode, requireNonNull(fits.get(labelledNode)).room());
        long onNodes = judge.allShareOneClaim()
                ? fits.keySet().stream().mapToLong(room).max().orElse(0)
                : byPool.values().stream()
                        .mapToLong(labelledNodes -> Math.min(
                                labelledNodes.stream().mapToLong(room).sum(),
                                judge.publishedCounts.inPoolOf(
                                        labelledNodes.get(0).name(), judge.limits)))
                        .sum();
        return judge.asks.stream()
                .filter(alternatives -> alternatives.size() == 1 && !judge.allShareOneClaim())
                .mapToLong(only -> judge.publishedCounts.ofClass(only.get(0)))
                .reduce(onNodes, Math::min);
    }

    /**
     * A remedy names the node's own GPU, which makes it no other fault, so a group has its first node's. Nodes that do not
     * fit for the same causes are one group, whatever their GPUs.
     */
    private static List<Group> grouped(Map<LabelledNode, NodeFit> fits) {
        var alike = new HashMap<List<Object>, List<LabelledNode>>();
        fits.forEach((labelledNode, fit) -> alike.computeIfAbsent(
                        List.of(
                                fit.causes().stream().anyMatch(Cause::blocking) ? "" : hardware(labelledNode),
                                fit.causes().stream().map(Cause::withoutRemedy).toList()),
                        absent -> new ArrayList<>())
                .add(labelledNode));
        return alike.values().stream()
                .map(labelledNodes -> {
                    List<String> kinds = labelledNodes.stream()
                            .map(Explanation::hardware)
                            .distinct()
                            .toList();
                    return new Group(
                            kinds.size() == 1 ? kinds.get(0) : "",
                            requireNonNull(fits.get(labelledNodes.get(0))).causes(),
                            labelledNodes.stream().map(LabelledNode::name).toList());
                })
                .sorted(Comparator.comparingLong((Group group) ->
                                group.causes().stream().filter(Cause::blocking).count())
                        // A node that would do once pods end is closer than one that never will.
                        .thenComparing(group -> group.causes().stream()
                                .anyMatch(cause -> cause.blocking() && !WILL_PASS.contains(cause.reason())))
                        .thenComparing(group -> group.causes().size())
                        .thenComparing(group -> -group.nodes().size())
                        .thenComparing(group -> group.nodes().get(0)))
                .toList();
    }

    private static String hardware(LabelledNode labelledNode) {
        return Stream.of(LabelKeys.PRODUCT, LabelKeys.ARCH)
                .map(labelledNode.labels()::get)
                .filter(Objects::nonNull)
                .distinct()
                .collect(joining(", "));
    }
}
