package io.gpuinventory.api.inventory;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import io.gpuinventory.api.ApiObject;
import org.jspecify.annotations.Nullable;

@ApiObject
public record RdmaPort(
        @Required @JsonPropertyDescription("The device's name, such as mlx5_0. udev may change it.")
        String device,

        @JsonPropertyDescription("The port's number on that device.")
        int port,

        @JsonPropertyDescription("The device's PCI address, by which it is known.") @Nullable
        String address,

        @JsonPropertyDescription("infiniband, roce, efa or other.") @Nullable
        String kind,

        @JsonPropertyDescription("Active, Down, Init, Armed, Missing if its device is gone, or Unknown.") @Nullable
        String state,

        @JsonPropertyDescription("Its rate in whole Gb/s, while it is active.") @Nullable
        Integer rate,

        @JsonPropertyDescription("The highest rate at which it has been active. Absent if it never was, or is ignored.")
        @Nullable
        Integer usualRate) {
    public static final String ACTIVE = "Active";
    public static final String MISSING = "Missing";
    public static final String UNKNOWN = "Unknown";

    /** As "0000:1a:00.0/1". Where there is no PCI address, the device's name stands for it. */
    public String id() {
        return (address != null ? address : device) + "/" + port;
    }

    public boolean active() {
        return ACTIVE.equals(state);
    }

    /** Whether it was active, and is now down or slower. */
    public boolean degraded() {
        return usualRate != null && (!active() || (rate != null && rate < usualRate));
    }

    public RdmaPort with(@Nullable String newState, @Nullable Integer newRate, @Nullable Integer newUsualRate) {
        return new RdmaPort(device, port, address, kind, newState, newRate, newUsualRate);
    }
}
