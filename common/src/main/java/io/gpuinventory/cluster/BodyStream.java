package io.gpuinventory.cluster;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** The body of an answer, taken from the connection only as fast as it is read. The client's own stream holds it whole. */
final class BodyStream extends InputStream implements AsyncBody.Consumer<List<ByteBuffer>> {
    private static final Duration LONGEST_SILENCE = Duration.ofMinutes(1);

    private final BlockingQueue<List<ByteBuffer>> arrived = new LinkedBlockingQueue<>();
    private Iterator<ByteBuffer> batch = Collections.emptyIterator();
    private ByteBuffer current = ByteBuffer.allocate(0);
    private @Nullable AsyncBody body;
    private volatile @Nullable Throwable failure;
    private boolean ended;

    /** Returns the answer's status code. */
    int open(HttpClient http, HttpRequest request) throws IOException {
        try {
            HttpResponse<AsyncBody> response = http.consumeBytes(request, this).get();
            body = response.body();
            var unused = body.done().whenComplete((done, cause) -> {
                failure = cause;
                arrived.add(List.of());
            });
            body.consume();
            return response.code();
        } catch (ExecutionException e) {
            throw new IOException(e.getCause());
        } catch (InterruptedException e) {
            throw stopped();
        }
    }

    @Override
    public void consume(List<ByteBuffer> buffers, AsyncBody source) {
        // An empty list stands for the end.
        arrived.add(buffers.isEmpty() ? List.of(ByteBuffer.allocate(0)) : List.copyOf(buffers));
    }

    @Override
    public int read() throws IOException {
        return hasMore() ? current.get() & 0xff : -1;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        if (!hasMore()) {
            return -1;
        }
        int count = Math.min(length, current.remaining());
        current.get(into, offset, count);
        return count;
    }

    @Override
    public void close() {
        if (body != null && !body.done().isDone()) {
            body.cancel();
        }
    }

    private boolean hasMore() throws IOException {
        while (!current.hasRemaining() && !ended) {
            if (batch.hasNext()) {
                current = batch.next();
            } else {
                batch = nextBatch().iterator();
            }
        }
        return current.hasRemaining();
    }

    private List<ByteBuffer> nextBatch() throws IOException {
        try {
            List<ByteBuffer> next = arrived.poll(LONGEST_SILENCE.toSeconds(), TimeUnit.SECONDS);
            if (next == null || (next.isEmpty() && failure != null)) {
                throw new IOException(next == null ? new TimeoutException() : failure);
            }
            ended = next.isEmpty();
            if (!ended) {
                requireNonNull(body).consume();
            }
            return next;
        } catch (InterruptedException e) {
            throw stopped();
        }
    }

    private static IOException stopped() {
        Thread.currentThread().interrupt();
        return new InterruptedIOException();
    }
}
