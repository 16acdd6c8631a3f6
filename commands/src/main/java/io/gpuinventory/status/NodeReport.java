package io.gpuinventory.status;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.gpuinventory.api.Api;
import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.fleet.FleetStatus;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.terminal.Ages;
import io.gpuinventory.terminal.InventoryReport;
import io.gpuinventory.terminal.Screen;
import io.gpuinventory.terminal.Screen.Tone;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One node: each GPU with its identity, the findings, the history, and the pods that hold devices.
 *
 * @param oddOneOut how it differs from its peers, if it does
 * @param failedGpus the ids of those that each pod holds, by namespace/name
 */
public record NodeReport(
        String node,
        InventoryStatus inventory,
        List<PodDevices> pods,
        Map<String, List<String>> failedGpus,
        List<String> notSeen,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable RepairRow repair,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String oddOneOut) {
    private static final int MAX_MESSAGE = 1000;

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
        report.printRdma();
        report.printSoftware(Map.of());
        inventory.findings().forEach(finding -> report.print(finding, now));
        if (oddOneOut != null) {
            screen.heading(FleetStatus.ODD_ONE_OUT);
            screen.paragraph(oddOneOut);
        }
        if (repair != null) {
            screen.heading("Repair");
            screen.line(repair.cells(now, MAX_MESSAGE).subList(1, 3).toArray());
            screen.paragraph(PlainText.line(requireNonNullElse(repair.message(), ""), MAX_MESSAGE));
            if (!repair.blockedBy().isEmpty()) {
                screen.paragraph("Still on the node: " + String.join(", ", repair.blockedBy()));
            }
        }
        if (!inventory.history().isEmpty()) {
            screen.heading("History");
            screen.table(
                    "TIME AGO CHANGE REASON GPUS CARDS",
                    inventory.history().stream()
                            .map(entry -> Screen.row(
                                    entry.time(),
                                    Api.time(entry.time())
                                            .map(time -> Ages.of(time, now))
                                            .orElse(null),
                                    entry.change(),
                                    Objects.equals(entry.change(), entry.reason()) ? entry.message() : entry.reason(),
                                    gpus(entry.gpuIds()),
                                    entry.cards().isEmpty() ? null : PlainText.firstFew(entry.cards())))
                            .toList());
        }
        if (!failedGpus.isEmpty()) {
            screen.heading("Pods that hold a failed GPU");
            screen.table(
                    "POD GPU",
                    failedGpus.entrySet().stream()
                            .map(pod -> Screen.row(pod.getKey(), Tone.BAD.of(gpus(pod.getValue()))))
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
