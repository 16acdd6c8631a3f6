package io.gpuinventory.facts;

import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.api.inventory.Verdict;
import io.gpuinventory.host.UnreadableException;

/**
 * Something seen that may become a finding.
 *
 * @param remedy with the placeholders of {@link Reason}
 */
public record Symptom(Reason reason, Verdict verdict, String message, String remedy) {

    public Symptom(Reason reason, String message) {
        this(reason, reason.verdict(), message, reason.remedy());
    }

    public static Symptom of(UnreadableException e) {
        return new Symptom(
                e.kind() == UnreadableException.Kind.DENIED ? Reason.PROBE_DENIED : Reason.PROBE_FAILED, e.detail());
    }

    public Symptom withRemedy(String other) {
        return new Symptom(reason, verdict, message, other);
    }

    /** For a row that leaves the GPU usable in this case. */
    public Symptom tolerable() {
        return new Symptom(reason, Verdict.TRUE, message, remedy);
    }
}
