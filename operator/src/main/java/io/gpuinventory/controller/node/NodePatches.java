package io.gpuinventory.controller.node;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeCondition;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.gpuinventory.cluster.JsonPatch;
import io.gpuinventory.cluster.Mirror;
import io.gpuinventory.cluster.Resources;
import io.gpuinventory.marks.NodeMarks;
import io.gpuinventory.view.NodeView;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Writes a Node's marks. Taints and conditions are lists that others write too, so they are changed only in the very
 * version of the Node that was seen.
 */
public final class NodePatches {
    private NodePatches() {}

    /** Writes its labels and taints, and returns the Node. */
    public static Node placement(KubernetesClient client, Mirror.Seen<NodeView> seen, NodeMarks wanted) {
        NodeView node = seen.view();
        NodeMarks current = NodeMarks.on(node);
        var patch = new JsonPatch();
        if (node.profileLabels() == null && !wanted.profileLabels().isEmpty()) {
            patch.add("/metadata/labels", Map.of());
        }
        if (!current.taints().equals(wanted.taints())) {
            patch.add("/spec/taints", wanted.taints());
        }
        if (!patch.isEmpty()) {
            patch.ifUnchangedSince(seen.resourceVersion());
        }
        return patch.labels(current.profileLabels(), wanted.profileLabels()).applyToNode(client, node.name());
    }

    public static Node conditions(
            KubernetesClient client, Mirror.Seen<NodeView> seen, Map<String, NodeMarks.Statement> wanted, Instant now) {
        NodeView node = seen.view();
        Map<String, NodeMarks.Statement> current = NodeMarks.on(node).conditions();
        var patch = new JsonPatch();
        // From the end, so that a removal moves none that is still to be removed.
        for (int index = node.conditionTypes().size() - 1; index >= 0; index--) {
            String type = node.conditionTypes().get(index);
            if (current.containsKey(type) && !current.get(type).equals(wanted.get(type))) {
                patch.remove("/status/conditions/" + index);
            }
        }
        if (node.conditionTypes().isEmpty()) {
            patch.add("/status/conditions", List.of());
        }
        String time = now.truncatedTo(ChronoUnit.SECONDS).toString();
        new TreeMap<>(wanted).forEach((type, statement) -> {
            if (!statement.equals(current.get(type))) {
                String since = node.condition(type)
                        .filter(before -> before.getStatus().equals(statement.status()))
                        .map(NodeCondition::getLastTransitionTime)
                        .orElse(time);
                patch.add(
                        "/status/conditions/-",
                        new NodeCondition(
                                time, since, statement.message(), statement.reason(), statement.status(), type));
            }
        });
        return patch.ifUnchangedSince(seen.resourceVersion())
                .applyToStatus(client, Resources.named(new Node(), node.name()));
    }
}
