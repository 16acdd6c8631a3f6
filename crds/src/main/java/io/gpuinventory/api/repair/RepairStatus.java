package io.gpuinventory.api.repair;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.gpuinventory.api.Api;
import io.gpuinventory.api.ApiObject;
import java.util.List;
import org.jspecify.annotations.Nullable;

@ApiObject
public record RepairStatus(
        @JsonPropertyDescription(
                "Held, Waiting, Draining, Rebooting, NeedsReplacement, Checking, Stuck, Done or Cancelled.")
        @Nullable
        String phase,

        @JsonPropertyDescription("Why it is Stuck or Cancelled, in one word, such as DrainBlocked.") @Nullable
        String reason,

        @JsonPropertyDescription("What it waits for, or how it ended.") @Nullable
        String message,

        @JsonPropertyDescription("True if nothing is done to the node.") @Nullable
        Boolean dryRun,

        @JsonPropertyDescription("The Node that is repaired. Another of the same name gets a repair of its own.")
        @Nullable
        String nodeUid,

        @JsonPropertyDescription("When the repair began.") @Nullable
        String startedAt,

        @JsonPropertyDescription("When the phase began.") @Nullable
        String phaseSince,

        @JsonPropertyDescription("The faults, as they were last seen. At most 16.")
        List<RepairedFault> faults,

        @JsonPropertyDescription("While the node is kept out of service: ours, or theirs if someone else cordoned it.")
        @Nullable
        String cordon,

        @JsonPropertyDescription("What the Node's conditions ask other tools for: Reboot or Replace.") @Nullable
        String required,

        @JsonPropertyDescription("The first 20 pods that the drain waits for, as namespace/name.")
        List<String> blockedBy,

        @JsonPropertyDescription("The node's boot, as it was last seen.") @Nullable
        String bootId,

        @JsonPropertyDescription("When that boot was first seen, if it began during the repair.") @Nullable
        String bootSeenAt,

        @JsonPropertyDescription("When the drain began. A fault that comes and goes does not move it.") @Nullable
        String drainingSince,

        @JsonPropertyDescription("Since when the node has been seen without a fault.") @Nullable
        String soundSince,

        @JsonPropertyDescription("When the node passed the site's own check.") @Nullable
        String checkedAt,

        @JsonPropertyDescription(
                "The reboots that were asked for in the last day, by this repair or an earlier one. Oldest first.")
        List<RebootRequest> reboots) {
    public RepairStatus {
        faults = Api.orEmpty(faults);
        blockedBy = Api.orEmpty(blockedBy);
        reboots = Api.orEmpty(reboots);
    }

    public RepairPhase parsedPhase() {
        return RepairPhase.of(phase);
    }

    public boolean onlyDryRun() {
        return Boolean.TRUE.equals(dryRun);
    }

    /** Whether the node counts against repair.maxOut. After the end it does until its cordon is dealt with. */
    public boolean keepsNodeOut() {
        return parsedPhase().cordoned() || cordon != null;
    }
}
