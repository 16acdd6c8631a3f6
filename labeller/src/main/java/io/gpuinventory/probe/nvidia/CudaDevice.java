package io.gpuinventory.probe.nvidia;

import static io.gpuinventory.probe.nvidia.child.CudaAttribute.ASYNC_ENGINE_COUNT;
import static io.gpuinventory.probe.nvidia.child.CudaAttribute.CLOCK_RATE;
import static io.gpuinventory.probe.nvidia.child.CudaAttribute.COMPUTE_CAPABILITY_MAJOR;
import static io.gpuinventory.probe.nvidia.child.CudaAttribute.COMPUTE_CAPABILITY_MINOR;
import static io.gpuinventory.probe.nvidia.child.CudaAttribute.CONCURRENT_KERNELS;
import static io.gpuinventory.probe.nvidia.child.CudaAttribute.COOPERATIVE_LAUNCH;
import static io.gpuinventory.probe.nvidia.child.CudaAttribute.GLOBAL_MEMORY_BUS_WIDTH;
import static io.gpuinventory.probe.nvidia.child.CudaAttribute.INTEGRATED;
import static io.gpuinventory.probe.nvidia.child.CudaAttribute.L2_CACHE_SIZE;
import static io.gpuinventory.probe.nvidia.child.CudaAttribute.MAX_BLOCK_DIM_X;
import static io.gpuinventory.probe.nvidia.child.CudaAttribute.MAX_BLOCK_DIM_Y;
import static io.gpuinventory.probe.nvidia.child.CudaAttribute.MAX_BLOCK_DIM_Z;
import static io.gpuinventory.probe.nvidia.child.CudaAttribute.MAX_GRID_DIM_X;
import static io.gpuinventory.probe.nvidia.child.CudaAttribute.MAX_GRID_DIM_Y;
import static io.gpuinventory.probe.nvidia.child.CudaAttribute.MAX_GRID_DIM_Z;
import static io.gpuinventory.probe.nvidia.child.CudaAttribute.MAX_REGISTERS_PER_BLOCK;
import static io.gpuinventory.probe.nvidia.child.CudaAttribute.MAX_REGISTERS_PER_MULTIPROCESSOR;
import static io.gpuinventory.probe.nvidia.child.CudaAttribute.MAX_SHARED_MEMORY_PER_BLOCK;
import static io.gpuinventory.probe.nvidia.child.CudaAttribute.MAX_SHARED_MEMORY_PER_BLOCK_OPTIN;
import static io.gpuinventory.probe.nvidia.child.CudaAttribute.MAX_SHARED_MEMORY_PER_MULTIPROCESSOR;
import static io.gpuinventory.probe.nvidia.child.CudaAttribute.MAX_THREADS_PER_BLOCK;
import static io.gpuinventory.probe.nvidia.child.CudaAttribute.MAX_THREADS_PER_MULTIPROCESSOR;
import static io.gpuinventory.probe.nvidia.child.CudaAttribute.MEMORY_CLOCK_RATE;
import static io.gpuinventory.probe.nvidia.child.CudaAttribute.MULTIPROCESSOR_COUNT;
import static io.gpuinventory.probe.nvidia.child.CudaAttribute.WARP_SIZE;

import io.gpuinventory.api.arch.Sm;
import io.gpuinventory.api.inventory.Capabilities;
import io.gpuinventory.api.inventory.Gpu;
import io.gpuinventory.api.inventory.GpuMemory;
import io.gpuinventory.facts.DriverText;
import io.gpuinventory.facts.GpuDraft;
import io.gpuinventory.facts.PciAddress;
import io.gpuinventory.host.DriverReplies;
import io.gpuinventory.probe.nvidia.child.CudaAttribute;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What libcuda said of the device at one index. Under MIG that is one instance, at its parent's address. */
record CudaDevice(DriverReplies replies, String at) {

    static List<CudaDevice> all(DriverReplies replies) {
        return IntStream.iterate(
                        0, index -> replies.code("cuDeviceGet/" + index).isPresent(), index -> index + 1)
                .mapToObj(index -> new CudaDevice(replies, "/" + index))
                .toList();
    }

    Optional<PciAddress> address() {
        return replies.text("cuDeviceGetPCIBusId" + at).flatMap(PciAddress::parse);
    }

    Optional<String> uuid() {
        return replies.text("cuDeviceGetUuid" + at).flatMap(DriverText::uuid).map(uuid -> "GPU-" + uuid);
    }

    /** Adds what NVML did not give. */
    void describe(GpuDraft gpu, boolean withMemory) {
        Optional<String> name = replies.text("cuDeviceGetName" + at).flatMap(DriverText::clean);
        Optional<Sm> arch = value(COMPUTE_CAPABILITY_MAJOR)
                .flatMap(major -> value(COMPUTE_CAPABILITY_MINOR).flatMap(minor -> Sm.of(major, minor)));
        if (gpu.arch == null) {
            gpu.arch = arch.orElse(null);
        }
        if (gpu.product == null) {
            gpu.product = name.map(text -> text.replaceFirst(" MIG \\S+$", "")).orElse(null);
        }
        gpu.integrated = flag(INTEGRATED);
        if (Gpu.MIG.equals(gpu.partitioning)
                || name.filter(text -> text.contains(" MIG ")).isPresent()) {
            gpu.partitioning = Gpu.MIG;
            return;
        }
        if (gpu.uuid == null) {
            gpu.uuid = uuid().orElse(null);
        }
        boolean shared = Boolean.TRUE.equals(gpu.integrated);
        if (gpu.memory != null) {
            gpu.memory = new GpuMemory(gpu.memory.totalBytes(), gpu.memory.reservedBytes(), shared, null);
        } else if (withMemory) {
            gpu.memory = replies.number("cuDeviceTotalMem" + at)
                    .filter(total -> total > 0)
                    .map(total -> new GpuMemory(total, null, shared, null))
                    .orElse(null);
        }
        gpu.computeUnits = value(MULTIPROCESSOR_COUNT)
                .filter(count -> count > 0)
                .map(Long::intValue)
                .orElse(null);
        gpu.capabilities = capabilities(arch);
    }

    private Capabilities capabilities(Optional<Sm> arch) {
        return new Capabilities(
                figure(WARP_SIZE),
                figure(MAX_THREADS_PER_BLOCK),
                figure(MAX_THREADS_PER_MULTIPROCESSOR),
                all(MAX_BLOCK_DIM_X, MAX_BLOCK_DIM_Y, MAX_BLOCK_DIM_Z),
                all(MAX_GRID_DIM_X, MAX_GRID_DIM_Y, MAX_GRID_DIM_Z),
                figure(MAX_REGISTERS_PER_BLOCK),
                figure(MAX_REGISTERS_PER_MULTIPROCESSOR),
                figure(MAX_SHARED_MEMORY_PER_BLOCK),
                figure(MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
                figure(MAX_SHARED_MEMORY_PER_MULTIPROCESSOR),
                figure(L2_CACHE_SIZE),
                figure(CLOCK_RATE),
                figure(MEMORY_CLOCK_RATE),
                figure(GLOBAL_MEMORY_BUS_WIDTH),
                value(ASYNC_ENGINE_COUNT).orElse(null),
                flag(COOPERATIVE_LAUNCH),
                flag(CONCURRENT_KERNELS),
                // kHz to Hz, two transfers a clock, bits to bytes.
                product(1000 * 2 / 8, MEMORY_CLOCK_RATE, GLOBAL_MEMORY_BUS_WIDTH),
                arch.map(sm -> product(1000L * sm.schedulersPerSm(), MULTIPROCESSOR_COUNT, WARP_SIZE, CLOCK_RATE))
                        .orElse(null));
    }

    private @Nullable Long product(long factor, CudaAttribute... attributes) {
        List<Long> figures = all(attributes);
        BigInteger product =
                figures.stream().map(BigInteger::valueOf).reduce(BigInteger.valueOf(factor), BigInteger::multiply);
        return figures.isEmpty() || product.bitLength() > 62 ? null : product.longValue();
    }

    /** Empty unless all are known. */
    private List<Long> all(CudaAttribute... attributes) {
        List<Long> figures = Arrays.stream(attributes)
                .map(this::figure)
                .filter(Objects::nonNull)
                .toList();
        return figures.size() == attributes.length ? figures : List.of();
    }

    private @Nullable Long figure(CudaAttribute attribute) {
        return value(attribute).filter(figure -> figure > 0).orElse(null);
    }

    private @Nullable Boolean flag(CudaAttribute attribute) {
        return value(attribute).map(value -> value != 0).orElse(null);
    }

    private Optional<Long> value(CudaAttribute attribute) {
        return replies.number(attribute.call(at)).filter(value -> value <= Integer.MAX_VALUE);
    }
}
