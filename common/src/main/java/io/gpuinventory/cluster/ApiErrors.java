package io.gpuinventory.cluster;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JacksonException;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.gpuinventory.api.PlainText;
import io.gpuinventory.terminal.CommandFailure;
import java.net.ConnectException;
import java.net.http.HttpTimeoutException;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Turns the client's exceptions into one line each. */
public final class ApiErrors {
    static final int TOO_LARGE = 413;

    private static final Logger LOG = LoggerFactory.getLogger(ApiErrors.class);

    private ApiErrors() {}

    /** Asks until the API server is there to answer. A refusal is final. */
    public static <T> T outlastingOutage(Supplier<T> request) throws InterruptedException {
        for (int failures = 1; ; failures++) {
            try {
                return request.get();
            } catch (KubernetesClientException e) {
                if (e.getCode() > 0 && e.getCode() != 429 && e.getCode() < 500) {
                    throw e;
                }
                LOG.warn("{}; will try again", describe(e));
                Thread.sleep(Backoff.API.after(failures).toMillis());
            }
        }
    }

    /** Whether a request got no answer, so that there is no telling whether it was carried out. */
    public static boolean unanswered(RuntimeException e) {
        return e instanceof KubernetesClientException failure && failure.getCode() <= 0;
    }

    /** Whether the API server has turned the request itself down, so that sending it again would not help. */
    public static boolean refused(KubernetesClientException e) {
        return Set.of(400, 403, 404, 422).contains(e.getCode());
    }

    /** At which level to log a failed request. One that our own stop has cut short is no news. */
    public static Level logLevel(boolean expected) {
        return expected || Thread.currentThread().isInterrupted() ? Level.DEBUG : Level.WARN;
    }

    public static String describe(Throwable e) {
        if (e instanceof CommandFailure) {
            return String.valueOf(e.getMessage());
        }
        if (!(e instanceof KubernetesClientException failure)) {
            return rootCause(e);
        }
        if (failure.getCode() <= 0) {
            Throwable root = root(e);
            // At a timeout the JDK closes the connection, and at times reports that in the timeout's place.
            if (root instanceof TimeoutException
                    || root instanceof HttpTimeoutException
                    || "connection closed locally".equals(root.getMessage())) {
                return "cannot reach the API server: no answer came in time";
            }
            return (root instanceof JacksonException
                            ? "cannot read the API server's answer: "
                            : "cannot reach the API server: ")
                    + rootCause(e);
        }
        if (failure.getCode() == 401) {
            return "the API server answered 401: it does not accept our credentials, which may be expired or revoked";
        }
        String message =
                failure.getStatus() == null ? rootCause(e) : failure.getStatus().getMessage();
        // etcd's two limits reach us as a 500, in words only.
        boolean tooLarge = failure.getCode() == TOO_LARGE
                || String.valueOf(message).matches("(?s).*(send message larger than max|request is too large).*");
        String refusal = tooLarge ? "the write is too large" : "the API server answered " + failure.getCode();
        return PlainText.line(refusal + ": " + message, 500);
    }

    static String rootCause(Throwable e) {
        if (e instanceof ConnectException && e.getMessage() == null) {
            return "no connection could be made";
        }
        return e.getCause() != null
                ? rootCause(e.getCause())
                : PlainText.line(requireNonNullElse(e.getMessage(), e.getClass().getSimpleName()), 500);
    }

    private static Throwable root(Throwable e) {
        return e.getCause() == null ? e : root(e.getCause());
    }
}
