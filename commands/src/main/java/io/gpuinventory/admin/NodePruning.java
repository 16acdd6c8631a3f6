package io.gpuinventory.admin;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.cluster.JsonPatch;
import io.gpuinventory.cluster.Mirror;
import io.gpuinventory.cluster.PeerLabel;
import io.gpuinventory.controller.node.NodePatches;
import io.gpuinventory.controller.repair.RepairPatches;
import io.gpuinventory.marks.NodeMarks;
import io.gpuinventory.repair.RepairConditions;
import io.gpuinventory.repair.RepairNode;
import io.gpuinventory.view.NodeView;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What prune takes off one Node. */
final class NodePruning {
    private final Node node;
    private final NodeMarks has;
    private final NodeMarks wanted;
    private final RepairNode repair;
    private final Map<String, String> labels = new HashMap<>();

    NodePruning(Node node, boolean taintsOnly) {
        this.node = node;
        has = NodeMarks.on(NodeView.of(node));
        wanted = taintsOnly
                ? new NodeMarks(has.profileLabels(), has.cleared().taints(), has.conditions())
                : has.cleared();
        repair = RepairNode.of(node, true);
        if (!taintsOnly) {
            labels.putAll(LabelKeys.under(LabelKeys.PREFIX, node.getMetadata().getLabels()));
            PeerLabel.on(node).stream()
                    .filter(PeerLabel::ours)
                    .forEach(label -> labels.put(label.key(), label.value()));
        }
    }

    /** Empty if there is nothing to take off. */
    Optional<String> describe() {
        int labelCount = labels.size()
                + has.profileLabels().size()
                - wanted.profileLabels().size();
        List<String> parts = new ArrayList<>();
        if (labelCount > 0) {
            parts.add(PlainText.count(labelCount, "label"));
        }
        if (!has.taints().equals(wanted.taints())) {
            parts.add("the taint");
        }
        if (!has.conditions().equals(wanted.conditions()) || hasRepairConditions()) {
            parts.add("the condition");
        }
        if (repair.mark() != null) {
            parts.add(repair.cordonIsOurs() ? "the cordon" : "the repair's annotation");
        }
        return Optional.of(String.join(", ", parts)).filter(text -> !text.isEmpty());
    }

    /** A request for a reboot goes before the cordon, so that no tool reboots a node that takes pods again. */
    void apply(KubernetesClient client) {
        Node latest = hasRepairConditions() ? RepairPatches.removeConditions(client, node) : node;
        if (repair.mark() != null) {
            latest = RepairPatches.release(client, latest, repair.cordonIsOurs());
        }
        if (!has.conditions().equals(wanted.conditions())) {
            latest = NodePatches.conditions(client, seen(latest), wanted.conditions(), Instant.now());
        }
        if (!has.placesLike(wanted)) {
            NodePatches.placement(client, seen(latest), wanted);
        }
        if (!labels.isEmpty()) {
            new JsonPatch().labels(labels, Map.of()).applyToNode(client, repair.name());
        }
    }

    private boolean hasRepairConditions() {
        return repair.conditions().stream().anyMatch(RepairConditions::isOurs);
    }

    private static Mirror.Seen<NodeView> seen(Node node) {
        return Mirror.Seen.of(node, NodeView.of(node));
    }
}
