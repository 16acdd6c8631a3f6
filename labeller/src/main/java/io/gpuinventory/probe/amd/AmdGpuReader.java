package io.gpuinventory.probe.amd;

import static java.util.stream.Collectors.joining;

import io.gpuinventory.api.arch.Gfx;
import io.gpuinventory.api.inventory.Gpu;
import io.gpuinventory.api.inventory.GpuMemory;
import io.gpuinventory.api.inventory.Partition;
import io.gpuinventory.facts.Details;
import io.gpuinventory.facts.GpuDraft;
import io.gpuinventory.hardware.AmdModels;
import io.gpuinventory.probe.Attributes;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Describes one physical GPU from its KFD nodes and its amdgpu files, whichever of them there are. */
final class AmdGpuReader {
    private static final Map<Integer, String> MODE_BY_COUNT = Map.of(1, "spx", 2, "dpx", 3, "tpx", 4, "qpx");

    private final Attributes read;
    private final GpuDraft gpu;
    private final Optional<String> folder;
    private final List<KfdNode> nodes;

    AmdGpuReader(Attributes read, GpuDraft gpu, Optional<String> folder, List<KfdNode> nodes) {
        this.read = read;
        this.gpu = gpu;
        this.folder = folder;
        this.nodes = nodes;
    }

    void describe() {
        Optional<KfdNode> first = nodes.stream().findFirst();
        if (gpu.deviceId == null) {
            gpu.deviceId = first.map(KfdNode::deviceId).orElse(null);
        }
        gpu.computeUnits = sum(node -> node.computeUnits() == null ? null : Long.valueOf(node.computeUnits()))
                .map(Long::intValue)
                .orElse(null);
        gpu.capabilities = first.map(KfdNode::capabilities).orElse(null);
        gpu.uuid = uuid().orElse(null);
        gpu.serial =
                line("serial_number").filter(serial -> !serial.matches("0+")).orElse(null);
        gpu.vbios = line("vbios_version").orElse(null);

        Optional<AmdModels.Model> model = AmdModels.find(gpu.deviceId, gpu.computeUnits);
        Optional<Gfx> arch =
                first.map(KfdNode::arch).or(this::discoveredArch).or(() -> model.map(AmdModels.Model::arch));
        gpu.arch = arch.orElse(null);
        // After a failed read the last known name stands: the table's may be another, and the label would flip.
        gpu.product = line("product_name")
                .or(() -> model.map(AmdModels.Model::name)
                        .or(() -> arch.map(gfx -> "AMD GPU " + gfx))
                        .filter(name -> !read.failed(folder.orElse("") + "/product_name")))
                .orElse(null);

        Optional<Long> vram = size("mem_info_vram_total");
        boolean saidToBeApu = model.filter(AmdModels.Model::integrated).isPresent()
                || first.filter(KfdNode::withCpu).isPresent();
        gpu.integrated = saidToBeApu
                ? Boolean.TRUE
                : arch.filter(Gfx::known)
                        .map(Gfx::integrated)
                        .or(() -> largerThanItsVram(vram))
                        .orElse(null);
        describePartitions();
        describeMemory(vram);
        gpu.details = nodes.isEmpty() ? null : details();
    }

    /** The XGMI hive, which links GPUs only if another one is in it too. */
    Optional<String> hive() {
        return nodes.isEmpty()
                ? line("xgmi_hive_info/xgmi_hive_id").filter(id -> id.matches("[1-9][0-9]{0,19}"))
                : Optional.of(nodes.get(0).hiveId()).filter(id -> id != 0).map(Long::toUnsignedString);
    }

    private Details details() {
        Predicate<String> has =
                file -> folder.flatMap(path -> read.info(path + "/" + file)).isPresent();
        return new Details.Amd(
                nodes.stream()
                        .map(node -> new Details.AmdNode(node.simds(), node.computeUnits(), node.memoryBytes()))
                        .toList(),
                line("current_compute_partition").orElse(null),
                line("current_memory_partition").orElse(null),
                has.test("available_compute_partition"),
                has.test("available_memory_partition"),
                read.line("/sys/module/amdgpu/srcversion").orElse(null));
    }

    private Optional<Gfx> discoveredArch() {
        return AmdModels.targetOfCore(Stream.of("major", "minor", "revision")
                .map(part -> line("ip_discovery/die/0/11/0/" + part).orElse(""))
                .collect(joining(".")));
    }

    /** KFD has no APU flag, but only an APU's node has more memory than the device itself. */
    private Optional<Boolean> largerThanItsVram(Optional<Long> vram) {
        return nodes.size() == 1
                ? sum(KfdNode::memoryBytes).flatMap(bank -> vram.map(own -> bank > own))
                : Optional.empty();
    }

    private void describePartitions() {
        // In CPX each die is a partition, and a GPU with four dies then has as many as QPX would make.
        Optional<String> counted = nodes.stream()
                .findFirst()
                .map(first -> nodes.size() > 1 && first.dies() == 1
                        ? "cpx"
                        : MODE_BY_COUNT.getOrDefault(nodes.size(), "cpx"));
        line("current_compute_partition")
                .map(mode -> mode.toLowerCase(Locale.ROOT))
                .filter(mode -> mode.matches("[a-z]px"))
                .or(() -> counted)
                .ifPresent(mode -> {
                    gpu.partitioning = mode.equals("spx") ? Gpu.WHOLE : mode;
                    if (!mode.equals("spx") && !nodes.isEmpty()) {
                        gpu.partitions = List.of(new Partition(
                                mode,
                                nodes.size(),
                                each(KfdNode::memoryBytes).map(Collections::min).orElse(null)));
                    }
                });
    }

    private void describeMemory(Optional<Long> vram) {
        Optional<Long> banks = sum(KfdNode::memoryBytes);
        if (Boolean.TRUE.equals(gpu.integrated)) {
            if (banks.isPresent() || vram.isPresent()) {
                gpu.memory = new GpuMemory(banks.orElse(null), null, true, vram.orElse(null));
            }
            return;
        }
        // Partitions may each report the whole pool, so their sum is second best.
        gpu.memory = vram.or(() -> banks)
                .map(total -> new GpuMemory(total, null, gpu.integrated, null))
                .orElse(null);
        gpu.freeBytes = vram.flatMap(total -> number("mem_info_vram_used").map(used -> total - used))
                .filter(free -> free >= 0)
                .orElse(null);
    }

    /** As rocminfo prints it. Newer kernels give each partition its own, and then only the card's file has the GPU's. */
    private Optional<String> uuid() {
        return each(KfdNode::uniqueId)
                .filter(ids -> Set.copyOf(ids).size() == 1)
                .map(ids -> ids.get(0))
                .filter(id -> id != 0)
                .or(() -> line("unique_id")
                        .filter(id -> !nodes.isEmpty() && id.matches("[0-9a-f]{1,16}") && !id.matches("0+"))
                        .map(HexFormat::fromHexDigitsToLong))
                .map(id -> "GPU-" + HexFormat.of().toHexDigits(id));
    }

    private Optional<Long> sum(Function<KfdNode, @Nullable Long> figure) {
        return each(figure)
                .map(values -> values.stream().mapToLong(Long::longValue).sum());
    }

    /** Empty unless every node has the figure. */
    private Optional<List<Long>> each(Function<KfdNode, @Nullable Long> figure) {
        return Optional.of(nodes.stream().map(figure).filter(Objects::nonNull).toList())
                .filter(values -> !values.isEmpty() && values.size() == nodes.size());
    }

    private Optional<String> line(String file) {
        return folder.flatMap(path -> read.line(path + "/" + file));
    }

    private Optional<Long> number(String file) {
        return folder.flatMap(path -> read.number(path + "/" + file));
    }

    private Optional<Long> size(String file) {
        return number(file).filter(bytes -> bytes > 0);
    }
}
