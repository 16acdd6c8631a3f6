package io.gpuinventory.snapshot;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toMap;

import io.gpuinventory.api.fleet.GpuPool;
import io.gpuinventory.api.fleet.GpuProfile;
import io.gpuinventory.api.image.GpuImageStatus;
import io.gpuinventory.api.inventory.GpuInventory;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.api.labels.InventoryLabels;
import io.gpuinventory.api.repair.RepairStatus;
import io.gpuinventory.image.source.Reference;
import io.gpuinventory.image.verdict.ImageCode;
import io.gpuinventory.profile.Profile;
import io.gpuinventory.profile.ProfileMatches;
import io.gpuinventory.supply.DraIndex;
import io.gpuinventory.supply.DraSupply;
import io.gpuinventory.supply.FailedHold;
import io.gpuinventory.view.ClaimView;
import io.gpuinventory.view.DeviceRef;
import io.gpuinventory.view.GpuNode;
import io.gpuinventory.view.InventoryView;
import io.gpuinventory.view.NodeShape;
import io.gpuinventory.view.NodeView;
import io.gpuinventory.view.PodView;
import io.gpuinventory.view.SliceView;
import io.gpuinventory.view.TaintRule;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;

/** One look at a cluster. Whoever reads the cluster fills it in. */
public final class ClusterSnapshot {
    public final Map<String, InventoryView> inventories = new HashMap<>();
    public final List<GpuPod> holders = new ArrayList<>();
    public final Map<String, SliceView> slices = new HashMap<>();
    public final Map<String, ClaimView> claims = new HashMap<>();
    public final Map<String, TaintRule> rules = new HashMap<>();
    public final Map<String, ClassView> classes = new HashMap<>();
    public final Map<String, GpuPool> pools = new TreeMap<>();
    public final Map<String, GpuProfile> profiles = new TreeMap<>();
    public final Map<String, RepairStatus> repairs = new HashMap<>();
    public final Map<String, ImageCode> images = new HashMap<>();

    /** What a scan Job would report of each of those. */
    public final Map<String, GpuImageStatus> scanned = new HashMap<>();

    /** Why each of these could not be read. */
    public final Map<String, String> unreadImages = new HashMap<>();

    /** The operator's GpuImages, by their references. */
    public final Map<String, GpuImageStatus> gpuImages = new TreeMap<>();

    /** The labels of the namespaces that could be read. */
    public final Map<String, Map<String, String>> namespaces = new HashMap<>();

    public final Set<ReadScope> unseen = EnumSet.noneOf(ReadScope.class);
    public OptionalInt kubernetes = OptionalInt.empty();

    private final Map<String, LabelledNode> nodes = new TreeMap<>();

    /** The profiles whose labels are not on the Nodes as we have them. */
    private final Set<String> unlabelled = new HashSet<>();

    public void node(NodeView node, Map<String, String> labels) {
        nodes.put(node.name(), new LabelledNode(new GpuNode(node, null, List.of()), labels));
    }

    /** Where Nodes may not be read, an inventory still has our labels and what its Node offers. */
    public void inventory(GpuInventory inventory) {
        String name = inventory.getMetadata().getName();
        InventoryView view = InventoryView.of(inventory);
        if (view == null) {
            return;
        }
        inventories.put(name, view);
        if (unseen.contains(ReadScope.NODES)) {
            InventoryStatus status = inventory.getStatus();
            var node = new NodeView(
                    name,
                    "",
                    true,
                    false,
                    null,
                    null,
                    null,
                    null,
                    Map.of(),
                    List.of(),
                    status.advertised(),
                    List.of(),
                    List.of(),
                    Instant.EPOCH);
            // An inventory that is past the limits has no GPUs in its view.
            node(node, view.each().isEmpty() && !status.gpus().isEmpty() ? Map.of() : InventoryLabels.of(status));
        }
    }

    /** One from a file, in the place of the cluster's. As when it is applied, it keeps its age and the last answer of its image. */
    public void unapplied(GpuProfile profile) {
        GpuProfile stored = profiles.put(profile.getMetadata().getName(), profile);
        if (stored != null) {
            profile.getMetadata().setCreationTimestamp(stored.getMetadata().getCreationTimestamp());
            profile.setStatus(stored.getStatus());
        }
        unlabelled.add(profile.getMetadata().getName());
    }

    /** Empty for an image that the operator has no record of. */
    public Optional<GpuImageStatus> gpuImage(String name) {
        return Reference.parse(name).map(reference -> gpuImages.get(reference.toString()));
    }

    /** How many nodes have each shape. */
    public Map<NodeShape, Integer> shapes() {
        return inventories.values().stream().collect(toMap(InventoryView::shape, inventory -> 1, Integer::sum));
    }

    public boolean isUnapplied(String profile) {
        return unlabelled.contains(profile);
    }

    /** The nodes in the order of their names, as if some pods were gone with their claims. */
    public List<LabelledNode> labelledNodes(Predicate<GpuPod> gone) {
        Map<String, List<PodView>> pods =
                holders.stream().filter(gone.negate()).map(GpuPod::view).collect(groupingBy(PodView::nodeName));
        Set<String> freed = holders.stream()
                .filter(gone)
                .flatMap(holder -> holder.view().claims().stream())
                .collect(toCollection(HashSet::new));
        pods.values().forEach(staying -> staying.forEach(pod -> pod.claims().forEach(freed::remove)));
        var dra = new DraIndex();
        kubernetes.ifPresent(dra::kubernetes);
        slices.forEach(dra::slice);
        rules.forEach(dra::rule);
        claims.forEach((key, claim) -> dra.claim(key, freed.contains(key) ? null : claim));
        List<Profile> toJudge = profiles.values().stream()
                .filter(profile -> unseen.contains(ReadScope.NODES)
                        || isUnapplied(profile.getMetadata().getName()))
                .map(profile -> Profile.of(profile))
                .toList();
        var verdicts = new HashMap<NodeShape, ProfileMatches>();
        return nodes.values().stream()
                .map(labelledNode -> {
                    InventoryView inventory = inventories.get(labelledNode.name());
                    var labels = new HashMap<>(labelledNode.labels());
                    toJudge.forEach(profile -> labels.remove(profile.label()));
                    if (inventory != null) {
                        labels.putAll(
                                verdicts.computeIfAbsent(inventory.shape(), shape -> new ProfileMatches(shape, toJudge))
                                        .labels());
                    }
                    return new LabelledNode(
                            new GpuNode(
                                    labelledNode.node().node(),
                                    inventory,
                                    pods.getOrDefault(labelledNode.name(), List.of()),
                                    dra.of(labelledNode.name())),
                            labels);
                })
                .toList();
    }

    /** The pods among these that hold a failed GPU, by namespace/name. */
    public SortedMap<String, FailedHold> failedHolds(Predicate<GpuPod> among) {
        var holds = new TreeMap<String, FailedHold>();
        Map<String, List<GpuPod>> byNode = holders.stream()
                .filter(among)
                .collect(groupingBy(holder -> holder.view().nodeName()));
        for (LabelledNode labelledNode : labelledNodes(holder -> false)) {
            if (byNode.containsKey(labelledNode.name())) {
                Map<DeviceRef, String> gpus =
                        FailedHold.heldGpus(labelledNode.node(), new DraSupply(labelledNode.node()), Map.of());
                byNode.get(labelledNode.name())
                        .forEach(holder -> FailedHold.of(holder.view(), labelledNode.node(), claims::get, gpus)
                                .ifPresent(hold -> holds.put(holder.namespace() + "/" + holder.name(), hold)));
            }
        }
        return holds;
    }

    /** Empty for a node without candidates, and until the operator has made its pool. */
    public Optional<GpuPool> poolOf(String node) {
        return Optional.ofNullable(inventories.get(node))
                .map(InventoryView::pool)
                .flatMap(spec -> pools.values().stream()
                        .filter(pool -> spec.equals(pool.getSpec()))
                        .findFirst());
    }
}
