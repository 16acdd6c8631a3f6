package io.gpuinventory.controller.repair;

import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.repair.RepairPhase;
import io.gpuinventory.api.repair.RepairStatus;
import io.gpuinventory.api.repair.RepairedFault;
import io.gpuinventory.cluster.Metrics;
import java.util.Map;
import java.util.Objects;

/** What the operator tells Prometheus of its repairs. */
public final class RepairMetrics {
    private RepairMetrics() {}

    public static void report(Metrics metrics, Map<String, RepairStatus> repairs) {
        for (RepairPhase phase : RepairPhase.values()) {
            metrics.gauge(
                    "repairs",
                    "GpuRepairs in each phase.",
                    repairs.values().stream()
                            .filter(repair -> repair.parsedPhase() == phase)
                            .count(),
                    "phase",
                    phase.id());
        }
        repairs.forEach((node, repair) -> {
            if (!repair.parsedPhase().ended()) {
                metrics.gauge(
                        "repair_open",
                        "1 for each repair that has not ended.",
                        1,
                        "node",
                        node,
                        "phase",
                        repair.parsedPhase().id(),
                        "reason",
                        repair.faults().stream()
                                .map(RepairedFault::reason)
                                .filter(Objects::nonNull)
                                .findFirst()
                                .orElse(""),
                        "cards",
                        PlainText.firstFew(repair.faults().stream()
                                .map(fault -> fault.card() == null ? fault.gpuId() : fault.card())
                                .filter(Objects::nonNull)
                                .toList()),
                        "dry_run",
                        Boolean.toString(repair.onlyDryRun()));
            }
        });
    }
}
