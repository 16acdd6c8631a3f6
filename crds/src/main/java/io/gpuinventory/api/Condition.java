package io.gpuinventory.api;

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

    /** What a new condition is dated by: it keeps the earlier one's time while the status stays the same. */
    public record Stamp(
            List<Condition> earlier, Instant now, @Nullable Long generation) {
        public Stamp(List<Condition> earlier, Instant now) {
            this(earlier, now, null);
        }

        public Condition ready(String status, String reason, String message) {
            return of(READY, status, reason, message);
        }

        public Condition of(String type, String status, String reason, String message) {
            String since = earlier.stream()
                    .filter(condition -> condition.type.equals(type) && condition.status.equals(status))
                    .findFirst()
                    .map(Condition::lastTransitionTime)
                    .orElse(now.truncatedTo(ChronoUnit.SECONDS).toString());
            return new Condition(type, status, reason, message, since, generation);
        }

        public Condition ready(boolean ready, String reason, String message) {
            return ready(ready ? "True" : "False", reason, message);
        }
    }
}
