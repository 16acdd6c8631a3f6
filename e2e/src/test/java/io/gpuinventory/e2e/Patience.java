package io.gpuinventory.e2e;

import java.time.Duration;
import org.awaitility.Awaitility;

/** How long a test waits for what should happen. It is generous: speed is for the benchmark to judge. */
final class Patience {
    private Patience() {}

    static void set() {
        Awaitility.setDefaultTimeout(Duration.ofSeconds(Long.getLong("patience", 90)));
        Awaitility.setDefaultPollInterval(Duration.ofMillis(200));
        Awaitility.setDefaultPollDelay(Duration.ZERO);
    }
}
