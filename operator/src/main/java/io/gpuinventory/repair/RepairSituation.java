package io.gpuinventory.repair;

import io.gpuinventory.api.repair.RepairStatus;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All that the next step of a repair follows from.
 *
 * @param stored null for a GpuRepair that has just been made
 * @param jobs this repair's, by name
 * @param refusals what the API server last said to an eviction or a new Job, by the pod's UID or the Job's name
 */
public record RepairSituation(
        RepairPolicy policy,
        @Nullable RepairStatus stored,
        RepairNode node,
        NodeHealth health,
        List<RepairPod> pods,
        Map<String, JobState> jobs,
        Map<String, String> refusals,
        FleetRoom room,
        Instant now) {
    public enum JobState {
        RUNNING,
        COMPLETE,
        FAILED
    }

    /** Whether the limits allow one more node, beside the other repairs, to be cordoned and to have a turn. */
    public record FleetRoom(boolean toCordon, boolean forATurn) {}

    /** Stored times are whole seconds. */
    public RepairSituation {
        now = now.truncatedTo(ChronoUnit.SECONDS);
    }

    boolean passed(Instant since, Duration wait) {
        return !now.isBefore(since.plus(wait));
    }
}
