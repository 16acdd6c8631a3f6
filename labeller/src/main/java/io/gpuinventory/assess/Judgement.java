package io.gpuinventory.assess;

import io.gpuinventory.api.inventory.Finding;
import io.gpuinventory.api.inventory.Gpu;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.api.inventory.Verdict;
import io.gpuinventory.facts.GpuDraft;
import io.gpuinventory.facts.ObservedGpu;
import io.gpuinventory.facts.Symptom;
import io.gpuinventory.facts.VendorFacts;
import java.util.List;
import java.util.Optional;

/**
 * The verdict on one GPU.
 *
 * @param kept findings of the previous inventory that stand, because this probe could not tell
 */
record Judgement(ObservedGpu observed, Gpu gpu, List<Symptom> symptoms, List<Finding> kept) {
    static final int FAILURES_UNTIL_UNKNOWN = 3;

    static Judgement of(VendorFacts facts, ObservedGpu observed, List<Symptom> symptoms, Recall recall) {
        GpuDraft draft = GpuDraft.of(facts.vendor(), observed.description());
        Symptom last = symptoms.isEmpty() ? null : symptoms.get(symptoms.size() - 1);
        if (last == null || last.reason() != Reason.PROBE_FAILED) {
            return new Judgement(
                    observed, draft.judged(last == null ? Verdict.TRUE : last.verdict(), 0), symptoms, List.of());
        }
        Optional<Gpu> before = recall.before(observed.description()).filter(old -> recall.sameBoot());
        int failures = Math.min(
                FAILURES_UNTIL_UNKNOWN,
                before.map(Gpu::failedProbes).orElse(0) + (facts.stage() == VendorFacts.Stage.FRESH ? 1 : 0));
        boolean pending = facts.stage() == VendorFacts.Stage.PENDING;
        Optional<Gpu> standing =
                before.filter(old -> (pending || failures < FAILURES_UNTIL_UNKNOWN || neverAnswered(old))
                        && stillStands(old, pending, recall.previous()));
        if (standing.isEmpty()) {
            return new Judgement(observed, draft.judged(Verdict.UNKNOWN, failures), symptoms, List.of());
        }
        List<Finding> kept = recall.previous().findingsOf(standing.get()).stream()
                .filter(finding -> pending || !finding.hasReason(Reason.PROBE_FAILED))
                .toList();
        return new Judgement(
                observed, draft.judged(standing.get().verdict(), failures), pending ? List.of() : symptoms, kept);
    }

    /** Lost since the boot, it has no description: as Unknown it would take the others' labels away. */
    private static boolean neverAnswered(Gpu old) {
        return old.verdict() == Verdict.FALSE && old.arch() == null;
    }

    /** A probe that got as far as failing has disproved the rows before ProbeFailed. */
    private static boolean stillStands(Gpu old, boolean pending, InventoryStatus previous) {
        return previous.cause(old)
                .flatMap(finding -> Reason.of(finding.reason()))
                .map(cause -> pending ? !cause.reserves() : cause.compareTo(Reason.PROBE_FAILED) > 0)
                .orElse(true);
    }

    boolean reserved() {
        return symptoms.stream().anyMatch(symptom -> symptom.reason().reserves());
    }
}
