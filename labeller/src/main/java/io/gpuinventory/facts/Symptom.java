package io.gpuinventory.facts;

import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.api.inventory.Verdict;
import io.gpuinventory.host.UnreadableException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Something seen that may become a finding.
 *
 * @param remedy with the placeholders of {@link Reason}
 * @param source null for one that is not remembered from probe to probe
 */
public record Symptom(
        Reason reason,
        Verdict verdict,
        String message,
        String remedy,
        @Nullable Source source) {

    public Symptom(Reason reason, Verdict verdict, String message, String remedy) {
        this(reason, verdict, message, remedy, Source.usualFor(reason));
    }

    public Symptom(Reason reason, String message) {
        this(reason, reason.verdict(), message, reason.remedy());
    }

    public static Symptom of(UnreadableException e) {
        return new Symptom(
                e.kind() == UnreadableException.Kind.DENIED ? Reason.PROBE_DENIED : Reason.PROBE_FAILED, e.detail());
    }

    public static Optional<Symptom> when(boolean condition, Reason reason, String message) {
        return condition ? Optional.of(new Symptom(reason, message)) : Optional.empty();
    }

    public Symptom withRemedy(String other) {
        return new Symptom(reason, verdict, message, other, source);
    }

    public Symptom from(Source other) {
        return new Symptom(reason, verdict, message, remedy, other);
    }

    /** For a row that leaves the GPU usable in this case. */
    public Symptom tolerable() {
        return new Symptom(reason, Verdict.TRUE, message, remedy, source);
    }
}
