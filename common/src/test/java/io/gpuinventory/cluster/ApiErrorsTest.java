package io.gpuinventory.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.IOException;
import java.net.http.HttpTimeoutException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.slf4j.event.Level;

class ApiErrorsTest {
    @AfterEach
    void clearTheInterrupt() {
        Thread.interrupted();
    }

    @Test
    void aFailedRequestIsAWarningUnlessOurOwnStopCutItShort() {
        assertThat(ApiErrors.logLevel(false)).isEqualTo(Level.WARN);

        Thread.currentThread().interrupt();

        assertThat(ApiErrors.logLevel(false)).isEqualTo(Level.DEBUG);
    }

    @Test
    void aTimeoutIsCalledThatHoweverTheJdkReportsIt() {
        assertThat(List.of(new HttpTimeoutException("request timed out"), new IOException("connection closed locally")))
                .extracting(cause -> ApiErrors.describe(new KubernetesClientException("failed", cause)))
                .containsOnly("cannot reach the API server: no answer came in time");
    }
}
