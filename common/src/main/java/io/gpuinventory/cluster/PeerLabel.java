package io.gpuinventory.cluster;

import io.fabric8.kubernetes.api.model.ManagedFieldsEntry;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.gpuinventory.api.Api;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.api.labels.PeerKeys;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A label on a Node under one of the vendors' keys.
 *
 * @param writer who last set it, by the API server's own record; empty if it has none
 */
public record PeerLabel(Vendor vendor, String key, String value, String writer) {

    public static List<PeerLabel> on(Node node) {
        ObjectMeta metadata = node.getMetadata();
        return new TreeMap<>(metadata.getLabels())
                .entrySet().stream()
                        .flatMap(label -> PeerKeys.vendorOf(label.getKey())
                                .map(vendor -> new PeerLabel(
                                        vendor, label.getKey(), label.getValue(), writer(metadata, label.getKey())))
                                .stream())
                        .toList();
    }

    public boolean ours() {
        return writer.equals(Api.LABELLER);
    }

    /** Where several claim it, another's claim counts. */
    private static String writer(ObjectMeta metadata, String key) {
        return metadata.getManagedFields().stream()
                .filter(entry -> entry.getFieldsV1() != null
                        && entry.getFieldsV1().getAdditionalProperties().get("f:metadata") instanceof Map<?, ?> fields
                        && fields.get("f:labels") instanceof Map<?, ?> labels
                        && labels.containsKey("f:" + key))
                .map(ManagedFieldsEntry::getManager)
                .min(Comparator.comparing(Api.LABELLER::equals))
                .orElse("");
    }
}
