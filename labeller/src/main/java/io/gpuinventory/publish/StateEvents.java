package io.gpuinventory.publish;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.gpuinventory.api.inventory.Finding;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.api.inventory.NodeState;
import io.gpuinventory.api.inventory.Summary;
import io.gpuinventory.cluster.Events;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Turns changes of a node's state into Events on the Node. */
final class StateEvents {
    private StateEvents() {}

    /** A node's first inventory is news only if something is wrong. */
    static void announce(
            KubernetesClient client,
            OwnNode node,
            @Nullable InventoryStatus before,
            InventoryStatus after,
            Instant now) {
        NodeState state = NodeState.of(after);
        boolean trouble = state == NodeState.DEGRADED || state == NodeState.UNKNOWN || state == NodeState.UNUSABLE;
        Optional<Finding> headline = headline(after).filter(finding -> trouble);
        boolean news = before == null
                ? trouble
                : NodeState.of(before) != state
                        || (trouble && !headline(before).map(Finding::reason).equals(headline.map(Finding::reason)));
        if (news) {
            String message = "GPU state is " + state.id()
                    + (before == null ? "." : ", was " + NodeState.of(before).id() + ".")
                    + headline.map(finding -> " " + finding.reason() + " " + finding.gpuIds() + ": " + finding.message()
                                    + " " + finding.remedy())
                            .orElse("");
            Events.record(
                    client,
                    Node.class,
                    new Events.Notice(
                            node.name(),
                            node.uid(),
                            trouble,
                            state == NodeState.NO_GPU ? state.id() : "Gpu" + state.id(),
                            message),
                    now);
        }
    }

    private static Optional<Finding> headline(InventoryStatus status) {
        return Optional.ofNullable(status.summary())
                .map(Summary::reason)
                .flatMap(reason -> status.findings().stream()
                        .filter(finding -> finding.reason().equals(reason))
                        .findFirst());
    }
}
