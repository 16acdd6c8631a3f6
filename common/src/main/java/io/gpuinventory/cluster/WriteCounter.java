package io.gpuinventory.cluster;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.http.Interceptor;
import io.gpuinventory.time.Deadline;
import io.gpuinventory.time.Ticker;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;

/** Counts writes where they leave the client, so that none is missed. A lease's renewals are no news, and do not count. */
public final class WriteCounter implements Interceptor {
    private final Map<String, LongAdder> byResult =
            Map.of("ok", new LongAdder(), "conflict", new LongAdder(), "error", new LongAdder());

    /** The client tells no interceptor of a connection that failed, so a write that is never answered is found by its age. */
    private final Map<UUID, Deadline> unanswered = new ConcurrentHashMap<>();

    private final Ticker ticker;

    public WriteCounter(Ticker ticker) {
        this.ticker = ticker;
    }

    @Override
    public AsyncBody.Consumer<List<ByteBuffer>> consumer(
            AsyncBody.Consumer<List<ByteBuffer>> consumer, HttpRequest request) {
        countOverdue();
        if (!request.method().equals("GET") && !request.uri().getPath().contains("/coordination.k8s.io/")) {
            unanswered.put(request.id(), ticker.in(Connections.REQUEST_TIMEOUT.multipliedBy(2)));
        }
        return consumer;
    }

    @Override
    public void after(HttpRequest request, HttpResponse<?> response, AsyncBody.Consumer<List<ByteBuffer>> consumer) {
        // A PodDisruptionBudget refuses an eviction with 429, which is no failure of ours.
        boolean conflict = response.code() == 409
                || (response.code() == 429 && request.uri().getPath().endsWith("/eviction"));
        count(request.id(), response.isSuccessful() ? "ok" : conflict ? "conflict" : "error");
    }

    public void report(Metrics metrics) {
        countOverdue();
        byResult.forEach((result, count) ->
                metrics.counter("api_writes", "Writes to the API server.", count.doubleValue(), "result", result));
    }

    private void countOverdue() {
        unanswered.forEach((request, deadline) -> {
            if (deadline.passed()) {
                count(request, "error");
            }
        });
    }

    private void count(UUID request, String result) {
        if (unanswered.remove(request) != null) {
            requireNonNull(byResult.get(result)).increment();
        }
    }
}
