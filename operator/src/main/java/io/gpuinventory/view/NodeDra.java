package io.gpuinventory.view;

import java.util.List;

/**
 * What DRA has on one node.
 *
 * @param pools each as its current slices
 * @param rules those that may hit its devices
 * @param partialPoolsServe whether the scheduler allocates from a pool that lacks slices, as it did up to Kubernetes 1.34
 */
public record NodeDra(
        List<List<SliceView>> pools, List<ClaimView.Use> uses, List<TaintRule> rules, boolean partialPoolsServe) {
    public static final NodeDra NONE = new NodeDra(List.of(), List.of(), List.of(), false);

    public boolean publishes() {
        return pools.stream()
                .flatMap(List::stream)
                .anyMatch(slice -> !slice.devices().isEmpty());
    }

    /** A pool that is not whole is being rewritten. */
    public static boolean whole(List<SliceView> pool) {
        return pool.size() >= pool.get(0).pool().sliceCount();
    }
}
