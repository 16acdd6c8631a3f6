package io.gpuinventory.admin;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.gpuinventory.explain.Cause;
import io.gpuinventory.explain.Explanation;
import io.gpuinventory.explain.JudgedWorkload;
import io.gpuinventory.explain.Workload;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that explain has found. It is what -o json prints.
 *
 * @param allFit whether every pod fits, and no object that asks for GPUs was skipped
 * @param notSeen what the user may not read
 */
record ExplainResult(
        boolean allFit, List<WorkloadResult> workloads, List<SkippedObject> skipped, List<String> notSeen) {
    /** @param why it was not judged, if it asks for GPUs */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    record SkippedObject(
            String kind,
            String name,
            boolean asksForGpus,
            @Nullable String why) {}

    /**
     * @param wanted pods; for a profile, the nodes that it could mean
     * @param certain false where something that was not judged may let fewer fit
     * @param cause the main reason why not all fit
     * @param everywhere the causes that hold on every node
     */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    record WorkloadResult(
            String kind,
            String namespace,
            String name,
            @Nullable String role,
            List<String> asks,
            List<String> steering,
            long wanted,
            long fitting,
            boolean certain,
            @Nullable Cause cause,
            List<Cause> everywhere,
            List<Explanation.Group> groups) {
        static WorkloadResult of(JudgedWorkload judged, boolean partlySeen) {
            Workload workload = judged.workload();
            Explanation found = judged.explanation();
            return new WorkloadResult(
                    workload.kind(),
                    workload.namespace(),
                    workload.name(),
                    workload.role().isEmpty() ? null : workload.role(),
                    found.asks(),
                    found.steering(),
                    found.wanted(),
                    found.fitting(),
                    !found.unsure() && !partlySeen,
                    found.mainCause().orElse(null),
                    found.everywhere(),
                    found.groups());
        }
    }
}
