package io.gpuinventory.api.repair;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.gpuinventory.api.ApiObject;
import org.jspecify.annotations.Nullable;

@ApiObject
public record RebootRequest(
        @JsonPropertyDescription("The boot that was to end.") @Nullable
        String bootId,

        @JsonPropertyDescription("When it was asked for.") @Nullable
        String askedAt,

        @JsonPropertyDescription("The Job that asked the host, once there has been one.") @Nullable
        String job,

        @JsonPropertyDescription("True if that Job has failed.") @Nullable
        Boolean failed) {}
