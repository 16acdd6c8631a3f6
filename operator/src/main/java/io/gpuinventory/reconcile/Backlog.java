package io.gpuinventory.reconcile;

import io.gpuinventory.cluster.Metrics;
import io.gpuinventory.time.Ticker;
import java.time.Duration;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The keys of one kind that wait to be reconciled, and how long reconciling takes. A key that waits is not added twice. */
final class Backlog {
    private static final Logger LOG = LoggerFactory.getLogger(Backlog.class);
    private static final Duration AFTER_A_BUG = Duration.ofSeconds(30);

    interface Sync {
        /** Brings one object to what is wanted. Returns when to try again, if it has not. */
        Optional<Duration> of(String key) throws InterruptedException;
    }

    private final String kind;
    private final Ticker ticker;
    private final Set<String> waiting = new HashSet<>();
    private int running;
    private long runs;
    private Duration spent = Duration.ZERO;

    Backlog(String kind, Ticker ticker) {
        this.kind = kind;
        this.ticker = ticker;
    }

    /** Returns whether the caller is to schedule it. */
    synchronized boolean add(String key) {
        return waiting.add(key);
    }

    synchronized void forget(String key) {
        waiting.remove(key);
    }

    /** Returns when the caller is to schedule it again, if at all. */
    Optional<Duration> run(String key, Sync sync) throws InterruptedException {
        Duration start = ticker.now();
        synchronized (this) {
            waiting.remove(key);
            running++;
        }
        Optional<Duration> again;
        try {
            again = sync.of(key);
        } catch (RuntimeException e) {
            LOG.error("cannot work out the {} {}", kind, key, e);
            again = Optional.of(AFTER_A_BUG);
        }
        synchronized (this) {
            running--;
            runs++;
            spent = spent.plus(ticker.now().minus(start));
            return again.isPresent() && waiting.add(key) ? again : Optional.empty();
        }
    }

    synchronized boolean isEmpty() {
        return waiting.isEmpty() && running == 0;
    }

    synchronized void report(Metrics metrics) {
        metrics.gauge("queue_depth", "Objects that wait to be reconciled.", waiting.size(), "kind", kind);
        metrics.counter("reconciles", "Times that one object was reconciled.", (double) runs, "kind", kind);
        metrics.counter(
                "reconcile_seconds",
                "The time that those took, with their writes.",
                spent.toNanos() / 1e9,
                "kind",
                kind);
    }
}
