package io.gpuinventory.api.inventory;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.gpuinventory.api.ApiObject;
import org.jspecify.annotations.Nullable;

@ApiObject
public record GpuMemory(
        @JsonPropertyDescription("All of it, reserved memory included.") @Nullable
        Long totalBytes,

        @JsonPropertyDescription("What the driver keeps for itself, rounded up to a MiB.") @Nullable
        Long reservedBytes,

        @JsonPropertyDescription("Whether this is the host's RAM.") @Nullable
        Boolean shared,

        @JsonPropertyDescription(
                "RAM that the firmware sets aside for an integrated GPU. Not to be added to the total.")
        @Nullable
        Long carveOutBytes) {}
