package io.gpuinventory.assess;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuinventory.api.inventory.Gpu;
import io.gpuinventory.api.inventory.GpuMemory;
import io.gpuinventory.api.inventory.Partition;
import io.gpuinventory.api.labels.LabelValues;
import io.gpuinventory.testing.DiskHost;
import io.gpuinventory.testing.Probed;
import io.gpuinventory.testing.StandInDriver;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Through the real binding, with the stand-in driver. */
class NvidiaFindingsTest {
    @TempDir
    Path root;

    DiskHost host;
    StandInDriver driver;

    @BeforeEach
    void install() {
        host = new DiskHost(root).file("/proc/sys/kernel/random/boot_id", "first");
        driver = new StandInDriver(host).h200(1);
    }

    @ParameterizedTest
    @CsvSource({
        "nvmlInit,4,unknown,ProbeDenied",
        "nvmlInit,17,unknown,ProbeDenied",
        "nvmlInit,18,false,DriverVersionMismatch",
        "nvmlInit,999,unknown,ProbeFailed",
        "nvmlInit,28,unknown,ProbeFailed",
        "nvmlDeviceGetCount,999,unknown,ProbeFailed",
        "nvmlDeviceGetHandleByIndex,4,unknown,ProbeDenied",
        "nvmlDeviceGetMemoryInfo,16,false,GpuLost",
        "cuInit,802,false,FabricNotReady",
        "cuInit,803,false,DriverVersionMismatch",
        "cuInit,999,false,CudaInitFailed",
        "cuInit,3,false,CudaInitFailed"
    })
    void aCodeBecomesAFinding(String call, int code, String usable, String reason) {
        driver.set("fail." + call, code);

        Probed.of(host)
                .hasLabels("usable=" + usable, "cuda.reason=" + reason)
                .hasFindings(reason + (usable.equals("false") ? " Error" : " Warning"));
    }

    @Test
    void withoutDeviceFilesWeAreDeniedAndTheDriverIsNotCalledAbsent() {
        driver.set("fail.nvmlInit", 9).set("fail.cuInit", 100);

        Probed.of(host).hasLabels("usable=unknown", "present=true").hasFindings("ProbeDenied Warning");
    }

    @Test
    void aLostGpuIsNamedByItsAddress() {
        driver.h200(2).h200(3).h200(4).set("fail.nvmlDeviceGetHandleByIndex.2", 15);

        Probed probed = Probed.of(host)
                .hasLabels("usable=true", "count=3", "arch=sm_90")
                .hasFindings("GpuLost Error");

        assertThat(probed.state()).isEqualTo("Degraded");
        assertThat(probed.finding().gpuIds()).containsExactly("pci:0000:03:00.0");
    }

    @Test
    void aLostGpuIsNotGuessedAmongTwoThatAreSilent() {
        driver.h200(2).h200(3).set("gpus", 2).set("fail.nvmlDeviceGetHandleByIndex.1", 15);

        assertThat(Probed.of(host).gpus()).map(Gpu::usable).containsExactly("True", "Unknown", "Unknown");
    }

    @Test
    void aGpuThatTheDriverHidesFromUsIsNotLost() {
        driver.h200(2).set("gpus", 1);

        Probed.of(host).hasLabels("usable=true", "count=2").hasFindings("ProbeDenied Warning");
    }

    @Test
    void afterAnUpgradeWithoutRebootArchAndMemoryStay() {
        Probed before = Probed.of(host);
        driver.set("fail.nvmlInit", 18).set("fail.cuInit", 803);
        host.file(
                "/proc/driver/nvidia/version",
                "NVRM version: NVIDIA UNIX x86_64 Kernel Module  565.77  Wed Nov 27 23:33:08 UTC 2024\n");

        Probed after = before.then(host.machine(), Probed.LENIENT)
                .hasLabels("usable=false", "arch=sm_90", "memory-mib=143771")
                .hasFindings("DriverVersionMismatch Error");

        assertThat(after.finding().message()).contains("module 565.77", "libnvidia-ml.so.580.178.04");
        assertThat(after.labels().keySet()).containsAll(before.labels().keySet());
    }

    @Test
    void onlyAFailedRemappingIsAMemoryFault() {
        driver.set("remapped.0", 1);
        Probed.of(host).hasFindings();

        driver.set("remapFailed.0", 1);
        Probed.of(host).hasLabels("usable=false").hasFindings("MemoryFault Error");
    }

    @Test
    void aSharedMemorySocIsListedAndUsable() {
        driver.set("fail.nvmlDeviceGetMemoryInfo", 3).set("attribute.0.18", 1);

        assertThat(Probed.of(host)
                        .hasLabels("usable=true", "integrated=true")
                        .hasFindings()
                        .gpu()
                        .memory())
                .isEqualTo(new GpuMemory(150109880320L, null, true, null));
    }

    @Test
    void migInstancesArePartitionsAndLibcudasSliceIsNotMistakenForTheGpu() {
        migWithInstances();

        Gpu gpu = Probed.of(host)
                .hasLabels("usable=true", "count=1", "partitioning=mig", "memory-mib=16384", "product=NVIDIA-H200")
                .hasFindings()
                .gpu();

        assertThat(gpu.partitions())
                .containsExactly(new Partition("1g.18gb", 2, 16384L << 20), new Partition("3g.71gb", 1, 71424L << 20));
        assertThat(gpu.memory().totalBytes()).isEqualTo(150754820096L);
    }

    @Test
    void underMigADeniedMemoryCallAndAFailingCuInitCostNothingElse() {
        migWithInstances().set("fail.nvmlDeviceGetMemoryInfo", 4).set("fail.cuInit", 3);

        assertThat(Probed.of(host)
                        .hasLabels("usable=true", "arch=sm_90", "memory-mib=16384")
                        .hasFindings()
                        .gpu()
                        .memory())
                .isNull();
    }

    @Test
    void migWithoutInstancesIsUnusableOnlyWhenThatIsCertain() {
        driver.set("migMode.0", 1);
        Probed.of(host)
                .hasLabels("usable=false", "partitioning=mig", "!memory-mib")
                .hasFindings("MigUnconfigured Error");

        driver.set("fail.nvmlDeviceGetMigDeviceHandleByIndex", 4);
        Probed.of(host)
                .hasLabels("usable=true", "partitioning=mig", "!memory-mib")
                .hasFindings();
    }

    @Test
    void oneLinkThatIsUpMakesNvlink() {
        driver.set("link.0.0", 0).set("link.0.17", 1).set("clique.0", 7);

        assertThat(Probed.of(host)
                        .hasLabels("interconnect=nvlink")
                        .gpu()
                        .interconnect()
                        .group())
                .isEqualTo("abababab-abab-abab-abab-abababababab.7");
    }

    @Test
    void withNoLibraryThePlacesTriedAreListed() {
        driver.without("libnvidia-ml.so").without("libcuda.so");

        assertThat(Probed.of(host)
                        .hasLabels("usable=unknown")
                        .hasFindings("DriverLibraryMissing Warning")
                        .finding()
                        .message())
                .contains("/usr/lib64", "/run/nvidia/driver");
    }

    @Test
    void aLibraryThatDoesNotLoadSaysWhy() {
        host.file("/usr/lib64/libnvidia-ml.so." + StandInDriver.VERSION, "no");
        driver.without("libcuda.so");

        assertThat(Probed.of(host)
                        .hasFindings("DriverLibraryMissing Warning")
                        .finding()
                        .message())
                .contains("does not load", "libnvidia-ml.so");
    }

    static Stream<Arguments> names() {
        return Stream.of(
                Arguments.of("NVIDIA TITAN X (Pascal)".getBytes(UTF_8), "NVIDIA-TITAN-X-Pascal"),
                Arguments.of(
                        "x".repeat(90).getBytes(UTF_8), "x".repeat(54) + "-" + LabelValues.checksum("x".repeat(90))),
                Arguments.of(new byte[0], null),
                Arguments.of(new byte[] {'G', (byte) 0xff, (byte) 0xc3, '\t', '1'}, "G-1"));
    }

    @ParameterizedTest
    @MethodSource("names")
    void anOddNameCostsNoOtherLabel(byte[] name, String label) {
        driver.set("name.0", name);

        assertThat(Probed.of(host)
                        .hasLabels("usable=true", "arch=sm_90")
                        .labels()
                        .get("product"))
                .isEqualTo(label);
    }

    private StandInDriver migWithInstances() {
        return driver.set("migMode.0", 1)
                .set("mig.0.0", "NVIDIA H200 MIG 3g.71gb")
                .set("migMib.0.0", 71424)
                .set("mig.0.2", "NVIDIA H200 MIG 1g.18gb")
                .set("migMib.0.2", 16384)
                .set("mig.0.6", "NVIDIA H200 MIG 1g.18gb")
                .set("migMib.0.6", 16640);
    }
}
