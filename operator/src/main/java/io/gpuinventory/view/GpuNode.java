package io.gpuinventory.view;

import static java.util.stream.Collectors.groupingBy;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;

/** A Node with its inventory and its pods. */
public record GpuNode(NodeView node, InventoryView inventory, List<PodView> pods) {

    /** Those that have an inventory, by name. */
    public static List<GpuNode> join(
            Collection<NodeView> nodes,
            Function<String, Optional<InventoryView>> inventories,
            Collection<PodView> pods) {
        Map<String, List<PodView>> podsByNode = pods.stream().collect(groupingBy(PodView::nodeName));
        return nodes.stream()
                .flatMap(node -> inventories
                        .apply(node.name())
                        .map(inventory -> new GpuNode(node, inventory, podsByNode.getOrDefault(node.name(), List.of())))
                        .stream())
                .sorted(Comparator.comparing(GpuNode::name))
                .toList();
    }

    public String name() {
        return node.name();
    }

    /** Whether its devices count as free. It never decides a label. */
    public boolean available() {
        List<Boolean> labellers = pods.stream()
                .map(PodView::labellerReady)
                .filter(Objects::nonNull)
                .toList();
        return node.ready()
                && !node.cordoned()
                && inventoryIsCurrent()
                && (labellers.isEmpty() || labellers.contains(true));
    }

    /** False after a reboot, until the labeller has looked again. */
    public boolean inventoryIsCurrent() {
        return node.bootId() == null
                || node.bootId().isEmpty()
                || inventory.bootId() == null
                || node.bootId().equals(inventory.bootId());
    }

    /** Allocatable less what pods request. */
    public static long free(NodeView node, List<PodView> pods, String resourceName) {
        return Math.max(
                0,
                node.allocatable(resourceName)
                        - pods.stream()
                                .mapToLong(pod -> pod.requests().getOrDefault(resourceName, 0L))
                                .sum());
    }
}
