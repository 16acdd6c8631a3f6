package io.gpuinventory.profile;

import java.util.Optional;

/** Why a node does not match a profile. */
public record Rejection(String reason, String message, Certainty certainty) {

    /** From the least sure. */
    public enum Certainty {
        /** We cannot tell, so a node that has the label keeps it. */
        UNKNOWN,
        /** Certain, but usual while a node boots. */
        UNLESS_BOOTING,
        CERTAIN
    }

    static Optional<Rejection> because(String reason, String message) {
        return Optional.of(new Rejection(reason, message, Certainty.CERTAIN));
    }

    static Optional<Rejection> unknown(String what) {
        return Optional.of(new Rejection("Unknown", what, Certainty.UNKNOWN));
    }
}
