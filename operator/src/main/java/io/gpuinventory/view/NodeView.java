package io.gpuinventory.view;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeCondition;
import io.fabric8.kubernetes.api.model.NodeSpec;
import io.fabric8.kubernetes.api.model.NodeStatus;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Taint;
import io.gpuinventory.api.inventory.Advertised;
import io.gpuinventory.api.labels.LabelKeys;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What the operator keeps of a Node. Heartbeats change none of it.
 *
 * @param profileLabels null for a Node without any label, which has no map to add to
 * @param conditions ours
 */
public record NodeView(
        String name,
        String uid,
        boolean ready,
        boolean cordoned,
        @Nullable String bootId,
        @Nullable String hostname,
        @Nullable String model,
        @Nullable String instanceType,
        @Nullable Map<String, String> profileLabels,
        List<Taint> taints,
        List<Advertised> advertised,
        List<String> conditionTypes,
        List<NodeCondition> conditions,
        Instant created) {

    public static final String GPU_USABLE = "GpuUsable";
    public static final String GPU_FAULT = "GpuFault";

    private static final List<String> OUR_CONDITIONS = List.of(GPU_USABLE, GPU_FAULT);

    /** A node with MIG has a dozen. */
    private static final int MAX_RESOURCES = 32;

    private static final Interner<Map<String, String>> LABELS = new Interner<>();
    private static final Interner<List<Advertised>> RESOURCES = new Interner<>();
    private static final Interner<List<String>> CONDITION_TYPES = new Interner<>();

    public static NodeView of(Node node) {
        ObjectMeta metadata = node.getMetadata();
        var spec = requireNonNullElse(node.getSpec(), new NodeSpec());
        var status = requireNonNullElse(node.getStatus(), new NodeStatus());
        Function<String, Optional<NodeCondition>> condition = type -> status.getConditions().stream()
                .filter(each -> type.equals(each.getType()))
                .findFirst();
        return new NodeView(
                metadata.getName(),
                metadata.getUid(),
                condition
                        .apply("Ready")
                        .filter(ready -> "True".equals(ready.getStatus()))
                        .isPresent(),
                Boolean.TRUE.equals(spec.getUnschedulable()),
                status.getNodeInfo() == null
                        ? null
                        : InventoryLimits.word(status.getNodeInfo().getBootID()),
                metadata.getLabels().get("kubernetes.io/hostname"),
                metadata.getLabels().get(LabelKeys.MODEL),
                // k3s and RKE2 give every node their own name as its type.
                Optional.ofNullable(metadata.getLabels().get("node.kubernetes.io/instance-type"))
                        .filter(type -> !Set.of("", "k3s", "rke2").contains(type))
                        .map(String::intern)
                        .orElse(null),
                metadata.getLabels().isEmpty()
                        ? null
                        : LABELS.of(LabelKeys.under(LabelKeys.PROFILE_PREFIX, metadata.getLabels())),
                List.copyOf(spec.getTaints()),
                RESOURCES.of(Advertised.among(status.getAllocatable(), status.getCapacity()).stream()
                        .filter(resource -> resource.resourceName().length() <= 80)
                        .limit(MAX_RESOURCES)
                        .toList()),
                CONDITION_TYPES.of(status.getConditions().stream()
                        .map(NodeCondition::getType)
                        .toList()),
                OUR_CONDITIONS.stream()
                        .flatMap(type -> condition.apply(type).stream())
                        .toList(),
                Instant.parse(metadata.getCreationTimestamp()));
    }

    public Optional<NodeCondition> condition(String type) {
        return conditions.stream()
                .filter(condition -> condition.getType().equals(type))
                .findFirst();
    }

    public boolean hasProfile(String label) {
        return profileLabels != null && profileLabels.containsKey(label);
    }

    public long allocatable(String resourceName) {
        return advertised.stream()
                .filter(resource -> resource.resourceName().equals(resourceName))
                .mapToLong(Advertised::count)
                .sum();
    }
}
