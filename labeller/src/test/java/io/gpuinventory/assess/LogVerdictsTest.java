package io.gpuinventory.assess;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.gpuinventory.api.inventory.GpuInventory;
import io.gpuinventory.api.inventory.HistoryEntry;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.facts.Facts;
import io.gpuinventory.probe.Probes;
import io.gpuinventory.testing.Kmsg;
import io.gpuinventory.testing.Probed;
import io.gpuinventory.testing.StandInDriver;
import io.gpuinventory.testing.Timeline;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** How what the log said begins, is remembered and ends. */
class LogVerdictsTest {
    private static final String GSP = Kmsg.XID + "119, pid=1, name=python, Timeout";
    private static final String ACTION = "nvmlDeviceGetFieldValues/0/230";

    private final Timeline node = new Timeline(Probed.identified("h100", 1));

    @Test
    void aFaultOutlivesALogThatTurnedOverOrIsDeniedAndEndsWithTheBoot() {
        node.logged(GSP).hasLabels("usable=false", "state=Unusable", "cuda.reason=ResetRequired", "arch=sm_90");
        node.log = "";
        node.after(7200).hasFindings("ResetRequired Error");
        Probed.denying(node.sketch, "text", "/dev/kmsg");
        node.after(60).hasFindings("ResetRequired Error");

        Probed.rebooted(node.sketch, "second");
        assertThat(node.after(60)
                        .hasFindings("HardwareErrors Warning")
                        .hasLabels("usable=true")
                        .finding()
                        .message())
                .contains("rebooted", "Xid 119");
        assertThat(node.probed.status().kernelLog()).isNull();
        node.after(3599).hasFindings("HardwareErrors Warning");
        node.after(1).hasFindings().hasLabels("healthy=true");
    }

    @Test
    void aNewBootCountsItsRecordsFromTheStart() {
        node.sequence = 9000;
        node.logged(GSP);
        Probed.rebooted(node.sketch, "second");
        node.log = "";
        node.sequence = 0;

        node.logged(Kmsg.XID + "79, off").hasFindings("GpuLost Error");
    }

    @Test
    void theRecoveryActionDecidesOnceItHasHadTimeAndTheEventIsNotRevived() {
        node.sketch.reply(ACTION, 0, 0);
        node.logged(GSP).hasFindings("ResetRequired Error");
        node.after(3).hasFindings("ResetRequired Error");
        node.sketch.reply(ACTION, 0, 1);
        node.after(60).hasFindings("ResetRequired Error");

        node.sketch.reply(ACTION, 0, 0);
        assertThat(node.after(60)
                        .hasFindings("HardwareErrors Warning")
                        .hasLabels("usable=true", "healthy=false")
                        .finding()
                        .message())
                .contains("recovered", "Xid 119");
        node.sketch.reply(ACTION, 999, "");
        node.after(60).hasFindings("HardwareErrors Warning");
        node.after(3600).hasFindings().hasLabels("healthy=true");
        node.logged(GSP).hasFindings("ResetRequired Error");
    }

    @Test
    void anOldFaultThatWasMendedBeforeTheFirstStartNeverShows() {
        node.log = "4,1,1000000,-;" + GSP + "\n";
        node.sketch.reply(ACTION, 0, 0);
        assertThat(node.after(86400).hasFindings().status().history()).isEmpty();

        node.sketch.reply(ACTION, 999, "");
        node.after(60).hasFindings();
    }

    @Test
    void eachNewValueOfTheAnnotationForgetsWhatWasSaidSoFarAndNoMore() {
        node.logged(GSP, Kmsg.XID + "94, contained", "nvidia-nvswitch1: SXid (PCI:0000:02:00.0): 20034, Fatal, Link");
        node.policy = Probed.annotated("clear-faults", "1");
        node.after(1).hasFindings().hasLabels("healthy=true");
        node.after(1).hasFindings();

        node.logged(GSP).hasFindings("ResetRequired Error");
        Probed.rebooted(node.sketch, "second");
        node.after(1).hasFindings("ResetRequired Error", "LinkDegraded Warning");
        node.policy = Probed.annotated("clear-faults", "2");
        node.after(1).hasFindings();
    }

    @Test
    void theAnnotationDoesNotClearWhatTheDriverStillSays() {
        node.sketch.reply(ACTION, 0, 2);
        node.logged(GSP);
        node.policy = Probed.annotated("clear-faults", "1");

        node.after(1).hasFindings("ResetRequired Error");
    }

    @Test
    void repeatsChangeNothingAndAWarningEndsAnHourAfterTheLast() {
        InventoryStatus first = node.logged(Kmsg.XID + "94, contained").status();
        for (int repeat = 0; repeat < 4; repeat++) {
            node.second += 3000;
            assertThat(node.logged(Kmsg.XID + (repeat % 2 == 0 ? "109" : "94") + ", again", Kmsg.XID + "13, crash")
                            .status())
                    .isEqualTo(first);
        }
        node.after(3590).hasFindings("HardwareErrors Warning");
        node.after(20).hasFindings();
    }

    @Test
    void aWarningEndsByItsDateWhenTheLogHasLostIt() {
        node.logged(Kmsg.XID + "94, contained");
        node.log = "";

        node.after(3000).hasFindings("HardwareErrors Warning");
        node.after(700).hasFindings();
    }

    @Test
    void theFirstEventIsNamedUnlessALaterOneAsksForAReboot() {
        assertThat(node.logged(GSP, Kmsg.XID + "120, next", action(1)).finding().message())
                .contains("Xid 119");
        InventoryStatus reboot =
                node.logged(action(2)).hasFindings("ResetRequired Error").status();
        assertThat(node.probed.finding().remedy()).startsWith("Reboot");
        assertThat(node.logged(action(2), GSP).status()).isEqualTo(reboot);

        node.logged(action(0));
        node.after(5).hasFindings("HardwareErrors Warning");
    }

    @Test
    void anAmdFaultEndsOnlyWithAResetThatSucceededAndHolds() {
        node.sketch = Probed.sketch("mi210", 2);
        node.logged(
                Kmsg.AMD + "GPU reset(1) succeeded!",
                Kmsg.AMD + "GPU reset(2) failed",
                "amdgpu 0000:02:00.0: GPU reset(2) failed");
        node.logged(Kmsg.AMD + "GPU reset succeeded, trying to resume");
        node.after(60).hasLabels("usable=false");

        node.logged(Kmsg.AMD + "GPU reset(3) succeeded!").hasLabels("usable=false");
        node.after(5).hasLabels("state=Degraded", "count=1");
    }

    @Test
    void aFaultCountsWhileTheDriverIsPausedOrHangs() {
        node.after(1);
        node.sketch.file("/dev/kmsg", "4,1,1,-;" + GSP + "\n");
        Probes probes = Probes.of(node.sketch.machine(), null);
        Facts paused = probes.all()
                .withVendors(probes.vendors().stream()
                        .map(probe -> probe.glance().paused())
                        .toList());

        node.probed
                .then(paused, node.policy)
                .hasLabels("usable=false", "cuda.reason=ResetRequired")
                .then(paused, node.policy)
                .hasFindings("ProbePaused Info", "ResetRequired Error")
                .then(paused, Probed.annotated("clear-faults", "1"))
                .hasLabels("usable=unknown");
        node.probed
                .then(node.sketch.withoutReplies(".*").reply("nvmlInit", 999, ""))
                .hasLabels("usable=false", "cuda.reason=ResetRequired");
    }

    @Test
    void sinceAndTheHistoryTellWhenAndOnWhichGpu() {
        node.log = "4,1,400000000,-;" + GSP + "\n";
        assertThat(node.after(0).finding().began().orElseThrow())
                .isBetween(Timeline.BOOT.plusSeconds(399), Timeline.BOOT.plusSeconds(400));
        node.policy = Probed.annotated("clear-faults", "1");

        assertThat(node.after(20).status().history())
                .extracting(HistoryEntry::change, HistoryEntry::reason, HistoryEntry::gpuIds)
                .containsExactly(
                        tuple("Began", "ResetRequired", List.of("pci:0000:01:00.0")),
                        tuple("Ended", "ResetRequired", List.of("pci:0000:01:00.0")));
        assertThat(node.probed.status().history().get(0).message()).contains("Xid 119");
        assertThat(node.probed.status().history().get(1).time()).isEqualTo("2026-01-01T00:17:00Z");
    }

    @Test
    void eightSickGpusWithAFullHistoryStayUnder24KiB() throws IOException {
        node.sketch = Probed.identified("h100", 1, 2, 3, 4, 5, 6, 7, 8);
        for (int round = 0; round < 4; round++) {
            node.policy = Probed.annotated("clear-faults", "round " + round);
            node.after(1);
            for (int gpu = 0; gpu < 8; gpu++) {
                node.sketch
                        .reply("nvmlDeviceGetUUID/" + gpu, 0, StandInDriver.uuid(gpu))
                        .reply("nvmlDeviceGetSerial/" + gpu, 0, "165422300123" + gpu)
                        .reply("nvmlDeviceGetVbiosVersion/" + gpu, 0, "96.00.74.00.01")
                        .reply("nvmlDeviceGetTotalEccErrors/" + gpu, 0, 1)
                        .reply("nvmlDeviceGetRemappedRows/" + gpu, 0, "0 1 1 0")
                        .reply("nvmlDeviceGetFieldValues/" + gpu + "/230", 0, 1);
                node.second++;
                node.logged(
                        "NVRM: Xid (PCI:0000:0" + (gpu + 1) + ":00): 48, x",
                        "NVRM: Xid (PCI:0000:0" + (gpu + 1) + ":00): 74, x");
            }
        }

        assertThat(node.probed.status().history()).hasSize(History.MAX_ENTRIES);
        assertThat(new ObjectMapper().writeValueAsBytes(GpuInventory.of("gpu-7", node.probed.status())).length)
                .isLessThan(24 * 1024);
    }

    private static String action(int value) {
        return Kmsg.XID + "154, GPU recovery action changed from 0x0 (None) to 0x" + value + " (Words)";
    }
}
