package io.gpuinventory.api.inventory;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.gpuinventory.api.ApiObject;
import org.jspecify.annotations.Nullable;

@ApiObject
public record HostRocm(
        @JsonPropertyDescription("Its release. Distribution packages do not record one.") @Nullable
        String version,

        @JsonPropertyDescription("The folder that holds libhsa-runtime64.") @Nullable
        String libraryDir) {}
