package io.gpuinventory.explain;

import java.util.List;
import java.util.stream.Stream;

/**
 * How one node suits a pod, or one part of what the pod asks for.
 *
 * @param room how many such pods could start there on usable GPUs
 */
record NodeFit(List<Cause> causes, long room) {
    static final NodeFit ANY = new NodeFit(List.of(), Integer.MAX_VALUE);

    static NodeFit none(Cause cause) {
        return new NodeFit(List.of(cause), 0);
    }

    /** Only a doubt leaves room. */
    static NodeFit of(List<Cause> causes) {
        return new NodeFit(
                causes, causes.stream().allMatch(cause -> cause.effect() == Cause.Impact.UNSURE) ? ANY.room : 0);
    }

    NodeFit and(NodeFit other) {
        return new NodeFit(
                Stream.concat(causes.stream(), other.causes.stream()).distinct().toList(), Math.min(room, other.room));
    }
}
