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

        @JsonPropertyDescription("Began or Ended.") @Nullable
        String change,

        @JsonPropertyDescription("The finding's reason.") @Nullable
        String reason,

        @JsonPropertyDescription("The finding's severity.") @Nullable
        String severity,

        @JsonPropertyDescription("The GPUs that it concerns. None if it is about the host.")
        List<String> gpuIds,

        @JsonPropertyDescription("The start of the message of a finding that began.") @Nullable
        String message) {

    public static final String BEGAN = "Began";
    public static final String ENDED = "Ended";

    public HistoryEntry {
        gpuIds = Api.orEmpty(gpuIds);
    }
}
