package io.gpuinventory.explain;

import java.util.List;
import java.util.stream.Stream;

/**
 * How one node suits a pod, or one part of what the pod asks for.
 *
 * @param room how many such pods could start there on usable GPUs
 */
record Fit(List<Cause> causes, long room) {
    static final Fit ANY = new Fit(List.of(), Integer.MAX_VALUE);

    static Fit none(Cause cause) {
        return new Fit(List.of(cause), 0);
    }

    /** Only a doubt leaves room. */
    static Fit of(List<Cause> causes) {
        return new Fit(causes, causes.stream().allMatch(cause -> cause.effect() == Cause.Effect.UNSURE) ? ANY.room : 0);
    }

    Fit and(Fit other) {
        return new Fit(
                Stream.concat(causes.stream(), other.causes.stream()).distinct().toList(), Math.min(room, other.room));
    }
}
