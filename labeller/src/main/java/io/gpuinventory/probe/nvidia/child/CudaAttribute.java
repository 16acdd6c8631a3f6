package io.gpuinventory.probe.nvidia.child;

/** The device attributes that we ask libcuda for, with their numbers in cuda.h. */
public enum CudaAttribute {
    MAX_THREADS_PER_BLOCK(1),
    MAX_BLOCK_DIM_X(2),
    MAX_BLOCK_DIM_Y(3),
    MAX_BLOCK_DIM_Z(4),
    MAX_GRID_DIM_X(5),
    MAX_GRID_DIM_Y(6),
    MAX_GRID_DIM_Z(7),
    MAX_SHARED_MEMORY_PER_BLOCK(8),
    WARP_SIZE(10),
    MAX_REGISTERS_PER_BLOCK(12),
    CLOCK_RATE(13),
    MULTIPROCESSOR_COUNT(16),
    INTEGRATED(18),
    CONCURRENT_KERNELS(31),
    MEMORY_CLOCK_RATE(36),
    GLOBAL_MEMORY_BUS_WIDTH(37),
    L2_CACHE_SIZE(38),
    MAX_THREADS_PER_MULTIPROCESSOR(39),
    ASYNC_ENGINE_COUNT(40),
    COMPUTE_CAPABILITY_MAJOR(75),
    COMPUTE_CAPABILITY_MINOR(76),
    MAX_SHARED_MEMORY_PER_MULTIPROCESSOR(81),
    MAX_REGISTERS_PER_MULTIPROCESSOR(82),
    COOPERATIVE_LAUNCH(95),
    MAX_SHARED_MEMORY_PER_BLOCK_OPTIN(97);

    private final int number;

    CudaAttribute(int number) {
        this.number = number;
    }

    public int number() {
        return number;
    }

    /** Its key among the replies, for the device at "/0". */
    public String call(String at) {
        return "cuDeviceGetAttribute" + at + "/" + number;
    }
}
