package io.gpuinventory.view;

import io.gpuinventory.api.labels.LabelKeys;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A Node with its inventory, its pods and what DRA has on it.
 *
 * @param inventory null where it has none
 */
public record GpuNode(NodeView node, @Nullable InventoryView inventory, Collection<PodView> pods, NodeDra dra) {
    public GpuNode(NodeView node, @Nullable InventoryView inventory, Collection<PodView> pods) {
        this(node, inventory, pods, NodeDra.NONE);
    }

    public String name() {
        return node.name();
    }

    /** Whether it is in service. It never decides a label. */
    public boolean available() {
        return node.ready() && !node.cordoned() && reporting();
    }

    /** Whether a pod that follows a hint can start here. No hint tolerates our own taints. */
    public boolean takesPods() {
        return available()
                && node.taints().stream()
                        .noneMatch(taint -> Set.of(LabelKeys.UNUSABLE_TAINT, LabelKeys.DEGRADED_TAINT)
                                .contains(taint.getKey()));
    }

    /** Whether it has an inventory that can be current: from this boot, and with a labeller pod that is Ready if there is one. */
    public boolean reporting() {
        List<Boolean> labellers = pods.stream()
                .map(PodView::labellerReady)
                .filter(Objects::nonNull)
                .toList();
        return probedInThisBoot() && (labellers.isEmpty() || labellers.contains(true));
    }

    public boolean probedInThisBoot() {
        return inventory != null
                && (node.bootId() == null
                        || node.bootId().isEmpty()
                        || inventory.bootId() == null
                        || node.bootId().equals(inventory.bootId()));
    }
}
