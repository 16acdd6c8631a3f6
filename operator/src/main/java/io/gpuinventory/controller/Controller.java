package io.gpuinventory.controller;

import io.gpuinventory.cluster.Metrics;
import io.gpuinventory.cluster.Mirror;
import io.gpuinventory.ledger.LedgerChanges;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Keeps one kind of object as wanted: it says which keys a change touches, and brings one key up to date. */
public interface Controller {
    /**
     * @param kind its name in the metrics and the log
     * @param atOnce how many of its keys may be reconciled at a time
     * @param needs its keys wait while any of these is not current
     * @param after the kinds whose keys go first
     */
    record Settings(String kind, int atOnce, List<Mirror<?, ?>> needs, Set<String> after) {
        public Settings(String kind, int atOnce, List<Mirror<?, ?>> needs) {
            this(kind, atOnce, needs, Set.of());
        }
    }

    Settings settings();

    /** Is called after each change, and at least once a second, on one thread. It must not wait. */
    void enqueue(LedgerChanges changes, KeyQueue queue);

    /** Returns when to try again, if the key is not yet up to date. A key runs on one thread at a time. */
    Optional<Duration> reconcile(String key, KeyQueue queue) throws InterruptedException;

    /** For metrics of its own. */
    default void report(Metrics metrics) {}

    /** For threads of its own. */
    default void close() {}
}
