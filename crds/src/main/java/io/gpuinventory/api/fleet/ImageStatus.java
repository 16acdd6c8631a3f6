package io.gpuinventory.api.fleet;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.gpuinventory.api.Api;
import io.gpuinventory.api.ApiObject;
import java.util.List;
import org.jspecify.annotations.Nullable;

@ApiObject
public record ImageStatus(
        @JsonPropertyDescription("The image, as the spec named it.") @Nullable
        String reference,

        @JsonPropertyDescription("The generation of the profile for which it was read.") @Nullable
        Long observedGeneration,

        @JsonPropertyDescription("What the name resolved to.") @Nullable
        String digest,

        @JsonPropertyDescription(
                "HasCode; NoGpuCode, which restricts nothing; or Unknown, where it may run on more GPUs than builtFor says.")
        @Nullable
        String verdict,

        @JsonPropertyDescription("The targets of the files that decide.")
        List<String> builtFor,

        @JsonPropertyDescription("The CUDA that they were built with.") @Nullable
        String cudaVersion,

        @JsonPropertyDescription("Which files decide, or why none does.") @Nullable
        String message) {
    public ImageStatus {
        builtFor = Api.orEmpty(builtFor);
    }
}
