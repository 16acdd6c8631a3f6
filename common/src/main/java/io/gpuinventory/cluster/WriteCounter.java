package io.gpuinventory.cluster;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.http.Interceptor;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;

/** Counts writes where they leave the client, so that none is missed. A lease's renewals are no news, and do not count. */
public final class WriteCounter implements Interceptor {
    private final Map<String, LongAdder> byResult =
            Map.of("ok", new LongAdder(), "conflict", new LongAdder(), "error", new LongAdder());

    @Override
    public void after(HttpRequest request, HttpResponse<?> response, AsyncBody.Consumer<List<ByteBuffer>> consumer) {
        count(request, response.isSuccessful() ? "ok" : response.code() == 409 ? "conflict" : "error");
    }

    @Override
    public void afterConnectionFailure(HttpRequest request, Throwable failure) {
        count(request, "error");
    }

    public void report(Metrics metrics) {
        byResult.forEach((result, count) ->
                metrics.counter("api_writes", "Writes to the API server.", count.sum(), "result", result));
    }

    private void count(HttpRequest request, String result) {
        if (!request.method().equals("GET") && !request.uri().getPath().contains("/coordination.k8s.io/")) {
            requireNonNull(byResult.get(result)).increment();
        }
    }
}
