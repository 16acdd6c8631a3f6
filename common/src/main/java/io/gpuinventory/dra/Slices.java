package io.gpuinventory.dra;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;

/** The rule of which ResourceSlices count. */
public final class Slices {
    /** The pool that a slice is part of. */
    public record Pool(DraDriver driver, String name, long generation, long sliceCount) {
        /** Empty for another driver's slice. */
        public static Optional<Pool> of(ResourceSlice slice) {
            var pool = slice.getSpec().getPool();
            return DraDriver.named(slice.getSpec().getDriver())
                    .map(driver -> new Pool(
                            driver,
                            pool.getName(),
                            requireNonNullElse(pool.getGeneration(), 0L),
                            pool.getResourceSliceCount()));
        }
    }

    private Slices() {}

    /** The slices of each pool's highest generation, in their order. The scheduler ignores older ones. */
    public static <S> List<List<S>> current(Collection<S> slices, Function<S, Pool> poolOf) {
        var pools = new TreeMap<String, List<S>>();
        for (S slice : slices) {
            Pool pool = poolOf.apply(slice);
            List<S> newest = pools.computeIfAbsent(pool.driver().id() + "/" + pool.name(), absent -> new ArrayList<>());
            newest.removeIf(other -> poolOf.apply(other).generation() < pool.generation());
            if (newest.isEmpty() || poolOf.apply(newest.get(0)).generation() == pool.generation()) {
                newest.add(slice);
            }
        }
        return List.copyOf(pools.values());
    }
}
