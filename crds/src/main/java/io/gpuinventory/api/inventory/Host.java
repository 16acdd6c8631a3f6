package io.gpuinventory.api.inventory;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.gpuinventory.api.Api;
import io.gpuinventory.api.ApiObject;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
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
        String bootId,

        @JsonPropertyDescription("When that boot began. Absent if that is not known.") @Nullable
        String bootedAt) {

    public static final Host UNKNOWN = new Host(null, null, List.of(), null);

    public Host {
        simd = Api.orEmpty(simd);
    }

    public Host(
            @Nullable Integer logicalCores, @Nullable Long memoryBytes, List<String> simd, @Nullable String bootId) {
        this(logicalCores, memoryBytes, simd, bootId, null);
    }

    /** Empty where bootedAt is absent, or no time. */
    public Optional<Instant> booted() {
        return Api.time(bootedAt);
    }
}
