package io.gpuinventory.api.fleet;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.gpuinventory.api.Api;
import io.gpuinventory.api.ApiObject;
import io.gpuinventory.api.Condition;
import java.util.List;
import org.jspecify.annotations.Nullable;

@ApiObject
public record PoolStatus(
        @JsonPropertyDescription("Nodes in the pool.") int nodeCount,

        @JsonPropertyDescription("Those that are Ready, not cordoned, and have a current inventory.")
        int availableNodeCount,

        @JsonPropertyDescription("Physical GPUs that the pool's nodes offer, usable or not.")
        int gpuCount,

        @JsonPropertyDescription("Those that are usable.") int usableGpuCount,

        @JsonPropertyDescription(
                "Devices that are offered, usable and not held, on available nodes. Absent where nothing is advertised.")
        @Nullable
        Long freeDevices,

        @JsonPropertyDescription("The most that one pod could get now.") @Nullable
        Long largestFreeOnOneNode,

        @JsonPropertyDescription("How to get a pod here, for each resource that the usable nodes advertise.")
        List<Hint> hints,

        @JsonPropertyDescription("Ready: a node is available and usable.")
        List<Condition> conditions,

        @JsonPropertyDescription(
                "The devices that would be free if no pod held any. Absent where nothing is advertised.")
        @Nullable
        Long totalDevices) {
    public PoolStatus {
        hints = Api.orEmpty(hints);
        conditions = Api.orEmpty(conditions);
    }

    public PoolStatus(
            int nodeCount,
            int availableNodeCount,
            int gpuCount,
            int usableGpuCount,
            @Nullable Long freeDevices,
            @Nullable Long largestFreeOnOneNode,
            List<Hint> hints,
            List<Condition> conditions) {
        this(
                nodeCount,
                availableNodeCount,
                gpuCount,
                usableGpuCount,
                freeDevices,
                largestFreeOnOneNode,
                hints,
                conditions,
                null);
    }
}
