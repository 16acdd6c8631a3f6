package io.gpuinventory.admin;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceClass;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.gpuinventory.api.fleet.FleetStatus;
import io.gpuinventory.api.fleet.GpuFleet;
import io.gpuinventory.api.fleet.GpuPool;
import io.gpuinventory.api.fleet.GpuProfile;
import io.gpuinventory.api.image.GpuImage;
import io.gpuinventory.api.inventory.GpuInventory;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.api.repair.GpuRepair;
import io.gpuinventory.cluster.Kinds;
import io.gpuinventory.cluster.KubernetesVersion;
import io.gpuinventory.cluster.ResourceQuery;
import io.gpuinventory.cluster.ResourceReader;
import io.gpuinventory.image.source.Reference;
import io.gpuinventory.scan.StoredImage;
import io.gpuinventory.snapshot.ClassView;
import io.gpuinventory.snapshot.ClusterSnapshot;
import io.gpuinventory.snapshot.GpuPod;
import io.gpuinventory.snapshot.ReadScope;
import io.gpuinventory.terminal.CommandFailure;
import io.gpuinventory.view.ClaimView;
import io.gpuinventory.view.NodeView;
import io.gpuinventory.view.PodView;
import io.gpuinventory.view.SkippedFields;
import io.gpuinventory.view.SliceView;
import io.gpuinventory.view.TaintRule;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads a cluster for a command. What the user may not read is noted in the snapshot, and costs only what it would have said. */
final class ClusterReader {
    private static final int FORBIDDEN = 403;
    private static final int NOT_FOUND = 404;

    final ClusterSnapshot snapshot = new ClusterSnapshot();
    private final KubernetesClient client;
    private final ResourceReader pruned = ResourceReader.skipping(SkippedFields.FIELDS);
    private final ResourceReader whole = ResourceReader.skipping(SkippedFields.MANAGED_FIELDS);

    ClusterReader(KubernetesClient client) {
        this.client = client;
    }

    /** All that explain and the holders need. Of pods and claims a tenant still sees those of some namespaces. */
    ClusterSnapshot everything(Set<String> ownNamespaces) {
        allowed(
                ReadScope.NODES,
                () -> pruned.forEach(
                        client,
                        ResourceQuery.all(Node.class),
                        node -> snapshot.node(
                                NodeView.of(node), node.getMetadata().getLabels())));
        inventories(snapshot::inventory);
        poolsAndProfiles();
        holders(ownNamespaces, null);
        dra(ownNamespaces);
        return snapshot;
    }

    /** What tells which of a node's pods hold which GPU. */
    void oneNode(GpuInventory inventory, Set<String> ownNamespaces) {
        String name = inventory.getMetadata().getName();
        InventoryStatus status = inventory.getStatus();
        boolean failed =
                status.gpus().stream().anyMatch(gpu -> status.fault(gpu).isPresent());
        if (failed) {
            allowed(
                    ReadScope.NODES,
                    () -> pruned.forEach(
                            client,
                            ResourceQuery.named(Node.class, name),
                            node -> snapshot.node(
                                    NodeView.of(node), node.getMetadata().getLabels())));
            snapshot.inventory(inventory);
        }
        holders(ownNamespaces, name);
        if (snapshot.holders.stream().anyMatch(holder -> !holder.view().claims().isEmpty())) {
            claims(ownNamespaces);
            if (failed) {
                allowed(
                        ReadScope.DEVICES,
                        () -> pruned.forEach(client, ResourceQuery.onNode(ResourceSlice.class, name), this::keep));
                rules();
            }
        }
    }

    /** Nothing can be said without these. */
    void inventories(Consumer<GpuInventory> action) {
        requiring(() -> whole.forEach(client, ResourceQuery.all(GpuInventory.class), action));
    }

    Optional<GpuInventory> inventory(String name) {
        var found = new AtomicReference<GpuInventory>();
        requiring(() -> whole.forEach(client, ResourceQuery.named(GpuInventory.class, name), found::set));
        return Optional.ofNullable(found.get());
    }

    void poolsAndProfiles() {
        allowed(
                ReadScope.POOLS,
                () -> whole.forEach(
                        client,
                        ResourceQuery.all(GpuPool.class),
                        pool -> snapshot.pools.put(pool.getMetadata().getName(), pool)));
        allowed(
                ReadScope.PROFILES,
                () -> whole.forEach(
                        client,
                        ResourceQuery.all(GpuProfile.class),
                        profile -> snapshot.profiles.put(profile.getMetadata().getName(), profile)));
    }

    /** @param node null for all */
    void repairs(@Nullable String node) {
        allowed(
                ReadScope.REPAIRS,
                () -> whole.forEach(
                        client,
                        node == null ? ResourceQuery.all(GpuRepair.class) : ResourceQuery.named(GpuRepair.class, node),
                        repair -> snapshot.repairs.compute(
                                repair.getMetadata().getName(), (name, absent) -> repair.getStatus())));
    }

    void images() {
        allowed(ReadScope.IMAGES, () -> whole.forEach(client, ResourceQuery.all(GpuImage.class), this::keep));
    }

    /** What decides how pods of these images are steered in these namespaces. Most tenants may read neither, and explain does without. */
    void steering(Set<String> namespaces, Set<String> images) {
        namespaces.forEach(name -> attempt(
                () -> Optional.ofNullable(client.namespaces().withName(name).get())
                        .ifPresent(found -> snapshot.namespaces.put(
                                name, found.getMetadata().getLabels()))));
        images.stream()
                .flatMap(image -> Reference.parse(image).stream())
                .map(StoredImage::nameFor)
                .distinct()
                .forEach(name ->
                        attempt(() -> whole.forEach(client, ResourceQuery.named(GpuImage.class, name), this::keep)));
    }

    private void keep(GpuImage image) {
        StoredImage.of(image)
                .ifPresent(stored -> snapshot.gpuImages.put(stored.reference().toString(), stored.status()));
    }

    Optional<FleetStatus> fleet() {
        var found = new AtomicReference<GpuFleet>();
        allowed(
                ReadScope.FLEET,
                () -> found.set(
                        client.resources(GpuFleet.class).withName(GpuFleet.NAME).get()));
        return Optional.ofNullable(found.get()).map(GpuFleet::getStatus);
    }

    /** @param node null for all */
    void holders(Set<String> ownNamespaces, @Nullable String node) {
        Consumer<Pod> keep = pod -> Optional.ofNullable(PodView.of(pod))
                .filter(view -> node == null || node.equals(view.nodeName()))
                .ifPresent(view -> snapshot.holders.add(new GpuPod(
                        pod.getMetadata().getNamespace(),
                        pod.getMetadata().getName(),
                        pod.getMetadata().getLabels(),
                        view)));
        ResourceQuery<Pod> everywhere =
                node == null ? ResourceQuery.all(Pod.class) : ResourceQuery.onNode(Pod.class, node);
        if (!allowed(ReadScope.PODS, () -> pruned.forEach(client, everywhere, keep))) {
            ownNamespaces.forEach(namespace -> allowed(
                    ReadScope.PODS,
                    () -> pruned.forEach(client, ResourceQuery.inNamespace(Pod.class, namespace), keep)));
        }
    }

    void claims(Set<String> ownNamespaces) {
        Consumer<ResourceClaim> keep = claim -> snapshot.claims.compute(
                claim.getMetadata().getNamespace() + "/" + claim.getMetadata().getName(),
                (key, absent) -> ClaimView.of(claim));
        if (!allowed(ReadScope.CLAIMS, () -> pruned.forEach(client, ResourceQuery.all(ResourceClaim.class), keep))) {
            ownNamespaces.forEach(namespace -> allowed(
                    ReadScope.CLAIMS,
                    () -> pruned.forEach(client, ResourceQuery.inNamespace(ResourceClaim.class, namespace), keep)));
        }
    }

    private void dra(Set<String> ownNamespaces) {
        allowed(ReadScope.DEVICES, () -> {
            pruned.forEach(client, ResourceQuery.all(ResourceSlice.class), this::keep);
            pruned.forEach(
                    client,
                    ResourceQuery.all(DeviceClass.class),
                    stored -> snapshot.classes.put(stored.getMetadata().getName(), ClassView.of(stored)));
        });
        if (!snapshot.slices.isEmpty() || snapshot.unseen.contains(ReadScope.DEVICES)) {
            claims(ownNamespaces);
        }
        if (!snapshot.slices.isEmpty()) {
            snapshot.kubernetes = KubernetesVersion.minor(client);
            rules();
        }
    }

    private void keep(ResourceSlice slice) {
        snapshot.slices.compute(slice.getMetadata().getName(), (name, absent) -> SliceView.of(slice));
    }

    private void rules() {
        TaintRule.VERSIONS.forEach(version -> allowed(
                ReadScope.RULES,
                () -> whole.forEach(
                        client,
                        ResourceQuery.all(version),
                        rule -> snapshot.rules.compute(
                                rule.getMetadata().getName(), (name, same) -> TaintRule.of(rule)))));
    }

    private boolean allowed(ReadScope scope, Runnable read) {
        boolean allowed = attempt(read);
        if (!allowed) {
            snapshot.unseen.add(scope);
        }
        return allowed;
    }

    /** Returns false if it was forbidden. A kind that the cluster lacks has no objects. */
    private static boolean attempt(Runnable read) {
        try {
            read.run();
        } catch (KubernetesClientException e) {
            if (e.getCode() == FORBIDDEN) {
                return false;
            }
            if (e.getCode() != NOT_FOUND) {
                throw e;
            }
        }
        return true;
    }

    private void requiring(Runnable read) {
        try {
            read.run();
        } catch (KubernetesClientException e) {
            if (e.getCode() == FORBIDDEN) {
                throw new CommandFailure(
                        "you may not read GpuInventories. They belong to no namespace, so it takes a ClusterRoleBinding: ask for one to the role gpu-inventory-viewer",
                        e);
            }
            if (e.getCode() == NOT_FOUND) {
                Kinds.requireAll(client);
            }
            throw e;
        }
    }
}
