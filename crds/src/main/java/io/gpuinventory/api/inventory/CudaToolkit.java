package io.gpuinventory.api.inventory;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import io.gpuinventory.api.ApiObject;
import org.jspecify.annotations.Nullable;

@ApiObject
public record CudaToolkit(
        @JsonPropertyDescription("Its version, from the file name of libnvrtc.") @Nullable
        String version,

        @Required @JsonPropertyDescription("Where it is on the host.")
        String path,

        @JsonPropertyDescription("True for the newest toolkit whose major version the driver runs.")
        boolean selected) {}
