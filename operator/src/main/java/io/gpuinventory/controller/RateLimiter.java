package io.gpuinventory.controller;

import io.gpuinventory.time.Ticker;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Spaces writes evenly, over all the threads that share it. */
public final class RateLimiter {
    private final Duration gap;
    private final Ticker ticker;
    private Duration next;

    public RateLimiter(int perSecond, Ticker ticker) {
        gap = Duration.ofSeconds(1).dividedBy(perSecond);
        this.ticker = ticker;
        next = ticker.now();
    }

    public void awaitTurn() throws InterruptedException {
        TimeUnit.NANOSECONDS.sleep(reserve().toNanos());
    }

    private synchronized Duration reserve() {
        Duration now = ticker.now();
        Duration turn = next.compareTo(now) > 0 ? next : now;
        next = turn.plus(gap);
        return turn.minus(now);
    }
}
