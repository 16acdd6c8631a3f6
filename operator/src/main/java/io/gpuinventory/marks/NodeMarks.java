package io.gpuinventory.marks;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.NodeCondition;
import io.fabric8.kubernetes.api.model.Taint;
import io.gpuinventory.api.inventory.NodeState;
import io.gpuinventory.view.InventoryView;
import io.gpuinventory.view.NodeView;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All that the operator puts on a Node.
 *
 * @param taints the Node's whole list, other people's included
 */
public record NodeMarks(
        Map<String, String> profileLabels,
        List<Taint> taints,
        @Nullable Usability condition) {

    /** The GpuUsable condition without its times. */
    public record Usability(String status, String reason, String message) {
        /** Null for a node without GPUs. */
        public static @Nullable Usability of(InventoryView inventory) {
            return inventory.state() == NodeState.NO_GPU
                    ? null
                    : new Usability(inventory.state().verdict().status(), inventory.reason(), inventory.message());
        }
    }

    public static NodeMarks on(NodeView node) {
        NodeCondition condition = node.gpuUsable();
        return new NodeMarks(
                requireNonNullElse(node.profileLabels(), Map.of()),
                node.taints(),
                condition == null
                        ? null
                        : new Usability(
                                condition.getStatus(),
                                requireNonNullElse(condition.getReason(), ""),
                                requireNonNullElse(condition.getMessage(), "")));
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
                null);
    }
}
