package io.gpuinventory.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.facts.VendorFacts;
import io.gpuinventory.plan.Sketch;
import io.gpuinventory.testing.Probed;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class VendorWatchTest {
    private final Sketch sketch = Probed.sketch("l4", 1).nvidiaDriver("580.95.05", 13000);
    private final Simulation node = new Simulation(sketch);

    @Test
    void atRestTheDriverIsAskedOnceAMinute() {
        node.runUntil(150);

        assertThat(node.askedAt).containsExactly(0L, 60L, 120L);
    }

    @Test
    void afterAChangeItWaitsUntilTheFilesHaveBeenStillForFiveSeconds() {
        node.runUntil(10);
        sketch.nvidiaDriver("590.44", 13010);
        node.runUntil(13);
        sketch.file("/proc/driver/nvidia/capabilities/gpu0/mig/gi1/ci0/access", "");
        node.runUntil(30);

        assertThat(node.askedAt).containsExactly(0L, 18L);
    }

    @Test
    void aDriverThatGoesIsReportedAtOnce() {
        node.runUntil(10);
        sketch.without("/proc/driver").pciDevice("0000:01:00.0", 0x10de, "27b8", null);
        node.runUntil(11);

        assertThat(node.reports.get(node.reports.size() - 1).shows(Reason.DRIVER_NOT_LOADED))
                .isTrue();
        assertThat(node.askedAt).containsExactly(0L);
    }

    @Test
    void whileNvidiasOperatorHasPausedItsClientsItIsNotAsked() {
        node.paused = true;
        node.runUntil(100);
        node.paused = false;
        node.runUntil(110);

        assertThat(node.askedAt).containsExactly(100L);
    }

    @Test
    void whilePausedTheFilesAreGlancedAtOncePerChangeOrMinuteAndNotEachSecond() {
        node.paused = true;
        node.runUntil(200);
        assertThat(node.reports).map(VendorFacts::stage).containsExactly(VendorFacts.Stage.PENDING);

        sketch.without("/proc/driver").pciDevice("0000:01:00.0", 0x10de, "27b8", null);
        node.runUntil(330);
        assertThat(node.reports.stream().skip(1)).hasSize(3).allMatch(facts -> facts.shows(Reason.DRIVER_NOT_LOADED));
    }

    @Test
    void failuresAreRetriedLessAndLessOften() {
        sketch.withoutReplies(".*").reply("nvmlInit", 999, "");
        node.runUntil(1500);

        assertThat(node.askedAt.get(1)).isBetween(10L, 21L);
        assertThat(node.askedAt.get(6) - node.askedAt.get(5)).isBetween(150L, 301L);
    }

    @Test
    void theIntervalCanBeSet() {
        var quick = new Simulation(sketch, Duration.ofSeconds(10), new Probed(null), Duration.ZERO);

        quick.runUntil(35);

        assertThat(quick.askedAt).containsExactly(0L, 10L, 20L, 30L);
    }
}
