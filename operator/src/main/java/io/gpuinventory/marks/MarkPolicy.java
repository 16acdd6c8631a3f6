package io.gpuinventory.marks;

import io.fabric8.kubernetes.api.model.Taint;
import io.gpuinventory.api.inventory.NodeState;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.profile.Profile;
import io.gpuinventory.view.GpuNode;
import io.gpuinventory.view.InventoryView;
import io.gpuinventory.view.NodeView;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Decides a Node's marks. Both taint options are off by default: a driver installer that does not tolerate them never arrives. */
public record MarkPolicy(boolean taintUnusable, @Nullable String startupTaint) {
    public static final MarkPolicy NO_TAINTS = new MarkPolicy(false, null);
    public static final Duration STUCK_AFTER = Duration.ofMinutes(15);

    private static final Set<NodeState> STARTED =
            EnumSet.of(NodeState.READY, NodeState.DEGRADED, NodeState.RESERVED, NodeState.NO_GPU);

    /**
     * @param probed null for a Node without an inventory, of which nothing is concluded
     * @param profiles every profile that exists, with the nodes that it could judge
     */
    public NodeMarks wanted(NodeView node, @Nullable GpuNode probed, Map<String, Profile.Result> profiles) {
        var labels = new HashMap<String, String>();
        profiles.forEach((name, result) -> {
            String label = LabelKeys.PROFILE_PREFIX + name;
            if (result.labelled().getOrDefault(node.name(), node.hasProfile(label))) {
                labels.put(label, "true");
            }
        });
        return new NodeMarks(
                labels,
                taints(node, probed),
                probed == null ? NodeMarks.on(node).condition() : condition(probed.inventory()));
    }

    public boolean awaitsStart(NodeView node) {
        return node.taints().stream().anyMatch(taint -> taint.getKey().equals(startupTaint));
    }

    public static boolean started(@Nullable GpuNode probed) {
        return probed != null
                && probed.inventoryIsCurrent()
                && STARTED.contains(probed.inventory().state());
    }

    private List<Taint> taints(NodeView node, @Nullable GpuNode probed) {
        Predicate<Taint> ours = taint -> taint.getKey().equals(LabelKeys.UNUSABLE_TAINT);
        boolean tainted = node.taints().stream().anyMatch(ours);
        boolean toTaint = taintUnusable && (probed == null ? tainted : deservesTaint(probed.inventory()));
        List<Taint> taints = new ArrayList<>(node.taints());
        taints.removeIf(
                taint -> (!toTaint && ours.test(taint)) || (taint.getKey().equals(startupTaint) && started(probed)));
        if (toTaint && !tainted) {
            taints.add(new Taint("NoSchedule", LabelKeys.UNUSABLE_TAINT, null, null));
        }
        return taints;
    }

    /** A machine with only an iGPU is there for its processor. */
    private static boolean deservesTaint(InventoryView inventory) {
        return inventory.state() == NodeState.UNUSABLE && inventory.hasDiscrete() && !inventory.inGrace();
    }

    private static NodeMarks.@Nullable Usability condition(InventoryView inventory) {
        return inventory.state() == NodeState.NO_GPU
                ? null
                : new NodeMarks.Usability(
                        inventory.state().verdict().status(), inventory.reason(), inventory.message());
    }
}
