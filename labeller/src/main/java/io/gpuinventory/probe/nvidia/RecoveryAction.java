package io.gpuinventory.probe.nvidia;

import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.facts.Symptom;
import java.util.Map;
import java.util.Optional;

/** What the driver says that a GPU needs: NVML's field 230, which Xid 154 announces. */
record RecoveryAction(long value) {
    private static final String REBOOT =
            "Reboot the node. Drain it first: kubectl drain <node> --ignore-daemonsets --delete-emptydir-data";

    private static final Map<Long, String> NEEDS = Map.of(
            1L, "a reset",
            2L, "a reboot of the node",
            3L, "its peer-to-peer traffic drained",
            4L, "draining and a reset",
            6L, "a reset of its bus",
            7L, "a reboot of the system");

    boolean none() {
        return value == 0;
    }

    boolean condemns() {
        return NEEDS.containsKey(value);
    }

    boolean reboot() {
        return value == 2 || value == 6 || value == 7;
    }

    /** @param witness the start of the message: who says so */
    Optional<Symptom> symptom(String witness) {
        if (!condemns()) {
            return Symptom.when(
                    !none(),
                    Reason.HARDWARE_ERRORS,
                    witness
                            + (value == 5
                                    ? " says that the GPU's IMEX domain needs recovery."
                                    : " asks for recovery action " + value + ", which we do not know."));
        }
        var symptom =
                new Symptom(Reason.RESET_REQUIRED, witness + " says that the GPU needs " + NEEDS.get(value) + ".");
        return Optional.of(reboot() ? symptom.withRemedy(REBOOT) : symptom);
    }
}
