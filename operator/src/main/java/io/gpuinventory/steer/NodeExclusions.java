package io.gpuinventory.steer;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.fabric8.kubernetes.api.model.NodeSelectorRequirement;
import io.gpuinventory.api.arch.CudaVersion;
import io.gpuinventory.api.arch.GpuArch;
import io.gpuinventory.api.arch.Sm;
import io.gpuinventory.api.inventory.Candidates;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.image.verdict.Architectures;
import io.gpuinventory.view.ImageUse;
import io.gpuinventory.view.NodeShape;
import io.gpuinventory.view.VendorView;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The node affinity that keeps a pod off the nodes which cannot run its images.
 *
 * <p>It only excludes, with NotIn and DoesNotExist. A node that lacks our labels therefore matches: an autoscaler's new
 * node, and one whose probe has failed when its kubelet restarts. The API server lets us add to a held pod's affinity terms, but not add a term, so there are alternatives only for a pod that has no term.
 */
public final class NodeExclusions {
    private static final String CUDA_VERSION = LabelKeys.PREFIX + "cuda.version";
    private static final String COUNT = LabelKeys.PREFIX + "count.";

    /** The drivers that a new node may have. An older one is excluded where the fleet has it. */
    private static final List<CudaVersion> DRIVERS = IntStream.range(110, 200)
            .mapToObj(level -> new CudaVersion(level / 10, level % 10))
            .toList();

    /**
     * One image that the pod runs on a GPU.
     *
     * @param vendor null where a claim may give it any
     */
    public record ImageDemand(
            String name, KnownImage image, @Nullable Vendor vendor) {
        String archKey() {
            return vendor == null ? LabelKeys.ARCH : LabelKeys.arch(vendor);
        }
    }

    /** @param value null for any */
    private record NodeLabel(String key, @Nullable String value) {}

    private final List<ImageDemand> demands;
    /** What holds for any fleet. */
    private final Set<NodeLabel> excluded = new LinkedHashSet<>();

    /** Each excludes every unable node. */
    private final List<Set<NodeLabel>> alternatives;

    /** The nodes that have the GPUs which the pod asks for, and can run it. */
    private final Map<NodeShape, Integer> able = new HashMap<>();

    private final Map<NodeShape, Integer> unable = new TreeMap<>(Comparator.comparing(NodeShape::toString));

    /**
     * @param fleet how many nodes have each shape
     * @param oneTerm whether the pod has affinity terms of its own
     */
    public NodeExclusions(List<ImageDemand> demands, Map<NodeShape, Integer> fleet, boolean oneTerm) {
        this.demands = demands;
        fleet.forEach((node, count) -> {
            if (demands.stream()
                    .allMatch(demand ->
                            ImageUse.gpusOn(node, demand.vendor()).findAny().isPresent())) {
                (rejection(node).isPresent() ? unable : able).put(node, count);
            }
        });
        demands.forEach(this::excludeForAnyFleet);
        // What is left needs two labels to describe: an architecture that runs only PTX, with an old driver. One
        // alternative
        // excludes the driver and the other the architecture. Where there can be only one, it is the one that leaves
        // more nodes.
        Stream<Set<NodeLabel>> both =
                Stream.of(completed(true), completed(false)).distinct();
        alternatives = oneTerm
                ? both.max(Comparator.comparingInt(labels -> ableNodesLeftBy(List.of(labels)))).stream()
                        .toList()
                : both.toList();
    }

    /** A node must meet all the requirements of any one term. There is none if the images run everywhere. */
    public List<List<NodeSelectorRequirement>> terms() {
        return alternatives.stream()
                .filter(labels -> !labels.isEmpty())
                .map(NodeExclusions::requirements)
                .toList();
    }

    private static List<NodeSelectorRequirement> requirements(Set<NodeLabel> labels) {
        var values = new TreeMap<String, List<String>>();
        labels.forEach(label -> values.computeIfAbsent(label.key(), absent -> new ArrayList<>())
                .addAll(Stream.ofNullable(label.value()).toList()));
        return values.entrySet().stream()
                .map(label -> new NodeSelectorRequirement(
                        label.getKey(), label.getValue().isEmpty() ? "DoesNotExist" : "NotIn", label.getValue()))
                .toList();
    }

    /** Adds one label for each unable node that is not excluded yet: the one that leaves the most able nodes. */
    private Set<NodeLabel> completed(boolean byDriver) {
        Set<NodeLabel> labels = new LinkedHashSet<>(excluded);
        for (NodeShape node : unable.keySet()) {
            if (Collections.disjoint(labels, labelsOf(node))) {
                blamed(node)
                        .max(Comparator.comparing(
                                        (NodeLabel label) -> label.key().equals(CUDA_VERSION) == byDriver)
                                .thenComparingInt(label ->
                                        ableNodesLeftBy(List.of(Stream.concat(labels.stream(), Stream.of(label))
                                                .collect(toSet())))))
                        .ifPresent(labels::add);
            }
        }
        return labels;
    }

    /** Why a node cannot run the pod, with the image's name. */
    public Optional<String> rejection(NodeShape node) {
        return demands.stream()
                .flatMap(
                        demand -> demand
                                .image()
                                .rejection(node, demand.vendor())
                                .map(why -> demand.name() + ": " + why.message())
                                .stream())
                .findFirst();
    }

    /** One example of why a node cannot run the pod. */
    Optional<String> anyRejection() {
        return unable.keySet().stream().findFirst().flatMap(this::rejection);
    }

    int eligibleNodes() {
        return ableNodesLeftBy(alternatives);
    }

    int unableNodes() {
        return unable.values().stream().mapToInt(Integer::intValue).sum();
    }

    /** These do not depend on today's nodes, so they hold for the nodes that join later too. */
    private void excludeForAnyFleet(ImageDemand demand) {
        KnownImage image = demand.image();
        Map<Boolean, List<GpuArch>> byCode = Architectures.KNOWN.stream()
                .filter(arch -> demand.vendor() == null
                        || demand.vendor() == arch.<Vendor>match(sm -> Vendor.NVIDIA, gfx -> Vendor.AMD))
                .collect(Collectors.partitioningBy(
                        arch -> image.rejection(arch, null).isEmpty()));
        requireNonNull(byCode.get(false))
                .forEach(arch -> excluded.add(new NodeLabel(demand.archKey(), arch.toString())));
        List<GpuArch> nvidia = requireNonNull(byCode.get(true)).stream()
                .filter(Sm.class::isInstance)
                .toList();
        DRIVERS.stream()
                .takeWhile(driver -> !nvidia.isEmpty()
                        && nvidia.stream()
                                .allMatch(arch -> image.rejection(arch, driver).isPresent()))
                .forEach(driver -> excluded.add(new NodeLabel(CUDA_VERSION, driver.toString())));
    }

    /** The labels of an unable node, any one of which may be excluded to keep the pod off it. */
    private Stream<NodeLabel> blamed(NodeShape node) {
        List<NodeLabel> labels = new ArrayList<>();
        for (ImageDemand demand : demands) {
            for (VendorView gpus : ImageUse.gpusOn(node, demand.vendor()).toList()) {
                CudaVersion driver = gpus.driver().cuda();
                gpus.hardware().archs().stream()
                        .filter(arch -> demand.image().rejection(arch, driver).isPresent())
                        .sorted(Comparator.comparing(GpuArch::toString))
                        .forEach(arch -> {
                            if (demand.image().rejection(arch, null).isEmpty()) {
                                labels.add(new NodeLabel(CUDA_VERSION, String.valueOf(driver)));
                            }
                            labelsOf(node).stream()
                                    .filter(label -> label.key().equals(demand.archKey()))
                                    .forEach(labels::add);
                            labels.add(new NodeLabel(COUNT + arch, null));
                        });
            }
        }
        return labels.stream();
    }

    private int ableNodesLeftBy(List<Set<NodeLabel>> terms) {
        return able.entrySet().stream()
                .filter(same ->
                        terms.stream().anyMatch(labels -> Collections.disjoint(labels, labelsOf(same.getKey()))))
                .mapToInt(Map.Entry::getValue)
                .sum();
    }

    /** Those of a node's labels that an exclusion can name. */
    private static List<NodeLabel> labelsOf(NodeShape node) {
        List<NodeLabel> labels = new ArrayList<>();
        for (VendorView gpus : node.vendors()) {
            Optional.ofNullable(gpus.hardware().archLabel())
                    .ifPresent(arch -> labels.add(new NodeLabel(LabelKeys.arch(gpus.vendor()), arch)));
            Optional.ofNullable(gpus.driver().cuda())
                    .ifPresent(cuda -> labels.add(new NodeLabel(CUDA_VERSION, cuda.toString())));
            gpus.hardware().archs().forEach(arch -> labels.add(new NodeLabel(COUNT + arch, null)));
        }
        List<@Nullable String> leading = ImageUse.gpusOn(node, null)
                .<@Nullable String>map(gpus -> gpus.hardware().archLabel())
                .toList();
        if (!leading.isEmpty() && leading.stream().allMatch(Objects::nonNull)) {
            labels.add(new NodeLabel(LabelKeys.ARCH, leading.size() == 1 ? leading.get(0) : Candidates.MIXED));
        }
        return labels;
    }
}
