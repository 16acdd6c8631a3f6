package io.gpuinventory.api.inventory;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.gpuinventory.api.Api;
import io.gpuinventory.api.ApiObject;
import java.util.List;
import org.jspecify.annotations.Nullable;

@ApiObject
public record HistoryEntry(
        @JsonPropertyDescription("When it happened.") @Nullable
        String time,

        @JsonPropertyDescription("Began or Ended, for a finding. Else CardReplaced or DriverChanged.") @Nullable
        String change,

        @JsonPropertyDescription("The finding's reason. Without a finding, the change.") @Nullable
        String reason,

        @JsonPropertyDescription("The finding's severity.") @Nullable
        String severity,

        @JsonPropertyDescription("The GPUs that it concerns. None if it is about the host.")
        List<String> gpuIds,

        @JsonPropertyDescription("The start of the message of a finding that began, or what changed.") @Nullable
        String message,

        @JsonPropertyDescription("The serial, or else the UUID, of each of those GPUs that has one.")
        List<String> cards) {

    public static final String BEGAN = "Began";
    public static final String ENDED = "Ended";
    public static final String CARD_REPLACED = "CardReplaced";
    public static final String DRIVER_CHANGED = "DriverChanged";

    public HistoryEntry {
        gpuIds = Api.orEmpty(gpuIds);
        cards = Api.orEmpty(cards);
    }

    public HistoryEntry(
            @Nullable String time,
            @Nullable String change,
            @Nullable String reason,
            @Nullable String severity,
            List<String> gpuIds,
            @Nullable String message) {
        this(time, change, reason, severity, gpuIds, message, List.of());
    }
}
