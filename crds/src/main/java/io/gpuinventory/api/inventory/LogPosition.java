package io.gpuinventory.api.inventory;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.gpuinventory.api.ApiObject;
import org.jspecify.annotations.Nullable;

@ApiObject
public record LogPosition(
        @JsonPropertyDescription("Records of this boot up to this number have been judged, and begin no finding again.")
        @Nullable
        Long sequence,

        @JsonPropertyDescription("The value of the Node's annotation clear-faults that has been acted on.") @Nullable
        String clearedBy) {

    public static final LogPosition START = new LogPosition(null, null);
}
