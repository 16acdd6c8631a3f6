package io.gpuinventory.explain;

import org.jspecify.annotations.Nullable;

/** One thing that stands between a pod and a node. */
public record Cause(
        String reason,
        Impact effect,
        String message,
        @Nullable String remedy) {
    /** From the worst. */
    public enum Impact {
        /** The pod stays Pending. */
        BLOCKS,
        /** The pod is placed, and may fail. */
        MAY_FAIL,
        /** Something could not be seen or judged, and may block it. */
        UNSURE
    }

    static Cause blocking(String reason, String message, @Nullable String remedy) {
        return new Cause(reason, Impact.BLOCKS, message, remedy);
    }

    static Cause mayFail(String reason, String message, @Nullable String remedy) {
        return new Cause(reason, Impact.MAY_FAIL, message, remedy == null || remedy.isEmpty() ? null : remedy);
    }

    static Cause unsure(String reason, String message) {
        return new Cause(reason, Impact.UNSURE, message, null);
    }

    public boolean blocking() {
        return effect == Impact.BLOCKS;
    }

    Cause withoutRemedy() {
        return new Cause(reason, effect, message, null);
    }
}
