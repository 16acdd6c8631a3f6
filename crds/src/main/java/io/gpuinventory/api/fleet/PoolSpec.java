package io.gpuinventory.api.fleet;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.gpuinventory.api.ApiObject;
import io.gpuinventory.api.labels.LabelKeys;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

@ApiObject
public record PoolSpec(
        @JsonPropertyDescription("The nodes' vendor label.") @Nullable
        String vendor,

        @JsonPropertyDescription("The nodes' product label.") @Nullable
        String product,

        @JsonPropertyDescription("The nodes' arch label.") @Nullable
        String arch,

        @JsonPropertyDescription("The nodes' memory-tier label.") @Nullable
        String memoryTier,

        @JsonPropertyDescription("The nodes' partitioning label.") @Nullable
        String partitioning,

        @JsonPropertyDescription("The nodes' oversubscribed label.") @Nullable
        Boolean oversubscribed) {

    public static PoolSpec ofLabels(Map<String, String> labels) {
        return new PoolSpec(
                labels.get(LabelKeys.VENDOR),
                labels.get(LabelKeys.PRODUCT),
                labels.get(LabelKeys.ARCH),
                labels.get(LabelKeys.MEMORY_TIER),
                labels.get(LabelKeys.PARTITIONING),
                Optional.ofNullable(labels.get(LabelKeys.OVERSUBSCRIBED))
                        .map(Boolean::valueOf)
                        .orElse(null));
    }

    /** The labels that make a node a member. An empty value: the node lacks that label. */
    public SortedMap<String, String> labels() {
        return new TreeMap<>(Map.of(
                LabelKeys.VENDOR,
                Objects.toString(vendor, ""),
                LabelKeys.PRODUCT,
                Objects.toString(product, ""),
                LabelKeys.ARCH,
                Objects.toString(arch, ""),
                LabelKeys.MEMORY_TIER,
                Objects.toString(memoryTier, ""),
                LabelKeys.PARTITIONING,
                Objects.toString(partitioning, ""),
                LabelKeys.OVERSUBSCRIBED,
                Objects.toString(oversubscribed, "")));
    }
}
