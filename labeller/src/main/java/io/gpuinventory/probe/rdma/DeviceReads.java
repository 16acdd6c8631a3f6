package io.gpuinventory.probe.rdma;

import io.gpuinventory.host.UnreadableException;
import io.gpuinventory.time.Threads;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/**
 * Reads one device at a time, each by a deadline, since a read that asks a card's firmware can block for good. A device
 * whose read is still stuck is not read again, so it costs one thread and holds up no other device.
 */
final class DeviceReads {
    private static final Duration DEADLINE = Duration.ofSeconds(3);

    private final ExecutorService threads = new ThreadPoolExecutor(
            0,
            Integer.MAX_VALUE,
            1,
            TimeUnit.SECONDS,
            new SynchronousQueue<>(),
            task -> Threads.daemon("rdma-read", task));
    private final Map<String, Future<?>> stuck = new HashMap<>();

    /** @throws UnreadableException if the read fails, or does not end in time */
    <T> T of(String path, Supplier<T> read) {
        stuck.values().removeIf(Future::isDone);
        if (!stuck.containsKey(path)) {
            Future<T> running = threads.submit(read::get);
            try {
                return running.get(DEADLINE.toMillis(), TimeUnit.MILLISECONDS);
            } catch (TimeoutException e) {
                stuck.put(path, running);
            } catch (ExecutionException e) {
                throw e.getCause() instanceof UnreadableException cause
                        ? cause
                        : new UnreadableException(
                                UnreadableException.Kind.FAILED, "cannot read " + path + ": " + e.getCause());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
        throw new UnreadableException(
                UnreadableException.Kind.FAILED,
                "reading " + path + " did not end within " + DEADLINE.toSeconds() + " s");
    }
}
