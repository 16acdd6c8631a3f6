package io.gpuinventory.api.inventory;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import io.gpuinventory.api.Api;
import io.gpuinventory.api.ApiObject;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

@ApiObject
public record Finding(
        @Required @JsonPropertyDescription("What was found, in one word, such as DriverNotLoaded.")
        String reason,

        @Required @JsonPropertyDescription("Error, Warning or Info.")
        String severity,

        @JsonPropertyDescription("The vendor that it concerns.") @Nullable
        String vendor,

        @JsonPropertyDescription("The GPUs that it concerns. None if it is about the host.")
        List<String> gpuIds,

        @JsonPropertyDescription("The specifics.") @Nullable String message,

        @JsonPropertyDescription("What to do about it.") @Nullable
        String remedy,

        @JsonPropertyDescription("When it began, as far as the labeller saw. Absent if that is not known.") @Nullable
        String since,

        @JsonPropertyDescription("What showed it, such as row-remapper. It stays until that shows it gone.") @Nullable
        String source,

        @JsonPropertyDescription("What mends it: Reboot or Replace. Absent where neither is called for.") @Nullable
        String action,

        @JsonPropertyDescription("What else shows the same fault. It stays until each of these shows it gone too.")
        List<String> otherSources) {

    public static final String ERROR = "Error";
    public static final String WARNING = "Warning";
    public static final String INFO = "Info";
    public static final String REBOOT = "Reboot";
    public static final String REPLACE = "Replace";

    public Finding {
        gpuIds = Api.orEmpty(gpuIds);
        otherSources = Api.orEmpty(otherSources);
    }

    public Finding(
            String reason,
            String severity,
            @Nullable String vendor,
            List<String> gpuIds,
            @Nullable String message,
            @Nullable String remedy,
            @Nullable String since,
            @Nullable String source) {
        this(reason, severity, vendor, gpuIds, message, remedy, since, source, null, List.of());
    }

    public Finding(
            String reason,
            String severity,
            @Nullable String vendor,
            List<String> gpuIds,
            @Nullable String message,
            @Nullable String remedy) {
        this(reason, severity, vendor, gpuIds, message, remedy, null, null);
    }

    public boolean hasReason(Reason other) {
        return reason.equals(other.id());
    }

    /** Empty where since is absent, or no time. */
    public Optional<Instant> began() {
        return Api.time(since);
    }

    /** Whether someone should look at it. */
    public boolean troubling() {
        return severity.equals(ERROR) || severity.equals(WARNING);
    }

    /** The remedy with the placeholder back in the place of this node's name, so that nodes can share it. */
    public String remedyForAnyNode(String node) {
        return requireNonNullElse(remedy, "")
                .replaceAll("(?<=node |drain |nodeName=|gpuinventory )" + Pattern.quote(node) + "(?=[ .]|$)", "<node>");
    }

    /** Whether it takes the healthy label from its node. */
    public boolean warnsOfHealth() {
        return troubling() && Reason.of(reason).filter(Reason::healthWarning).isPresent();
    }

    public Finding about(List<String> ids) {
        return new Finding(reason, severity, vendor, ids, message, remedy, since, source, action, otherSources);
    }

    boolean reserves() {
        return Reason.of(reason).filter(Reason::reserves).isPresent();
    }

    /** A reason from a newer labeller is judged by its severity. */
    boolean canCause(Verdict verdict) {
        Verdict worst =
                Reason.of(reason).map(Reason::verdict).orElse(severity.equals(ERROR) ? Verdict.FALSE : Verdict.UNKNOWN);
        return verdict != Verdict.TRUE && worst == verdict;
    }
}
