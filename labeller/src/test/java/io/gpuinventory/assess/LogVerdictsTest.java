package io.gpuinventory.assess;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.gpuinventory.api.inventory.GpuInventory;
import io.gpuinventory.api.inventory.HistoryEntry;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.facts.Facts;
import io.gpuinventory.plan.Sketch;
import io.gpuinventory.probe.Probes;
import io.gpuinventory.probe.Timing;
import io.gpuinventory.testing.Kmsg;
import io.gpuinventory.testing.Probed;
import io.gpuinventory.testing.StandInDriver;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** How what the log said begins, is remembered and ends. Each look is by new probes, as after a restart. */
class LogVerdictsTest {
    private static final String GSP = Kmsg.XID + "119, pid=1, name=python, Timeout";
    private static final String ACTION = "nvmlDeviceGetFieldValues/0/230";
    private static final Instant BOOT = Instant.parse("2026-01-01T00:00:00Z");

    private Sketch sketch = Probed.identified("h100", 1);
    private Policy policy = Probed.LENIENT;
    private Probed probed = new Probed(null);
    private String log = "";
    private long second = 1000;
    private long sequence;

    @Test
    void aFaultOutlivesALogThatTurnedOverOrIsDeniedAndEndsWithTheBoot() {
        logged(GSP).hasLabels("usable=false", "state=Unusable", "cuda.reason=ResetRequired", "arch=sm_90");
        log = "";
        after(7200).hasFindings("ResetRequired Error");
        Probed.denying(sketch, "text", "/dev/kmsg");
        after(60).hasFindings("ResetRequired Error");

        Probed.rebooted(sketch, "second");
        after(60).hasFindings().hasLabels("healthy=true");
        assertThat(probed.status().kernelLog()).isNull();
    }

    @Test
    void aNewBootCountsItsRecordsFromTheStart() {
        sequence = 9000;
        logged(GSP);
        Probed.rebooted(sketch, "second");
        log = "";
        sequence = 0;

        logged(Kmsg.XID + "79, off").hasFindings("GpuLost Error");
    }

    @Test
    void theRecoveryActionDecidesOnceItHasHadTimeAndTheEventIsNotRevived() {
        sketch.reply(ACTION, 0, 0);
        logged(GSP).hasFindings("ResetRequired Error");
        after(3).hasFindings("ResetRequired Error");
        sketch.reply(ACTION, 0, 1);
        after(60).hasFindings("ResetRequired Error", "ResetRequired Error");

        sketch.reply(ACTION, 0, 0);
        assertThat(after(60)
                        .hasFindings("HardwareErrors Warning")
                        .hasLabels("usable=true", "healthy=false")
                        .finding()
                        .message())
                .contains("recovered", "Xid 119");
        sketch.reply(ACTION, 999, "");
        after(60).hasFindings("HardwareErrors Warning");
        after(3600).hasFindings().hasLabels("healthy=true");
        logged(GSP).hasFindings("ResetRequired Error");
    }

    @Test
    void anOldFaultThatWasMendedBeforeTheFirstStartNeverShows() {
        log = "4,1,1000000,-;" + GSP + "\n";
        sketch.reply(ACTION, 0, 0);
        assertThat(after(86400).hasFindings().status().history()).isEmpty();

        sketch.reply(ACTION, 999, "");
        after(60).hasFindings();
    }

    @Test
    void eachNewValueOfTheAnnotationForgetsWhatWasSaidSoFarAndNoMore() {
        logged(GSP, Kmsg.XID + "94, contained", "nvidia-nvswitch1: SXid (PCI:0000:02:00.0): 20034, Fatal, Link");
        policy = Probed.annotated("clear-faults", "1");
        after(1).hasFindings().hasLabels("healthy=true");
        after(1).hasFindings();

        logged(GSP).hasFindings("ResetRequired Error");
        Probed.rebooted(sketch, "second");
        after(1).hasFindings("ResetRequired Error", "LinkDegraded Warning", "HardwareErrors Warning");
        policy = Probed.annotated("clear-faults", "2");
        after(1).hasFindings();
    }

    @Test
    void theAnnotationDoesNotClearWhatTheDriverStillSays() {
        sketch.reply(ACTION, 0, 2);
        logged(GSP);
        policy = Probed.annotated("clear-faults", "1");

        after(1).hasFindings("ResetRequired Error");
    }

    @Test
    void repeatsChangeNothingAndAWarningEndsAnHourAfterTheLast() {
        InventoryStatus first = logged(Kmsg.XID + "94, contained").status();
        for (int repeat = 0; repeat < 4; repeat++) {
            second += 3000;
            assertThat(logged(Kmsg.XID + (repeat % 2 == 0 ? "109" : "94") + ", again", Kmsg.XID + "13, crash")
                            .status())
                    .isEqualTo(first);
        }
        after(3590).hasFindings("HardwareErrors Warning");
        after(20).hasFindings();
    }

    @Test
    void aWarningEndsByItsDateWhenTheLogHasLostIt() {
        logged(Kmsg.XID + "94, contained");
        log = "";

        after(3000).hasFindings("HardwareErrors Warning");
        after(700).hasFindings();
    }

    @Test
    void theFirstEventIsNamedUnlessALaterOneAsksForAReboot() {
        assertThat(logged(GSP, Kmsg.XID + "120, next", action(1)).finding().message())
                .contains("Xid 119");
        InventoryStatus reboot =
                logged(action(2)).hasFindings("ResetRequired Error").status();
        assertThat(probed.finding().remedy()).startsWith("Reboot");
        assertThat(logged(action(2), GSP).status()).isEqualTo(reboot);

        logged(action(0));
        after(5).hasFindings("HardwareErrors Warning");
    }

    @Test
    void anAmdFaultEndsOnlyWithAResetThatSucceededAndHolds() {
        sketch = Probed.sketch("mi210", 2);
        logged(
                Kmsg.AMD + "GPU reset(1) succeeded!",
                Kmsg.AMD + "GPU reset(2) failed",
                "amdgpu 0000:02:00.0: GPU reset(2) failed");
        logged(Kmsg.AMD + "GPU reset succeeded, trying to resume");
        after(60).hasLabels("usable=false");

        logged(Kmsg.AMD + "GPU reset(3) succeeded!").hasLabels("usable=false");
        after(5).hasLabels("state=Degraded", "count=1");
    }

    @Test
    void aFaultCountsWhileTheDriverIsPausedOrHangs() {
        after(1);
        sketch.file("/dev/kmsg", "4,1,1,-;" + GSP + "\n");
        Probes probes = Probes.of(sketch.machine(), null);
        Facts paused = probes.all()
                .withVendors(probes.vendors().stream()
                        .map(probe -> probe.glance().paused())
                        .toList());

        probed.then(paused, policy)
                .hasLabels("usable=false", "cuda.reason=ResetRequired")
                .then(paused, policy)
                .hasFindings("ProbePaused Info", "ResetRequired Error")
                .then(paused, Probed.annotated("clear-faults", "1"))
                .hasLabels("usable=unknown");
        probed.then(sketch.withoutReplies(".*").reply("nvmlInit", 999, ""))
                .hasLabels("usable=false", "cuda.reason=ResetRequired");
    }

    @Test
    void sinceAndTheHistoryTellWhenAndOnWhichGpu() {
        log = "4,1,400000000,-;" + GSP + "\n";
        assertThat(after(0).finding().began().orElseThrow()).isBetween(BOOT.plusSeconds(399), BOOT.plusSeconds(400));
        policy = Probed.annotated("clear-faults", "1");

        assertThat(after(20).status().history())
                .extracting(HistoryEntry::change, HistoryEntry::reason, HistoryEntry::gpuIds)
                .containsExactly(
                        tuple("Began", "ResetRequired", List.of("pci:0000:01:00.0")),
                        tuple("Ended", "ResetRequired", List.of("pci:0000:01:00.0")));
        assertThat(probed.status().history().get(0).message()).contains("Xid 119");
        assertThat(probed.status().history().get(1).time()).isEqualTo("2026-01-01T00:17:00Z");
    }

    @Test
    void eightSickGpusWithAFullHistoryStayUnder24KiB() throws IOException {
        sketch = Probed.identified("h100", 1, 2, 3, 4, 5, 6, 7, 8);
        for (int round = 0; round < 4; round++) {
            policy = Probed.annotated("clear-faults", "round " + round);
            after(1);
            for (int gpu = 0; gpu < 8; gpu++) {
                sketch.reply("nvmlDeviceGetUUID/" + gpu, 0, StandInDriver.uuid(gpu))
                        .reply("nvmlDeviceGetSerial/" + gpu, 0, "165422300123" + gpu)
                        .reply("nvmlDeviceGetVbiosVersion/" + gpu, 0, "96.00.74.00.01")
                        .reply("nvmlDeviceGetTotalEccErrors/" + gpu, 0, 1)
                        .reply("nvmlDeviceGetRemappedRows/" + gpu, 0, "0 1 1 0")
                        .reply("nvmlDeviceGetFieldValues/" + gpu + "/230", 0, 1);
                second++;
                logged(
                        "NVRM: Xid (PCI:0000:0" + (gpu + 1) + ":00): 48, x",
                        "NVRM: Xid (PCI:0000:0" + (gpu + 1) + ":00): 74, x");
            }
        }

        assertThat(probed.status().history()).hasSize(History.MAX_ENTRIES);
        assertThat(new ObjectMapper().writeValueAsBytes(GpuInventory.of("gpu-7", probed.status())).length)
                .isLessThan(24 * 1024);
    }

    private static String action(int value) {
        return Kmsg.XID + "154, GPU recovery action changed from 0x0 (None) to 0x" + value + " (Words)";
    }

    private Probed logged(String... texts) {
        for (String text : texts) {
            log += "4," + ++sequence + "," + second * 1_000_000 + ",-;" + text + "\n";
        }
        return after(0);
    }

    private Probed after(int seconds) {
        second += seconds;
        sketch.file("/dev/kmsg", log).file("/proc/uptime", second + ".00 1.00\n");
        Facts facts = Probes.of(
                        sketch.machine(), null, new Timing(() -> Duration.ofSeconds(second), Timing.DEFAULT.timeout()))
                .all();
        probed = new Probed(Assessment.assess(facts, probed.status(), policy, BOOT.plusSeconds(second)));
        return probed;
    }
}
