package io.gpuinventory.assess;

import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.facts.ObservedGpu;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;

/** One sick GPU fails cuInit for all, while pods that are given only the others still run. */
final class CudaBlame {
    private CudaBlame() {}

    /** When the first of the logged faults began that could do that. */
    static Optional<Instant> firstFault(Stream<LogVerdicts.Logged> logged) {
        return logged.filter(one -> Faults.needsReboot(one.symptom()))
                .map(LogVerdicts.Logged::began)
                .min(Comparator.naturalOrder());
    }

    /** A failure that is older than the fault has another cause, and stands. */
    static ObservedGpu explained(ObservedGpu gpu, PreviousGpu previousGpu, Instant fault) {
        boolean older = previousGpu.sameBoot()
                && previousGpu
                        .finding(Reason.CUDA_INIT_FAILED)
                        .filter(old -> old.began().orElse(Instant.MIN).isBefore(fault.truncatedTo(ChronoUnit.SECONDS)))
                        .isPresent();
        return older || !gpu.shows(Reason.CUDA_INIT_FAILED) ? gpu : GpuAmendments.excused(gpu, Reason.CUDA_INIT_FAILED);
    }
}
