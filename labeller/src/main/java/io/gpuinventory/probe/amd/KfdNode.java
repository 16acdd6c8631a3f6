package io.gpuinventory.probe.amd;

import io.gpuinventory.api.arch.Gfx;
import io.gpuinventory.api.inventory.Capabilities;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.facts.PciAddress;
import io.gpuinventory.host.HostFiles;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A GPU node of the KFD topology: a whole GPU or one partition. Ids are 0 where the kernel has none.
 *
 * @param location for a partition, the function bits hold its index
 * @param withCpu on old APUs one node is both
 */
record KfdNode(
        int number,
        @Nullable PciAddress location,
        @Nullable String deviceId,
        @Nullable Gfx arch,
        @Nullable Long simds,
        @Nullable Integer computeUnits,
        @Nullable Long memoryBytes,
        long renderMinor,
        long uniqueId,
        long hiveId,
        long dies,
        boolean withCpu,
        Capabilities capabilities) {

    private static final Set<Long> FRAME_BUFFER_HEAPS = Set.of(1L, 2L);
    private static final long MAX_MEMORY_BYTES = 1L << 50;

    /** Empty for a CPU node, and for the GPUs of other vendors' KFD forks. */
    static Optional<KfdNode> read(HostFiles files, String folder, int number) {
        return KfdProperties.read(files, folder + "/properties")
                .filter(node -> node.required("simd_count") != 0 && node.required("vendor_id") == Vendor.AMD.pciId())
                .map(node -> of(number, node, frameBuffers(files, folder)));
    }

    private static KfdNode of(int number, KfdProperties node, List<KfdProperties> banks) {
        long domain = node.bits("domain").orElse(0L);
        long memory = banks.stream()
                .mapToLong(bank -> bank.bits("size_in_bytes")
                        .filter(size -> size > 0 && size < MAX_MEMORY_BYTES)
                        .orElse(0L))
                .sum();
        return new KfdNode(
                number,
                node.bits("location_id")
                        .filter(id -> id != 0 || domain != 0)
                        .map(id -> PciAddress.ofLocation(domain, id))
                        .orElse(null),
                node.figure("device_id")
                        .map(id -> HexFormat.of().toHexDigits(id.shortValue()))
                        .orElse(null),
                node.bits("gfx_target_version").flatMap(Gfx::ofTargetVersion).orElse(null),
                node.figure("simd_count").orElse(null),
                node.figure("simd_count")
                        .flatMap(simds -> node.figure("simd_per_cu").map(each -> (int) (simds / each)))
                        .filter(units -> units > 0)
                        .orElse(null),
                memory > 0 ? memory : null,
                node.figure("drm_render_minor").orElse(0L),
                node.bits("unique_id").orElse(0L),
                node.bits("hive_id").orElse(0L),
                node.figure("num_xcc").orElse(1L),
                node.figure("cpu_cores_count").isPresent(),
                capabilities(node, banks.stream().findFirst()));
    }

    private static List<KfdProperties> frameBuffers(HostFiles files, String folder) {
        return files.names(folder + "/mem_banks", "").orElse(List.of()).stream()
                .flatMap(bank -> KfdProperties.read(files, folder + "/mem_banks/" + bank + "/properties").stream())
                .filter(bank -> FRAME_BUFFER_HEAPS.contains(bank.required("heap_type")))
                .toList();
    }

    private static Capabilities capabilities(KfdProperties node, Optional<KfdProperties> bank) {
        Optional<Long> wave = node.figure("wave_front_size");
        Optional<Long> threadsPerUnit = wave.flatMap(size -> node.figure("max_waves_per_simd")
                .flatMap(waves -> node.figure("simd_per_cu").map(simds -> size * waves * simds)));
        return new Capabilities(
                wave.orElse(null),
                null,
                threadsPerUnit.orElse(null),
                List.of(),
                List.of(),
                null,
                null,
                node.figure("lds_size_in_kb").map(kib -> kib * 1024).orElse(null),
                null,
                null,
                null,
                node.figure("max_engine_clk_fcompute").map(mhz -> mhz * 1000).orElse(null),
                bank.flatMap(memory -> memory.figure("mem_clk_max"))
                        .map(mhz -> mhz * 1000)
                        .orElse(null),
                bank.flatMap(memory -> memory.figure("width")).orElse(null),
                null,
                null,
                null,
                null,
                null);
    }
}
