package io.gpuinventory.agent;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.gpuinventory.api.inventory.Gpu;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.facts.Facts;
import io.gpuinventory.plan.Sketch;
import io.gpuinventory.probe.DeviceCheckpoint;
import io.gpuinventory.probe.Probes;
import io.gpuinventory.testing.Kmsg;
import io.gpuinventory.testing.Probed;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeviceHoldersTest {
    private static final String CHECKPOINT = "/var/lib/kubelet/device-plugins/kubelet_internal_checkpoint";
    private static final String FIRST = "11111111-1111-1111-1111-111111111111";
    private static final String SECOND = "22222222-2222-2222-2222-222222222222";

    private Sketch sketch = Probed.identified("h100", 1, 2);
    private DeviceHolders holders;
    private Probed probed = new Probed(null);

    /** In a labeller it is loaded long before. Here that would count against the deadline for reading the checkpoint. */
    @BeforeAll
    static void loadJackson() throws IOException {
        new ObjectMapper().readTree("{\"a\": [\"b\"]}");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\"0\": [\"GPU-card-1\"]}",
                "{\"-1\": [\"GPU-card-1::3\"]}",
                "[\"GPU-card-1\"]",
                "{\"0\": [\"MIG-GPU-card-1/1/0\"]}"
            })
    void onlyAFailedGpuNamesItsPods(String ids) {
        allocate(ids, "{\"1\": [\"GPU-card-2\"]}");
        assertThat(look()).containsExactly(List.of(), List.of());

        sketch.reply("nvmlDeviceGetName/0", 15, "");

        assertThat(look()).containsExactly(List.of(FIRST), List.of());
    }

    @Test
    void anIndexNamesAGpuOnlyWhereThereIsOne() {
        allocate("[\"0\"]", "[]").reply("nvmlDeviceGetName/0", 15, "");
        assertThat(look()).containsExactly(List.of(), List.of());

        probed = new Probed(null);
        sketch.without("/sys/bus/pci/devices/0000:02:00.0")
                .without("/proc/driver/nvidia/gpus/0000:02:00.0")
                .withoutReplies("\\w+/1(/.*)?");
        assertThat(look()).containsExactly(List.of(FIRST));
    }

    @Test
    void theInstancesOfALostGpuAreRememberedAndItsHoldersOutliveARestartUntilTheyGo() {
        sketch = Probed.sketch("h100", 2, "3g.40gb")
                .reply("nvmlDeviceGetUUID/0/1", 0, "MIG-a")
                .reply("nvmlDeviceGetUUID/1/1", 0, "MIG-b");
        allocate("[\"MIG-a\"]", "[\"MIG-b\"]");
        look();
        sketch.withoutReplies("\\w+/0/.*").reply("nvmlDeviceGetName/0", 15, "");

        assertThat(look()).containsExactly(List.of(FIRST), List.of());
        holders = null;
        assertThat(look()).containsExactly(List.of(FIRST), List.of());
        allocate("[]", "[\"MIG-b\"]");
        assertThat(look()).containsExactly(List.of(), List.of());
    }

    @Test
    void amdsGpusGoByAddressAndTheirPartitionsByRenderNode() {
        sketch = Probed.sketch("mi300x", 2, "dpx").file("/sys/devices/platform/amdgpu_xcp_7/drm/renderD131/dev", "");
        allocate("[\"0000:01:00.0\"]", "[\"amdgpu_xcp_7\"]");

        Kmsg.logging(sketch, Kmsg.AMD + "device lost from bus!", "amdgpu 0000:02:00.0: device lost from bus!");

        assertThat(look()).containsExactly(List.of(FIRST), List.of(SECOND));
    }

    @Test
    void aCheckpointThatIsOddOrUnreadableCostsOnlyTheHolders() {
        String good = allocate("[\"GPU-card-1\"]", "[]")
                .reply("nvmlDeviceGetName/0", 15, "")
                .files()
                .texts()
                .get(CHECKPOINT);
        sketch.without(CHECKPOINT);
        look();
        InventoryStatus without = probed.status();

        for (String odd : List.of(
                "",
                "null",
                "[]",
                "{\"Data\": 7}",
                "\0\0",
                "[".repeat(5000),
                good.substring(0, 60),
                good.replace(FIRST, "../x"),
                good.replace("\"GPU-card-1\"", "{\"a\": [[1]]}"))) {
            sketch.file(CHECKPOINT, odd);
            look();
            assertThat(probed.status()).as(odd).isEqualTo(without);
        }
        Probed.denying(sketch.file(CHECKPOINT, good), "text", CHECKPOINT);
        look();
        assertThat(probed.hasFindings("GpuLost Error").status()).isEqualTo(without);
    }

    private Sketch allocate(String first, String second) {
        String entry =
                "{\"PodUID\": \"%s\", \"ContainerName\": \"main\", \"ResourceName\": \"nvidia.com/gpu\", \"DeviceIDs\": %s}";
        return sketch.file(
                CHECKPOINT,
                "{\"Data\": {\"PodDeviceEntries\": [" + entry.formatted(FIRST, first) + ", "
                        + entry.formatted(SECOND, second) + "]}, \"Checksum\": 1}");
    }

    private List<List<String>> look() {
        if (holders == null) {
            holders = new DeviceHolders(
                    new DeviceCheckpoint(sketch.machine(), DeviceCheckpoint.KUBELET_DIR),
                    Optional.ofNullable(probed.status()));
        }
        Facts facts = Probes.of(sketch.machine(), null).all();
        probed = new Probed(holders.addTo(probed.then(facts, Probed.LENIENT).status(), facts));
        return probed.gpus().stream().map(Gpu::heldBy).toList();
    }
}
