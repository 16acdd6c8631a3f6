package io.gpuinventory.publish;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.cluster.JsonPatch;
import io.gpuinventory.cluster.Mirror;
import io.gpuinventory.cluster.WriteGuard;
import java.time.InstantSource;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Brings the Node's labels to what is wanted, in one patch. */
public final class NodeLabels implements LabelSink {
    private static final Logger LOG = LoggerFactory.getLogger(NodeLabels.class);

    private final KubernetesClient client;
    private final WriteGuard guard;
    private final Map<Vendor, PeerClaim> claims = new EnumMap<>(Vendor.class);
    private final InstantSource clock;

    public NodeLabels(KubernetesClient client, InstantSource clock) {
        this.client = client;
        this.clock = clock;
        guard = new WriteGuard(clock);
    }

    @Override
    public boolean publish(Mirror.Seen<OwnNode> seen, Map<String, String> own, Map<Vendor, Map<String, String>> peers) {
        OwnNode node = seen.view();
        var current = new HashMap<>(node.labels());
        var wanted = new HashMap<>(own);
        List<PeerClaim.Share> shares = peers.entrySet().stream()
                .flatMap(
                        peer -> claims
                                .computeIfAbsent(peer.getKey(), PeerClaim::new)
                                .share(node, peer.getValue(), clock.instant())
                                .stream())
                .toList();
        for (PeerClaim.Share share : shares) {
            current.putAll(share.current());
            wanted.putAll(share.wanted());
        }
        if (current.equals(wanted)) {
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
                    patch.labels(current, wanted).applyToNode(client, node.name()));
            shares.forEach(share -> share.claim().wrote(share, clock.instant()));
            LOG.info(
                    "labelled Node {}: usable={}, {} labels", node.name(), wanted.get(LabelKeys.USABLE), wanted.size());
        }
        return false;
    }
}
