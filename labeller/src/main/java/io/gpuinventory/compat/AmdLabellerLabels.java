package io.gpuinventory.compat;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import io.gpuinventory.api.arch.Gfx;
import io.gpuinventory.api.arch.MemorySize;
import io.gpuinventory.api.inventory.AmdSoftware;
import io.gpuinventory.api.inventory.Gpu;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.compat.Compat.Answered;
import io.gpuinventory.facts.Details;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The labels of AMD's node labeller, with its keys and values. It counts iGPUs too, and KFD's figures by partition. */
final class AmdLabellerLabels {
    private static final String PREFIX = "amd.com/gpu.";
    private static final String MENDOCINO = "1506";

    private final Map<String, String> labels = new TreeMap<>();

    private AmdLabellerLabels() {}

    static Map<String, String> of(InventoryStatus status, List<Answered<Details.Amd>> devices) {
        var result = new AmdLabellerLabels();
        if (!devices.isEmpty()) {
            result.addCounted(devices);
            result.addUncounted(status, devices.stream().map(Answered::details).toList());
        }
        return result.labels;
    }

    private void addCounted(List<Answered<Details.Amd>> devices) {
        List<Gpu> gpus = devices.stream().map(Answered::gpu).toList();
        List<Details.AmdNode> nodes = devices.stream()
                .flatMap(device -> device.details().nodes().stream())
                .toList();
        tally("device-id", gpus, Gpu::deviceId);
        tally("product-name", gpus, AmdLabellerLabels::productName);
        tally("family", gpus, gpu -> gpu.gfx().map(gfx -> family(gfx, gpu)).orElse(null));
        tally(
                "vram",
                nodes,
                node -> node.memoryBytes() == null ? null : (node.memoryBytes() / MemorySize.MIB + 512) / 1024 + "G");
        tally("simd-count", nodes, Details.AmdNode::simds);
        tally("cu-count", nodes, Details.AmdNode::computeUnits);
    }

    private void addUncounted(InventoryStatus status, List<Details.Amd> devices) {
        Details.Amd first = devices.get(0);
        labels.put(
                PREFIX + "driver-version",
                Optional.ofNullable(status.amd())
                        .map(AmdSoftware::driverVersion)
                        .orElse(""));
        labels.put(PREFIX + "driver-src-version", requireNonNullElse(first.sourceVersion(), ""));
        labels.put(PREFIX + "compute-partitioning-supported", Boolean.toString(first.computeModes()));
        labels.put(PREFIX + "memory-partitioning-supported", Boolean.toString(first.memoryModes()));
        List<String> modes = devices.stream()
                .filter(device -> device.computeMode() != null && device.memoryMode() != null)
                .map(device -> (device.computeMode() + "_" + device.memoryMode()).toLowerCase(Locale.ROOT))
                .distinct()
                .toList();
        if (modes.size() == 1) {
            labels.put(PREFIX + "compute-memory-partition", modes.get(0));
        }
    }

    private <T> void tally(String kind, List<T> devices, Function<T, @Nullable Object> property) {
        Map<String, Long> counts = devices.stream()
                .map(property)
                .filter(Objects::nonNull)
                .collect(groupingBy(Object::toString, counting()));
        String key = PREFIX + kind;
        counts.forEach((value, count) -> {
            labels.put("beta." + key + "." + value, count.toString());
            if (counts.size() == 1) {
                labels.put(key, value);
                labels.put("beta." + key, value);
            } else {
                labels.put(key + "." + value, count.toString());
            }
        });
    }

    /** libdrm calls every card that it does not know AMD Radeon Graphics. */
    private static @Nullable String productName(Gpu gpu) {
        return gpu.product() == null
                ? null
                : gpu.product()
                        .replaceFirst("^AMD GPU gfx.*", "AMD Radeon Graphics")
                        .replaceAll("[ /]", "_")
                        .replaceAll("[()]", "");
    }

    /** The kernel's AMDGPU_FAMILY, which the labeller gets by an ioctl that would wake the card. */
    private static @Nullable String family(Gfx gfx, Gpu gpu) {
        return switch (gfx.major() + "." + gfx.minor()) {
            case "7.0" -> gfx.stepping() == 0 ? "KV" : "CI";
            case "8.0" -> gfx.integrated() ? "CZ" : "VI";
            case "9.0", "9.4", "9.5" -> gfx.integrated() ? "RV" : "AI";
            case "10.1" -> "NV";
            case "10.3" ->
                switch (gfx.stepping()) {
                    case 3 -> "VGH";
                    case 5 -> "YC";
                    case 6 -> MENDOCINO.equals(gpu.deviceId()) ? "GC_10_3_7" : "GC_10_3_6";
                    default -> "NV";
                };
            case "11.0" -> gfx.integrated() ? "GC_11_0_1" : "GC_11_0_0";
            case "11.5" -> "GC_11_5_0";
            case "12.0" -> "GC_12_0_0";
            default -> null;
        };
    }
}
