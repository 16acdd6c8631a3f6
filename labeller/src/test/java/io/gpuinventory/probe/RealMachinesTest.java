package io.gpuinventory.probe;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.gpuinventory.api.inventory.Gpu;
import io.gpuinventory.api.inventory.GpuMemory;
import io.gpuinventory.api.inventory.Interconnect;
import io.gpuinventory.api.inventory.Partition;
import io.gpuinventory.api.inventory.Summary;
import io.gpuinventory.testing.DiskHost;
import io.gpuinventory.testing.Probed;
import io.gpuinventory.testing.RealHosts;
import io.gpuinventory.testing.StandInDriver;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RealMachinesTest {

    @TempDir
    Path root;

    @Test
    void eightMi210sInTwoHives() {
        Probed probed = Probed.of(amd("mi210-x8"))
                .hasLabels("usable=true", "count=8", "arch=gfx90a", "interconnect=xgmi", "!memory-mib")
                .hasFindings();

        assertThat(probed.gpus())
                .map(gpu -> gpu.pciAddress().substring(5, 7))
                .containsExactly("03", "26", "43", "63", "83", "a3", "c3", "e3");
        assertThat(probed.gpus()).extracting(Gpu::computeUnits, Gpu::memory).containsOnly(tuple(104, null));
        Map<String, Long> hives = probed.gpus().stream()
                .collect(groupingBy(gpu -> gpu.interconnect().group(), counting()));
        assertThat(hives.values()).containsExactly(4L, 4L);
        assertThat(hives.keySet())
                .allMatch(id -> id.matches("[0-9]+"))
                .anyMatch(id -> new BigInteger(id).bitLength() == 64);
    }

    @Test
    void partitionsOfOneCardCountAsOneGpu() {
        Probed probed = Probed.of(amd("mi308x-x8-cpx"))
                .hasLabels("count=8", "arch=gfx942", "partitioning=cpx", "memory-mib=49136")
                .hasFindings();

        assertThat(probed.gpus())
                .map(gpu -> gpu.pciAddress().substring(0, 7))
                .containsExactly(
                        "0000:0a", "0000:80", "0000:a4", "0000:c8", "0001:0b", "0001:81", "0001:a5", "0001:c9");
        assertThat(probed.gpus())
                .extracting(Gpu::computeUnits, gpu -> gpu.memory().totalBytes(), Gpu::partitions)
                .containsOnly(tuple(80, 206141652992L, List.of(new Partition("cpx", 4, 51522830336L))));
        assertThat(probed.gpus()).map(Gpu::interconnect).containsOnly(new Interconnect("xgmi", "2095653680343411291"));
        assertThat(probed.status().summary())
                .isEqualTo(new Summary(
                        "Ready",
                        "amd",
                        "AMD Instinct MI308X",
                        "gfx942",
                        "8/8",
                        "48Gi",
                        "ready",
                        null,
                        null,
                        "Healthy"));
    }

    @Test
    void aKernelWithoutTargetOrDomainStillListsItsGpu() {
        assertThat(Probed.of(amd("vega10-2018")).gpu())
                .extracting(
                        Gpu::pciAddress,
                        Gpu::arch,
                        Gpu::computeUnits,
                        gpu -> gpu.memory().totalBytes())
                .containsExactly("0000:19:00.0", "gfx900", 64, 17163091968L);
    }

    @Test
    void aWholeMi300x() {
        assertThat(Probed.of(amd("mi300x-spx"))
                        .hasLabels("usable=true", "partitioning=none", "interconnect=pcie")
                        .gpu())
                .extracting(
                        Gpu::pciAddress,
                        Gpu::arch,
                        Gpu::computeUnits,
                        gpu -> gpu.memory().totalBytes())
                .containsExactly("0000:26:00.0", "gfx942", 304, 206141652992L);
    }

    @Test
    void cardsThatShareAUniqueIdOfZeroStayApart() {
        assertThat(Probed.of(amd("radeon7-w7500-rx6650"))
                        .hasLabels("arch=mixed", "count=3")
                        .gpus())
                .extracting(Gpu::arch, Gpu::computeUnits)
                .containsExactlyInAnyOrder(tuple("gfx906", 60), tuple("gfx1102", 28), tuple("gfx1032", 32));
    }

    @Test
    void anApuHasSharedMemoryAndACarveOut() {
        DiskHost host = amd("phoenix-780m");

        assertThat(Probed.of(host).hasLabels("usable=true").gpu())
                .extracting(Gpu::pciAddress, Gpu::arch, Gpu::integrated, Gpu::memory)
                .containsExactly("0000:64:00.0", "gfx1103", true, new GpuMemory(31433977856L, null, true, 4L << 30));
        assertThat(Probed.of(host.without("/sys/class/kfd").file("/sys/class/drm/card1/device/device", "0xfff0\n"))
                        .gpu()
                        .arch())
                .as("from GC 11.0.1")
                .isEqualTo("gfx1103");
    }

    @Test
    void procAloneNamesTheGpu() {
        Probed probed = Probed.of(unpack("nvidia-l4-proc"))
                .hasLabels("usable=unknown", "product=NVIDIA-L4", "!arch", "!memory-mib")
                .hasFindings("DriverLibraryMissing Warning");

        assertThat(probed.gpu().pciAddress()).isEqualTo("0000:00:03.0");
    }

    @Test
    void theRecordedH200() throws IOException {
        DiskHost host = unpack("nvidia-h200");
        JsonNode recording =
                new ObjectMapper().readTree(host.at("/driver-replies.json").toFile());
        var driver = new StandInDriver(host).h200(0, 6);
        Gpu builtIn = Probed.of(host).gpu();
        JsonNode memory = recording.at("/nvml/devices/0/nvmlDeviceGetMemoryInfo_v2/value");
        driver.set("total.0", memory.get("total")).set("reserved.0", memory.get("reserved"));
        recording
                .at("/cuda/devices/0/cuDeviceGetAttribute")
                .properties()
                .forEach(attribute -> driver.set("attribute.0." + attribute.getKey(), attribute.getValue()));

        Gpu gpu = Probed.of(host)
                .hasLabels("usable=true", "cuda.version=13.0", "nvidia.driver=580.178.04")
                .hasFindings()
                .gpu();

        assertThat(gpu).as("the stand-in's own figures are the recorded ones").isEqualTo(builtIn);
        assertThat(gpu)
                .extracting(Gpu::pciAddress, Gpu::product, Gpu::arch, Gpu::computeUnits, Gpu::memory, Gpu::numaNode)
                .containsExactly(
                        "0000:00:06.0",
                        "NVIDIA H200",
                        "sm_90",
                        132,
                        new GpuMemory(150754820096L, 616L << 20, false, null),
                        null);
    }

    private DiskHost amd(String name) {
        return new RealHosts(root).amd(name);
    }

    private DiskHost unpack(String name) {
        return new RealHosts(root).unpack(name);
    }
}
