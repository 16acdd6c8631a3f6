package io.gpuinventory.probe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.gpuinventory.host.HostFiles;
import io.gpuinventory.host.Machine;
import io.gpuinventory.plan.Catalogue;
import io.gpuinventory.plan.Sketch;
import io.gpuinventory.testing.Probed;
import io.gpuinventory.time.Ticker;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class BlockedReadTest {
    private static final String INFORMATION = "/proc/driver/nvidia/gpus/0000:01:00.0/information";

    private final Sketch sketch = Probed.identified("h100", 1).add(Catalogue.named("mi210"), 1);
    private final CompletableFuture<Void> lock = new CompletableFuture<>();
    private final AtomicInteger waiting = new AtomicInteger();

    @AfterEach
    void letGo() {
        lock.complete(null);
    }

    @Test
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void aReadThatBlocksFailsByTheDeadlineAndPilesNothingUp() {
        Probes probes = Probes.of(
                new Machine(this::blocking, Map.of(), sketch.machine().nvidiaDriver()),
                null,
                new Timing(Ticker.SYSTEM, Duration.ofMillis(1)));
        Probed probed = Probed.of(sketch);

        for (int failure = 0; failure < 3; failure++) {
            probed = probed.then(probes.all(), Probed.LENIENT);
        }

        probed.hasLabels("cuda.ready=unknown", "nvidia.arch=sm_90", "rocm.ready=true")
                .hasFindings("ProbeFailed Warning");
        assertThat(probed.finding().message()).contains(INFORMATION);
        assertThat(waiting).hasValue(1);
        Probed.of(probes.all()).hasLabels("cuda.reason=ProbeFailed", "nvidia.count=1");

        lock.complete(null);
        await().untilAsserted(() -> Probed.of(probes.all()).hasFindings());
    }

    private HostFiles blocking() {
        HostFiles files = sketch.files();
        return (HostFiles) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {HostFiles.class}, (proxy, method, arguments) -> {
                    if (arguments != null && arguments[0].equals(INFORMATION)) {
                        waiting.incrementAndGet();
                        lock.join();
                    }
                    return method.invoke(files, arguments);
                });
    }
}
