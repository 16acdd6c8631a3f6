package io.gpuinventory.publish;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.cluster.Mirror;
import java.util.Map;
import java.util.function.Consumer;

/** Where a node's labels go. */
public interface LabelSink {

    /**
     * Returns whether all was as wanted already.
     *
     * @param peers the vendors' own labels; those of a vendor that is absent stay as they are
     */
    boolean publish(Mirror.Seen<OwnNode> node, Map<String, String> own, Map<Vendor, Map<String, String>> peers);

    /** As above. A sink that writes to the Node hands on what the API server answered. */
    default boolean publish(
            Mirror.Seen<OwnNode> node,
            Map<String, String> own,
            Map<Vendor, Map<String, String>> peers,
            Consumer<HasMetadata> onWrite) {
        return publish(node, own, peers);
    }
}
