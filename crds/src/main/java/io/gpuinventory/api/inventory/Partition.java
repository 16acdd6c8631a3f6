package io.gpuinventory.api.inventory;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import io.gpuinventory.api.ApiObject;
import org.jspecify.annotations.Nullable;

@ApiObject
public record Partition(
        @Required @JsonPropertyDescription("A MIG profile such as 1g.10gb, or AMD's mode such as cpx.")
        String profile,

        @Required @JsonPropertyDescription("How many partitions have this profile.")
        int count,

        @JsonPropertyDescription("Memory of the smallest of them.") @Nullable
        Long memoryBytes) {}
