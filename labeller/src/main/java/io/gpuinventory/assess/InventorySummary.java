package io.gpuinventory.assess;

import static java.util.stream.Collectors.joining;

import io.gpuinventory.api.Condition;
import io.gpuinventory.api.arch.MemorySize;
import io.gpuinventory.api.inventory.Candidates;
import io.gpuinventory.api.inventory.Finding;
import io.gpuinventory.api.inventory.Gpu;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.api.inventory.NodeState;
import io.gpuinventory.api.inventory.Summary;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.api.inventory.Verdict;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The summary and the Ready condition, which both follow from the rest of an inventory. */
final class InventorySummary {
    private InventorySummary() {}

    static InventoryStatus addTo(InventoryStatus status, Condition.Stamp stamp) {
        NodeState state = NodeState.of(status);
        Candidates candidates = Candidates.of(status);
        Candidates shown = candidates.isEmpty() ? new Candidates(status.gpus()) : candidates;
        Optional<Finding> headline = shown.cause(status)
                .or(() -> candidates.all().stream()
                        .flatMap(gpu -> status.cause(gpu).stream())
                        .findFirst())
                .or(() -> status.findings().stream().filter(Finding::troubling).findFirst());
        var summary = new Summary(
                state.id(),
                shown.common(Gpu::vendor).orElse(null),
                shown.common(Gpu::product).orElse(null),
                shown.common(Gpu::arch).orElse(null),
                candidates.usableCount() + "/" + candidates.all().size(),
                shown.least(Gpu::deviceMemoryBytes).map(MemorySize::rounded).orElse(null),
                rocm(Candidates.of(status, Vendor.AMD)),
                headline.map(Finding::reason).orElse(null),
                driver(status, shown),
                health(status, state));
        Optional<Finding> cause = headline.filter(finding -> state.verdict() != Verdict.TRUE);
        String counted = state == NodeState.NO_GPU ? "The node has no NVIDIA or AMD GPU." : candidates.tally();
        return status.withOutcome(
                summary,
                stamp.ready(
                        state.verdict().status(),
                        cause.map(Finding::reason).orElse(state.id()),
                        cause.map(Finding::message).orElse(counted)));
    }

    private static @Nullable String driver(InventoryStatus status, Candidates shown) {
        String versions = Arrays.stream(Vendor.values())
                .filter(vendor -> shown.all().stream().anyMatch(gpu -> gpu.madeBy(vendor)))
                .flatMap(vendor -> status.driverVersion(vendor).stream())
                .collect(joining(", "));
        return versions.isEmpty() ? null : versions;
    }

    private static @Nullable String health(InventoryStatus status, NodeState state) {
        return status.gpus().isEmpty()
                ? null
                : status.findings().stream()
                        .filter(Finding::warnsOfHealth)
                        .findFirst()
                        .map(Finding::reason)
                        .orElse(state == NodeState.READY ? "Healthy" : "Unhealthy");
    }

    private static @Nullable String rocm(Candidates amd) {
        if (amd.isEmpty()) {
            return null;
        }
        return switch (amd.verdict()) {
            case TRUE -> "ready";
            case FALSE -> "not-ready";
            case UNKNOWN -> "unknown";
        };
    }
}
