package io.gpuinventory.cluster;

import io.gpuinventory.time.Threads;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/**
 * Runs the HTTP server's exchanges so that clients that stall cannot hold up the kubelet's checks. Each has a thread
 * of its own and a deadline, and when there are too many the oldest is dropped. An interrupt closes its connection.
 */
final class HttpExchangePool implements Executor {
    static final int MAX_AT_ONCE = 16;

    private static final Duration LONGEST = Duration.ofSeconds(10);

    private final ExecutorService threads = Executors.newCachedThreadPool(task -> Threads.daemon("http", task));
    private final Deque<Future<?>> running = new ArrayDeque<>();

    @Override
    public synchronized void execute(Runnable exchange) {
        running.removeIf(Future::isDone);
        if (running.size() == MAX_AT_ONCE) {
            running.removeFirst().cancel(true);
        }
        Future<?> task = threads.submit(exchange);
        running.addLast(task);
        CompletableFuture.delayedExecutor(LONGEST.toMillis(), TimeUnit.MILLISECONDS, Runnable::run)
                .execute(() -> task.cancel(true));
    }
}
