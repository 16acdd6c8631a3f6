package io.gpuinventory.probe;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuinventory.plan.Catalogue;
import io.gpuinventory.plan.Sketch;
import io.gpuinventory.testing.DiskHost;
import io.gpuinventory.testing.Needs;
import io.gpuinventory.testing.Probed;
import io.gpuinventory.testing.Shell;
import io.gpuinventory.testing.StandInDriver;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OddHostsTest {
    private static final String FIRST = "/sys/bus/pci/devices/0000:01:00.0";

    @TempDir
    Path root;

    @Test
    void aVgpuHostHasOneReservedGpuAndItsFunctionsAreNone() {
        Sketch host =
                Probed.identified("l40s", 1).withoutReplies("cu.*").file("/sys/module/nvidia_vgpu_vfio/version", "");
        withFunctions(host, 0x10de, "26b9", "nvidia");

        Probed probed = Probed.of(host)
                .hasLabels("usable=false", "count=0", "!cuda.ready")
                .hasFindings("PassthroughBound Info");

        assertThat(probed.gpus()).hasSize(1);
        assertThat(probed.state()).isEqualTo("Reserved");
    }

    @Test
    void soHasOneOfAmds() {
        var host = new Sketch();
        host.pciDevice("0000:01:00.0", 0x1002, "74a1", "gim");
        withFunctions(host, 0x1002, "74b5", null);

        Probed probed = Probed.of(host).hasFindings("PassthroughBound Info");

        assertThat(probed.gpus()).hasSize(1);
        assertThat(probed.state()).isEqualTo("Reserved");
    }

    @Test
    void functionsThatAnEarlierInventoryListedAreNotLost() {
        Sketch host = Probed.identified("l40s", 1);
        withFunctions(host, 0x10de, "26b9", null);
        Map<String, String> links = Map.copyOf(host.files().links());
        host.files().links().clear();
        Probed before = Probed.of(host);
        host.files().links().putAll(links);

        assertThat(before.gpus()).hasSize(33);
        before.then(host).hasLabels("count=1").hasFindings();
    }

    @Test
    void onJetsonNvmlAndLibcudaAreJoinedByUuid() {
        Sketch orin = Probed.sketch("l4", 1)
                .without("/sys")
                .device("/dev/nvhost-gpu", 0, 0666)
                .reply("nvmlDeviceGetPciInfo/0", 3, "")
                .reply("nvmlDeviceGetMemoryInfo/0", 3, "")
                .reply("nvmlDeviceGetUUID/0", 0, "abcdef12-2222-3333-4444-555555555501")
                .reply("cuDeviceGetUuid/0", 0, "abcdef12222233334444555555555501")
                .reply("cuDeviceGetPCIBusId/0", 0, "0000:00:00.0")
                .reply("cuDeviceTotalMem/0", 0, 64L << 30)
                .reply("cuDeviceGetAttribute/0/18", 0, 1);

        assertThat(Probed.of(orin)
                        .hasLabels("usable=true", "integrated=true", "memory-mib=65536")
                        .hasFindings()
                        .gpus())
                .hasSize(1);
    }

    @Test
    void aJetsonWithoutLibrariesSaysSo() {
        Probed.of(new Sketch().device("/dev/nvhost-gpu", 0, 0666))
                .hasLabels("usable=unknown")
                .hasFindings("DriverLibraryMissing Warning");
    }

    @Test
    void aLibraryInAFolderThatOnlyLdSoConfNamesIsFound() {
        var host = new DiskHost(root)
                .file("/etc/ld.so.conf", "# ours\r\ninclude ld.so.conf.d/*.conf /etc/ld.so.conf\r\n")
                .file("/etc/ld.so.conf.d/gpu.conf", "  /opt/vendor/lib/ # the driver\n");
        new StandInDriver(host, "/opt/vendor/lib").h200(1);

        Probed.of(host).hasLabels("usable=true", "arch=sm_90").hasFindings();
    }

    @Test
    void whatALibraryNeedsIsLoadedFromBesideItOrIsNamed() {
        String folder = "/usr/lib/wsl/lib";
        var host = new DiskHost(root)
                .file("/dev/dxg", "")
                .file("/helper.c", "int helper;\n")
                .file(folder + "/libdxcore.so", "");
        Needs.orSkip(Needs.onPath("cc").isPresent(), "a C compiler (cc)");
        Shell.run("cc", "-shared", "-fPIC", "-o", host.at(folder + "/libdxcore.so"), host.at("/helper.c"))
                .succeeded();
        new StandInDriver(host, folder, "-Wl,--no-as-needed", "-L" + host.at(folder), "-ldxcore").h200(1, 0);

        Probed.of(host).hasLabels("usable=true", "arch=sm_90").hasFindings();

        assertThat(Probed.of(host.without(folder + "/libdxcore.so"))
                        .hasLabels("usable=unknown")
                        .hasFindings("DriverLibraryMissing Warning")
                        .finding()
                        .message())
                .contains("libdxcore.so");
    }

    @Test
    void anUnusableIntegratedGpuBesideACardMayStillBeHandedOut() {
        Sketch desktop = Probed.sketch("rx-7900-xtx", 1).add(Catalogue.named("raphael"), 1);

        Probed.of(desktop)
                .hasLabels("usable=true")
                .hasFindings("RocmRuntimeMissing Info", "IntegratedBesideDiscrete Warning");
    }

    @Test
    void oneModelHasOneNameWhateverItsProductIsCalled() {
        Sketch oam = Probed.sketch("mi300x", 1).file(FIRST + "/product_name", "AMD Instinct MI300X OAM\n");
        Sketch cloud = Probed.sketch("mi300x", 1).file(FIRST + "/device", "0x74b5\n");

        Probed.of(oam).hasLabels("model=mi300x", "product=AMD-Instinct-MI300X-OAM");
        Probed.of(cloud).hasLabels("model=mi300x", "product=AMD-Instinct-MI300X-VF");
        assertThat(Catalogue.models())
                .allSatisfy(model -> Probed.of(new Sketch().add(model, 1)).hasLabels("model=" + model.name()));
    }

    @ParameterizedTest
    @CsvSource({"1114,model=krackan", "73e1,model=w6600m", "7480,model=navi33", "fff0,!model"})
    void aModelIsTrueOfEveryCardWithItsId(String deviceId, String label) {
        Probed.of(Probed.sketch("rx-7900-xtx", 1).file(FIRST + "/device", "0x" + deviceId + "\n"))
                .hasLabels(label, "usable=true");
    }

    private static void withFunctions(Sketch host, int vendorId, String deviceId, String driver) {
        for (int function = 0; function < 32; function++) {
            String folder = host.pciDevice(
                    "0000:01:%02x.%d".formatted(1 + function / 8, function % 8), vendorId, deviceId, driver);
            host.files().links().put(folder + "/physfn", "../0000:01:00.0");
        }
    }
}
