package io.gpuinventory.cluster;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/** Delays that double up to a limit, each spread at random so that a fleet does not retry in step. */
public final class Backoff {
    public static final Backoff API = new Backoff(Duration.ofSeconds(1), Duration.ofSeconds(30));

    private final Duration first;
    private final Duration longest;

    public Backoff(Duration first, Duration longest) {
        this.first = first;
        this.longest = longest;
    }

    /** Between half of the full delay and all of it. */
    public Duration after(int failuresInARow) {
        long full = Math.min(longest.toMillis(), first.toMillis() << Math.min(failuresInARow - 1, 20));
        return Duration.ofMillis(ThreadLocalRandom.current().nextLong(full / 2, full + 1));
    }
}
