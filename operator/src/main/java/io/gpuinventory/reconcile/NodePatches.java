package io.gpuinventory.reconcile;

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
import org.jspecify.annotations.Nullable;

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

    public static Node condition(
            KubernetesClient client, Mirror.Seen<NodeView> seen, NodeMarks.@Nullable Usability wanted, Instant now) {
        return conditionPatch(seen.view(), wanted, now)
                .ifUnchangedSince(seen.resourceVersion())
                .applyToStatus(client, Resources.named(new Node(), seen.view().name()));
    }

    private static JsonPatch conditionPatch(NodeView node, NodeMarks.@Nullable Usability wanted, Instant now) {
        int index = node.conditionTypes().indexOf(NodeView.GPU_USABLE);
        var patch = index < 0 ? new JsonPatch() : new JsonPatch().remove("/status/conditions/" + index);
        if (wanted == null) {
            return patch;
        }
        String time = now.truncatedTo(ChronoUnit.SECONDS).toString();
        NodeCondition before = node.gpuUsable();
        String since =
                before != null && before.getStatus().equals(wanted.status()) ? before.getLastTransitionTime() : time;
        var condition =
                new NodeCondition(time, since, wanted.message(), wanted.reason(), wanted.status(), NodeView.GPU_USABLE);
        return node.conditionTypes().isEmpty()
                ? patch.add("/status/conditions", List.of(condition))
                : patch.add("/status/conditions/-", condition);
    }
}
