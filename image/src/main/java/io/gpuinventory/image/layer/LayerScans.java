package io.gpuinventory.image.layer;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.gpuinventory.image.limit.ImageFailure;
import io.gpuinventory.image.limit.MeteredStream;
import io.gpuinventory.image.limit.ScanBudget;
import io.gpuinventory.time.Threads;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.MessageDigest;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.Predicate;

/**
 * Finds what each layer has: from the cache, or by reading it, several at a time.
 *
 * @param progress is told how many more stored bytes are done, on any thread
 */
public record LayerScans(ScanBudget budget, LayerCache cache, Predicate<String> mattersByName, LongConsumer progress) {
    /** Registries limit the speed of each connection. More would only take memory, on two cores. */
    private static final int AT_ONCE = 4;

    /** In their order. The first layer that fails ends the others. */
    public List<Layer> of(List<Blob> blobs) {
        ExecutorService threads = Executors.newFixedThreadPool(AT_ONCE, task -> Threads.daemon("layer", task));
        var scans = new HashMap<Digest, CompletableFuture<Layer>>();
        var failed = new CompletableFuture<Void>();
        // The largest first, so that none is left to run alone at the end.
        for (Blob blob : blobs.stream()
                .sorted(Comparator.comparingLong(Blob::size).reversed())
                .toList()) {
            scans.computeIfAbsent(
                    blob.digest(),
                    absent -> CompletableFuture.supplyAsync(() -> scan(blob), threads)
                            .whenComplete((layer, failure) ->
                                    Optional.ofNullable(failure).ifPresent(failed::completeExceptionally)));
        }
        threads.shutdown();
        try {
            CompletableFuture.anyOf(
                            failed, CompletableFuture.allOf(scans.values().toArray(CompletableFuture<?>[]::new)))
                    .join();
            return blobs.stream()
                    .map(blob -> requireNonNull(scans.get(blob.digest())).join())
                    .toList();
        } catch (CompletionException e) {
            budget.end();
            throw e.getCause() instanceof RuntimeException failure ? failure : e;
        }
    }

    private Layer scan(Blob blob) {
        budget.expanded(0);
        Optional<Layer> cached = cache.get(blob.digest());
        cached.ifPresent(layer -> {
            layer.charge(budget);
            progress.accept(blob.size());
        });
        Layer layer = cached.orElseGet(() -> read(blob));
        if (cached.isEmpty()) {
            cache.put(blob.digest(), layer);
        }
        return layer;
    }

    private Layer read(Blob blob) {
        MessageDigest hasher = blob.digest().hasher();
        Function<Exception, ImageFailure> damaged = e -> ImageFailure.unreadable("the layer " + blob.digest()
                + " is damaged or cut off: " + requireNonNullElse(e.getMessage(), "it ends too soon"));
        var storedLeft = new AtomicLong(blob.size());
        MeteredStream.Meter onStored = (buffer, offset, count) -> {
            if (storedLeft.addAndGet(-count) < 0) {
                throw ImageFailure.unreadable("the layer " + blob.digest() + " is longer than its manifest says");
            }
            if (!blob.ofExpanded()) {
                hasher.update(buffer, offset, count);
            }
            budget.expanded(0);
            progress.accept(count);
        };
        try (InputStream stored = new ReadAhead(new MeteredStream(blob.opener().open(), onStored, damaged::apply));
                InputStream plain = new MeteredStream(
                        Compression.expanded(stored),
                        (buffer, offset, count) -> {
                            if (blob.ofExpanded()) {
                                hasher.update(buffer, offset, count);
                            }
                        },
                        damaged::apply)) {
            Layer layer = new LayerReader(budget, mattersByName).read(plain, damaged::apply);
            new MeteredStream(plain, (buffer, offset, count) -> budget.expanded(count), damaged::apply)
                    .transferTo(OutputStream.nullOutputStream());
            stored.transferTo(OutputStream.nullOutputStream());
            blob.digest().verify(hasher, "layer");
            return layer;
        } catch (IOException | IllegalArgumentException e) {
            throw damaged.apply(e);
        }
    }
}
