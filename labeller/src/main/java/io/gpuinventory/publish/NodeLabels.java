package io.gpuinventory.publish;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.cluster.JsonPatch;
import io.gpuinventory.cluster.Mirror;
import io.gpuinventory.cluster.WriteGuard;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Brings the Node's labels to what is wanted, in one patch. */
final class NodeLabels {
    private static final Logger LOG = LoggerFactory.getLogger(NodeLabels.class);

    private final KubernetesClient client;
    private final WriteGuard guard;

    NodeLabels(KubernetesClient client, WriteGuard guard) {
        this.client = client;
        this.guard = guard;
    }

    /** Returns whether the Node was as wanted already. */
    boolean publish(Mirror.Seen<OwnNode> seen, Map<String, String> wanted) {
        OwnNode node = seen.view();
        if (node.labels().equals(wanted)) {
            return true;
        }
        if (guard.due("labels", seen.resourceVersion(), wanted)) {
            var patch = new JsonPatch().test("/metadata/uid", node.uid());
            if (!node.labelled()) {
                patch.ifUnchangedSince(seen.resourceVersion()).add("/metadata/labels", Map.of());
            }
            guard.wrote(
                    "labels",
                    seen.resourceVersion(),
                    wanted,
                    patch.labels(node.labels(), wanted).applyToNode(client, node.name()));
            LOG.info(
                    "labelled Node {}: usable={}, {} labels", node.name(), wanted.get(LabelKeys.USABLE), wanted.size());
        }
        return false;
    }
}
