package io.gpuinventory.time;

import java.time.Duration;

/** A monotonic clock, for every wait and every age. The wall clock can step, so it only dates things for people. */
public interface Ticker {
    Ticker SYSTEM = () -> Duration.ofNanos(System.nanoTime());

    /** From an origin that means nothing: only differences count. */
    Duration now();

    default Deadline in(Duration time) {
        return new Deadline(this, now().plus(time));
    }
}
