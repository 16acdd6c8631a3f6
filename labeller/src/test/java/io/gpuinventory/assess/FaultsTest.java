package io.gpuinventory.assess;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.gpuinventory.api.inventory.Finding;
import io.gpuinventory.api.inventory.HistoryEntry;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.plan.Sketch;
import io.gpuinventory.testing.Kmsg;
import io.gpuinventory.testing.Probed;
import io.gpuinventory.testing.Timeline;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a tool goes by: one finding for one fault, its action, and the card's record. */
class FaultsTest {
    private static final String GSP = Kmsg.XID + "119, pid=1, name=python, Timeout";
    private static final int DAY = 86400;

    private final Timeline node =
            new Timeline(Probed.identified("h100", 1, 2).reply("nvmlDeviceGetSerial/0", 0, "111"));

    @Test
    void threeSourcesMakeOneFindingWithTheFirstCauseThatEachMustShowGone() {
        node.sketch.reply("nvmlDeviceGetFieldValues/0/230", 0, 1);
        Finding first = node.logged(GSP, Kmsg.XID + "120, next", GSP)
                .hasFindings("ResetRequired Error")
                .finding();
        node.sketch.reply("nvmlDeviceGetName/0", 15, "");
        node.after(30);

        Finding lost =
                node.logged(Kmsg.XID + "79, off").hasFindings("GpuLost Error").finding();

        assertThat(lost)
                .extracting(Finding::message, Finding::since, Finding::action)
                .containsExactly(first.message(), first.since(), "Reboot");
        assertThat(lost.message()).contains("Xid 119");
        assertThat(lost.remedy()).contains("power-cycle");
        InventoryStatus merged = node.probed.status();
        assertThat(node.logged(GSP, Kmsg.XID + "79, off").status())
                .as("repeats")
                .isEqualTo(merged);
        node.sketch.reply("nvmlDeviceGetName/0", 0, "NVIDIA H100").reply("nvmlDeviceGetFieldValues/0/230", 999, "");
        node.after(60).hasLabels("count=1");
        node.sketch.reply("nvmlDeviceGetFieldValues/0/230", 0, 0);
        assertThat(node.after(60)
                        .hasFindings("HardwareErrors Warning")
                        .gpus()
                        .get(0)
                        .recentFaults())
                .hasSize(1);
    }

    @Test
    void onlyFourReasonsHaveAnActionAndACardThatNeedsBothCountsOnce() {
        node.sketch.reply("nvmlDeviceGetRemappedRows/0", 0, "0 1 1 1").reply("nvmlDeviceGetComputeMode/1", 0, 2);

        assertThat(node.logged(Kmsg.XID + "64, remap").status().findings())
                .extracting(Finding::reason, Finding::action)
                .containsExactly(
                        tuple("MemoryFault", "Replace"),
                        tuple("ResetRequired", "Reboot"),
                        tuple("ComputeProhibited", null));
        assertThat(node.rebooted()
                        .hasFindings("MemoryFault Error", "ComputeProhibited Error", "HardwareErrors Warning")
                        .gpus()
                        .get(0)
                        .recentFaults())
                .hasSize(1);
        assertThat(Reason.values())
                .filteredOn(reason -> reason.action().isPresent())
                .containsExactly(Reason.GPU_LOST, Reason.GPU_NOT_STARTED, Reason.MEMORY_FAULT, Reason.RESET_REQUIRED);
    }

    @Test
    void aFaultThatOnlyTheDriverShowedLeavesAnHourOfWarningAfterAReboot() {
        node.sketch.reply("nvmlDeviceGetName/0", 15, "");
        node.after(0);
        node.rebooted().hasFindings("GpuLost Error");
        Sketch loaded = node.sketch;
        node.sketch = new Sketch();
        Stream.of("0000:01:00.0", "0000:02:00.0")
                .forEach(address -> node.sketch.pciDevice(address, 0x10de, "2330", null));
        node.rebooted();
        node.sketch = Probed.rebooted(loaded, "boot-2");
        node.after(60).hasFindings("GpuLost Error");
        node.sketch.reply("nvmlDeviceGetName/0", 0, "NVIDIA H100");

        node.rebooted().hasFindings("HardwareErrors Warning").hasLabels("count=2", "healthy=false");
        node.rebooted().hasFindings("HardwareErrors Warning");
        assertThat(node.after(3540).hasFindings().gpus().get(0).recentFaults()).hasSize(1);
    }

    @Test
    void theThirdFaultInAWeekWarnsAndTheCountFollowsTheCard() {
        for (int fault = 0; fault < 2; fault++) {
            node.logged(GSP).hasFindings("ResetRequired Error");
            node.rebooted();
            node.after(DAY);
        }
        node.sketch = Probed.identified("h100", 2, 1);
        node.rebooted();

        node.logged(GSP.replace(":01:", ":02:")).hasFindings("ResetRequired Error", "RepeatedFault Warning");

        node.rebooted();
        Probed warned =
                node.after(4 * DAY).hasFindings("RepeatedFault Warning").hasLabels("usable=true", "healthy=false");
        assertThat(warned.finding().gpuIds()).containsExactly("pci:0000:02:00.0");
        node.after(DAY).hasFindings();
        node.probed = warned;
        node.sketch = Probed.identified("h100", 2, 3);
        node.second -= DAY;
        node.rebooted().hasFindings();
    }

    @Test
    void theHistoryNamesCardsTheirReplacementAndAChangeOfDriver() {
        node.logged(GSP);
        node.sketch = Probed.identified("h100", 3, 2).nvidiaDriver("590.1", 13010);
        node.rebooted();

        assertThat(node.after(60).hasFindings().status().history())
                .extracting(HistoryEntry::change, HistoryEntry::cards, HistoryEntry::message)
                .containsExactly(
                        tuple("Began", List.of("111"), "Xid 119: its GSP firmware did not answer."),
                        tuple("Ended", List.of("111"), null),
                        tuple("CardReplaced", List.of("GPU-card-3"), "It replaced the card 111."),
                        tuple(
                                "DriverChanged",
                                List.of("GPU-card-3", "GPU-card-2"),
                                "The nvidia driver went from 580.95.05 to 590.1."));
    }

    @ParameterizedTest
    @ValueSource(strings = {"LinkDegraded", " linkdegraded , Throttled\r\n"})
    void anAcceptedWarningIsInfoAndLeavesTheNodeHealthy(String value) {
        node.policy = Probed.annotated("accept-warnings", value);
        node.logged(Kmsg.XID + "74, link").hasFindings("LinkDegraded Info").hasLabels("healthy=true");

        node.policy = Probed.LENIENT;
        node.after(1).hasFindings("LinkDegraded Warning").hasLabels("healthy=false");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ResetRequired", "LinkDegarded"})
    void aFaultCannotBeAccepted(String value) {
        node.policy = Probed.annotated("accept-warnings", value);

        node.logged(GSP).hasFindings("ResetRequired Error", "AnnotationInvalid Warning");
    }
}
