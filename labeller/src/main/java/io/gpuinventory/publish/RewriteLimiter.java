package io.gpuinventory.publish;

import io.gpuinventory.cluster.Backoff;
import io.gpuinventory.time.Deadline;
import io.gpuinventory.time.Ticker;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Paces the repairs of one object that something else keeps changing. A new wish of ours is never held back. */
final class RewriteLimiter {
    /** A person who tries a few edits is not a fight. */
    private static final int FREE = 5;

    private static final Backoff IN_A_FIGHT = new Backoff(Duration.ofSeconds(4), Duration.ofMinutes(5));
    private static final Duration PEACE = Duration.ofMinutes(15);
    private static final Logger LOG = LoggerFactory.getLogger(RewriteLimiter.class);

    private final String what;
    private final Ticker ticker;
    private @Nullable Object written;
    private int rewrites;
    private Deadline next;
    private Deadline peace;

    RewriteLimiter(String what, Ticker ticker) {
        this.what = what;
        this.ticker = ticker;
        next = ticker.in(Duration.ZERO);
        peace = next;
    }

    boolean allow(Object wanted) {
        return !wanted.equals(written) || next.passed();
    }

    void wrote(Object wanted) {
        if (wanted.equals(written)) {
            rewrites = peace.passed() ? 1 : rewrites + 1;
            peace = ticker.in(PEACE);
            if (rewrites >= FREE) {
                Duration wait = IN_A_FIGHT.after(rewrites - FREE + 1);
                next = ticker.in(wait);
                LOG.warn(
                        "something keeps changing {}, probably another labeller with other flags on this Node: backing off for {} s. Stop one of the two",
                        what,
                        wait.toSeconds());
            }
        }
        written = wanted;
    }
}
