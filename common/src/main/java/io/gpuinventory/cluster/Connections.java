package io.gpuinventory.cluster;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.RequestConfigBuilder;
import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.http.Interceptor;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;

/** Sets a client up so that a connection that dies without a word costs one request, and never more than its deadline. */
public final class Connections {
    /** For the headers of an answer, and again for the body of the answer to a write. */
    public static final Duration REQUEST_TIMEOUT = Duration.ofSeconds(10);

    /** The API server gives up on a list after as long. */
    private static final Duration LIST_TIMEOUT = Duration.ofMinutes(1);
    /** Below every timeout, so that the other idle connections are gone by the time that one is found dead. */
    private static final Duration KEEP_IDLE = Duration.ofSeconds(4);

    private Connections() {}

    /** The same connections, with other settings for the requests. */
    public static KubernetesClient with(KubernetesClient client, UnaryOperator<RequestConfigBuilder> change) {
        return client.newClient(change.apply(new RequestConfigBuilder(
                                client.getConfiguration().getRequestConfig()))
                        .build())
                .adapt(KubernetesClient.class);
    }

    /**
     * The JDK's client drops an HTTP/1.1 connection whose request timed out, and keeps an HTTP/2 one for ever. Over
     * HTTP/2 it also loses the answers 401 and 413.
     */
    static void prepare(HttpClient.Builder http) {
        System.getProperties().putIfAbsent("jdk.httpclient.keepalive.timeout", Long.toString(KEEP_IDLE.toSeconds()));
        http.preferHttp11().addOrReplaceInterceptor("body-deadline", new BodyDeadline());
    }

    /** The client's own timeout ends with the headers. A watch has none, and {@link Mirror} times it. */
    private static final class BodyDeadline implements Interceptor {
        @Override
        public void after(
                HttpRequest request, HttpResponse<?> response, AsyncBody.Consumer<List<ByteBuffer>> consumer) {
            if (response.body() instanceof AsyncBody body
                    && !String.valueOf(request.uri().getQuery()).contains("watch=true")) {
                Duration limit = request.method().equals("GET") ? LIST_TIMEOUT : REQUEST_TIMEOUT;
                var unused = body.done()
                        .orTimeout(limit.toMillis(), TimeUnit.MILLISECONDS)
                        .whenComplete((done, failure) -> {
                            if (failure != null) {
                                body.cancel();
                            }
                        });
            }
        }
    }
}
