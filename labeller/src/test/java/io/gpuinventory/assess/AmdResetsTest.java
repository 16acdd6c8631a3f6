package io.gpuinventory.assess;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuinventory.testing.Kmsg;
import io.gpuinventory.testing.Probed;
import io.gpuinventory.testing.Timeline;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What amdgpu logs of resets, resumes, reloads and bad pages. */
class AmdResetsTest {
    private static final String STARTED = "[drm] Initialized amdgpu 3.61.0 for 0000:01:00.0 on minor 0";

    private final Timeline node = new Timeline(Probed.sketch("mi210", 1));

    @Test
    void aCardThatFailedToWakeIsUnusable() {
        node.sketch.file("/sys/bus/pci/devices/0000:01:00.0/power/runtime_status", "error\n");

        assertThat(node.logged(Kmsg.AMD + "amdgpu_device_ip_resume failed (-5).")
                        .hasLabels("usable=false")
                        .hasFindings("ResetRequired Error")
                        .finding()
                        .message())
                .contains("failed to wake");
    }

    @Test
    void aResetThatNeverEndsIsAFaultAfterFiveMinutes() {
        node.sketch
                .file("/sys/bus/pci/devices/0000:01:00.0/power/runtime_status", "active\n")
                .file("/sys/bus/pci/devices/0000:01:00.0/ras/umc_err_count", "Query currently inaccessible\n");
        node.logged(Kmsg.AMD + "GPU reset begin!");

        node.after(299).hasLabels("usable=true");
        node.after(1).hasFindings("ResetRequired Error");
        node.after(7200).hasFindings("ResetRequired Error");
        node.probed = new Probed(null);
        node.after(0).hasFindings("ResetRequired Error");
        node.logged(Kmsg.AMD + "GPU reset(1) succeeded!");
        node.after(5).hasFindings("HardwareErrors Warning");
    }

    @Test
    void aResetThatEndedOrWasClearedIsNoFault() {
        node.logged(Kmsg.AMD + "GPU reset begin!", Kmsg.AMD + "GPU reset(1) successed!");
        node.after(600).hasLabels("usable=true");

        node.logged(Kmsg.AMD + "GPU reset begin!");
        node.policy = Probed.annotated("clear-faults", "1");
        node.after(1);
        node.after(600).hasFindings();
        node.logged(Kmsg.AMD + "ring gfx_0.0.0 timeout, but soft recovered");
        node.after(60).hasFindings("HardwareErrors Warning");
    }

    @ParameterizedTest
    @ValueSource(strings = {STARTED, "[drm] Initialized amdgpu 3.57.0 20150101 for 0000:01:00.0 on minor 1"})
    void aReloadOfTheDriverEndsALoss(String line) {
        node.logged(Kmsg.AMD + "device lost from bus!", STARTED.replace(":01:", ":05:"));
        node.after(60).hasFindings("GpuLost Error");

        node.logged(line);

        node.after(5).hasLabels("usable=true");
    }

    @ParameterizedTest
    @ValueSource(strings = {"RAS records:130 exceed threshold:128", "Saved bad pages 130 reaches threshold value 128"})
    void tooManyBadPagesWarnUntilAReboot(String line) {
        node.logged(Kmsg.AMD + line, STARTED);

        node.after(86400).hasFindings("HardwareErrors Warning").hasLabels("healthy=false", "usable=true");
        node.rebooted().hasFindings();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "RAS records:130 exceed threshold:128, maybe retire this GPU?",
                "RAS records:130 exceed threshold:128, GPU will not be initialized. Replace this GPU or increase the threshold",
                "User defined threshold is set, runtime service will be halt when threshold is reached"
            })
    void aCardThatIsRefusedForItsBadPagesIsOneFault(String line) {
        node.logged(Kmsg.AMD + "RAS records:130 exceed threshold:128", Kmsg.AMD + line)
                .hasFindings("MemoryFault Error");
    }

    @Test
    void eachRelapseDoublesTheWait() {
        for (int reset = 1; reset <= 8; reset++) {
            node.logged(Kmsg.AMD + "GPU reset(" + reset + ") failed").hasLabels("usable=false");
            node.after(1);
            node.logged(Kmsg.AMD + "GPU reset(" + reset + ") succeeded!");
            node.after(6).hasLabels("usable=" + (reset == 1));
        }

        node.after(633).hasLabels("usable=false");
        assertThat(node.after(1).hasLabels("usable=true").status().history()).hasSizeLessThan(10);
        node.after(7200);
        node.logged(Kmsg.AMD + "GPU reset(9) failed", Kmsg.AMD + "GPU reset(10) succeeded!");
        node.after(5).hasLabels("usable=true");
    }
}
