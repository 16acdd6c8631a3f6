package io.gpuinventory.api;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A standard Kubernetes condition; fabric8's own has no field descriptions. */
@ApiObject
public record Condition(
        @Required @JsonPropertyDescription("What the condition is about.")
        String type,

        @Required @JsonPropertyDescription("True, False or Unknown.")
        String status,

        @JsonPropertyDescription("The cause, in one word.") @Nullable
        String reason,

        @JsonPropertyDescription("The cause, for people.") @Nullable
        String message,

        @JsonPropertyDescription("When the status last changed.") @Nullable
        String lastTransitionTime,

        @JsonPropertyDescription("The generation of the spec that was judged.") @Nullable
        Long observedGeneration) {

    public static final String READY = "Ready";

    /** A Ready condition that keeps the earlier one's time while the status stays the same. */
    public static Condition ready(String status, String reason, String message, List<Condition> earlier, Instant now) {
        String since = earlier.stream()
                .filter(condition -> condition.type.equals(READY) && condition.status.equals(status))
                .findFirst()
                .map(Condition::lastTransitionTime)
                .orElse(now.truncatedTo(ChronoUnit.SECONDS).toString());
        return new Condition(READY, status, reason, message, since, null);
    }

    public static Condition ready(boolean ready, String reason, String message, List<Condition> earlier, Instant now) {
        return ready(ready ? "True" : "False", reason, message, earlier, now);
    }

    /** The same, timed against these earlier conditions. */
    public Condition following(List<Condition> earlier, Instant now) {
        return ready(status, requireNonNull(reason), requireNonNull(message), earlier, now);
    }

    public Condition forGeneration(@Nullable Long generation) {
        return new Condition(type, status, reason, message, lastTransitionTime, generation);
    }
}
