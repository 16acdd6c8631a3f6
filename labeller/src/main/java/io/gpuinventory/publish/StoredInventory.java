package io.gpuinventory.publish;

import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.gpuinventory.api.inventory.GpuInventory;
import io.gpuinventory.api.inventory.InventorySpec;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.api.labels.LabelKeys;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A GpuInventory as the API server has it.
 *
 * @param labels those under our prefix
 * @param labelled false for one without any label, which has no map to add to
 */
public record StoredInventory(
        String uid,
        List<OwnerReference> owners,
        Map<String, String> labels,
        boolean labelled,
        @Nullable InventorySpec spec,
        @Nullable InventoryStatus status) {

    public static StoredInventory of(GpuInventory inventory) {
        ObjectMeta metadata = inventory.getMetadata();
        return new StoredInventory(
                metadata.getUid(),
                metadata.getOwnerReferences(),
                LabelKeys.under(LabelKeys.PREFIX, metadata.getLabels()),
                !metadata.getLabels().isEmpty(),
                inventory.getSpec(),
                inventory.getStatus());
    }

    boolean ownedBy(OwnNode node) {
        return owners.stream().anyMatch(owner -> owner.getUid().equals(node.uid()));
    }
}
