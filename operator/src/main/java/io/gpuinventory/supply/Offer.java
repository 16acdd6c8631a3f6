package io.gpuinventory.supply;

import io.gpuinventory.view.VendorView;
import org.jspecify.annotations.Nullable;

/** One way to ask a node for a GPU: a vendor's resource, or none where it advertises nothing. */
public record Offer(VendorView gpus, @Nullable String resourceName) {

    /** Whether a device of it is a whole GPU. */
    public boolean whole() {
        return resourceName == null || PluginSupply.profileOf(resourceName).isEmpty();
    }
}
