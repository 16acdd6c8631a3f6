package io.gpuinventory.probe.nvidia;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.gpuinventory.api.inventory.Capabilities;
import io.gpuinventory.api.inventory.Gpu;
import io.gpuinventory.api.inventory.GpuMemory;
import io.gpuinventory.api.inventory.Interconnect;
import io.gpuinventory.probe.Probes;
import io.gpuinventory.testing.DiskHost;
import io.gpuinventory.testing.Probed;
import io.gpuinventory.testing.StandInDriver;
import io.gpuinventory.time.Ticker;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The JNA binding and its child process, against the compiled stand-in. */
class DriverBindingTest {
    @TempDir
    Path root;

    DiskHost host;

    @BeforeEach
    void makeHost() {
        host = new DiskHost(root);
    }

    @Test
    void anH200GivesItsWholeEnvelope() {
        new StandInDriver(host).h200(0x8f);

        Probed probed = Probed.of(host).hasFindings();

        assertThat(probed.gpu())
                .isEqualTo(new Gpu(
                        "pci:0000:8f:00.0",
                        "0000:8f:00.0",
                        "nvidia",
                        "2335",
                        StandInDriver.uuid(0x8f),
                        "NVIDIA H200",
                        "sm_90",
                        "hopper",
                        false,
                        "True",
                        null,
                        new GpuMemory(150754820096L, 616L << 20, false, null),
                        132,
                        "none",
                        List.of(),
                        null,
                        Interconnect.PCIE,
                        List.of("bf16", "fp8"),
                        new Capabilities(
                                32L,
                                1024L,
                                2048L,
                                List.of(1024L, 1024L, 64L),
                                List.of(2147483647L, 65535L, 65535L),
                                65536L,
                                65536L,
                                49152L,
                                232448L,
                                233472L,
                                62914560L,
                                1980000L,
                                3201000L,
                                6016L,
                                3L,
                                true,
                                true,
                                4_814_304_000_000L,
                                33_454_080_000_000L)));
        assertThat(Probes.of(host.machine(), null).all().freeBytes()).containsValue(150109880320L);
    }

    @Test
    void librariesThatDifferInOrderAndLetterCaseAreJoinedByAddress() {
        new StandInDriver(host).h200(0xaf).h200(0x0b).set("attribute.1.16", 114).set("reversed", 1);

        assertThat(Probed.of(host).gpus())
                .extracting(Gpu::pciAddress, Gpu::computeUnits)
                .containsExactly(tuple("0000:0b:00.0", 114), tuple("0000:af:00.0", 132));
    }

    @Test
    void withoutAddressesTheyAreJoinedByUuid() {
        new StandInDriver(host)
                .h200(2, 0)
                .h200(1, 0)
                .set("attribute.1.16", 114)
                .set("reversed", 1)
                .set("fail.nvmlDeviceGetPciInfo", 3)
                .set("fail.cuDeviceGetPCIBusId", 801);

        assertThat(Probed.of(host).hasFindings().gpus())
                .extracting(Gpu::id, Gpu::computeUnits)
                .containsExactly(
                        tuple("uuid:" + StandInDriver.uuid(1), 114), tuple("uuid:" + StandInDriver.uuid(2), 132));
    }

    @Test
    void nvmlAloneIsEnough() {
        new StandInDriver(host).h200(1).without("libcuda.so");

        assertThat(Probed.of(host)
                        .hasLabels("usable=true", "arch=sm_90", "memory-mib=143771", "cuda.version=13.0")
                        .gpu()
                        .capabilities())
                .isNull();
    }

    @Test
    void libcudaAloneIsEnough() {
        new StandInDriver(host).h200(1).without("libnvidia-ml.so");

        assertThat(Probed.of(host)
                        .hasLabels(
                                "usable=true",
                                "arch=sm_90",
                                "product=NVIDIA-H200",
                                "cuda.version=13.0",
                                "!interconnect")
                        .gpu())
                .extracting(Gpu::uuid, gpu -> gpu.memory().totalBytes())
                .containsExactly(StandInDriver.uuid(1), 150109880320L);
    }

    @Test
    void olderSymbolsAreTheFallback() {
        new StandInDriver(host, "/usr/lib64", "-DOLD").h200(0x8f);

        assertThat(Probed.of(host)
                        .hasLabels("usable=true", "partitioning=none", "interconnect=pcie")
                        .gpu())
                .extracting(Gpu::pciAddress, Gpu::memory, Gpu::computeUnits)
                .containsExactly("0000:8f:00.0", new GpuMemory(150754820096L, null, false, null), 132);
    }

    @Test
    void oneFailingCallCostsOnlyItsField() {
        new StandInDriver(host).h200(1).h200(2).set("fail.nvmlDeviceGetMemoryInfo.1", 999);

        assertThat(Probed.of(host)
                        .hasLabels("count=2", "arch=sm_90", "!memory-mib")
                        .gpus())
                .map(gpu -> gpu.memory() != null)
                .containsExactly(true, false);
    }

    @Test
    void noChildStartsOnAHostWithNoSignOfNvidia() throws IOException {
        var driver = new StandInDriver(host.with(Probed.sketch("mi210", 1)));

        Probed.of(host).hasLabels("vendor=amd").hasFindings();

        assertThat(driver.starts()).isEmpty();
    }

    @Test
    void libcudaIsAskedAgainOnlyAfterAChangeOrWhileItFails() throws IOException {
        var driver = new StandInDriver(host).h200(1);
        var probe = new NvidiaProbe(host.machine(), null, Ticker.SYSTEM, () -> 0);

        assertThat(probe.probe()).isEqualTo(probe.probe());
        assertThat(driver.starts()).containsExactly("nvmlInit", "cuInit", "nvmlInit");

        driver.h200(2).set("fail.cuInit", 802);
        probe.probe();
        probe.probe();
        assertThat(driver.starts()).filteredOn("cuInit"::equals).hasSize(3);
    }
}
