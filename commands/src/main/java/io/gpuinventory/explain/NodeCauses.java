package io.gpuinventory.explain;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.Taint;
import io.fabric8.kubernetes.api.model.Toleration;
import io.gpuinventory.marks.Taints;
import io.gpuinventory.view.NodeView;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;

/** What keeps a pod off a node whatever its GPUs: a cordon, a kubelet that is down, a taint. */
record NodeCauses(PodSpec pod) {
    List<Cause> of(NodeView node) {
        List<Cause> causes = new ArrayList<>();
        if (node.cordoned() && !tolerates("node.kubernetes.io/unschedulable")) {
            causes.add(Cause.blocking("Cordoned", "The node is cordoned.", "kubectl uncordon <node>"));
        }
        if (!node.ready() && !tolerates("node.kubernetes.io/not-ready")) {
            causes.add(Cause.blocking("NotReady", "The node is not Ready.", null));
        }
        node.taints().stream()
                .filter(taint -> !"PreferNoSchedule".equals(taint.getEffect())
                        && !taint.getKey().matches("node.kubernetes.io/(unschedulable|not-ready|unreachable)"))
                .filter(taint -> pod.getTolerations().stream().noneMatch(toleration -> tolerates(toleration, taint)))
                .forEach(taint -> causes.add(Cause.blocking(
                        "MissingToleration",
                        "The pod does not tolerate the taint " + taint.getKey() + ":" + taint.getEffect() + ".",
                        Taints.OURS.contains(taint.getKey())
                                ? null
                                : "If the pod belongs here, add: tolerations: [{key: " + taint.getKey()
                                        + ", operator: Exists, effect: " + taint.getEffect() + "}]")));
        return causes;
    }

    private boolean tolerates(String key) {
        return pod.getTolerations().stream()
                .anyMatch(toleration -> tolerates(toleration, new Taint("NoSchedule", key, null, null)));
    }

    static boolean tolerates(Toleration toleration, Taint taint) {
        BiFunction<String, String, Boolean> anyOr =
                (wanted, actual) -> wanted == null || wanted.isEmpty() || wanted.equals(actual);
        return anyOr.apply(toleration.getEffect(), taint.getEffect())
                && anyOr.apply(toleration.getKey(), taint.getKey())
                && ("Exists".equals(toleration.getOperator())
                        || requireNonNullElse(toleration.getValue(), "")
                                .equals(requireNonNullElse(taint.getValue(), "")));
    }
}
