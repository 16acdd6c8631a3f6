package io.gpuinventory.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.gpuinventory.testing.DiskHost;
import io.gpuinventory.testing.Probed;
import io.gpuinventory.testing.Shell;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProbeCommandTest {
    @TempDir
    Path root;

    @Test
    void aHostWithoutSysOrProcHasNoGpu() {
        assertThat(probe().succeeded()).contains("NoGpu", "no GPU");
        assertThat(probe("-o", "labels").succeeded())
                .isEqualTo("gpuinventory.io/count=0\ngpuinventory.io/present=false\ngpuinventory.io/usable=false\n");
    }

    @Test
    void theTableShowsGpusAndRemediesWithoutColour() {
        new DiskHost(root)
                .with(Probed.sketch("raphael", 1)
                        .file("/proc/sys/kernel/hostname", "Attic\n")
                        .file("/sys/bus/pci/devices/0000:01:00.0/product_name", "Evil\u001b[2J\ncard"));

        assertThat(probe().succeeded()).isEqualTo("""
                attic  Unusable  0 of 1 GPU usable.

                GPU           PRODUCT        ARCH     UNITS  MEMORY          FREE  PARTITIONS  LINK  USABLE
                0000:01:00.0  Evil [2J card  gfx1036  2      0.5 GiB shared  -     -           pcie  no: RocmRuntimeMissing

                AMD     no ROCm on the host, devices open to everyone

                Error  RocmRuntimeMissing  on 0000:01:00.0
                  gfx1036 is a small integrated GPU that stock ROCm images do not run on, and the host has no ROCm.
                  Fix: Install ROCm on the host or, if your images bring a ROCm that runs on it, allow the GPU: \
                kubectl annotate --overwrite node attic gpuinventory.io/allow-arch=gfx1036
                """);
    }

    @Test
    void jsonAndYamlAreTheSameInventoryAndYamlQuotesItsStrings() throws IOException {
        new DiskHost(root)
                .with(Probed.sketch("mi210", 1)
                        .file("/sys/module/amdgpu/version", "565.77\n")
                        .file("/sys/bus/pci/devices/0000:01:00.0/device", "0x1e04\n"));

        String yaml = probe("-o", "YAML").succeeded();
        JsonNode json = new ObjectMapper().readTree(probe("--output=json").succeeded());

        assertThat(yaml)
                .contains(
                        "driverVersion: \"565.77\"",
                        "deviceId: \"1e04\"",
                        "usable: \"True\"",
                        "kind: \"GpuInventory\"");
        assertThat(new YAMLMapper().readTree(yaml).at("/status/gpus"))
                .isEqualTo(json.at("/status/gpus"))
                .hasSize(1);
    }

    @Test
    void checkFailsUnlessUsableAndEveryFlagIsAVariable() {
        new DiskHost(root).with(Probed.sketch("raphael", 1));

        assertThat(probe("--check").exit()).isOne();
        assertThat(probe("--check", "--allow-arch", "gfx90c, GFX1036").exit()).isZero();
        assertThat(Cli.run(
                                Map.of(
                                        "GPU_INVENTORY_HOST_ROOT",
                                        root.toString(),
                                        "GPU_INVENTORY_CHECK",
                                        "true",
                                        "GPU_INVENTORY_ALLOW_ARCH",
                                        "gfx90c,gfx1036"),
                                "probe")
                        .exit())
                .isZero();
        assertThat(Cli.run(Map.of("GPU_INVENTORY_HOST_ROOT", root.toString(), "GPU_INVENTORY_CHECK", "true"), "probe")
                        .exit())
                .isOne();
    }

    @Test
    void inTheLabellersPodRemediesNameTheNodeAndNotThePod() {
        new DiskHost(root).with(Probed.sketch("raphael", 1).file("/proc/sys/kernel/hostname", "labeller-x7k2p\n"));
        assertThat(Cli.run(
                                Map.of("GPU_INVENTORY_NODE_NAME", "attic", "GPU_INVENTORY_HOST_ROOT", root.toString()),
                                "probe")
                        .succeeded())
                .contains("node attic ")
                .doesNotContain("x7k2p");
    }

    @Test
    void aHostRootThatDoesNotExist() {
        Cli.failsInOneLine(Cli.run("probe", "--host-root", root.resolve("nope")), 1, "nope does not exist");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            probe --hostroot /                | Did you mean --host-root?
            prob                              | Did you mean probe?
            probe -o xml                      | xml
            probe --allow-arch rdna2          | 'rdna2' is not an architecture such as gfx1036
            probe --workload-user nobody      | UID:GID
            probe --probe-timeout soon        | such as 60s
            explain node gpu-7                | Write: explain pod NAMESPACE/NAME
            explain default/web               | Write: explain pod NAMESPACE/NAME
            explain pod web -n a/b            | --namespace takes the name of a namespace
            labeller --node-name a/b          | is not the name of a Node
            labeller --http-port web          | --http-port
            """)
    void aUsageErrorIsOneLine(String line, String message) {
        Cli.failsInOneLine(Cli.run(List.of(line.split(" "))), 2, message);
    }

    @Test
    void aBadVariableIsAUsageErrorToo() {
        Cli.failsInOneLine(Cli.run(Map.of("GPU_INVENTORY_PROBE_TIMEOUT", "soon"), "probe"), 2, "'soon'");
    }

    private Shell.Result probe(Object... flags) {
        return Cli.run("probe", "--host-root", root, List.of(flags));
    }
}
