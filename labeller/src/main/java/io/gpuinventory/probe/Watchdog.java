package io.gpuinventory.probe;

import io.gpuinventory.host.FileInfo;
import io.gpuinventory.host.HostFiles;
import io.gpuinventory.host.Trail;
import io.gpuinventory.time.Threads;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs reads of the host on a thread of their own, and gives up on them at a deadline. A read that is stuck in the
 * kernel cannot be stopped, so no other starts until it ends. Used by one thread at a time.
 */
final class Watchdog {
    private static final Duration TIME_TO_STOP = Duration.ofSeconds(3);

    private final ThreadPoolExecutor worker;
    private final Duration limit;
    private CompletableFuture<?> running = CompletableFuture.completedFuture(null);
    private volatile @Nullable Thread thread;
    private volatile @Nullable String reading;
    private volatile Optional<Trail> trail = Optional.empty();

    Watchdog(String name, Duration limit) {
        this.limit = limit;
        worker = new ThreadPoolExecutor(
                0, 1, 5, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), task -> Threads.daemon(name, task));
    }

    /** The same files, through which the watchdog learns the path that a task is stuck on. */
    Supplier<HostFiles> watching(Supplier<HostFiles> files) {
        return () -> new Watched(files.get());
    }

    /** @param otherwise is told what the task waits for */
    <T> T call(Supplier<T> task, Function<String, T> otherwise) {
        if (!running.isDone()) {
            return otherwise.apply(whyLate());
        }
        CompletableFuture<T> result = CompletableFuture.supplyAsync(
                () -> {
                    thread = Thread.currentThread();
                    return task.get();
                },
                worker);
        running = result;
        try {
            return result.get(limit.toMillis(), TimeUnit.MILLISECONDS);
        } catch (TimeoutException e) {
            return otherwise.apply(whyLate());
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e.getCause());
        } catch (InterruptedException e) {
            // The task may have a child process to stop.
            Optional.ofNullable(thread).ifPresent(Thread::interrupt);
            result.handle((value, failure) -> true)
                    .completeOnTimeout(false, TIME_TO_STOP.toMillis(), TimeUnit.MILLISECONDS)
                    .join();
            Thread.currentThread().interrupt();
            return otherwise.apply("The probe was stopped.");
        }
    }

    private String whyLate() {
        String path = trail.flatMap(Trail::checking).orElse(reading);
        return (path == null ? "The probe" : "Reading " + path) + " did not end within " + limit.toSeconds() + " s"
                + (path == null ? "." : ": a driver or a file system hangs.");
    }

    private final class Watched implements HostFiles {
        private final HostFiles files;

        Watched(HostFiles files) {
            this.files = files;
        }

        @Override
        public Optional<String> text(String path, int maxBytes) {
            return at(path, () -> files.text(path, maxBytes));
        }

        @Override
        public Optional<List<String>> names(String path, String prefix) {
            return at(path, () -> files.names(path, prefix));
        }

        @Override
        public Optional<FileInfo> info(String path) {
            return at(path, () -> files.info(path));
        }

        @Override
        public Optional<String> link(String path) {
            return at(path, () -> files.link(path));
        }

        @Override
        public Optional<Trail> trail() {
            trail = files.trail();
            return trail;
        }

        private <T> T at(String path, Supplier<T> read) {
            reading = path;
            try {
                return read.get();
            } finally {
                reading = null;
            }
        }
    }
}
