package io.gpuinventory.reconcile;

import io.gpuinventory.time.Threads;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** Reconciles keys on a few threads, each key on one at a time. One that fails waits aside, and holds up no other. */
final class KeyedQueue implements AutoCloseable {
    private static final long WHILE_HELD_MILLIS = 50;

    private final Backlog backlog;
    private final Backlog.Sync sync;
    private final BooleanSupplier open;
    private final Set<String> urgent = new LinkedHashSet<>();
    private final Set<String> ordinary = new LinkedHashSet<>();
    private final Set<String> running = new HashSet<>();
    private final List<Thread> threads;

    /** @param open keys wait while it says no */
    KeyedQueue(Backlog backlog, int threadCount, BooleanSupplier open, Backlog.Sync sync) {
        this.backlog = backlog;
        this.open = open;
        this.sync = sync;
        threads = Stream.generate(() -> Threads.daemon("reconcile", this::work))
                .limit(threadCount)
                .toList();
    }

    void start() {
        threads.forEach(Thread::start);
    }

    void add(String key) {
        if (backlog.add(key)) {
            ready(key);
        }
    }

    /** Puts it before all the ordinary ones, and ends any wait of its own. */
    synchronized void addUrgent(String key) {
        backlog.add(key);
        ordinary.remove(key);
        urgent.add(key);
        notifyAll();
    }

    /** Whether no key is being reconciled, or could be now. */
    synchronized boolean idle() {
        return urgent.isEmpty() && ordinary.isEmpty() && running.isEmpty();
    }

    @Override
    public void close() {
        threads.forEach(Thread::interrupt);
    }

    private synchronized void ready(String key) {
        if (!urgent.contains(key)) {
            ordinary.add(key);
            notifyAll();
        }
    }

    private void work() {
        try {
            while (true) {
                String key = take();
                Optional<Duration> again = backlog.run(key, sync);
                done(key);
                again.ifPresent(delay -> CompletableFuture.delayedExecutor(
                                delay.toMillis(), TimeUnit.MILLISECONDS, Runnable::run)
                        .execute(() -> ready(key)));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private synchronized String take() throws InterruptedException {
        while (true) {
            Optional<String> next = first(urgent).or(() -> first(ordinary));
            if (next.isPresent() && open.getAsBoolean()) {
                urgent.remove(next.get());
                ordinary.remove(next.get());
                running.add(next.get());
                return next.get();
            }
            wait(next.isPresent() ? WHILE_HELD_MILLIS : 0);
        }
    }

    private Optional<String> first(Set<String> keys) {
        return keys.stream().filter(key -> !running.contains(key)).findFirst();
    }

    private synchronized void done(String key) {
        running.remove(key);
        notifyAll();
    }
}
