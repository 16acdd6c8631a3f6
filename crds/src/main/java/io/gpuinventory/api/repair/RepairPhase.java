package io.gpuinventory.api.repair;

import static java.util.stream.Collectors.toMap;

import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The phases of a repair. In resources a phase is an open string. */
public enum RepairPhase {
    HELD("Held"),
    WAITING("Waiting"),
    DRAINING("Draining"),
    REBOOTING("Rebooting"),
    NEEDS_REPLACEMENT("NeedsReplacement"),
    CHECKING("Checking"),
    STUCK("Stuck"),
    DONE("Done"),
    CANCELLED("Cancelled");

    private static final Map<String, RepairPhase> BY_ID =
            Arrays.stream(values()).collect(toMap(RepairPhase::id, phase -> phase));

    private final String id;

    RepairPhase(String id) {
        this.id = id;
    }

    /** A phase that only a later release knows counts as Stuck, so that its node stays cordoned. */
    public static RepairPhase of(@Nullable String id) {
        return id == null ? STUCK : BY_ID.getOrDefault(id, STUCK);
    }

    public String id() {
        return id;
    }

    public boolean ended() {
        return this == DONE || this == CANCELLED;
    }

    /** Whether the node counts against repair.maxOut. */
    public boolean cordoned() {
        return this != HELD && !ended();
    }

    /** Whether the node counts against repair.atOnce. */
    public boolean hasTurn() {
        return this == DRAINING || this == REBOOTING || this == CHECKING;
    }

    /** Whether it calls for a person. */
    public boolean alerts() {
        return this == HELD || this == STUCK || this == NEEDS_REPLACEMENT;
    }
}
