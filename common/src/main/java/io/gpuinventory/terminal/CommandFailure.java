package io.gpuinventory.terminal;

import org.jspecify.annotations.Nullable;

/** Ends a command with one line that names the cause, and no trace. */
public final class CommandFailure extends RuntimeException {
    private final boolean usage;

    public CommandFailure(String message) {
        this(message, null, false);
    }

    public CommandFailure(String message, Throwable cause) {
        this(message, cause, false);
    }

    private CommandFailure(String message, @Nullable Throwable cause, boolean usage) {
        super(message, cause);
        this.usage = usage;
    }

    /** For a flag whose value is wrong whatever the machine and the cluster. */
    public static CommandFailure usage(String message) {
        return new CommandFailure(message, null, true);
    }

    public boolean isUsage() {
        return usage;
    }
}
