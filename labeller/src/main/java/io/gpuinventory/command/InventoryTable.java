package io.gpuinventory.command;

import static java.util.stream.Collectors.joining;

import io.gpuinventory.api.inventory.Gpu;
import io.gpuinventory.api.inventory.GpuMemory;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.facts.Facts;
import io.gpuinventory.facts.ObservedGpu;
import io.gpuinventory.terminal.InventoryReport;
import io.gpuinventory.terminal.Screen;
import io.gpuinventory.terminal.Screen.Tone;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An inventory, for people. */
record InventoryTable(Screen screen, InventoryStatus status, Facts facts) {

    void print(String nodeName) {
        var report = new InventoryReport(screen, status);
        report.printHeadline(nodeName);
        if (!status.gpus().isEmpty()) {
            screen.line();
            screen.table(
                    "GPU PRODUCT ARCH UNITS MEMORY FREE PARTITIONS LINK USABLE",
                    status.gpus().stream().map(gpu -> row(gpu, report)).toList());
        }
        report.printRdma();
        report.printSoftware(
                !status.gpus().isEmpty() && facts.log().denied()
                        ? Map.of("Log", "not seen: reading the kernel log needs root")
                        : Map.of());
        status.findings().forEach(finding -> report.print(finding, null));
        facts.vendors().stream().flatMap(vendor -> vendor.gpus().stream()).forEach(this::printSuspicions);
    }

    /** One look cannot tell whether these last. */
    private void printSuspicions(ObservedGpu gpu) {
        if (!gpu.vitals().suspicions().isEmpty()) {
            screen.line();
            screen.line(
                    Tone.NOTE.of("Seen once"),
                    "on " + InventoryReport.shortId(gpu.description().id()));
            screen.paragraph(String.join(" ", gpu.vitals().suspicions()) + " The labeller warns if this continues.");
        }
    }

    private List<@Nullable Object> row(Gpu gpu, InventoryReport report) {
        GpuMemory memory = gpu.memory();
        return Screen.row(
                InventoryReport.shortId(gpu.id()),
                InventoryReport.product(gpu),
                gpu.arch(),
                gpu.computeUnits(),
                memory == null || memory.totalBytes() == null
                        ? null
                        : InventoryReport.gib(memory.totalBytes())
                                + (Boolean.TRUE.equals(memory.shared()) ? " shared" : ""),
                Optional.ofNullable(facts.freeBytes().get(gpu.id()))
                        .map(InventoryReport::gib)
                        .orElse(null),
                gpu.partitions().isEmpty()
                        ? (gpu.partitioned() ? gpu.partitioning() : null)
                        : gpu.partitions().stream()
                                .map(partition -> partition.count() + " x " + partition.profile())
                                .collect(joining(", ")),
                gpu.interconnectType(),
                report.usable(gpu));
    }
}
