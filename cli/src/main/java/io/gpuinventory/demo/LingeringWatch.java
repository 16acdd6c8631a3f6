package io.gpuinventory.demo;

import io.fabric8.mockwebserver.http.Response;
import io.fabric8.mockwebserver.http.WebSocket;
import io.fabric8.mockwebserver.http.WebSocketListener;

/**
 * A watch of fabric8's API server that is never told of its end. If it were, it would wait for its unsent events on the
 * very thread that sends them, and stop the whole server. The process ends soon after, so nothing needs to be freed.
 */
final class LingeringWatch extends WebSocketListener {
    private final WebSocketListener watch;

    LingeringWatch(WebSocketListener watch) {
        this.watch = watch;
    }

    @Override
    public void onOpen(WebSocket socket, Response response) {
        watch.onOpen(socket, response);
    }
}
