package io.gpuinventory.publish;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.gpuinventory.api.inventory.GpuInventory;
import io.gpuinventory.api.inventory.InventorySpec;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.cluster.JsonPatch;
import io.gpuinventory.cluster.Mirror;
import io.gpuinventory.cluster.Resources;
import io.gpuinventory.cluster.WriteGuard;
import io.gpuinventory.time.Ticker;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;

/** Brings the GpuInventory to what is wanted. */
final class InventoryWriter {
    private final KubernetesClient client;
    private final WriteGuard guard;
    private final Repairs repairs;

    InventoryWriter(KubernetesClient client, Ticker ticker) {
        this.client = client;
        guard = new WriteGuard(ticker);
        repairs = new Repairs("our GpuInventory", ticker);
    }

    /** Returns whether the inventory was as wanted already. */
    boolean publish(
            OwnNode node,
            Optional<Mirror.Seen<StoredInventory>> seen,
            InventoryStatus status,
            Consumer<HasMetadata> onWrite) {
        var wanted = new StoredInventory(
                List.of(Resources.owner(Node.class, node.name(), node.uid())), new InventorySpec(node.name()), status);
        StoredInventory stored = seen.map(Mirror.Seen::view).orElse(null);
        String version = seen.map(Mirror.Seen::resourceVersion).orElse(null);
        if (wanted.equals(stored)) {
            return true;
        }
        if (!repairs.allow(wanted) || !guard.due("inventory", version, wanted)) {
            return false;
        }
        GpuInventory result = Resources.named(new GpuInventory(), node.name());
        if (stored == null) {
            result.getMetadata().setOwnerReferences(wanted.owners());
            result.setSpec(wanted.spec());
            result = client.resource(result).create();
            onWrite.accept(result);
        } else if (!wanted.owners().equals(stored.owners()) || !Objects.equals(wanted.spec(), stored.spec())) {
            result = new JsonPatch()
                    .add("/metadata/ownerReferences", wanted.owners())
                    .add("/spec", new InventorySpec(node.name()))
                    .applyTo(client, result);
        }
        if (stored == null || !status.equals(stored.status())) {
            result = new JsonPatch().add("/status", status).applyToStatus(client, result);
        }
        guard.wrote("inventory", version, wanted, result);
        repairs.wrote(wanted);
        onWrite.accept(result);
        return false;
    }
}
