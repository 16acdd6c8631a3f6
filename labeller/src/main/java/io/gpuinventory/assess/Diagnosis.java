package io.gpuinventory.assess;

import static java.util.Objects.requireNonNullElse;

import io.gpuinventory.api.inventory.Gpu;
import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.facts.GpuDraft;
import io.gpuinventory.facts.Symptom;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/**
 * What the inventory says of one GPU: its judgement, with each fault made one and counted.
 *
 * @param others the symptoms that have no action
 */
record Diagnosis(GpuVerdict gpuVerdict, Gpu gpu, List<Faults.MergedFault> faults, List<Symptom> others) {
    static Diagnosis of(Vendor vendor, GpuVerdict gpuVerdict, List<LogVerdicts.Logged> logged, Instant now) {
        List<Faults.MergedFault> faults = Faults.of(gpuVerdict, logged, now);
        Gpu judged = gpuVerdict.gpu();
        GpuDraft draft = GpuDraft.of(vendor, judged);
        draft.recentFaults =
                PreviousInventory.bare(judged) ? List.of() : FaultCounter.times(gpuVerdict.previousGpu(), faults, now);
        // A judgement may repeat the earlier findings, and this one is worked out afresh.
        Stream<Symptom> others =
                Faults.besides(gpuVerdict).filter(symptom -> symptom.reason() != Reason.REPEATED_FAULT);
        return new Diagnosis(
                gpuVerdict,
                draft.judged(judged.verdict(), requireNonNullElse(judged.failedProbes(), 0)),
                faults,
                Stream.concat(others, FaultCounter.warning(draft.recentFaults).stream())
                        .toList());
    }
}
