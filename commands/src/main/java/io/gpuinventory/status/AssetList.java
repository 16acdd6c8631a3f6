package io.gpuinventory.status;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.gpuinventory.api.arch.MemorySize;
import io.gpuinventory.api.inventory.Finding;
import io.gpuinventory.api.inventory.GpuInventory;
import io.gpuinventory.api.inventory.GpuMemory;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.api.inventory.Verdict;
import io.gpuinventory.terminal.Csv;
import io.gpuinventory.terminal.Screen;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Every card of the fleet, for status --gpus. */
public record AssetList(List<CardRow> gpus) {
    private static final List<String> COLUMNS = List.of(
            "node",
            "pciAddress",
            "slot",
            "vendor",
            "product",
            "arch",
            "memoryMib",
            "serial",
            "uuid",
            "vbios",
            "driver",
            "usable",
            "reason");

    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record CardRow(
            String node,
            @Nullable String pciAddress,
            @Nullable String slot,
            String vendor,
            @Nullable String product,
            @Nullable String arch,
            @Nullable Long memoryMib,
            @Nullable String serial,
            @Nullable String uuid,
            @Nullable String vbios,
            @Nullable String driver,
            String usable,
            @Nullable String reason) {}

    public static Stream<CardRow> rowsOf(GpuInventory inventory) {
        return Stream.ofNullable(inventory.getStatus())
                .flatMap(status -> status.gpus().stream()
                        .map(gpu -> new CardRow(
                                inventory.getMetadata().getName(),
                                gpu.pciAddress(),
                                gpu.slot(),
                                gpu.vendor(),
                                gpu.product(),
                                gpu.arch(),
                                Optional.ofNullable(gpu.memory())
                                        .map(GpuMemory::totalBytes)
                                        .map(bytes -> bytes / MemorySize.MIB)
                                        .orElse(null),
                                gpu.serial(),
                                gpu.uuid(),
                                gpu.vbios(),
                                Vendor.of(gpu.vendor())
                                        .flatMap(status::driverVersion)
                                        .orElse(null),
                                gpu.usable(),
                                gpu.verdict() == Verdict.TRUE
                                        ? null
                                        : status.cause(gpu).map(Finding::reason).orElse(null))));
    }

    public void print(Screen screen) {
        screen.table(
                "NODE ADDRESS PRODUCT ARCH MIB CARD DRIVER USABLE",
                gpus.stream()
                        .map(gpu -> Screen.row(
                                gpu.node(),
                                gpu.pciAddress(),
                                gpu.product(),
                                gpu.arch(),
                                gpu.memoryMib(),
                                gpu.serial() != null ? gpu.serial() : gpu.uuid(),
                                gpu.driver(),
                                gpu.reason() == null
                                        ? gpu.usable()
                                        : Screen.Tone.BAD.of(gpu.usable() + ": " + gpu.reason())))
                        .toList());
    }

    public String csv() {
        return Csv.of(
                COLUMNS,
                gpus.stream()
                        .map(gpu -> Screen.row(
                                gpu.node(),
                                gpu.pciAddress(),
                                gpu.slot(),
                                gpu.vendor(),
                                gpu.product(),
                                gpu.arch(),
                                gpu.memoryMib(),
                                gpu.serial(),
                                gpu.uuid(),
                                gpu.vbios(),
                                gpu.driver(),
                                gpu.usable(),
                                gpu.reason()))
                        .toList());
    }
}
