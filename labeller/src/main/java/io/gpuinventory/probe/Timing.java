package io.gpuinventory.probe;

import io.gpuinventory.time.Ticker;
import java.time.Duration;

/**
 * How the probes keep time.
 *
 * @param timeout how long a driver may take to answer
 */
public record Timing(Ticker ticker, Duration timeout) {
    public static final Timing DEFAULT = new Timing(Ticker.SYSTEM, Duration.ofSeconds(60));

    /** The time for a look at files that no driver is behind, and for stopping a driver's child. */
    static final Duration SLACK = Duration.ofSeconds(5);

    Duration wholeProbe() {
        return timeout.plus(SLACK);
    }
}
