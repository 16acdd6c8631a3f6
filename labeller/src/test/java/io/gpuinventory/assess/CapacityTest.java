package io.gpuinventory.assess;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.gpuinventory.api.arch.Gfx;
import io.gpuinventory.api.inventory.Advertised;
import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.facts.Facts;
import io.gpuinventory.plan.GpuModel;
import io.gpuinventory.plan.Sketch;
import io.gpuinventory.probe.Probes;
import io.gpuinventory.publish.OwnNode;
import io.gpuinventory.testing.Kmsg;
import io.gpuinventory.testing.Probed;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Figures that disagree. */
class CapacityTest {
    private static final String FIRST = "/sys/bus/pci/devices/0000:01:00.0";

    @ParameterizedTest
    @CsvSource({
        "8,7,0,marked 1 of its 8 unhealthy",
        "7,7,0,started before",
        "32,28,0,marked 4 of its 32 unhealthy",
        "8,8,1,still hands out",
        "32,32,1,still hands out",
        "8,8,0,",
        "32,32,0,",
        "8,7,1,",
        "7,7,1,",
        "28,28,1,",
        "32,28,1,"
    })
    void devicesOfferedAreHeldAgainstDevicesUsable(int capacity, int allocatable, int prohibited, String cause) {
        Sketch eight = Probed.sketch("h100", 8).reply("nvmlDeviceGetComputeMode/7", 0, 2 * prohibited);
        OwnNode node = OwnNode.of(new NodeBuilder()
                .withNewMetadata()
                .withCreationTimestamp(Instant.EPOCH.toString())
                .endMetadata()
                .withNewStatus()
                .addToCapacity("nvidia.com/gpu", new Quantity("" + capacity))
                .addToAllocatable("nvidia.com/gpu", new Quantity("" + allocatable))
                .endStatus()
                .build());

        Probed probed = Probed.of(Probes.of(eight.machine(), null).all().withAdvertised(node.advertised()))
                .hasLabels("usable=true", "count=" + (8 - prohibited));

        assertThat(probed.status().findings())
                .filteredOn(finding -> finding.reason().equals("CapacityMismatch"))
                .hasSize(cause == null ? 0 : 1)
                .allMatch(finding ->
                        finding.message().contains(cause) && finding.severity().equals("Warning"));
    }

    @ParameterizedTest
    @CsvSource({"16,12,false", "12,12,true", "12,9,false"})
    void whatTheNodeOfferedBeforeTellsHowItsGpusAreShared(long before, long now, boolean stillOffered) {
        Function<Long, List<Advertised>> advertisements = count -> List.of(new Advertised("nvidia.com/gpu", count));
        Facts sick = Probes.of(
                        Probed.sketch("t4", 4)
                                .reply("nvmlDeviceGetComputeMode/3", 0, 2)
                                .machine(),
                        null)
                .all()
                .withAdvertised(advertisements.apply(now));

        Probed probed = Probed.of(Probes.of(Probed.sketch("t4", 4).machine(), null)
                        .all()
                        .withAdvertised(advertisements.apply(before)))
                .then(sick, Probed.LENIENT)
                .then(sick, Probed.LENIENT);

        assertThat(probed.status().advertised().get(0).healthyCapacity()).isEqualTo(before);
        assertThat(probed.status().findings().stream().anyMatch(finding -> finding.hasReason(Reason.CAPACITY_MISMATCH)))
                .isEqualTo(stillOffered);
    }

    @Test
    void aLostGpuThatIsStillOfferedIsOneProblem() {
        Sketch eight = Kmsg.logging(
                Probed.sketch("h100", 8).reply("nvmlDeviceGetName/0", 15, ""),
                Kmsg.XID + "79, GPU has fallen off the bus.");

        Probed probed = Probed.of(Probes.of(eight.machine(), null)
                .all()
                .withAdvertised(List.of(new Advertised("nvidia.com/gpu", 8, null))));

        assertThat(probed.hasFindings("GpuLost Error").finding().message()).contains("Xid 79");
    }

    @Test
    void aCpxGpuThatLacksAPartition() {
        Sketch cpx = Probed.sketch("mi300x", 1, "cpx");
        Probed.of(cpx).hasFindings();

        Probed probed = Probed.of(cpx.without("/sys/class/kfd/kfd/topology/nodes/8"))
                .hasLabels("usable=true")
                .hasFindings("CapacityMismatch Warning");

        assertThat(probed.finding().message()).contains("has 8 partitions, and KFD shows 7", "64 DRM devices");
    }

    @Test
    void anApuWhoseKfdPoolIsFarBelowItsCarveOut() {
        var halo = new GpuModel(
                "halo", "1586", "Halo", Gfx.parse("gfx1151").orElseThrow(), 40, 16L << 30, false, List.of(), Map.of());
        Sketch sketch = new Sketch().add(halo, 1);
        Probed.of(sketch.file(FIRST + "/mem_info_vram_total", (16L << 30) + "\n"))
                .hasFindings();

        Probed probed = Probed.of(sketch.file(FIRST + "/mem_info_vram_total", (96L << 30) + "\n"))
                .hasLabels("usable=true")
                .hasFindings("CapacityMismatch Warning");

        assertThat(probed.finding().message()).contains("96Gi", "16Gi", "6.16.9");
    }
}
