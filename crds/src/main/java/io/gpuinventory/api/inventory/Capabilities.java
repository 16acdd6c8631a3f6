package io.gpuinventory.api.inventory;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.gpuinventory.api.Api;
import io.gpuinventory.api.ApiObject;
import java.util.List;
import org.jspecify.annotations.Nullable;

@ApiObject
public record Capabilities(
        @JsonPropertyDescription("Threads in a warp or wavefront.") @Nullable
        Long warpSize,

        @JsonPropertyDescription("Most threads in a block.") @Nullable
        Long maxThreadsPerBlock,

        @JsonPropertyDescription("Most threads resident on one SM or CU.") @Nullable
        Long maxThreadsPerUnit,

        @JsonPropertyDescription("Largest block, in x, y and z.")
        List<Long> maxBlockDim,

        @JsonPropertyDescription("Largest grid, in x, y and z.")
        List<Long> maxGridDim,

        @JsonPropertyDescription("32-bit registers that a block may use.") @Nullable
        Long registersPerBlock,

        @JsonPropertyDescription("32-bit registers of one SM.") @Nullable
        Long registersPerUnit,

        @JsonPropertyDescription("Shared memory (LDS) that a block gets by default.") @Nullable
        Long sharedMemoryPerBlockBytes,

        @JsonPropertyDescription("Shared memory that a block may ask for.") @Nullable
        Long sharedMemoryPerBlockOptInBytes,

        @JsonPropertyDescription("Shared memory of one SM.") @Nullable
        Long sharedMemoryPerUnitBytes,

        @JsonPropertyDescription("Size of the L2 cache.") @Nullable
        Long l2CacheBytes,

        @JsonPropertyDescription("Peak core clock.") @Nullable
        Long coreClockKhz,

        @JsonPropertyDescription("Peak memory clock.") @Nullable
        Long memoryClockKhz,

        @JsonPropertyDescription("Width of the memory bus.") @Nullable
        Long memoryBusBits,

        @JsonPropertyDescription("Engines that copy while kernels run.") @Nullable
        Long copyEngines,

        @JsonPropertyDescription("Whether cooperative kernels can be launched.") @Nullable
        Boolean cooperativeLaunch,

        @JsonPropertyDescription("Whether several kernels can run at once.") @Nullable
        Boolean concurrentKernels,

        @JsonPropertyDescription("Peak memory bandwidth: two transfers a clock across the bus.") @Nullable
        Long memoryBytesPerSecond,

        @JsonPropertyDescription("Peak issue rate, not FLOPS: SMs x schedulers x warp size x clock.") @Nullable
        Long peakOpsPerSecond) {

    public Capabilities {
        maxBlockDim = Api.orEmpty(maxBlockDim);
        maxGridDim = Api.orEmpty(maxGridDim);
    }
}
