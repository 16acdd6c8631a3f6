package io.gpuinventory.marks;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.Taint;
import io.fabric8.kubernetes.api.model.Toleration;
import io.gpuinventory.api.inventory.NodeState;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.supply.Supply;
import io.gpuinventory.view.GpuNode;
import io.gpuinventory.view.InventoryView;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;

/** Decides a Node's taints. Of a Node without an inventory nothing is concluded. */
public record Taints(MarkPolicy policy) {
    public static final Set<String> OURS = Set.of(LabelKeys.UNUSABLE_TAINT, LabelKeys.DEGRADED_TAINT);

    private static final Set<NodeState> STARTED =
            EnumSet.of(NodeState.READY, NodeState.DEGRADED, NodeState.RESERVED, NodeState.NO_GPU);

    /** The whole list, other people's included. */
    public List<Taint> wanted(GpuNode node) {
        InventoryView inventory = node.inventory();
        List<Taint> taints = new ArrayList<>(node.node().taints());
        taints.removeIf(taint -> taint.getKey().equals(policy.startupTaint()) && started(node));
        if (inventory != null || !policy.taintUnusable()) {
            // A machine with only an iGPU is there for its processor.
            set(
                    taints,
                    LabelKeys.UNUSABLE_TAINT,
                    policy.taintUnusable()
                            && inventory != null
                            && inventory.state() == NodeState.UNUSABLE
                            && inventory.hasDiscrete()
                            && !inventory.inGrace());
        }
        if (inventory != null || !policy.taintDegraded()) {
            set(
                    taints,
                    LabelKeys.DEGRADED_TAINT,
                    policy.taintDegraded()
                            && inventory != null
                            && !inventory.inGrace()
                            && Supply.of(node).plugins().offersUnusable());
        }
        return taints;
    }

    /** Whether it has the startup taint, and is to keep it for now. */
    public boolean awaitsStart(GpuNode node) {
        return !started(node)
                && node.node().taints().stream()
                        .anyMatch(taint -> taint.getKey().equals(policy.startupTaint()));
    }

    public String whyStuck(GpuNode node) {
        InventoryView inventory = node.inventory();
        return "The taint " + policy.startupTaint() + " stays, because "
                + (inventory == null || !node.probedInThisBoot()
                        ? "no labeller has probed the node in this boot."
                        : inventory.reason() + ": " + inventory.message());
    }

    private static boolean started(GpuNode node) {
        return node.inventory() != null
                && node.probedInThisBoot()
                && STARTED.contains(node.inventory().state());
    }

    private static void set(List<Taint> taints, String key, boolean wanted) {
        if (!wanted) {
            taints.removeIf(taint -> taint.getKey().equals(key));
        } else if (taints.stream().noneMatch(taint -> taint.getKey().equals(key))) {
            taints.add(new Taint("NoSchedule", key, null, null));
        }
    }

    public static boolean tolerates(Toleration toleration, Taint taint) {
        BiFunction<String, String, Boolean> anyOr =
                (wanted, actual) -> wanted == null || wanted.isEmpty() || wanted.equals(actual);
        return anyOr.apply(toleration.getEffect(), taint.getEffect())
                && anyOr.apply(toleration.getKey(), taint.getKey())
                && ("Exists".equals(toleration.getOperator())
                        || requireNonNullElse(toleration.getValue(), "")
                                .equals(requireNonNullElse(taint.getValue(), "")));
    }
}
