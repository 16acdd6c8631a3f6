package io.gpuinventory.assess;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuinventory.api.inventory.Host;
import io.gpuinventory.plan.Catalogue;
import io.gpuinventory.plan.Sketch;
import io.gpuinventory.testing.Probed;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InventoryLabelsTest {
    @Test
    void aHostWithNoGpuHasExactlyThreeLabelsAndItsCpus() {
        Sketch sketch = new Sketch()
                .file(
                        "/proc/cpuinfo",
                        "processor\t: 0\nflags\t: fma avx2 avx512f\n\nprocessor\t: 1\nflags\t: fma avx2 avx512fp16\n")
                .file("/proc/meminfo", "MemTotal:       1024 kB\n")
                .rocm("6.4.1")
                .file("/usr/local/cuda/lib64/libnvrtc.so.13.0.88", "");
        sketch.pciDevice("0000:03:00.0", 0x1a03, "2000", "ast");
        sketch.file(sketch.pciDevice("0000:04:00.1", 0x10de, "22ba", "snd_hda_intel") + "/class", "0x040300\n");

        Probed probed = Probed.of(sketch).hasFindings();

        assertThat(probed.labels())
                .isEqualTo(Map.of(
                        "present", "false", "usable", "false", "count", "0", "cpu.avx2", "true", "cpu.fma", "true"));
        assertThat(probed.status().host()).isEqualTo(new Host(2, 1L << 20, List.of("avx2", "fma"), null));
        assertThat(probed.state()).isEqualTo("NoGpu");
    }

    @Test
    void armCallsNeonAsimd() {
        Probed.of(new Sketch().file("/proc/cpuinfo", "processor\t: 0\nFeatures\t: fp asimd\n"))
                .hasLabels("cpu.neon=true");
    }

    @Test
    void anRtx5090BesideARyzenIgpuIsDescribedByTheCard() {
        Probed probed = Probed.of(Probed.sketch("rtx-5090", 1)
                        .add(Catalogue.named("raphael"), 1)
                        .nvidiaDriver("580.95.05", 13000)
                        .renderGroup(109))
                .hasFindings("RocmRuntimeMissing Info");

        assertThat(probed.labels().entrySet()).map(Object::toString).containsExactlyInAnyOrder("""
                present=true usable=true vendor=nvidia product=NVIDIA-GeForce-RTX-5090 model=rtx-5090 state=Ready healthy=true family=blackwell arch=sm_120 count=1 count.sm_120=1 count.gfx1036=1
                memory-mib=32607 memory-tier=32gb memory-at-least.8gb=true memory-at-least.12gb=true memory-at-least.16gb=true memory-at-least.24gb=true
                memory-at-least.32gb=true integrated=false oversubscribed=false partitioning=none interconnect=pcie feature.bf16=true feature.fp8=true feature.fp4=true
                cuda.ready=true nvidia.arch=sm_120 nvidia.count=1 nvidia.memory-mib=32607 nvidia.driver=580.95.05 cuda.compute-capability=120 cuda.version=13.0
                cuda.level=13000 cuda.host-toolkit=none rocm.ready=false rocm.reason=RocmRuntimeMissing amd.arch=gfx1036 amd.count=0 amd.memory-mib=512
                rocm.host-runtime=none amd.render-access=group amd.render-gid=109""".split("\\s"));
    }

    @Test
    void whereGpusDifferNamesAreMixedAndSizesTheSmallest() {
        Probed.of(Probed.sketch("h100", 2).add(Catalogue.named("t4"), 1).add(Catalogue.named("mi210"), 1))
                .hasLabels(
                        "vendor=mixed",
                        "product=mixed",
                        "arch=mixed",
                        "nvidia.arch=mixed",
                        "amd.arch=gfx90a",
                        "count=4",
                        "memory-mib=15360",
                        "amd.memory-mib=65520",
                        "cuda.compute-capability=75",
                        "!feature.bf16",
                        "interconnect=mixed",
                        "memory-at-least.16gb=true",
                        "!memory-at-least.24gb");
    }

    @ParameterizedTest
    @CsvSource({
        "t4,16gb",
        "l4,24gb",
        "a10g,24gb",
        "l40s,48gb",
        "a100-40gb,40gb",
        "h100,80gb",
        "h200,128gb",
        "b200,192gb",
        "mi300x,192gb"
    })
    void aCardIsInTheTierThatItIsSoldAs(String model, String tier) {
        Probed.of(Probed.sketch(model, 1)).hasLabels("memory-tier=" + tier, "memory-at-least." + tier + "=true");
    }

    @Test
    void aPartitionedGpuPromisesOnlyItsPartitionsMemory() {

        Probed.of(Probed.sketch("mi300x", 2, "cpx"))
                .hasLabels("count=2", "partitioning=cpx", "memory-mib=24574", "memory-tier=24gb");
    }
}
