package io.gpuinventory.publish;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.cluster.JsonPatch;
import io.gpuinventory.cluster.Mirror;
import io.gpuinventory.cluster.WriteGuard;
import io.gpuinventory.time.Ticker;
import java.time.InstantSource;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Brings the Node's labels to what is wanted, in one patch. */
public final class NodeLabels implements LabelSink {
    private static final Logger LOG = LoggerFactory.getLogger(NodeLabels.class);

    private final KubernetesClient client;
    private final WriteGuard guard;
    private final Map<Vendor, PeerClaim> claims = new EnumMap<>(Vendor.class);
    private final Ticker ticker;
    private final RewriteLimiter rewrites;

    /** @param clock is not used: all waiting is by a monotonic clock */
    public NodeLabels(KubernetesClient client, InstantSource clock) {
        this(client);
    }

    public NodeLabels(KubernetesClient client) {
        this.client = client;
        ticker = Ticker.SYSTEM;
        guard = new WriteGuard(ticker);
        rewrites = new RewriteLimiter("our labels", ticker);
    }

    @Override
    public boolean publish(Mirror.Seen<OwnNode> seen, Map<String, String> own, Map<Vendor, Map<String, String>> peers) {
        return publish(seen, own, peers, result -> {});
    }

    @Override
    public boolean publish(
            Mirror.Seen<OwnNode> seen,
            Map<String, String> own,
            Map<Vendor, Map<String, String>> peers,
            Consumer<HasMetadata> onWrite) {
        OwnNode node = seen.view();
        var current = new HashMap<>(node.labels());
        var wanted = new HashMap<>(own);
        List<PeerClaim.Share> shares = peers.entrySet().stream()
                .flatMap(peer -> claims
                        .computeIfAbsent(peer.getKey(), vendor -> new PeerClaim(vendor, ticker))
                        .share(node, peer.getValue())
                        .stream())
                .toList();
        for (PeerClaim.Share share : shares) {
            current.putAll(share.current());
            wanted.putAll(share.wanted());
        }
        if (current.equals(wanted)) {
            return true;
        }
        var change = new WriteGuard.Change(current, wanted);
        if (rewrites.allow(wanted) && guard.due("labels", seen.resourceVersion(), change)) {
            var patch = new JsonPatch().test("/metadata/uid", node.uid());
            if (!node.labelled()) {
                patch.ifUnchangedSince(seen.resourceVersion()).add("/metadata/labels", Map.of());
            }
            Node result = patch.labels(current, wanted).applyToNode(client, node.name());
            guard.wrote("labels", seen.resourceVersion(), change, result);
            rewrites.wrote(wanted);
            onWrite.accept(result);
            shares.forEach(share -> share.claim().wrote(share));
            LOG.info(
                    "labelled Node {}: usable={}, {} labels", node.name(), wanted.get(LabelKeys.USABLE), wanted.size());
        }
        return false;
    }
}
