package io.gpuinventory.supply;

import io.gpuinventory.view.VendorView;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One way to ask a node for a GPU: a vendor's resource, a DeviceClass, or neither where it offers nothing. */
public record Offer(
        VendorView gpus,
        @Nullable String resourceName,
        @Nullable String deviceClassName) {
    /** What a pod names to get it. */
    public Optional<String> name() {
        return Optional.ofNullable(resourceName != null ? resourceName : deviceClassName);
    }

    /** Whether a device of it is a whole GPU. */
    public boolean whole() {
        return resourceName == null || PluginSupply.profileOf(resourceName).isEmpty();
    }
}
