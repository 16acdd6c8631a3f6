package io.gpuinventory.api.inventory;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Whether a GPU, or a set of them, can be used. */
public enum Verdict {
    TRUE("True"),
    FALSE("False"),
    UNKNOWN("Unknown");

    private final String status;

    Verdict(String status) {
        this.status = status;
    }

    /** A value that this version does not know is Unknown. */
    public static Verdict of(@Nullable String status) {
        return TRUE.status.equals(status) ? TRUE : FALSE.status.equals(status) ? FALSE : UNKNOWN;
    }

    /** As resources spell it. */
    public String status() {
        return status;
    }

    /** As labels spell it. */
    public String label() {
        return status.toLowerCase(Locale.ROOT);
    }
}
