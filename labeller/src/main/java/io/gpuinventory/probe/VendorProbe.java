package io.gpuinventory.probe;

import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.facts.VendorFacts;

/** Finds one vendor's GPUs on one machine. An instance is used by one thread at a time. */
public interface VendorProbe {
    Vendor vendor();

    /** Cheap enough to take every second, and equal to the last one unless a probe would see something new. */
    Object fingerprint();

    VendorFacts probe();

    /** What files alone show, for while the driver must be left alone. Pending if the driver has more to say. */
    default VendorFacts glance() {
        return probe();
    }
}
