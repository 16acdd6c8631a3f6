package io.gpuinventory.facts;

import io.gpuinventory.dra.GpuIdentity;
import java.util.Set;

/**
 * What the cluster says of DRA on this node, beyond which GPUs are published.
 *
 * @param dynamicMig the GPUs whose driver makes MIG instances as claims ask for them
 * @param unseen whether the API server failed to answer, so that nothing is known
 */
public record DraFacts(Set<GpuIdentity> dynamicMig, boolean unseen) {
    public static final DraFacts NONE = new DraFacts(Set.of(), false);
    public static final DraFacts UNSEEN = new DraFacts(Set.of(), true);
}
