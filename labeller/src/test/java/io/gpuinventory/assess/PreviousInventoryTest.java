package io.gpuinventory.assess;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuinventory.api.inventory.Advertised;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.facts.Facts;
import io.gpuinventory.facts.VendorFacts;
import io.gpuinventory.plan.Sketch;
import io.gpuinventory.probe.Probes;
import io.gpuinventory.probe.VendorProbe;
import io.gpuinventory.testing.Probed;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PreviousInventoryTest {
    private static final String BOOT = "/proc/sys/kernel/random/boot_id";
    private static final String SECOND = "/sys/bus/pci/devices/0000:02:00.0";

    private final Sketch sketch = Probed.sketch("h100", 2).nvidiaDriver("580.95.05", 13000);
    private final Probed healthy = Probed.of(sketch);

    @Test
    void twoFailuresKeepTheVerdictAndTheThirdMakesItUnknown() {
        Probed once = healthy.then(failing()).hasFindings("ProbeFailed Warning");
        Probed twice = once.then(sketch);
        Probed thrice = twice.then(sketch)
                .hasLabels(
                        "usable=unknown",
                        "cuda.reason=ProbeFailed",
                        "arch=sm_90",
                        "memory-mib=81559",
                        "cuda.version=13.0");

        assertThat(once.labels()).isEqualTo(twice.labels()).isEqualTo(healthy.labels());
        assertThat(thrice.labels().keySet()).containsAll(healthy.labels().keySet());
        assertThat(thrice.then(sketch).status()).as("at rest again").isEqualTo(thrice.status());
        assertThat(thrice.then(Probed.sketch("h100", 2).nvidiaDriver("580.95.05", 13000))
                        .status())
                .usingRecursiveComparison()
                .ignoringFields("history")
                .isEqualTo(healthy.status());
    }

    @Test
    void assessingOneFailureAgainDoesNotCountItAgain() {
        Facts facts = Probes.of(failing().machine(), null).all();
        Facts again = facts.withVendors(
                facts.vendors().stream().map(VendorFacts::assessed).toList());

        Probed once = healthy.then(facts, Probed.LENIENT);

        assertThat(once.then(again, Probed.LENIENT).then(again, Probed.LENIENT).status())
                .isEqualTo(once.status());
    }

    @Test
    void aFailureKeepsAFalseVerdictWithItsFindingToo() {
        healthy.then(sketch.reply("cuInit", 802, ""))
                .then(failing())
                .hasLabels("usable=false", "cuda.reason=FabricNotReady")
                .hasFindings("ProbeFailed Warning", "FabricNotReady Error");
    }

    @Test
    void aVerdictDoesNotOutliveItsBoot() {
        healthy.then(failing().file(BOOT, "second")).hasLabels("usable=unknown", "arch=sm_90");
    }

    @Test
    void whileTheDriverHasYetToAnswerNothingChanges() {
        Probes probes = Probes.of(sketch.machine(), null);
        Facts glance = probes.host()
                .withVendors(probes.vendors().stream().map(VendorProbe::glance).toList());

        assertThat(healthy.then(glance, Probed.LENIENT).status()).isEqualTo(healthy.status());
    }

    @Test
    void whileTheDriverIsDownTheDescriptionStays() {
        Stream.of("0000:01:00.0", "0000:02:00.0").forEach(address -> sketch.pciDevice(address, 0x10de, "2330", null));

        Probed down = healthy.then(sketch.without("/proc/driver").file(BOOT, "second"))
                .hasLabels("usable=false", "product=NVIDIA-H100-80GB-HBM3")
                .hasFindings("DriverNotLoaded Error");

        assertThat(down.labels().keySet()).containsAll(healthy.labels().keySet());
    }

    @Test
    void anotherModelInTheSameSlotInheritsNothing() {
        var swapped = new Sketch().file(BOOT, "second");
        swapped.pciDevice("0000:01:00.0", 0x10de, "27b8", "nouveau");

        healthy.then(swapped).hasLabels("cuda.reason=DriverNotLoaded", "!arch", "!product");
    }

    @Test
    void aGpuThatLeavesTheBusIsLost() {
        Probed lost = healthy.then(sketch.without(SECOND).withoutReplies(".*Get[A-Za-z]*/1.*"))
                .then(sketch)
                .hasLabels("count=1", "count.sm_90=2")
                .hasFindings("GpuLost Error");

        assertThat(lost.finding().message()).contains("0000:02:00.0");
    }

    @Test
    void aBusThatCannotBeReadLosesNoGpu() {
        Sketch amd = Probed.sketch("mi210", 1).renderGroup(106).rocm("6.4.1");
        Probed before = Probed.of(amd);
        Probed.denyingKfd(Probed.denying(amd, "names", "/sys/bus/pci/devices"));

        assertThat(before.then(amd)
                        .hasLabels("usable=unknown", "present=true")
                        .labels()
                        .keySet())
                .containsAll(before.labels().keySet());
        assertThat(Probed.of(amd).labels()).as("with no memory either").isEqualTo(Map.of("usable", "unknown"));
    }

    @Test
    void aFailedReadDoesNotUnlabelANodeWithoutGpus() {
        Sketch cpu = new Sketch().file(BOOT, "first");
        Probed before = Probed.of(cpu);

        assertThat(before.then(cpu.file(SECOND + "/vendor", "?"))
                        .hasFindings("ProbeFailed Info")
                        .labels())
                .isEqualTo(before.labels());
    }

    @Test
    void aGpuWithoutADescriptionNeverTakesTheOthersLabelsAway() {
        sketch.pciDevice("0000:09:00.0", 0x10de, "2330", "vfio-pci");
        sketch.pciDevice("0000:0a:00.0", 0x10de, "2330", "nvidia");
        Probed probed = Probed.of(sketch.reply("nvmlDeviceGetHandleByIndex/2", 15, ""))
                .hasFindings("PassthroughBound Info", "GpuLost Error");
        Facts broken = new Facts(
                probed.status().host(), List.of(), List.of(VendorFacts.failed(Vendor.NVIDIA, "broke")), List.of());

        for (int failure = 0; failure < 4; failure++) {
            probed = probed.then(broken, Probed.LENIENT).hasLabels("arch=sm_90", "count=2");
        }
    }

    @Test
    void withoutABusAMissingLibraryIsNoLostGpu() {
        Sketch wsl = Probed.sketch("l4", 1).without("/sys").device("/dev/dxg", 0, 0666);
        Probed before = Probed.of(wsl).hasLabels("usable=true");

        before.then(wsl.withoutReplies(".*"))
                .hasLabels("usable=unknown", "cuda.reason=DriverLibraryMissing", "arch=sm_89");
        assertThat(Probed.of(wsl).hasFindings().state())
                .as("with no memory, it may be any vendor's WSL")
                .isEqualTo("NoGpu");
    }

    @Test
    void oneFailingMigCallKeepsTheMemoryLabels() {
        Sketch mig = Probed.sketch("h100", 1, "3g.40gb");
        Probed before = Probed.of(mig);

        assertThat(before.then(mig.reply("nvmlDeviceGetAttributes/0/1", 999, ""))
                        .labels())
                .isEqualTo(before.labels());
    }

    @Test
    void aTimeSlicedNodeStaysOversubscribedWhileItsPluginRestarts() {
        sketch.pciDevice("0000:09:00.0", 0x10de, "2330", "vfio-pci");
        Facts facts = Probes.of(sketch.machine(), null).all();
        BiFunction<Probed, Integer, Probed> advertisements = (probed, count) ->
                probed.then(facts.withAdvertised(List.of(new Advertised("nvidia.com/gpu", count))), Probed.LENIENT);

        Probed down = advertisements
                .apply(advertisements.apply(advertisements.apply(healthy, 3), 0), 0)
                .hasLabels("oversubscribed=true");

        advertisements.apply(down, 2).hasLabels("oversubscribed=false");
    }

    private Sketch failing() {
        return sketch.withoutReplies("nvml.*").reply("nvmlInit", 999, "");
    }

    @Test
    void aFailedReadOfTheProductNameDoesNotSwitchToTheTablesName() {
        String file = "/sys/bus/pci/devices/0000:01:00.0/product_name";
        Sketch amd = Probed.sketch("mi300x", 1).file(file, "AMD Instinct MI300X OAM\n");
        Probed.of(amd)
                .then(Probed.denying(amd, "text", file))
                .hasLabels("product=AMD-Instinct-MI300X-OAM")
                .hasFindings();
    }

    @Test
    void aBootIsDatedOnce() {
        Probed first = Probed.of(Probed.sketch("l4", 1).file("/proc/uptime", "60.00 1.00"));
        assertThat(first.status().host().bootedAt()).isEqualTo("1969-12-31T23:59:00Z");
        assertThat(first.then(Probed.sketch("l4", 1).file("/proc/uptime", "99.00 1.00"))
                        .status())
                .isEqualTo(first.status());
        assertThat(first.then(Probed.rebooted(Probed.sketch("l4", 1), "second"))
                        .status()
                        .host()
                        .booted())
                .contains(Instant.EPOCH);
    }
}
