package io.gpuinventory.publish;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.gpuinventory.api.inventory.Advertised;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.cluster.PeerLabel;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * What the labeller needs of its Node.
 *
 * @param labels those under our prefix
 * @param labelled false for a Node without any label, which has no map to add to
 * @param driverPaused whether NVIDIA's operator has paused its device plugin here, for an upgrade or a MIG change
 */
public record OwnNode(
        String name,
        String uid,
        Instant created,
        Map<String, String> labels,
        List<PeerLabel> peerLabels,
        boolean labelled,
        Map<String, String> annotations,
        List<Advertised> advertised,
        boolean driverPaused) {

    public static OwnNode of(Node node) {
        ObjectMeta metadata = node.getMetadata();
        return new OwnNode(
                metadata.getName(),
                metadata.getUid(),
                Instant.parse(metadata.getCreationTimestamp()),
                LabelKeys.under(LabelKeys.PREFIX, metadata.getLabels()),
                PeerLabel.on(node),
                !metadata.getLabels().isEmpty(),
                LabelKeys.under(LabelKeys.PREFIX, metadata.getAnnotations()),
                node.getStatus() == null
                        ? List.of()
                        : Advertised.among(
                                node.getStatus().getAllocatable(),
                                node.getStatus().getCapacity()),
                metadata.getLabels()
                        .getOrDefault("nvidia.com/gpu.deploy.device-plugin", "")
                        .contains("paused-for-"));
    }
}
