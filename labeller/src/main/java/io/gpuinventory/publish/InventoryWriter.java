package io.gpuinventory.publish;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.gpuinventory.api.inventory.GpuInventory;
import io.gpuinventory.api.inventory.InventorySpec;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.api.labels.InventoryLabels;
import io.gpuinventory.cluster.JsonPatch;
import io.gpuinventory.cluster.Mirror;
import io.gpuinventory.cluster.Resources;
import io.gpuinventory.cluster.WriteGuard;
import io.gpuinventory.time.Ticker;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Brings the GpuInventory to what is wanted. */
final class InventoryWriter {
    /** The parts of it that are ours. */
    private record Content(
            List<OwnerReference> owners,
            Map<String, String> labels,
            @Nullable InventorySpec spec,
            @Nullable InventoryStatus status) {
        static Content of(StoredInventory stored) {
            return new Content(stored.owners(), stored.labels(), stored.spec(), stored.status());
        }
    }

    private final KubernetesClient client;
    private final WriteGuard guard;
    private final RewriteLimiter rewrites;
    private @Nullable String uid;

    InventoryWriter(KubernetesClient client, Ticker ticker) {
        this.client = client;
        guard = new WriteGuard(ticker);
        rewrites = new RewriteLimiter("our GpuInventory", ticker);
    }

    /** Returns whether the inventory was as wanted already. */
    boolean publish(
            OwnNode node,
            Optional<Mirror.Seen<StoredInventory>> seen,
            InventoryStatus status,
            Consumer<HasMetadata> onWrite) {
        var wanted = new Content(
                List.of(Resources.owner(Node.class, node.name(), node.uid())),
                InventoryLabels.ofInventory(status),
                new InventorySpec(node.name()),
                status);
        StoredInventory stored = seen.map(Mirror.Seen::view).orElse(null);
        String version = seen.map(Mirror.Seen::resourceVersion).orElse(null);
        if (stored != null) {
            uid = stored.uid();
            if (wanted.equals(Content.of(stored))) {
                return true;
            }
        }
        var change = new WriteGuard.Change(stored == null ? null : Content.of(stored), wanted);
        if (!rewrites.allow(wanted) || !guard.due("inventory", version, change)) {
            return false;
        }
        GpuInventory result = Resources.named(new GpuInventory(), node.name());
        if (stored == null) {
            result.getMetadata().setOwnerReferences(wanted.owners());
            result.getMetadata().setLabels(wanted.labels());
            result.setSpec(wanted.spec());
            result = client.resource(result).create();
            uid = result.getMetadata().getUid();
            onWrite.accept(result);
        } else {
            var patch = new JsonPatch();
            if (!wanted.owners().equals(stored.owners()) || !Objects.equals(wanted.spec(), stored.spec())) {
                patch.add("/metadata/ownerReferences", wanted.owners()).add("/spec", new InventorySpec(node.name()));
            }
            if (!stored.labelled()) {
                patch.ifUnchangedSince(seen.orElseThrow().resourceVersion()).add("/metadata/labels", Map.of());
            }
            if (!patch.labels(stored.labels(), wanted.labels()).isEmpty()) {
                result = patch.applyTo(client, result);
            }
        }
        if (stored == null || !status.equals(stored.status())) {
            result = new JsonPatch().add("/status", status).applyToStatus(client, result);
        }
        guard.wrote("inventory", version, change, result);
        // An older CRD drops our newer fields. A write that changes nothing for that reason is no sign of a fight.
        if (!result.getMetadata().getResourceVersion().equals(version)) {
            rewrites.wrote(wanted);
        }
        onWrite.accept(result);
        return false;
    }

    /** Empty until the inventory exists. */
    Optional<String> uid() {
        return Optional.ofNullable(uid);
    }
}
