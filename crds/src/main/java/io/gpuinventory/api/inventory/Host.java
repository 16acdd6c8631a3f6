package io.gpuinventory.api.inventory;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.gpuinventory.api.Api;
import io.gpuinventory.api.ApiObject;
import java.util.List;
import org.jspecify.annotations.Nullable;

@ApiObject
public record Host(
        @JsonPropertyDescription("Logical cores of the host, not of a container.") @Nullable
        Integer logicalCores,

        @JsonPropertyDescription("RAM of the host.") @Nullable
        Long memoryBytes,

        @JsonPropertyDescription("Those of avx2, avx512f, fma and neon that every core has.")
        List<String> simd,

        @JsonPropertyDescription("The boot in which this inventory was taken.") @Nullable
        String bootId) {

    public static final Host UNKNOWN = new Host(null, null, List.of(), null);

    public Host {
        simd = Api.orEmpty(simd);
    }
}
