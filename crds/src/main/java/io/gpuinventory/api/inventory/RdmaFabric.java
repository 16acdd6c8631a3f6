package io.gpuinventory.api.inventory;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.gpuinventory.api.ApiObject;
import io.gpuinventory.api.PlainText;
import org.jspecify.annotations.Nullable;

@ApiObject
public record RdmaFabric(
        @JsonPropertyDescription("infiniband, roce, efa or other.") @Nullable
        String kind,

        @JsonPropertyDescription("The rate of each port, in Gb/s.")
        int gbps,

        @JsonPropertyDescription("How many ports it has.") int ports,

        @JsonPropertyDescription("How many of them are active at that rate now.")
        int activePorts) {
    /** As "7 of 8 infiniband ports active at 400 Gb/s". */
    public String describe() {
        return activePorts + " of " + PlainText.count(ports, kind + " port") + " active at " + gbps + " Gb/s";
    }
}
