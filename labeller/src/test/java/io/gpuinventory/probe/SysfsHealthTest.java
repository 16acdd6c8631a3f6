package io.gpuinventory.probe;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuinventory.api.inventory.Gpu;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.capture.Capture;
import io.gpuinventory.host.FileInfo;
import io.gpuinventory.plan.Sketch;
import io.gpuinventory.testing.Probed;
import io.gpuinventory.testing.Watched;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SysfsHealthTest {
    private static final String CARD = "/sys/bus/pci/devices/0000:01:00.0";
    private static final String PORT = "/sys/devices/pci0000:00/0000:00:01.1";

    private final Sketch amd = inPort(Probed.sketch("mi210", 1)).file("/proc/sys/kernel/osrelease", "6.12.9-amd64\n");

    @ParameterizedTest
    @CsvSource({
        "mi210,8,16,16,false",
        "l4,4,16,8,false",
        "l4,8,16,8,true",
        "l4,8,8,16,true",
        "l4,0,16,16,true",
        "l4,1,1,16,true",
        "l4,16,255,16,true",
        "raphael,1,16,16,true"
    })
    void aLinkWarnsOnlyWhenItIsNarrowerThanBothEndsCanDo(
            String model, int width, int cards, int ports, boolean healthy) {
        Sketch sketch = inPort(Probed.sketch(model, 1))
                .file(CARD + "/current_link_width", width + "\n")
                .file(CARD + "/max_link_width", cards + "\n")
                .file(PORT + "/max_link_width", ports + "\n")
                .file(CARD + "/current_link_speed", "2.5 GT/s PCIe\n");

        assertThat(Probed.of(sketch).status().findings().stream()
                        .noneMatch(finding -> finding.hasReason(Reason.LINK_DEGRADED)))
                .isEqualTo(healthy);
    }

    @Test
    void aNarrowLinkStaysThroughSleepUntilItRecovers() {
        amd.file(CARD + "/current_link_width", "4")
                .file(CARD + "/max_link_width", "16")
                .file(PORT + "/max_link_width", "16");

        Probed.of(amd)
                .hasLabels("usable=true", "healthy=false")
                .then(amd.file(CARD + "/power/runtime_status", "suspended").file(CARD + "/current_link_width", "16"))
                .hasFindings("LinkDegraded Warning")
                .then(amd.file(CARD + "/power/runtime_status", "active"))
                .hasFindings();
    }

    @ParameterizedTest
    @CsvSource({"active,true", "suspended,false", "resuming,false"})
    void nothingIsReadThatWakesACardOrClearsACounter(String power, boolean awake) {
        Stream.of(
                        "current_link_width",
                        "max_link_width",
                        "current_link_speed",
                        "ras/umc_err_count",
                        "xgmi_error",
                        "pcie_replay_count")
                .forEach(file -> amd.file(CARD + "/" + file, "16"));
        amd.file(PORT + "/max_link_width", "16").file(CARD + "/power/runtime_status", power);

        Set<String> read =
                Capture.take(amd.machine(), null, Map.of()).files().texts().keySet();

        assertThat(read).noneMatch(path -> path.matches(".*(xgmi_error|replay_count|link_speed)"));
        assertThat(read)
                .filteredOn(path -> path.matches(".*(link_width|err_count)"))
                .hasSize(awake ? 4 : 0);
    }

    @ParameterizedTest
    @CsvSource({"1,0", "0,1"})
    void uncorrectablePcieErrorsWarnForAnHourAfterTheyGrow(int nonfatal, int fatal) {
        var watched = new Watched(errors(5, 2, 100));
        watched.after(2).hasFindings();
        errors(5, 2, 9000);
        watched.after(1).hasFindings();

        errors(5 + nonfatal, 2 + fatal, 9000);
        InventoryStatus began =
                watched.after(1).hasFindings("HardwareErrors Warning").status();
        errors(50, 20, 9000);
        assertThat(watched.after(60).status()).isEqualTo(began);
        Watched restarted = watched.restarted();
        watched.after(1).hasFindings();
        restarted.after(1).hasFindings("HardwareErrors Warning");
        restarted.after(60).hasFindings();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "umc_err_count|ue: 3;ce: 0;de: 0|HardwareErrors|ue: 0;ce: 812;de: 0",
                "event_state|current seqno: 4;Fatal Error: count:1, last_seqno:3|HardwareErrors|Fatal Error: count:0, last_seqno:0",
                "event_state|Fatal Error: count:0, last_seqno:0;Poison Creation: count:2, last_seqno:3|HardwareErrors|Poison Creation: count:0, last_seqno:0",
                "event_state|Poison Consumption: count:10, last_seqno:3|HardwareErrors|Poison Consumption: count:0, last_seqno:0",
                "gpu_vram_bad_pages|0x00000001 : 0x00001000 : R;0x00000002 : 0x00001000 : P|MemoryRepairPending|0x00000002 : 0x00001000 : R",
                "gpu_vram_bad_pages|0x00000001 : 0x00001000 : F|HardwareErrors|''"
            })
    void aRasFileWarnsUntilItSaysOtherwise(String file, String sick, String reason, String well) {
        String path = CARD + "/ras/" + file;
        Probed probed = Probed.of(amd.file(path, sick.replace(';', '\n') + "\n"))
                .hasFindings(reason + " Warning")
                .hasLabels("usable=true", "healthy=false");

        if (!file.endsWith("pages")) {
            probed = probed.then(amd.file(path, "Query currently inaccessible\n"))
                    .hasFindings(reason + " Warning");
        }
        probed.then(amd.file(path, well.replace(';', '\n'))).hasFindings();
    }

    @ParameterizedTest
    @ValueSource(strings = {"6.8.0-51-generic", "6.1.0-28-amd64", "5.15.0", "6.11.2", ""})
    void anOlderKernelShowsEveryRetiredPageAsFailed(String release) {
        Probed.of(amd.file("/proc/sys/kernel/osrelease", release)
                        .file(CARD + "/ras/gpu_vram_bad_pages", "0x002a4065 : 0x00001000 : F\n"))
                .hasFindings()
                .hasLabels("healthy=true");
    }

    @ParameterizedTest
    @CsvSource({"32,fpu", "16,fpu hypervisor avx2"})
    void aVirtualMachinesPortSaysNothingOfTheSlot(int portLanes, String flags) {
        Probed.of(amd.file(CARD + "/current_link_width", "8")
                        .file(CARD + "/max_link_width", "16")
                        .file(PORT + "/max_link_width", portLanes + "\n")
                        .file("/proc/cpuinfo", "processor\t: 0\nflags\t\t: " + flags + "\n"))
                .hasFindings();
    }

    @Test
    void aCardThatTheKernelCannotWakeIsUnusableUntilItCan() {
        Probed.of(amd.file(CARD + "/power/runtime_status", "error\n"))
                .hasFindings("ResetRequired Error")
                .then(amd.without(CARD + "/power/runtime_status"))
                .hasFindings("ResetRequired Error")
                .then(amd.file(CARD + "/power/runtime_status", "suspended\n"))
                .hasFindings();
    }

    @Test
    void countsThatStayInaccessibleWarnAfterFiveMinutes() {
        var watched = new Watched(amd.file(CARD + "/ras/umc_err_count", "Query currently inaccessible\n"));

        watched.after(5).hasFindings();
        watched.after(1).hasFindings("HardwareErrors Warning").hasLabels("usable=true");
        amd.file(CARD + "/ras/umc_err_count", "ue: 0\n");
        watched.after(1).hasFindings();
    }

    @Test
    void rasCountsAreReadEveryTenMinutes() {
        var watched = new Watched(amd.file(CARD + "/ras/gfx_err_count", "ue: 0\n"));
        watched.after(1);
        amd.file(CARD + "/ras/gfx_err_count", "ue: 1\n");

        watched.after(9).hasFindings();
        watched.after(1).hasFindings("HardwareErrors Warning");
    }

    @Test
    void aCardHasItsSerialFirmwareUuidAndTheSlotOfItsBridge() {
        amd.file(CARD + "/serial_number", "692251001124\n")
                .file(CARD + "/vbios_version", "113-D67301-063\n")
                .file(CARD + "/unique_id", "a1b2c3d4e5f60718\n")
                .file("/sys/bus/pci/slots/7/address", "0000:00:01\n")
                .file("/sys/bus/pci/slots/8/address", "0000:02:00\n");

        assertThat(Probed.of(amd).gpu())
                .extracting(Gpu::serial, Gpu::vbios, Gpu::uuid, Gpu::slot)
                .containsExactly("692251001124", "113-D67301-063", "GPU-a1b2c3d4e5f60718", "7");
        assertThat(Probed.of(amd.file("/sys/bus/pci/slots/PCIE3/address", "0000:01:00\n"))
                        .gpu()
                        .slot())
                .isEqualTo("PCIE3");
    }

    @Test
    void aLostCardKeepsItsSerialAndItsReplacementDoesNotInheritIt() {
        Probed lost = Probed.of(Probed.identified("h100", 1).reply("nvmlDeviceGetSerial/0", 0, "111"))
                .then(Probed.rebooted(new Sketch(), "second"));

        assertThat(lost.gpu().serial()).isEqualTo("111");
        assertThat(lost.then(Probed.identified("h100", 2)).gpu().serial()).isNull();
    }

    private Sketch errors(int nonfatal, int fatal, int corrected) {
        return amd.file(CARD + "/aer_dev_nonfatal", "CmpltTO " + nonfatal + "\nTOTAL_ERR_NONFATAL " + nonfatal + "\n")
                .file(CARD + "/aer_dev_fatal", "DLP " + fatal + "\nTOTAL_ERR_FATAL " + fatal + "\n")
                .file(CARD + "/aer_dev_correctable", "TOTAL_ERR_COR " + corrected + "\n");
    }

    private static Sketch inPort(Sketch sketch) {
        sketch.file(CARD + "/power/runtime_status", "active\n");
        var resolved = new FileInfo(PORT + "/0000:01:00.0", true, 0, 0, 0755, 0);
        sketch.files().infos().put(CARD, resolved);
        return sketch;
    }
}
