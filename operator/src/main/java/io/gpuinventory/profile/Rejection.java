package io.gpuinventory.profile;

import java.util.Optional;

/**
 * Why a node does not match a profile.
 *
 * @param certain false where we cannot tell, and then a node that has the label keeps it
 */
public record Rejection(String reason, String message, boolean certain) {

    static Optional<Rejection> because(String reason, String message) {
        return Optional.of(new Rejection(reason, message, true));
    }

    static Optional<Rejection> unknown(String what) {
        return Optional.of(new Rejection("Unknown", what, false));
    }
}
