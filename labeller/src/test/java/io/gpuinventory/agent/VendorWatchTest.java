package io.gpuinventory.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.facts.VendorFacts;
import io.gpuinventory.host.Machine;
import io.gpuinventory.plan.Sketch;
import io.gpuinventory.probe.nvidia.NvidiaProbe;
import io.gpuinventory.testing.Probed;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class VendorWatchTest {
    private final Sketch sketch = Probed.sketch("l4", 1).nvidiaDriver("580.95.05", 13000);
    private final List<Long> askedAt = new ArrayList<>();
    private final List<VendorFacts> reports = new ArrayList<>();
    private long second;
    private boolean paused;

    private final VendorWatch watch = new VendorWatch(
            new NvidiaProbe(
                    new Machine(sketch::files, Map.of(), request -> {
                        askedAt.add(second);
                        return sketch.machine().nvidiaDriver().ask(request);
                    }),
                    null),
            () -> Instant.ofEpochSecond(second),
            new NodeMetrics("a"),
            () -> paused,
            reports::add);

    @Test
    void atRestTheDriverIsAskedOnceAMinute() {
        runUntil(150);

        assertThat(askedAt).containsExactly(0L, 60L, 120L);
    }

    @Test
    void afterAChangeItWaitsUntilTheFilesHaveBeenStillForFiveSeconds() {
        runUntil(10);
        sketch.nvidiaDriver("590.44", 13010);
        runUntil(13);
        sketch.file("/proc/driver/nvidia/capabilities/gpu0/mig/gi1/ci0/access", "");
        runUntil(30);

        assertThat(askedAt).containsExactly(0L, 18L);
    }

    @Test
    void aDriverThatGoesIsReportedAtOnce() {
        runUntil(10);
        sketch.without("/proc/driver").pciDevice("0000:01:00.0", 0x10de, "27b8", null);
        runUntil(11);

        assertThat(reports.get(reports.size() - 1).shows(Reason.DRIVER_NOT_LOADED))
                .isTrue();
        assertThat(askedAt).containsExactly(0L);
    }

    @Test
    void whileNvidiasOperatorHasPausedItsClientsItIsNotAsked() {
        paused = true;
        runUntil(100);
        paused = false;
        runUntil(110);

        assertThat(askedAt).containsExactly(100L);
    }

    @Test
    void whilePausedTheFilesAreGlancedAtOncePerChangeOrMinuteAndNotEachSecond() {
        paused = true;
        runUntil(200);
        assertThat(reports).map(VendorFacts::stage).containsExactly(VendorFacts.Stage.PENDING);

        sketch.without("/proc/driver").pciDevice("0000:01:00.0", 0x10de, "27b8", null);
        runUntil(330);
        assertThat(reports.stream().skip(1)).hasSize(3).allMatch(facts -> facts.shows(Reason.DRIVER_NOT_LOADED));
    }

    @Test
    void failuresAreRetriedLessAndLessOften() {
        sketch.withoutReplies(".*").reply("nvmlInit", 999, "");
        runUntil(1500);

        assertThat(askedAt.get(1)).isBetween(10L, 21L);
        assertThat(askedAt.get(6) - askedAt.get(5)).isBetween(150L, 301L);
    }

    private void runUntil(long end) {
        for (; second < end; second++) {
            watch.tick();
        }
    }
}
