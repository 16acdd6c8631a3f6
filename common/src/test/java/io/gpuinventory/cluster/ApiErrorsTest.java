package io.gpuinventory.cluster;

import static org.assertj.core.api.Assertions.assertThat;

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
}
