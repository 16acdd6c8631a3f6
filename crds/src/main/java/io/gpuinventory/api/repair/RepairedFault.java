package io.gpuinventory.api.repair;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.gpuinventory.api.ApiObject;
import org.jspecify.annotations.Nullable;

@ApiObject
public record RepairedFault(
        @JsonPropertyDescription("The GPU, as the inventory names it. Absent where the node has lost all its GPUs.")
        @Nullable
        String gpuId,

        @JsonPropertyDescription("The card's serial, or else its UUID.") @Nullable
        String card,

        @JsonPropertyDescription("The finding's reason, such as GpuLost.") @Nullable
        String reason,

        @JsonPropertyDescription("Reboot or Replace.") @Nullable
        String action,

        @JsonPropertyDescription("The specifics.") @Nullable String message,

        @JsonPropertyDescription("When the fault began. It tells one fault of a GPU from the next.") @Nullable
        String since) {
    /** For people, such as "GPU 0000:05:00.0 (card 1652923017935)". */
    public String describeGpu() {
        return (gpuId == null ? "the node's GPUs" : "GPU " + gpuId.replaceFirst("^pci:", ""))
                + (card == null ? "" : " (card " + card + ")");
    }
}
