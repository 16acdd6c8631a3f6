package io.gpuinventory.assess;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuinventory.api.inventory.Gpu;
import io.gpuinventory.plan.Sketch;
import io.gpuinventory.testing.DiskHost;
import io.gpuinventory.testing.Probed;
import io.gpuinventory.testing.StandInDriver;
import java.nio.file.Path;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What each error of NVIDIA's driver means. */
class SickDriverTest {
    private final Sketch two = Probed.identified("h100", 1, 2);

    @Test
    void gpusThatTheDriverCouldNotStartAreNotBlamedOnOurPermissions() {
        Sketch eight = Probed.identified("h100", 1, 2, 3, 4, 5, 6, 7, 8).withoutReplies("\\w+/[67](/.*)?");

        Probed probed = Probed.of(eight)
                .hasLabels("count=6", "arch=sm_90", "memory-mib=81559")
                .hasFindings("GpuNotStarted Error", "GpuNotStarted Error");

        assertThat(probed.finding().remedy()).contains("dmesg", "0000:07:00.0").doesNotContain("privileged");
        assertThat(probed.then(eight.reply("cuInit", 802, "")).labels())
                .as("nor do they take labels away when the others fail too")
                .containsKeys("arch", "memory-mib");
    }

    @Test
    void aGpuWhoseDeviceFileIsKeptFromUsIsHiddenAndNotBroken() {
        two.withoutReplies("\\w+/1(/.*)?").reply("access/nvidia0", 0, "");

        Probed.of(two).hasFindings("ProbeDenied Warning");
        Probed.of(two.reply("access/nvidia1", 13, "")).hasFindings("ProbeDenied Warning");
        Probed.of(two.reply("access/nvidia1", 0, "")).hasFindings("GpuNotStarted Error");
    }

    @Test
    void oneHandleThatAnswersUnknownErrorIsALostGpu(@TempDir Path root) {
        var host = new DiskHost(root).file("/dev/nvidiactl", "");
        new StandInDriver(host).h200(1).h200(2).set("fail.nvmlDeviceGetHandleByIndex.1", 999);

        Probed probed = Probed.of(host).hasLabels("count=1").hasFindings("GpuLost Error");

        assertThat(probed.finding().gpuIds()).containsExactly("pci:0000:02:00.0");
    }

    @Test
    void theSameAnswerIsADenialWhereTheControlDeviceIsClosedToUs() {
        two.withoutReplies("\\w+/1(/.*)?")
                .reply("nvmlDeviceGetHandleByIndex/1", 999, "")
                .reply("open/nvidiactl", 13, "");

        Probed.of(two).hasFindings("ProbeDenied Warning");
    }

    @ParameterizedTest
    @CsvSource({
        "nvmlDeviceGetRemappedRows/1,15",
        "nvmlDeviceGetMigMode/1,16",
        "nvmlDeviceGetNvLinkState/1/0,11",
        "nvmlDeviceGetGpuFabricInfoV/1,8"
    })
    void anyCallCanSayThatAGpuIsLost(String call, int code) {
        Probed probed =
                Probed.of(two.reply(call, code, "")).hasLabels("count=1").hasFindings("GpuLost Error");

        assertThat(probed.finding().gpuIds()).containsExactly("pci:0000:02:00.0");
    }

    @Test
    void aGpuThatAnswersOnlyFromNvmlsMemoryIsNotReady() {
        Stream.of("MemoryInfo", "MigMode", "RemappedRows")
                .forEach(call -> two.reply("nvmlDeviceGet" + call + "/1", 999, ""));

        assertThat(Probed.of(two).hasFindings("ProbeFailed Warning").gpus())
                .map(Gpu::usable)
                .containsExactly("True", "Unknown");
    }

    @Test
    void aGpuWhoseAddressCallFailsIsNotCountedTwice() {
        assertThat(Probed.of(two.reply("nvmlDeviceGetPciInfo/0", 999, ""))
                        .hasFindings()
                        .gpus())
                .map(Gpu::uuid)
                .containsExactly("GPU-card-1", "GPU-card-2");
        assertThat(Probed.of(two.reply("nvmlDeviceGetPciInfo/1", 999, ""))
                        .hasFindings("ProbeFailed Warning")
                        .gpus())
                .hasSize(2);
    }

    @Test
    void aCudaThatStartsAndCannotCountIsNotReady() {
        Probed.of(two.reply("cuDeviceGetCount", 999, "")).hasLabels("usable=unknown");
    }

    @Test
    void aMemoryFaultStaysUntilTheRemapperSaysOtherwise() {
        Probed faulty = Probed.of(two.reply("nvmlDeviceGetRemappedRows/1", 0, "0 0 0 1"));

        Probed unheard = faulty.then(two.reply("nvmlDeviceGetRemappedRows/1", 999, ""))
                .then(Probed.rebooted(two, "second"))
                .hasFindings("MemoryFault Error");

        assertThat(unheard.labels()).isEqualTo(faulty.labels());
        unheard.then(two.reply("nvmlDeviceGetRemappedRows/1", 0, "0 0 0 0")).hasFindings();
    }

    @Test
    void aFaultFollowsItsCardAndNotItsSlot() {
        Probed faulty = Probed.of(two.reply("nvmlDeviceGetRemappedRows/1", 0, "0 0 0 1"));
        UnaryOperator<Sketch> unheard =
                sketch -> Probed.rebooted(sketch, "second").withoutReplies(".*RemappedRows.*");

        assertThat(faulty.then(unheard.apply(Probed.identified("h100", 2, 1))).gpus())
                .map(Gpu::usable)
                .containsExactly("False", "True");
        faulty.then(unheard.apply(Probed.identified("h100", 1, 3))).hasFindings();
    }

    @Test
    void aSystemThatIsNotReadyMayBeWaitingForConfidentialComputing() {
        Probed probed =
                Probed.of(Probed.sketch("h100", 1).reply("cuInit", 802, "")).hasFindings("FabricNotReady Error");

        assertThat(probed.finding().remedy()).contains("nvidia-smi conf-compute -srs 1", "nvidia-fabricmanager");
    }

    @ParameterizedTest
    @CsvSource({
        "128b,UNIX x86_64 Kernel Module  535.183.01,470 branch",
        "1244,UNIX x86_64 Kernel Module  535.183.01,390 branch",
        "1b06,UNIX Open Kernel Module for x86_64  570.86.15,proprietary module",
        "1db4,UNIX x86_64 Kernel Module  590.44,580 at the latest",
        "2b85,UNIX x86_64 Kernel Module  580.95.05,open module",
        "2b85,UNIX Open Kernel Module for x86_64  550.54.14,570 or later",
        "2684,UNIX x86_64 Kernel Module  535.183.01,did not take the GPU"
    })
    void theRemedyForAnUnboundCardFitsTheCardAndTheLoadedModule(String deviceId, String module, String advice) {
        two.file("/proc/driver/nvidia/version", "NVRM version: NVIDIA " + module + "  Release Build\n")
                .pciDevice("0000:09:00.0", 0x10de, deviceId, null);

        assertThat(Probed.of(two).hasFindings("DriverNotLoaded Error").finding().remedy())
                .contains(advice)
                .doesNotContain("modprobe");
    }
}
