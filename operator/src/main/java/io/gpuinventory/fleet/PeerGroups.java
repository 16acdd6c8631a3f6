package io.gpuinventory.fleet;

import static java.util.stream.Collectors.toMap;

import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.fleet.FleetStatus;
import io.gpuinventory.view.NodeEquipment;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.IntFunction;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Finds the nodes that have less than their peers. One node cannot know what it should have, but the fleet can. It keeps
 * each group's nodes by equipment, so the work follows the number of distinct equipments, and not the number of nodes.
 */
final class PeerGroups {
    private static final int FEWEST_PEERS = 3;
    private static final int MOST_DETAILS = 50;
    private static final String REMEDY =
            "Look for a card, riser or cable that is loose or missing. What the node has: gpu-inventory status <node>";

    /** @param machine the instance type, or else the cores and the memory */
    private record PeerKey(String model, String machine) {}

    private record Measure(ToIntFunction<NodeEquipment> of, IntFunction<String> inWords, boolean judgedAtZero) {}

    private static final List<Measure> MEASURES = List.of(
            new Measure(NodeEquipment::gpus, count -> PlainText.count(count, "GPU"), true),
            new Measure(NodeEquipment::ports, count -> PlainText.count(count, "active fabric port"), true),
            new Measure(NodeEquipment::gbps, rate -> "ports of " + rate + " Gb/s", false));

    private final Map<PeerKey, Map<NodeEquipment, NavigableSet<String>>> groups = new HashMap<>();

    /** @param change 1 for a node that comes, -1 for one that goes */
    void count(String node, NodeEquipment equipment, @Nullable String instanceType, int change) {
        String machine = instanceType != null ? instanceType : equipment.machine();
        if (machine == null) {
            return;
        }
        var key = new PeerKey(equipment.model(), machine);
        Map<NodeEquipment, NavigableSet<String>> group = groups.computeIfAbsent(key, absent -> new HashMap<>());
        NavigableSet<String> nodes = group.computeIfAbsent(equipment, absent -> new TreeSet<>());
        if (change > 0) {
            nodes.add(node);
        } else if (nodes.remove(node) && nodes.isEmpty()) {
            group.remove(equipment);
            groups.remove(key, Map.of());
        }
    }

    Optional<FleetStatus.Problem> problem() {
        var details = new TreeMap<String, String>();
        groups.values().forEach(group -> MEASURES.forEach(measure -> compare(group, measure, details)));
        if (details.isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(new FleetStatus.Problem(
                FleetStatus.ODD_ONE_OUT,
                details.size(),
                details.keySet().stream().limit(PlainText.EXAMPLES).toList(),
                details.size() == 1 ? REMEDY.replace("<node>", details.firstKey()) : REMEDY,
                details.entrySet().stream()
                        .limit(MOST_DETAILS)
                        .collect(toMap(Map.Entry::getKey, Map.Entry::getValue))));
    }

    private static void compare(
            Map<NodeEquipment, NavigableSet<String>> group, Measure measure, Map<String, String> details) {
        var byValue = new TreeMap<Integer, List<NavigableSet<String>>>(Comparator.reverseOrder());
        group.forEach((equipment, nodes) -> byValue.computeIfAbsent(
                        measure.of().applyAsInt(equipment), absent -> new ArrayList<>())
                .add(nodes));
        int peers = group.values().stream().mapToInt(Set::size).sum() - 1;
        int withMore = 0;
        int nextLarger = 0;
        for (Map.Entry<Integer, List<NavigableSet<String>>> same : byValue.entrySet()) {
            if (peers >= FEWEST_PEERS && 4L * withMore >= 3L * peers && (same.getKey() > 0 || measure.judgedAtZero())) {
                String how = "It has " + measure.inWords().apply(same.getKey()) + ", and " + withMore + " of its "
                        + peers + " peers have " + nextLarger + (nextLarger == byValue.firstKey() ? "." : " or more.");
                same.getValue()
                        .forEach(nodes ->
                                nodes.forEach(node -> details.merge(node, how, (one, other) -> one + " " + other)));
            }
            withMore += same.getValue().stream().mapToInt(Set::size).sum();
            nextLarger = same.getKey();
        }
    }
}
