package io.gpuinventory.host;

import static java.util.Objects.requireNonNull;

/** A host file that is there, or may be, but gives no answer. */
public final class UnreadableException extends RuntimeException {
    public enum Kind {
        /** By its mode, or by the device cgroup. */
        DENIED,
        /** The kernel refused the read, as a driver does during a reset. */
        FAILED,
        /** Not what a kernel would put there. */
        MALFORMED
    }

    private final Kind kind;

    public UnreadableException(Kind kind, String message) {
        super(message, null, false, false);
        this.kind = kind;
    }

    public static UnreadableException malformed(String path, String fault) {
        return new UnreadableException(Kind.MALFORMED, path + " " + fault);
    }

    public Kind kind() {
        return kind;
    }

    public String detail() {
        return requireNonNull(getMessage());
    }
}
