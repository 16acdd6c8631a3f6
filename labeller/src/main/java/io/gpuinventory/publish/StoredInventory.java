package io.gpuinventory.publish;

import io.fabric8.kubernetes.api.model.OwnerReference;
import io.gpuinventory.api.inventory.GpuInventory;
import io.gpuinventory.api.inventory.InventorySpec;
import io.gpuinventory.api.inventory.InventoryStatus;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A GpuInventory as the API server has it. */
public record StoredInventory(
        List<OwnerReference> owners,
        @Nullable InventorySpec spec,
        @Nullable InventoryStatus status) {

    public static StoredInventory of(GpuInventory inventory) {
        return new StoredInventory(
                inventory.getMetadata().getOwnerReferences(), inventory.getSpec(), inventory.getStatus());
    }

    boolean ownedBy(OwnNode node) {
        return owners.stream().anyMatch(owner -> owner.getUid().equals(node.uid()));
    }
}
