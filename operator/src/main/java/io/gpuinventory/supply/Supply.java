package io.gpuinventory.supply;

import io.gpuinventory.view.GpuNode;
import io.gpuinventory.view.VendorView;
import java.util.List;

/** What is offered and free on one node, now. Pools, profiles, taints and explain all go by this. */
public interface Supply {

    /** The ways to ask for these GPUs. */
    List<Offer> offers(VendorView gpus);

    /** How many devices the scheduler would hand out, sick ones too. */
    long unheld(String resourceName);

    /** How many are offered, not held and usable. */
    long free(String resourceName);

    /** Whether a pod may be given a device that is not known to be usable. */
    boolean offersSick(String resourceName);

    /** Whether a pod may be given a device that is known to be unusable. */
    boolean offersUnusable();

    static Supply of(GpuNode node) {
        return new PluginSupply(node);
    }
}
