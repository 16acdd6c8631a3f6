package io.gpuinventory.cluster;

import io.fabric8.kubernetes.api.model.StatusBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.http.WebSocket;
import io.fabric8.kubernetes.client.http.WebSocketHandshakeException;
import io.gpuinventory.time.Deadline;
import io.gpuinventory.time.Ticker;
import java.net.ProtocolException;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One watch request. It hands on each event as text, and nothing once it is closed, since the next watch delivers that too. */
final class WatchStream implements WebSocket.Listener, AutoCloseable {
    private static final int NORMAL_CLOSURE = 1000;
    private static final Duration LOOK_EVERY = Duration.ofSeconds(5);

    private final Consumer<String> onEvent;
    private final Ticker ticker;
    private final CountDownLatch ended = new CountDownLatch(1);
    private volatile Deadline silence;
    private volatile boolean broke;
    private volatile boolean garbled;
    private volatile @Nullable RuntimeException failure;
    private @Nullable WebSocket socket;
    private boolean closed;

    WatchStream(Consumer<String> onEvent, Ticker ticker) {
        this.onEvent = onEvent;
        this.ticker = ticker;
        silence = ticker.in(Mirror.LONGEST_SILENCE);
    }

    void open(KubernetesClient client, ResourceQuery<?> query, String version) throws InterruptedException {
        URI uri = query.uri(client, Map.of("watch", "true", "allowWatchBookmarks", "true", "resourceVersion", version));
        long timeout = Connections.REQUEST_TIMEOUT.toMillis();
        try {
            // The API server refuses a WebSocket that names no origin.
            client.getHttpClient()
                    .newWebSocketBuilder()
                    .uri(uri)
                    .header("Origin", uri.getScheme() + "://" + uri.getRawAuthority())
                    .connectTimeout(timeout, TimeUnit.MILLISECONDS)
                    .buildAsync(this)
                    .get(timeout, TimeUnit.MILLISECONDS);
        } catch (ExecutionException | TimeoutException e) {
            if (e.getCause() instanceof WebSocketHandshakeException refused) {
                throw new KubernetesClientException(new StatusBuilder()
                        .withCode(refused.getResponse().code())
                        .withMessage("it refuses the watch")
                        .build());
            }
            throw new KubernetesClientException("cannot watch", e);
        }
    }

    /**
     * Returns true if the other side ended the watch, and false if it fell silent or was given up.
     *
     * @throws RuntimeException whatever the handling of an event threw
     */
    boolean awaitEnd() throws InterruptedException {
        boolean over = false;
        while (!over && !silence.passed()) {
            over = ended.await(silence.millisLeftUpTo(LOOK_EVERY), TimeUnit.MILLISECONDS);
        }
        if (failure != null) {
            throw failure;
        }
        return broke;
    }

    /** Whether it ended at an event that is not UTF-8, as every watch from the same version would. */
    boolean garbled() {
        return garbled;
    }

    void giveUp() {
        ended.countDown();
    }

    @Override
    public synchronized void onOpen(WebSocket opened) {
        socket = opened;
        if (closed) {
            close();
        }
    }

    @Override
    public synchronized void onMessage(WebSocket from, String text) {
        if (!closed) {
            silence = ticker.in(Mirror.LONGEST_SILENCE);
            try {
                onEvent.accept(text);
            } catch (RuntimeException e) {
                failure = e;
                close();
            }
        }
        from.request();
    }

    @Override
    public void onClose(WebSocket from, int code, String reason) {
        broke = true;
        ended.countDown();
    }

    @Override
    public void onError(WebSocket from, Throwable error) {
        garbled = error instanceof ProtocolException;
        broke = true;
        ended.countDown();
    }

    @Override
    public synchronized void close() {
        closed = true;
        ended.countDown();
        if (socket != null) {
            socket.sendClose(NORMAL_CLOSURE, null);
            socket = null;
        }
    }
}
