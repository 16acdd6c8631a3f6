package io.gpuinventory.explain;

import org.jspecify.annotations.Nullable;

/**
 * One thing that stands between a pod and a node.
 *
 * @param blocking it keeps the pod Pending; else the pod is placed, and may fail
 */
public record Cause(
        String reason,
        boolean blocking,
        String message,
        @Nullable String remedy) {

    static Cause blocking(String reason, String message, @Nullable String remedy) {
        return new Cause(reason, true, message, remedy);
    }

    Cause withoutRemedy() {
        return new Cause(reason, blocking, message, null);
    }
}
