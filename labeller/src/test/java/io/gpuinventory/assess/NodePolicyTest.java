package io.gpuinventory.assess;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.gpuinventory.api.inventory.Advertised;
import io.gpuinventory.api.inventory.GpuInventory;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.facts.Facts;
import io.gpuinventory.plan.Catalogue;
import io.gpuinventory.plan.Sketch;
import io.gpuinventory.probe.Probes;
import io.gpuinventory.testing.Probed;
import io.gpuinventory.testing.StandInDriver;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Findings that come from the bus, the cgroup and the Node. */
class NodePolicyTest {
    private static final String DEVICE = "/sys/bus/pci/devices/0000:01:00.0";

    @ParameterizedTest
    @CsvSource({
        "vfio-pci,Reserved,PassthroughBound Info",
        "pci-stub,Reserved,PassthroughBound Info",
        "nouveau,Unusable,DriverNotLoaded Error",
        ",Unusable,DriverNotLoaded Error"
    })
    void theBoundDriverDecides(String driver, String state, String finding) {
        var sketch = new Sketch();
        sketch.pciDevice("0000:01:00.0", 0x10de, "2330", driver);

        assertThat(Probed.of(sketch)
                        .hasLabels("present=true", "usable=false", "count=0")
                        .hasFindings(finding)
                        .state())
                .isEqualTo(state);
    }

    @Test
    void aPassthroughGpuIsNoCandidate() {
        Sketch sketch = Probed.sketch("l4", 1);
        sketch.pciDevice("0000:09:00.0", 0x1002, "74a1", "vfio-pci");

        assertThat(Probed.of(sketch)
                        .hasLabels("vendor=nvidia", "count.gfx942=1", "!rocm.ready")
                        .state())
                .isEqualTo("Ready");
    }

    @ParameterizedTest
    @ValueSource(strings = {"pci:0000:05:00.0", " 00000000:05:00.0\r\n", "05:00.0,", "GPU-AB12", "uuid:gpu-ab12"})
    void anIgnoredDisplayCardLeavesTheLabelsToTheOthers(String annotation) {
        Sketch sketch =
                Probed.sketch("a100-80gb", 4).add(Catalogue.named("t4"), 1).reply("nvmlDeviceGetUUID/4", 0, "GPU-ab12");
        Probed.of(sketch).hasLabels("product=mixed", "count=5", "memory-mib=15360");

        Probed.of(sketch.machine(), Probed.LENIENT.annotated(Map.of(LabelKeys.IGNORE_GPUS_ANNOTATION, annotation)))
                .hasLabels("product=NVIDIA-A100-SXM4-80GB", "count=4", "memory-mib=81920")
                .hasFindings("Ignored Info");
    }

    @Test
    void anAnnotationWithoutEffectIsPointedOut() {
        Policy policy = Probed.LENIENT.annotated(
                Map.of(LabelKeys.IGNORE_GPUS_ANNOTATION, "0", LabelKeys.ALLOW_ARCH_ANNOTATION, "1036"));

        Probed.of(Probed.sketch("l4", 1).machine(), policy)
                .hasLabels("usable=true")
                .hasFindings("AnnotationInvalid Warning", "AnnotationInvalid Warning");
    }

    @Test
    void whereKfdIsDeniedTheBusAndIpDiscoverySayWhatTheyCan() {
        Sketch sketch = Probed.sketch("mi300x", 1)
                .file(DEVICE + "/device", "0x7fff\n")
                .file(DEVICE + "/product_name", "AMD Instinct MI250X / MI250\n");
        Map.of("major", "9", "minor", "4", "revision", "3")
                .forEach((part, value) -> sketch.file(DEVICE + "/ip_discovery/die/0/11/0/" + part, value));
        deny(sketch, 1);

        Probed.of(sketch)
                .hasLabels("usable=unknown", "arch=gfx942", "memory-mib=196592", "product=AMD-Instinct-MI250X-MI250")
                .hasFindings("ProbeDenied Warning");
    }

    @Test
    void aGpuWithAHiddenPartitionIsNotDescribedAsSmaller() {
        Sketch sketch = Probed.sketch("mi300x", 1, "cpx");
        Probed before = Probed.of(sketch);
        deny(sketch, 3);

        assertThat(before.then(sketch).hasLabels("usable=unknown").gpu().computeUnits())
                .isEqualTo(304);
    }

    @Test
    void unknownErrorWithAnUnopenableControlDeviceIsADenial() {
        Probed.of(Probed.sketch("l4", 1)
                        .withoutReplies(".*")
                        .reply("nvmlInit", 999, "")
                        .reply("open/nvidiactl", 13, ""))
                .hasFindings("ProbeDenied Warning");
    }

    @ParameterizedTest
    @CsvSource({"nvidia.com/gpu,2,false", "nvidia.com/gpu,8,true", "nvidia.com/gpu.shared,4,true", "amd.com/gpu,4,false"
    })
    void moreAdvertisedThanThereAreIsOversubscription(String resource, long count, boolean expected) {
        advertising(Probed.sketch("l4", 2), new Advertised(resource, count))
                .hasLabels("oversubscribed=" + expected)
                .hasFindings();
    }

    @Test
    void partitionsAreNotOversubscriptionAndAStaleZeroIsNoDeadPlugin() {

        advertising(
                        Probed.sketch("h100", 2, "1g.10gb"),
                        new Advertised("nvidia.com/gpu", 0),
                        new Advertised("nvidia.com/mig-1g.10gb", 14))
                .hasLabels("oversubscribed=false")
                .hasFindings();
    }

    @Test
    void aResourceThatDroppedToZeroIsADeadDevicePlugin() {
        advertising(Probed.sketch("l4", 1), new Advertised("nvidia.com/gpu", 0))
                .hasLabels("usable=true")
                .hasFindings("NotAdvertised Warning");
    }

    @Test
    void eightGpusStayUnder16KibHoweverPartitioned() throws IOException {
        Sketch sketch = Probed.sketch("h200", 8, "1g.18gb").nvidiaDriver("580.95.05", 13000);
        IntStream.range(0, 56)
                .forEach(i -> sketch.reply(
                        "nvmlDeviceGetName/" + i / 7 + "/" + i % 7, 0, "NVIDIA H200 MIG 1c." + i % 7 + "g.18gb+me"));
        IntStream.range(0, 8)
                .forEach(i -> sketch.reply("nvmlDeviceGetRemappedRows/" + i, 0, "0 0 0 1")
                        .reply("nvmlDeviceGetUUID/" + i, 0, StandInDriver.uuid(i)));

        InventoryStatus status =
                Probed.of(Probed.sketch("h200", 8)).then(sketch).status();

        assertThat(status.gpus()).allMatch(gpu -> gpu.partitions().size() == 7 && gpu.capabilities() != null);
        assertThat(new ObjectMapper().writeValueAsBytes(GpuInventory.of("gpu-7", status)).length)
                .isLessThan(16 * 1024);
    }

    private static Probed advertising(Sketch sketch, Advertised... resources) {
        Facts facts = Probes.of(sketch.machine(), null).all();
        return Probed.of(facts.withAdvertised(List.of(resources)));
    }

    private static void deny(Sketch sketch, int node) {
        Probed.denying(sketch, "text", "/sys/class/kfd/kfd/topology/nodes/" + node + "/properties");
    }
}
