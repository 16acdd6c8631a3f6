package io.gpuinventory.view;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.gpuinventory.api.inventory.Candidates;
import io.gpuinventory.api.inventory.Finding;
import io.gpuinventory.api.inventory.Gpu;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.api.inventory.Reason;
import java.util.Comparator;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A finding that has an action.
 *
 * @param since as the inventory gives it, which tells one fault from the next
 */
public record FaultView(
        String reason,
        String action,
        String message,
        @Nullable String since) {
    /** A card that must be replaced needs more than a reboot, so that comes first. */
    static Optional<FaultView> gravest(Stream<Finding> findings) {
        return findings.filter(
                        finding -> Finding.REBOOT.equals(finding.action()) || Finding.REPLACE.equals(finding.action()))
                .min(Comparator.comparing(finding -> !Finding.REPLACE.equals(finding.action())))
                .map(finding -> new FaultView(
                        InventoryLimits.reason(finding),
                        requireNonNull(finding.action()).intern(),
                        InventoryLimits.message(requireNonNullElse(finding.message(), "")),
                        InventoryLimits.word(finding.since())));
    }

    /** Of the node's candidates, or of a node that has lost them all. An integrated GPU that could not be used anyway is no reason to repair its node. */
    static Optional<FaultView> ofNode(InventoryStatus status, Candidates candidates) {
        Set<String> counted = candidates.all().stream()
                .filter(gpu -> !gpu.knownIntegrated()
                        || status.findingsOf(gpu).stream()
                                .noneMatch(finding -> finding.hasReason(Reason.ARCH_UNSUPPORTED)
                                        || finding.hasReason(Reason.ROCM_RUNTIME_MISSING)))
                .map(Gpu::id)
                .collect(toSet());
        return gravest(status.findings().stream()
                .filter(finding -> finding.gpuIds().isEmpty()
                        ? status.gpus().isEmpty()
                        : finding.gpuIds().stream().anyMatch(counted::contains)));
    }
}
