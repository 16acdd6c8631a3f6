package io.gpuinventory.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.plan.Sketch;
import io.gpuinventory.testing.Probed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Holds the table of ages in docs/probing.md. Each fault comes just after a good probe, which is the worst case. */
class VerdictAgeTest {
    private static final String POWER = "/sys/bus/pci/devices/0000:01:00.0/power/runtime_status";

    private final Sketch sketch = Probed.identified("h100", 1);
    private final Simulation node = new Simulation(sketch);

    @BeforeEach
    void firstProbe() {
        node.runUntil(1);
        node.probed.hasLabels("usable=true");
    }

    @Test
    void aBinding() throws IOException {
        sketch.without("/proc/driver").pciDevice("0000:01:00.0", 0x10de, "2330", null);

        assertThat(node.secondsWhileTrue()).isEqualTo(documented("The bound driver"));
    }

    @Test
    void aNewDeviceOnTheBus() throws IOException {
        sketch.pciDevice("0000:09:00.0", 0x10de, "2330", null);

        node.runUntil(1 + documented("The list of devices"));

        assertThat(node.probed.gpus()).hasSize(2);
    }

    @Test
    void nvmlsAnswers() throws IOException {
        sketch.reply("nvmlDeviceGetMemoryInfo/0", 15, "");

        assertThat(node.secondsWhileTrue()).isEqualTo(documented("NVML's answers"));
    }

    @Test
    void nvmlsAnswersWhileFilesNeverComeToRest() throws IOException {
        sketch.reply("nvmlDeviceGetMemoryInfo/0", 15, "");
        node.runUntil(59);

        while (node.second <= documented("The same answers, while")) {
            sketch.nvidiaDriver("580." + node.second, 13000);
            node.runUntil(node.second + 1);
        }

        node.probed.hasLabels("usable=false");
    }

    @Test
    void oneGpuThatKeepsFailingDoesNotAgeTheOthers() throws IOException {
        var two = new Simulation(Probed.identified("h100", 1, 2)
                .withoutReplies("\\w+/1(/.*)?")
                .reply("nvmlDeviceGetHandleByIndex/1", 10, ""));
        two.runUntil(1000);
        two.sketch.reply("nvmlDeviceGetMemoryInfo/0", 15, "");

        assertThat(two.secondsWhileTrue()).isLessThanOrEqualTo(documented("NVML's answers"));
    }

    @Test
    void aFabricManagerThatDiesAfterTheStart() throws IOException {
        sketch.reply("cuInit", 802, "");

        assertThat(node.secondsWhileTrue()).isBetween(61L, documented("That CUDA starts"));
        node.probed.hasLabels("usable=false", "cuda.reason=FabricNotReady");
    }

    @Test
    void aDriverThatHangs() throws IOException {
        node.hanging = true;

        assertThat(node.secondsWhileTrue()).isBetween(240L, documented("While the driver hangs"));
        node.probed.hasLabels("usable=unknown", "cuda.reason=ProbeFailed");
    }

    @Test
    void aPause() throws IOException {
        Map<String, String> labels = node.probed.labels();
        node.paused = true;
        node.runUntil(2);
        assertThat(node.probed.hasFindings("ProbePaused Info").labels()).isEqualTo(labels);

        assertThat(node.secondsWhileTrue() + 1).isEqualTo(documented("During a pause"));
        node.probed
                .hasLabels("usable=unknown", "cuda.reason=ProbePaused", "arch=sm_90")
                .hasFindings("ProbePaused Warning");

        node.paused = false;
        node.runUntil(node.second + 1);
        assertThat(node.probed.hasFindings().labels()).isEqualTo(labels);
    }

    @Test
    void aRestartDoesNotRenewAPause() {
        node.paused = true;
        node.runUntil(2);
        Duration spent =
                DriverPause.spent(Optional.of(node.probed.status()), Instant.EPOCH.plus(Duration.ofMinutes(29)));

        var restarted = new Simulation(sketch, Agent.PROBE_INTERVAL, node.probed, spent);
        restarted.paused = true;

        assertThat(restarted.secondsWhileTrue()).isEqualTo(60);
    }

    @Test
    void theEndOfALongPauseChangesNoLabel() {
        node.paused = true;
        node.runUntil(1200);
        node.paused = false;
        sketch.file("/proc/driver/nvidia/capabilities/gpu0/mig/gi1/ci0/access", "");

        for (long second = 1201; second < 1220; second++) {
            node.runUntil(second);
            node.probed.hasLabels("usable=true");
        }
        node.probed.hasFindings();
    }

    @Test
    void aSleepingCardIsLeftAsleep() throws IOException {
        InventoryStatus awake = node.probed.status();
        sketch.file(POWER, "suspended\n");

        node.runUntil(600);
        assertThat(node.askedAt).containsExactly(0L);
        assertThat(node.probed.status()).isEqualTo(awake);

        node.second = documented("While every NVIDIA card sleeps") - 60;
        node.runUntil(node.second + 61);
        assertThat(node.askedAt).containsExactly(0L, documented("While every NVIDIA card sleeps"));
    }

    @Test
    void butNotOnceItIsAwakeOrAFileHasChanged() {
        sketch.file(POWER, "suspended\n");
        node.runUntil(100);
        sketch.nvidiaDriver("590.44", 13010);
        node.runUntil(200);
        sketch.file(POWER, "active\n");
        node.runUntil(240);

        assertThat(node.askedAt).containsExactly(0L, 105L, 225L);
    }

    /** In seconds, from the row that starts so. */
    private static long documented(String row) throws IOException {
        Matcher age = Pattern.compile("(?m)^\\| " + Pattern.quote(row) + "[^|]*\\| ([0-9]+) (s|min|h) \\|")
                .matcher(Files.readString(Path.of("../docs/probing.md")));
        assertThat(age.find()).as(row).isTrue();
        return Long.parseLong(age.group(1))
                * Map.of("s", 1, "min", 60, "h", 3600).get(age.group(2));
    }
}
