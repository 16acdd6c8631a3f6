package io.gpuinventory.assess;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuinventory.plan.Sketch;
import io.gpuinventory.testing.Kmsg;
import io.gpuinventory.testing.Probed;
import io.gpuinventory.testing.Timeline;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An NVIDIA GPU that still answers some calls, and does not work. */
class DeadFirmwareTest {
    private static final String GSP = Kmsg.XID + "119, pid=1, name=python, Timeout";

    private final Timeline node =
            new Timeline(Probed.identified("h100", 1).reply("nvmlDeviceGetFieldValues/0/230", 0, 0));

    @Test
    void aRecoveryActionOfNoneAmongFailedCallsIsNoRecovery() {
        erring(node.sketch.nvidiaDriver("570.172.08", 12080), 0);
        node.logged(GSP, GSP, GSP, GSP);

        node.after(600).hasLabels("usable=false").hasFindings("ResetRequired Error");

        node.sketch = Probed.identified("h100", 1).reply("nvmlDeviceGetFieldValues/0/230", 0, 0);
        node.after(60).hasLabels("usable=true").hasFindings("HardwareErrors Warning");
    }

    @Test
    void neitherAnotherGpusTroubleNorTheLogsWordIsARecovery() {
        node.sketch = Probed.identified("h100", 1, 2)
                .reply("nvmlDeviceGetFieldValues/0/230", 0, 0)
                .reply("cuInit", 999, "");
        node.logged(GSP);

        for (int migMode : List.of(999, 0)) {
            node.sketch.reply("nvmlDeviceGetMigMode/1", migMode, "1 1");
            assertThat(node.after(60).gpus().get(0).usable()).isEqualTo("False");
        }
        erring(node.sketch.reply("cuInit", 0, ""), 0);
        node.logged(Kmsg.XID + "154, GPU recovery action changed from 0x3 (Drain P2P) to 0x0 (None)");
        assertThat(node.after(60).gpus().get(0).usable()).isEqualTo("False");
    }

    @Test
    void aPersonCanEndAFaultOnACardThatNeverAnswersCleanly() {
        node.sketch.reply("nvmlDeviceGetSerial/0", 999, "").reply("nvmlDeviceGetFieldValues/0/230", 0, 3);
        node.after(0);
        node.sketch.reply("nvmlDeviceGetFieldValues/0/230", 0, 0);
        node.after(60).hasFindings("ResetRequired Error");

        node.policy = Probed.annotated("clear-faults", "1");

        node.after(1).hasFindings();
    }

    @Test
    void aRowOfErrWithoutALogLineIsNotHealthy() {
        erring(node.sketch, 0);

        node.after(0)
                .hasLabels("healthy=false", "usable=true")
                .hasFindings("HardwareErrors Warning")
                .then(Probed.identified("h100", 1))
                .hasFindings();
    }

    @ParameterizedTest
    @ValueSource(strings = {"Name", "TotalEccErrors", "RemappedRows", "Serial"})
    void oneOddCallIsNothing(String call) {
        Probed.of(node.sketch.reply("nvmlDeviceGet" + call + "/0", 999, "")).hasFindings();
    }

    @Test
    void aFailedCuInitIsBlamedOnTheGpuThatTheLogNames() {
        node.sketch = Probed.identified("h100", 1, 2).reply("cuInit", 999, "");

        assertThat(node.logged(GSP)
                        .hasLabels("usable=true", "count=1")
                        .hasFindings("ResetRequired Error")
                        .finding()
                        .gpuIds())
                .containsExactly("pci:0000:01:00.0");
        node.after(600).hasLabels("count=1");
    }

    @Test
    void aFailedCuInitIsBlamedOnTheGpuThatErrs() {
        Probed.of(erring(Probed.identified("h100", 1, 2), 1).reply("cuInit", 999, ""))
                .hasLabels("usable=true", "count=1");
    }

    @Test
    void aCuInitThatFailedBeforeTheFaultStillCondemnsAll() {
        node.sketch = Probed.identified("h100", 1, 2).reply("cuInit", 999, "");
        node.after(0);
        node.after(600);

        node.logged(GSP).hasLabels("usable=false");
    }

    @Test
    void aBlackwellCardUnderTheClosedModuleNeedsTheOpenOne() {
        Sketch closed = Probed.identified("rtx-5090", 1)
                .withoutReplies("\\w+/0(/.*)?")
                .reply("cuInit", 100, "")
                .file(
                        "/proc/driver/nvidia/version",
                        "NVRM version: NVIDIA UNIX x86_64 Kernel Module  580.95.05  Tue Sep 23\n");

        assertThat(Probed.of(closed)
                        .hasFindings("DriverNotLoaded Error")
                        .finding()
                        .remedy())
                .contains("open module")
                .doesNotContain("uvm");
        Probed.of(closed.nvidiaDriver("580.95.05", 13000)).hasFindings("GpuNotStarted Error");
    }

    @ParameterizedTest
    @ValueSource(ints = {14, 37, 38, 44, 47, 60, 66, 67, 80, 93, 106, 107, 108, 121, 137, 141, 152, 153, 171})
    void anXidThatNvidiaIgnoresOrBlamesOnTheProgramIsOnlyCounted(int code) {
        node.logged(Kmsg.XID + code + ", pid=1, name=python").hasFindings().hasLabels("healthy=true");
    }

    private static Sketch erring(Sketch sketch, int gpu) {
        Stream.of("Name", "TotalEccErrors", "MigMode", "RemappedRows")
                .forEach(call -> sketch.reply("nvmlDeviceGet" + call + "/" + gpu, 999, ""));
        return sketch.reply("nvmlDeviceGetComputeMode/" + gpu, 0, 0);
    }
}
