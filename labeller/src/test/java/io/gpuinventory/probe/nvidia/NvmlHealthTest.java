package io.gpuinventory.probe.nvidia;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuinventory.api.inventory.Gpu;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.plan.Sketch;
import io.gpuinventory.probe.Probes;
import io.gpuinventory.testing.DiskHost;
import io.gpuinventory.testing.Probed;
import io.gpuinventory.testing.StandInDriver;
import io.gpuinventory.testing.Watched;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NvmlHealthTest {
    private static final String FABRIC = "3 0 7 abababababababababababababababab ";

    private final Sketch sketch = Probed.identified("h100", 1, 2);

    @ParameterizedTest
    @CsvSource({
        "FieldValues/0/230,1,ResetRequired Error,--gpu-reset,0",
        "FieldValues/0/230,2,ResetRequired Error,Reboot,0",
        "FieldValues/0/230,3,ResetRequired Error,--gpu-reset,0",
        "FieldValues/0/230,4,ResetRequired Error,--gpu-reset,0",
        "FieldValues/0/230,5,HardwareErrors Warning,dmesg,0",
        "FieldValues/0/230,6,ResetRequired Error,Reboot,0",
        "FieldValues/0/230,7,ResetRequired Error,Reboot,0",
        "FieldValues/0/230,99,HardwareErrors Warning,dmesg,0",
        "RemappedRows/0,0 1 1 1,MemoryFault Error,replaced,0 0 0 0",
        "RemappedRows/0,0 1 1 0,MemoryRepairPending Warning,--gpu-reset,40 2 0 0",
        "RetiredPagesPendingStatus/0,1,MemoryRepairPending Warning,--gpu-reset,0",
        "RepairStatus/0,1,MemoryRepairPending Warning,--gpu-reset,0",
        "TotalEccErrors/0,2,HardwareErrors Warning,dmesg,0",
        "SramEccErrorStatus/0,1,MemoryFault Error,replaced,0",
        "UnrepairableMemoryFlag_v1/0,1,MemoryFault Error,replaced,0",
        "ComputeMode/0,2,ComputeProhibited Error,-c DEFAULT,3",
        "GpuFabricInfoV/0,3 999 0 00 0,FabricNotReady Error,fabricmanager,3 0 0 00 0",
        "GpuFabricInfoV/0," + FABRIC + "169,LinkDegraded Warning,nvlink," + FABRIC + "170",
        "GpuFabricInfoV/0," + FABRIC + "106,LinkDegraded Warning,nvlink," + FABRIC + "0",
        "GpuFabricInfoV_v3/0," + FABRIC + "170 2,LinkDegraded Warning,nvlink," + FABRIC + "170 1",
        "GpuFabricInfoV_v3/0," + FABRIC + "170 3,LinkDegraded Warning,nvlink," + FABRIC + "169 1"
    })
    void aSignalStaysThroughFailedCallsAndEndsWhenItsOwnCallShowsItGone(
            String call, String sick, String finding, String remedy, String well) {
        Probed probed = Probed.of(sketch.reply("nvmlDeviceGet" + call, 0, sick))
                .hasFindings(finding)
                .hasLabels(
                        "usable=true", "healthy=false", finding.endsWith("Error") ? "state=Degraded" : "state=Ready");
        assertThat(probed.finding().gpuIds()).containsExactly("pci:0000:01:00.0");
        assertThat(probed.finding().remedy()).contains(remedy);

        for (int code : List.of(999, 3, 4)) {
            probed = probed.then(sketch.reply("nvmlDeviceGet" + call, code, "")).hasFindings(finding);
        }
        probed.then(sketch.reply("nvmlDeviceGet" + call, 0, well))
                .hasFindings()
                .hasLabels("healthy=true", "state=Ready");
    }

    @Test
    void aCallThatAsksForAResetCondemnsUntilItSucceeds() {
        Probed.of(sketch.reply("nvmlDeviceGetFieldValues/0/230", 16, ""))
                .hasFindings("GpuLost Error")
                .then(sketch.reply("nvmlDeviceGetFieldValues/0/230", 0, 0))
                .hasFindings();
    }

    @Test
    void aCorruptInforomWarnsAndKeepsNoOtherFaultStanding() {
        Probed.of(sketch.reply("nvmlDeviceGetName/0", 15, ""))
                .then(Probed.identified("h100", 1, 2).reply("nvmlDeviceValidateInforom/0", 14, ""))
                .hasFindings("HardwareErrors Warning")
                .then(Probed.identified("h100", 1, 2).reply("nvmlDeviceValidateInforom/0", 0, ""))
                .hasFindings();
    }

    @Test
    void oneSourceDoesNotAnswerForAnother() {
        Probed.of(sketch.reply("nvmlDeviceGetSramEccErrorStatus/0", 0, 1))
                .then(sketch.reply("nvmlDeviceGetSramEccErrorStatus/0", 999, "")
                        .reply("nvmlDeviceGetRemappedRows/0", 0, "0 0 0 1"))
                .then(Probed.rebooted(sketch.reply("nvmlDeviceGetRemappedRows/0", 0, "0 0 0 0"), "second"))
                .hasFindings("MemoryFault Error");
    }

    @Test
    void aGpuThatNeedsAResetDoesNotTakeTheOthersWithIt() {
        Probed.of(sketch.reply("nvmlDeviceGetFieldValues/0/230", 0, 1).reply("cuInit", 999, ""))
                .hasLabels("count=1", "usable=true");
    }

    @ParameterizedTest
    @CsvSource({"8,slows", "72,too hot", "136,brake"})
    void aSlowdownWarnsAtTheThirdProbeOutlivesARestartAndEndsWithItsBits(long bits, String words) {
        var watched = new Watched(sketch.reply("nvmlDeviceGetCurrentClocksEventReasons/0", 0, bits));
        watched.after(2).hasLabels("healthy=true").hasFindings();
        assertThat(watched.after(1)
                        .hasFindings("Throttled Warning")
                        .hasLabels("healthy=false", "usable=true")
                        .finding()
                        .message())
                .contains(words);
        watched.restarted().after(1).hasFindings("Throttled Warning");

        sketch.reply("nvmlDeviceGetCurrentClocksEventReasons/0", 0, 1);
        watched.after(1).hasFindings();
    }

    @Test
    void idlingAPowerCapAndBriefSlowdownsAreNothing() {
        var watched = new Watched(sketch);
        for (int bits : List.of(1, 1, 1, 4, 4, 4, 0x20, 0x20, 0x20, 8, 8, 0, 0x80, 0x80, 1)) {
            sketch.reply("nvmlDeviceGetCurrentClocksEventReasons/0", 0, bits);
            assertThat(watched.after(1).hasLabels("healthy=true").status().history())
                    .isEmpty();
        }
    }

    @ParameterizedTest
    @CsvSource({"16,18", "0,12"})
    void onASwitchedFabricFewerLinksThanAPeerWarnAtTheThirdProbe(int up, int all) {
        links(0, up, all).reply("nvmlDeviceGetGpuFabricInfoV/0", 0, FABRIC + "170");
        var watched = new Watched(links(1, all, all));
        watched.after(2).hasFindings();
        assertThat(watched.after(1)
                        .hasFindings("LinkDegraded Warning")
                        .finding()
                        .gpuIds())
                .containsExactly("pci:0000:01:00.0");

        links(0, all, all);
        watched.after(1).hasFindings();
    }

    @ParameterizedTest
    @CsvSource({"12,12", "0,0", "0,12"})
    void twelveLinksOrACardWithoutABridgeAreNothing(int first, int second) {
        links(0, first, 12).reply("nvmlDeviceGetName/0", 0, "NVIDIA A100 80GB PCIe");
        new Watched(links(1, second, 12)).after(5).hasLabels("healthy=true");
    }

    @Test
    void linksThatANeighboursMigTurnsOffAreNothing() {
        links(0, 12, 12);
        var watched = new Watched(links(1, 12, 12));
        watched.after(1);

        links(0, 0, 12).reply("nvmlDeviceGetMigMode/1", 0, "1 1");

        watched.after(5).hasFindings();
    }

    @Test
    void aMeshWhoseGpusDifferIsNothing() {
        Sketch mesh = Probed.identified("a100-40gb", 1, 2, 3, 4);
        for (int gpu = 0; gpu < 4; gpu++) {
            links(mesh, gpu, 4 + gpu / 2, 6).reply("nvmlDeviceGetName/" + gpu, 0, "Tesla V100-SXM2-32GB");
        }

        new Watched(mesh).after(5).hasFindings();
    }

    @Test
    void linksThatAllGpusLoseWarnAcrossARebootAndTheLabelStays() {
        Sketch eight = Probed.identified("h100", 1, 2, 3, 4, 5, 6, 7, 8);
        String[] onEach = Collections.nCopies(8, "LinkDegraded Warning").toArray(String[]::new);
        IntConsumer up = count -> IntStream.range(0, 8).forEach(gpu -> links(eight, gpu, count, 18));
        up.accept(18);
        var watched = new Watched(eight);
        watched.after(1);

        up.accept(13);
        watched.after(2).hasFindings();
        assertThat(watched.after(1).hasFindings(onEach).finding().message()).contains("13 NVLinks up, and it had 18");
        up.accept(0);
        Probed.rebooted(eight, "second");
        Probed down = watched.restarted().after(3).hasFindings(onEach).hasLabels("interconnect=nvlink", "usable=true");
        down.then(eight.machine(), Probed.annotated("clear-faults", "the bridges are gone"))
                .then(eight)
                .hasLabels("interconnect=pcie");
        up.accept(18);
        down.then(eight).hasFindings();
    }

    @Test
    void linksThatTrainAreNothing() {
        links(0, 4, 18).reply("nvmlDeviceGetGpuFabricInfoV/0", 0, FABRIC + "170");
        var watched = new Watched(links(1, 18, 18).file("/proc/uptime", "240.17 900.00\n"));
        watched.after(5).hasLabels("healthy=true");

        sketch.file("/proc/uptime", "86400.17 900.00\n").reply("nvmlDeviceGetGpuFabricInfoV/1", 0, "2 0 0 00 0");
        watched.after(5).hasLabels("healthy=true");

        sketch.reply("nvmlDeviceGetGpuFabricInfoV/1", 0, FABRIC + "170");
        watched.after(3).hasLabels("healthy=false");
    }

    @Test
    void figuresThatMoveChangeNothingInTheInventory() {
        links(1, 18, 18).reply("nvmlDeviceGetGpuFabricInfoV/0", 0, FABRIC + "170");
        var watched = new Watched(links(0, 17, 18)
                .reply("nvmlDeviceGetTotalEccErrors/0", 0, 1)
                .reply("nvmlDeviceGetCurrentClocksEventReasons/1", 0, 8));
        InventoryStatus first = watched.after(3)
                .hasFindings("Throttled Warning", "LinkDegraded Warning", "HardwareErrors Warning")
                .status();

        for (int step = 2; step < 10; step++) {
            links(0, 18 - step, 18)
                    .reply("nvmlDeviceGetTotalEccErrors/0", 0, step)
                    .reply("nvmlDeviceGetRemappedRows/0", 0, step + " 0 0 0")
                    .reply("nvmlDeviceGetCurrentClocksEventReasons/1", 0, step % 2 == 0 ? 0x48 : 0x88);
            assertThat(watched.after(1).status()).isEqualTo(first);
        }
    }

    @Test
    void theBindingReadsEveryStructure(@TempDir Path root) {
        var host = new DiskHost(root);
        var driver = new StandInDriver(host);
        IntStream.rangeClosed(1, 15).forEach(driver::h200);
        driver.set("serial.0", "1654223001234")
                .set("vbios.0", "96.00.74.00.01")
                .set("field.0.230", 0)
                .set("sram.0", 0)
                .set("ecc.0", 0)
                .set("repairChannel.0", 0)
                .set("clocks.0", 1)
                .set("clique.0", 7)
                .set("fabricHealth.0", 170)
                .set("fabricSummary.0", 1)
                .set("field.1.230", 1)
                .set("sram.2", 1)
                .set("repairChannel.3", 0)
                .set("repairUnit.3", 1)
                .set("ecc.4", 1L << 32)
                .set("computeMode.5", 2)
                .set("retirePending.6", 1)
                .set("fail.nvmlDeviceGetRemappedRows.7", 3)
                .set("field.7.145", 1)
                .set("clique.8", 7)
                .set("fabricSummary.8", 2)
                .set("clique.9", 7)
                .set("fabricHealth.9", 1)
                .set("fail.nvmlDeviceValidateInforom.10", 14)
                .set("fail.field.11.230", 15)
                .set("remapPending.12", 1)
                .set("clocks.13", 0x48)
                .set("unrepairable.14", 1);
        Probes probes = Probes.of(host.machine(), null);
        probes.all();
        probes.all();

        Probed probed = Probed.of(probes.all());

        assertThat(probed.gpus())
                .map(gpu -> probed.status().findingsOf(gpu).stream()
                        .map(finding -> finding.reason() + " " + finding.source())
                        .collect(joining(",")))
                .containsExactly(
                        "",
                        "ResetRequired recovery-action",
                        "MemoryFault sram",
                        "MemoryRepairPending repair-status",
                        "HardwareErrors ecc",
                        "ComputeProhibited compute-mode",
                        "MemoryRepairPending retired-pages",
                        "MemoryFault row-remapper",
                        "LinkDegraded fabric",
                        "LinkDegraded fabric",
                        "HardwareErrors inforom",
                        "GpuLost nvml-device",
                        "MemoryRepairPending row-remapper",
                        "Throttled clocks",
                        "MemoryFault unrepairable-memory");
        assertThat(probed.gpus().get(0))
                .extracting(Gpu::serial, Gpu::vbios)
                .containsExactly("1654223001234", "96.00.74.00.01");
    }

    private Sketch links(int gpu, int up, int all) {
        return links(sketch, gpu, up, all);
    }

    private static Sketch links(Sketch sketch, int gpu, int up, int all) {
        for (int link = 0; link < 18; link++) {
            sketch.reply("nvmlDeviceGetNvLinkState/" + gpu + "/" + link, link < all ? 0 : 2, link < up ? 1 : 0);
        }
        return sketch;
    }
}
