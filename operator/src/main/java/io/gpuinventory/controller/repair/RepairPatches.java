package io.gpuinventory.controller.repair;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeCondition;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.gpuinventory.api.repair.GpuRepair;
import io.gpuinventory.cluster.JsonPatch;
import io.gpuinventory.repair.RepairConditions;
import io.gpuinventory.repair.RepairNode;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** A repair's writes to a Node. Each fails if the Node has changed since it was read, so a person's change is never overwritten. */
public final class RepairPatches {
    private static final String MARK = "/metadata/annotations/" + GpuRepair.CORDON_ANNOTATION.replace("/", "~1");

    private RepairPatches() {}

    static void cordon(KubernetesClient client, Node node, String whose) {
        var patch = unchanged(node);
        if (node.getMetadata().getAnnotations().isEmpty()) {
            patch.add("/metadata/annotations", Map.of());
        }
        patch.add(MARK, whose)
                .add("/spec/unschedulable", true)
                .applyToNode(client, node.getMetadata().getName());
    }

    public static Node release(KubernetesClient client, Node node, boolean uncordon) {
        var patch = unchanged(node).remove(MARK);
        return (uncordon ? patch.remove("/spec/unschedulable") : patch)
                .applyToNode(client, node.getMetadata().getName());
    }

    static void setConditions(
            KubernetesClient client, Node node, List<RepairConditions.ConditionChange> changes, Instant now) {
        var patch = withoutConditions(
                node,
                condition -> changes.stream().anyMatch(change -> change.type().equals(condition.type())));
        changes.forEach(change -> patch.add(
                "/status/conditions/-",
                new NodeCondition(
                        now.toString(),
                        now.toString(),
                        change.message(),
                        change.reason(),
                        change.status(),
                        change.type())));
        patch.applyToStatus(client, node);
    }

    public static Node removeConditions(KubernetesClient client, Node node) {
        return withoutConditions(node, RepairConditions::isOurs).applyToStatus(client, node);
    }

    private static JsonPatch withoutConditions(Node node, Predicate<RepairNode.ConditionState> going) {
        var patch = unchanged(node);
        List<RepairNode.ConditionState> conditions = RepairNode.of(node, true).conditions();
        // From the end, so that a removal moves none that is still to be removed.
        for (int index = conditions.size() - 1; index >= 0; index--) {
            if (going.test(conditions.get(index))) {
                patch.remove("/status/conditions/" + index);
            }
        }
        return patch;
    }

    private static JsonPatch unchanged(Node node) {
        return new JsonPatch().ifUnchangedSince(node.getMetadata().getResourceVersion());
    }
}
