package io.gpuinventory.time;

import java.time.Duration;

/** A moment on a {@link Ticker}. */
public record Deadline(Ticker ticker, Duration at) {
    public boolean passed() {
        return ticker.now().compareTo(at) >= 0;
    }

    /** How long to sleep before looking again: what is left, up to a limit. */
    public long millisLeftUpTo(Duration limit) {
        return Math.max(0, Math.min(limit.toMillis(), at.minus(ticker.now()).toMillis() + 1));
    }

    public Deadline orSooner(Deadline other) {
        return at.compareTo(other.at) <= 0 ? this : other;
    }
}
