package io.gpuinventory.api.image;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.gpuinventory.api.ApiObject;
import org.jspecify.annotations.Nullable;

@ApiObject
public record GpuImageSpec(
        @JsonPropertyDescription("The image's full name, with its registry and its tag or digest.") @Nullable
        String reference,

        @JsonPropertyDescription("The namespace against whose limit it counts. Absent if a profile asked for it.")
        @Nullable
        String requestedBy) {}
