package io.gpuinventory.repair;

import static java.util.Objects.requireNonNullElse;

import io.gpuinventory.api.Api;
import io.gpuinventory.api.repair.RebootRequest;
import io.gpuinventory.api.repair.RepairPhase;
import io.gpuinventory.api.repair.RepairStatus;
import io.gpuinventory.api.repair.RepairedFault;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The status of a repair while its next version is worked out. */
final class RepairDraft {
    RepairPhase phase = RepairPhase.HELD;

    @Nullable
    String reason;

    @Nullable
    String message;

    boolean dryRun;

    @Nullable
    String nodeUid;

    Instant startedAt;
    Instant phaseSince;
    List<RepairedFault> faults = List.of();

    @Nullable
    String cordon;

    @Nullable
    String required;

    List<String> blockedBy = List.of();

    @Nullable
    String bootId;

    @Nullable
    Instant bootSeenAt;

    @Nullable
    Instant drainingSince;

    @Nullable
    Instant soundSince;

    @Nullable
    Instant checkedAt;

    List<RebootRequest> reboots = List.of();
    private final Instant now;

    /** A new repair. */
    RepairDraft(Instant now) {
        this.now = now;
        startedAt = now;
        phaseSince = now;
    }

    RepairDraft(RepairStatus stored, Instant now) {
        this.now = now;
        phase = stored.parsedPhase();
        reason = stored.reason();
        message = stored.message();
        dryRun = stored.onlyDryRun();
        nodeUid = stored.nodeUid();
        startedAt = Api.time(stored.startedAt()).orElse(now);
        phaseSince = Api.time(stored.phaseSince()).orElse(now);
        faults = stored.faults();
        cordon = stored.cordon();
        required = stored.required();
        blockedBy = stored.blockedBy();
        // An empty boot id is left out of what is stored.
        bootId = requireNonNullElse(stored.bootId(), "");
        bootSeenAt = Api.time(stored.bootSeenAt()).orElse(null);
        drainingSince = Api.time(stored.drainingSince()).orElse(null);
        soundSince = Api.time(stored.soundSince()).orElse(null);
        checkedAt = Api.time(stored.checkedAt()).orElse(null);
        reboots = stored.reboots();
    }

    void enter(RepairPhase next, @Nullable String why, String words) {
        phaseSince = next == phase ? phaseSince : now;
        blockedBy = next == RepairPhase.DRAINING || next == RepairPhase.STUCK ? blockedBy : List.of();
        phase = next;
        reason = why;
        message = words;
    }

    void enter(RepairPhase next, String words) {
        enter(next, null, words);
    }

    /** The reboot that has been asked for in the boot that was last seen. */
    Optional<RebootRequest> rebootOfThisBoot() {
        return reboots.stream()
                .filter(request -> requireNonNullElse(request.bootId(), "").equals(bootId))
                .findFirst();
    }

    RepairStatus status() {
        return new RepairStatus(
                phase.id(),
                reason,
                message,
                dryRun ? true : null,
                nodeUid,
                startedAt.toString(),
                phaseSince.toString(),
                faults,
                cordon,
                required,
                blockedBy,
                storedBootId(),
                text(bootSeenAt),
                text(drainingSince),
                text(soundSince),
                text(checkedAt),
                reboots);
    }

    @Nullable
    String storedBootId() {
        return bootId == null || bootId.isEmpty() ? null : bootId;
    }

    private static @Nullable String text(@Nullable Instant time) {
        return time == null ? null : time.toString();
    }
}
