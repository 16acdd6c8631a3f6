package io.gpuinventory.api.inventory;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.gpuinventory.api.ApiObject;
import org.jspecify.annotations.Nullable;

@ApiObject
public record Summary(
        @JsonPropertyDescription("Ready, Degraded, Unknown, Unusable, Reserved or NoGpu.") @Nullable
        String state,

        @JsonPropertyDescription("nvidia, amd or mixed.") @Nullable
        String vendor,

        @JsonPropertyDescription("The product name, or mixed.") @Nullable
        String product,

        @JsonPropertyDescription("The architecture, or mixed.") @Nullable
        String arch,

        @JsonPropertyDescription("Usable GPUs out of the candidates, as in 7/8.") @Nullable
        String gpus,

        @JsonPropertyDescription("Memory of the smallest device that a pod can get, to the nearest unit.") @Nullable
        String memory,

        @JsonPropertyDescription("Whether the AMD GPUs can run ROCm: ready, not-ready or unknown.") @Nullable
        String rocm,

        @JsonPropertyDescription("The reason of the finding that matters most.") @Nullable
        String reason,

        @JsonPropertyDescription("The version of the candidates' driver, or of both vendors'.") @Nullable
        String driver,

        @JsonPropertyDescription(
                "Healthy where the healthy label is true; else the reason of a health warning, or Unhealthy.")
        @Nullable
        String health) {
    public Summary(
            @Nullable String state,
            @Nullable String vendor,
            @Nullable String product,
            @Nullable String arch,
            @Nullable String gpus,
            @Nullable String memory,
            @Nullable String rocm,
            @Nullable String reason) {
        this(state, vendor, product, arch, gpus, memory, rocm, reason, null, null);
    }
}
