package io.gpuinventory.cluster;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.gpuinventory.api.PlainText;
import io.gpuinventory.terminal.CommandFailure;
import java.net.ConnectException;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns the client's exceptions into one line each. */
public final class ApiErrors {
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

    public static String describe(Throwable e) {
        if (e instanceof CommandFailure) {
            return String.valueOf(e.getMessage());
        }
        if (!(e instanceof KubernetesClientException failure)) {
            return rootCause(e);
        }
        if (failure.getCode() <= 0) {
            return "cannot reach the API server: " + rootCause(e);
        }
        String message =
                failure.getStatus() == null ? rootCause(e) : failure.getStatus().getMessage();
        return PlainText.line("the API server answered " + failure.getCode() + ": " + message, 500);
    }

    static String rootCause(Throwable e) {
        if (e instanceof ConnectException && e.getMessage() == null) {
            return "no connection could be made";
        }
        return e.getCause() != null
                ? rootCause(e.getCause())
                : PlainText.line(requireNonNullElse(e.getMessage(), e.getClass().getSimpleName()), 500);
    }
}
