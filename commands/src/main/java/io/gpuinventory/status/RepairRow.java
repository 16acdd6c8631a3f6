package io.gpuinventory.status;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.gpuinventory.api.Api;
import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.repair.RepairPhase;
import io.gpuinventory.api.repair.RepairStatus;
import io.gpuinventory.api.repair.RepairedFault;
import io.gpuinventory.terminal.Ages;
import io.gpuinventory.terminal.Screen;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One repair, as status shows it. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record RepairRow(
        String node,
        String phase,
        @Nullable String since,
        boolean dryRun,
        @Nullable String message,
        List<RepairedFault> faults,
        List<String> blockedBy) {
    /** Those that are open, or that ended after this time. The ones that need a person come first, and the Held ones after those at work. */
    public static List<RepairRow> of(Map<String, RepairStatus> repairs, Instant endedSince) {
        return repairs.entrySet().stream()
                .filter(repair -> !repair.getValue().parsedPhase().ended()
                        || Api.time(repair.getValue().phaseSince())
                                .filter(endedSince::isBefore)
                                .isPresent())
                .sorted(Comparator.comparingInt((Map.Entry<String, RepairStatus> repair) ->
                                rank(repair.getValue().parsedPhase()))
                        .thenComparing(Map.Entry::getKey))
                .map(repair -> of(repair.getKey(), repair.getValue()))
                .toList();
    }

    List<@Nullable Object> cells(Instant now, int width) {
        RepairPhase parsed = RepairPhase.of(phase);
        Screen.Tone tone = parsed.alerts() ? Screen.Tone.BAD : parsed.ended() ? Screen.Tone.FAINT : Screen.Tone.WARY;
        return Screen.row(
                node,
                tone.of(phase + (dryRun ? " (dry run)" : "")),
                Api.time(since).map(time -> Ages.of(time, now)).orElse(null),
                message == null ? null : PlainText.line(message, width));
    }

    private static RepairRow of(String node, RepairStatus status) {
        return new RepairRow(
                node,
                PlainText.line(requireNonNullElse(status.phase(), ""), 30),
                status.phaseSince(),
                status.onlyDryRun(),
                status.message(),
                status.faults(),
                status.blockedBy());
    }

    private static int rank(RepairPhase phase) {
        return switch (phase) {
            case STUCK, NEEDS_REPLACEMENT -> 0;
            case DRAINING, REBOOTING, CHECKING -> 1;
            case WAITING -> 2;
            case HELD -> 3;
            case DONE, CANCELLED -> 4;
        };
    }
}
