package io.gpuinventory.explain;

import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.Taint;
import io.gpuinventory.api.inventory.Verdict;
import io.gpuinventory.marks.Taints;
import io.gpuinventory.view.GpuNode;
import io.gpuinventory.view.InventoryView;
import io.gpuinventory.view.NodeView;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** What keeps a pod off a node whatever it asks for: a cordon, a kubelet that is down, a taint. Where a GPU is the likely cause, that is named. */
record NodeCauses(PodSpec pod) {
    List<Cause> of(GpuNode gpuNode) {
        NodeView node = gpuNode.node();
        Optional<InventoryView> inventory = Optional.ofNullable(gpuNode.inventory());
        List<Cause> causes = new ArrayList<>();
        if (node.cordoned() && !tolerates("node.kubernetes.io/unschedulable")) {
            // Someone may have cordoned it because of the fault, so to uncordon it is no advice.
            causes.add(inventory
                    .flatMap(known -> Optional.ofNullable(known.fault())
                            .map(fault -> ofFault(known, fault.reason(), "The node is cordoned")))
                    .orElse(Cause.blocking("Cordoned", "The node is cordoned.", "kubectl uncordon <node>")));
        }
        if (!node.ready() && !tolerates("node.kubernetes.io/not-ready")) {
            causes.add(Cause.blocking("NotReady", "The node is not Ready.", null));
        }
        node.taints().stream()
                .filter(taint -> !"PreferNoSchedule".equals(taint.getEffect())
                        && !taint.getKey().matches("node.kubernetes.io/(unschedulable|not-ready|unreachable)"))
                .filter(taint ->
                        pod.getTolerations().stream().noneMatch(toleration -> Taints.tolerates(toleration, taint)))
                .forEach(taint -> causes.add(inventory
                        .filter(known -> Taints.OURS.contains(taint.getKey()))
                        .flatMap(known -> known.each().stream()
                                .filter(gpu -> gpu.verdict() == Verdict.FALSE)
                                .min(Comparator.comparing(gpu -> !gpu.candidate()))
                                .map(gpu -> ofFault(known, gpu.reason(), "The node has the taint " + taint.getKey())))
                        .orElse(missingToleration(taint))));
        return causes;
    }

    private static Cause ofFault(InventoryView inventory, String reason, String obstacle) {
        return Cause.blocking(
                reason,
                obstacle + ", and a GPU on it is unusable.",
                Optional.ofNullable(inventory.remedies().get(reason))
                        .filter(remedy -> !remedy.isEmpty())
                        .orElse(null));
    }

    private static Cause missingToleration(Taint taint) {
        return Cause.blocking(
                "MissingToleration",
                "The pod does not tolerate the taint " + taint.getKey() + ":" + taint.getEffect() + ".",
                Taints.OURS.contains(taint.getKey())
                        ? null
                        : "If the pod belongs here, add: tolerations: [{key: " + taint.getKey()
                                + ", operator: Exists, effect: " + taint.getEffect() + "}]");
    }

    private boolean tolerates(String key) {
        return pod.getTolerations().stream()
                .anyMatch(toleration -> Taints.tolerates(toleration, new Taint("NoSchedule", key, null, null)));
    }
}
