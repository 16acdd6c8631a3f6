package io.gpuinventory.facts;

import io.gpuinventory.api.inventory.Reason;

/** A fault that no reset from the command line can be trusted to mend. */
public final class RebootFault {
    private RebootFault() {}

    public static Symptom of(String message) {
        return new Symptom(Reason.RESET_REQUIRED, message)
                .withRemedy(
                        "Reboot the node, and power-cycle it if that is not enough. Drain it first: kubectl drain <node> --ignore-daemonsets --delete-emptydir-data");
    }
}
