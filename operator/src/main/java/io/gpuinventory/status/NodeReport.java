package io.gpuinventory.status;

import io.gpuinventory.api.Api;
import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.terminal.Ages;
import io.gpuinventory.terminal.InventoryReport;
import io.gpuinventory.terminal.Screen;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** One node: each GPU with its identity, the findings, the history, and the pods that hold devices. */
public record NodeReport(String node, InventoryStatus inventory, List<Holding> pods, List<String> notSeen) {
    public void print(Screen screen, Instant now) {
        var report = new InventoryReport(screen, inventory);
        report.printHeadline(node);
        if (!inventory.gpus().isEmpty()) {
            screen.line();
            screen.table(
                    "GPU PRODUCT ARCH SLOT SERIAL UUID USABLE",
                    inventory.gpus().stream()
                            .map(gpu -> Screen.row(
                                    InventoryReport.shortId(gpu.id()),
                                    InventoryReport.product(gpu),
                                    gpu.arch(),
                                    gpu.slot(),
                                    gpu.serial(),
                                    gpu.uuid(),
                                    report.usable(gpu)))
                            .toList());
        }
        report.printSoftware(Map.of());
        inventory.findings().forEach(finding -> report.print(finding, now));
        if (!inventory.history().isEmpty()) {
            screen.heading("History");
            screen.table(
                    "TIME AGO CHANGE REASON GPUS",
                    inventory.history().stream()
                            .map(entry -> Screen.row(
                                    entry.time(),
                                    Api.time(entry.time())
                                            .map(time -> Ages.of(time, now))
                                            .orElse(null),
                                    entry.change(),
                                    entry.reason(),
                                    gpus(entry.gpuIds())))
                            .toList());
        }
        if (!pods.isEmpty()) {
            screen.heading("Pods that hold devices");
            screen.table(
                    "POD HOLDS",
                    pods.stream()
                            .map(pod -> Screen.row(pod.namespace() + "/" + pod.pod(), pod.describe()))
                            .toList());
        }
        NotSeen.print(screen, notSeen);
    }

    static String gpus(List<String> ids) {
        return ids.isEmpty()
                ? "the host"
                : PlainText.line(
                        PlainText.firstFew(
                                ids.stream().map(InventoryReport::shortId).toList()),
                        100);
    }
}
