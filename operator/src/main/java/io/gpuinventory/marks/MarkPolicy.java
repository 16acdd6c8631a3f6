package io.gpuinventory.marks;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The taint options. All are off by default: a driver installer that does not tolerate them never arrives. */
public record MarkPolicy(
        boolean taintUnusable, @Nullable String startupTaint, boolean taintDegraded, boolean taintDevices) {
    public static final MarkPolicy NO_TAINTS = new MarkPolicy(false, null);
    public static final Duration STUCK_AFTER = Duration.ofMinutes(15);

    public MarkPolicy(boolean taintUnusable, @Nullable String startupTaint) {
        this(taintUnusable, startupTaint, false);
    }

    public MarkPolicy(boolean taintUnusable, @Nullable String startupTaint, boolean taintDegraded) {
        this(taintUnusable, startupTaint, taintDegraded, false);
    }
}
