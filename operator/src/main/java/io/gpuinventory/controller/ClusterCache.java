package io.gpuinventory.controller;

import static java.util.stream.Collectors.toSet;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.api.model.node.v1.RuntimeClass;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceClass;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.gpuinventory.api.fleet.FleetStatus;
import io.gpuinventory.api.fleet.GpuFleet;
import io.gpuinventory.api.fleet.GpuPool;
import io.gpuinventory.api.fleet.GpuProfile;
import io.gpuinventory.api.fleet.PoolSpec;
import io.gpuinventory.api.fleet.PoolStatus;
import io.gpuinventory.api.fleet.ProfileSpec;
import io.gpuinventory.api.fleet.ProfileStatus;
import io.gpuinventory.api.inventory.GpuInventory;
import io.gpuinventory.cluster.KubernetesVersion;
import io.gpuinventory.cluster.Mirror;
import io.gpuinventory.cluster.ResourceQuery;
import io.gpuinventory.cluster.ResourceReader;
import io.gpuinventory.fleet.SteeringProfiles;
import io.gpuinventory.hint.Hints;
import io.gpuinventory.ledger.Ledger;
import io.gpuinventory.ledger.LedgerChanges;
import io.gpuinventory.profile.ProfileInput;
import io.gpuinventory.time.Ticker;
import io.gpuinventory.view.ClaimView;
import io.gpuinventory.view.InventoryView;
import io.gpuinventory.view.NodeView;
import io.gpuinventory.view.PodView;
import io.gpuinventory.view.ProfileClass;
import io.gpuinventory.view.SkippedFields;
import io.gpuinventory.view.SliceView;
import io.gpuinventory.view.TaintRule;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All that the operator watches, pruned to what it uses. Each change goes to the ledger. A cluster may serve all of DRA, some or none. */
public final class ClusterCache implements AutoCloseable {
    private static final String KUEUE = "resourceflavors.kueue.x-k8s.io";

    /** Without a view the profile would count as deleted, and its labels would go. */
    private static final StoredResource<ProfileSpec, ProfileStatus> UNREADABLE_PROFILE =
            new StoredResource<>("", "", null, null, null);

    public final Mirror<Node, NodeView> nodes;
    public final Mirror<GpuInventory, InventoryView> inventories;
    public final Mirror<Pod, PodView> pods;
    public final Mirror<GpuPool, StoredResource<PoolSpec, PoolStatus>> pools;
    public final Mirror<GpuProfile, StoredResource<ProfileSpec, ProfileStatus>> profiles;
    public final Mirror<GpuFleet, StoredResource<Void, FleetStatus>> fleets;
    public final Mirror<ResourceSlice, SliceView> slices;
    public final Mirror<ResourceClaim, ClaimView> claims;
    public final Mirror<DeviceClass, ProfileClass> classes;

    /** By version of the API, newest first. */
    private final Map<Class<? extends HasMetadata>, Mirror<?, TaintRule>> rules = new LinkedHashMap<>();

    private final KubernetesClient client;
    private final Ledger ledger;
    private final Runnable onChange;
    private final Ticker ticker;
    private final Mirror<RuntimeClass, Boolean> runtimeClasses;
    private final Mirror<CustomResourceDefinition, Boolean> kueue;
    private final List<Mirror<?, ?>> all = new ArrayList<>();
    private final List<Mirror.Listener<PodView>> podListeners = new ArrayList<>();
    private List<Boolean> served = List.of();
    private volatile Set<Mirror<?, ?>> settled = Set.of();

    /** @param onChange runs after the ledger has been told */
    ClusterCache(KubernetesClient client, Ledger ledger, Runnable onChange, Ticker ticker) {
        this.client = client;
        this.ledger = ledger;
        this.onChange = onChange;
        this.ticker = ticker;
        var pruned = ResourceReader.skipping(SkippedFields.FIELDS);
        var withOwners = ResourceReader.skipping(SkippedFields.MANAGED_FIELDS);
        nodes = watch(ResourceQuery.all(Node.class), pruned, NodeView::of, ledger::node);
        inventories = watch(ResourceQuery.all(GpuInventory.class), pruned, InventoryView::of, ledger::inventory);
        pods = watch(
                ResourceQuery.all(Pod.class),
                pruned,
                PodView::of,
                (key, pod) -> podListeners.forEach(listener -> listener.changed(key, pod)));
        podListeners.add(ledger::pod);
        pools = watch(
                ResourceQuery.all(GpuPool.class),
                pruned,
                StoredResource::of,
                (name, pool) -> ledger.storedPool(name, pool == null ? null : pool.spec()));
        profiles = watch(ResourceQuery.all(GpuProfile.class), pruned, StoredResource::of, this::profileChanged)
                .standingIn(UNREADABLE_PROFILE);
        fleets = watch(ResourceQuery.all(GpuFleet.class), pruned, StoredResource::of, (name, fleet) -> {});
        runtimeClasses = watch(
                ResourceQuery.named(RuntimeClass.class, Hints.NVIDIA_RUNTIME_CLASS),
                pruned,
                found -> true,
                (name, found) -> {});
        // A role that was written for an earlier release lacks the right to this one.
        kueue = watch(
                        ResourceQuery.named(CustomResourceDefinition.class, KUEUE),
                        pruned,
                        found -> true,
                        (name, found) -> {})
                .optional(nodes);
        slices = watch(ResourceQuery.all(ResourceSlice.class), pruned, SliceView::of, ledger::slice)
                .optional(nodes);
        claims = watch(ResourceQuery.all(ResourceClaim.class), pruned, ClaimView::of, ledger::claim)
                .optional(nodes);
        classes = watch(
                        ResourceQuery.all(DeviceClass.class),
                        withOwners,
                        ProfileClass::of,
                        (name, stored) -> ProfileClass.profileOf(name).ifPresent(ledger::storedClass))
                .optional(nodes);
        for (Class<? extends HasMetadata> version : TaintRule.VERSIONS) {
            rules.put(
                    version,
                    watch(ResourceQuery.all(version), withOwners, TaintRule::of, (name, rule) -> ruleChanged(name))
                            .optional(nodes));
        }
    }

    /** For a controller that watches a kind of its own. Before the start. */
    public <T extends HasMetadata, V> Mirror<T, V> watch(
            ResourceQuery<T> query,
            ResourceReader reader,
            Function<T, @Nullable V> viewer,
            Mirror.Listener<V> listener) {
        var mirror = new Mirror<T, V>(
                client,
                query,
                reader,
                viewer,
                (key, view) -> {
                    listener.changed(key, view);
                    onChange.run();
                },
                ticker);
        all.add(mirror);
        return mirror;
    }

    /** For a controller that needs each pod's changes. Before the start. */
    public void followPods(Mirror.Listener<PodView> listener) {
        podListeners.add(listener);
    }

    /** Completes when the Nodes and inventories are whole, and every other kind is whole or has failed. */
    public CompletableFuture<Void> start() {
        KubernetesVersion.minor(client).ifPresent(ledger::kubernetes);
        return CompletableFuture.allOf(all.stream()
                .map(mirror -> {
                    CompletableFuture<Void> whole = mirror.start();
                    return core().contains(mirror) ? whole : mirror.attempted();
                })
                .toArray(CompletableFuture<?>[]::new));
    }

    /** Nothing at all can be judged without the Nodes and their inventories. */
    public boolean coreLive() {
        return core().stream().allMatch(Mirror::live);
    }

    /** The Nodes, their inventories, and these. */
    public List<Mirror<?, ?>> core(Mirror<?, ?>... more) {
        return Stream.concat(Stream.of(nodes, inventories), Stream.of(more)).toList();
    }

    /** All that the free counts and hints follow from, and these. */
    public List<Mirror<?, ?>> supply(Mirror<?, ?>... more) {
        return Stream.of(core(pods, claims, runtimeClasses, kueue), devices(), List.of(more))
                .<Mirror<?, ?>>flatMap(List::stream)
                .distinct()
                .toList();
    }

    /** All that the published devices and their taints follow from. */
    public List<Mirror<?, ?>> devices() {
        return Stream.<Mirror<?, ?>>concat(core(slices).stream(), rules.values().stream())
                .toList();
    }

    /** Whether they are live, and were whole when the ledger last settled. Nothing may be concluded from a list that is partial. */
    public boolean current(List<Mirror<?, ?>> mirrors) {
        return settled.containsAll(mirrors) && mirrors.stream().allMatch(Mirror::live);
    }

    /** The newest version of DeviceTaintRule that is served. */
    public Optional<Class<? extends HasMetadata>> ruleVersion() {
        return rules.entrySet().stream()
                .filter(version -> version.getValue().served())
                .findFirst()
                .map(Map.Entry::getKey);
    }

    /** Several versions show the same rule, and the newest that has it speaks. */
    public Optional<Mirror.Seen<TaintRule>> rule(String name) {
        return rules.values().stream()
                .flatMap(mirror -> mirror.get(name).stream())
                .findFirst();
    }

    /** Empty for a profile that is gone, or has never been readable. */
    public Optional<Mirror.Seen<StoredResource<ProfileSpec, ProfileStatus>>> profile(String name) {
        return profiles.get(name).filter(seen -> !seen.view().equals(UNREADABLE_PROFILE));
    }

    @Override
    public void close() {
        all.forEach(Mirror::close);
    }

    LedgerChanges settle(Instant now) {
        Set<Mirror<?, ?>> live = all.stream().filter(Mirror::live).collect(toSet());
        var touched = new LedgerChanges();
        if (live.containsAll(core())) {
            ledger.hints(new Hints(
                    runtimeClasses.get(Hints.NVIDIA_RUNTIME_CLASS).isPresent(),
                    kueue.get(KUEUE).isPresent()));
            List<Boolean> servedNow = all.stream().map(Mirror::served).toList();
            if (!servedNow.equals(served)) {
                served = servedNow;
                ledger.touchDraObjects();
            }
            touched = ledger.settle(now);
        }
        settled = live;
        return touched;
    }

    List<Mirror<?, ?>> all() {
        return all;
    }

    void wrote(HasMetadata result) {
        all.forEach(mirror -> mirror.wrote(result));
    }

    void renewWatches() {
        all.forEach(Mirror::renew);
    }

    private void profileChanged(String name, @Nullable StoredResource<ProfileSpec, ProfileStatus> profile) {
        if (profile == null) {
            ledger.profileDeleted(name);
        } else {
            ledger.profile(
                    name, profile.equals(UNREADABLE_PROFILE) ? ProfileInput.UNREADABLE : StoredResource.input(profile));
            ledger.profileStanding(name, SteeringProfiles.Standing.of(profile.status(), profile.created()));
        }
    }

    private synchronized void ruleChanged(String name) {
        ledger.storedRule(name, rule(name).map(Mirror.Seen::view).orElse(null));
    }
}
