package io.gpuinventory.marks;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import io.fabric8.kubernetes.api.model.NodeCondition;
import io.fabric8.kubernetes.api.model.Taint;
import io.gpuinventory.api.inventory.NodeState;
import io.gpuinventory.view.FaultView;
import io.gpuinventory.view.InventoryView;
import io.gpuinventory.view.NodeView;
import java.util.List;
import java.util.Map;

/**
 * All that the operator puts on a Node.
 *
 * @param taints the Node's whole list, other people's included
 * @param conditions ours, by type
 */
public record NodeMarks(Map<String, String> profileLabels, List<Taint> taints, Map<String, Statement> conditions) {

    /** A condition without its type and times. */
    public record Statement(String status, String reason, String message) {}

    private static final Statement NO_FAULT =
            new Statement("False", "NoFault", "No GPU has a fault that calls for a reboot or a new card.");

    public static NodeMarks on(NodeView node) {
        return new NodeMarks(
                requireNonNullElse(node.profileLabels(), Map.of()),
                node.taints(),
                node.conditions().stream()
                        .collect(toMap(
                                NodeCondition::getType,
                                condition -> new Statement(
                                        condition.getStatus(),
                                        requireNonNullElse(condition.getReason(), ""),
                                        requireNonNullElse(condition.getMessage(), "")))));
    }

    /** None for a node without GPUs. */
    public static Map<String, Statement> conditionsOf(InventoryView inventory) {
        FaultView fault = inventory.fault();
        return inventory.state() == NodeState.NO_GPU && fault == null
                ? Map.of()
                : Map.of(
                        NodeView.GPU_USABLE,
                        new Statement(inventory.state().verdict().status(), inventory.reason(), inventory.message()),
                        NodeView.GPU_FAULT,
                        fault == null ? NO_FAULT : new Statement("True", fault.reason(), fault.message()));
    }

    /** Whether the same pods can be placed with either. */
    public boolean placesLike(NodeMarks other) {
        return profileLabels.equals(other.profileLabels) && taints.equals(other.taints);
    }

    /** The Node as if we had never been there. */
    public NodeMarks cleared() {
        return new NodeMarks(
                Map.of(),
                taints.stream()
                        .filter(taint -> !Taints.OURS.contains(taint.getKey()))
                        .toList(),
                Map.of());
    }
}
