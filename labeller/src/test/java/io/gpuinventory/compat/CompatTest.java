package io.gpuinventory.compat;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.facts.Facts;
import io.gpuinventory.host.Machine;
import io.gpuinventory.plan.Catalogue;
import io.gpuinventory.plan.GpuModel;
import io.gpuinventory.plan.Sketch;
import io.gpuinventory.probe.Probes;
import io.gpuinventory.testing.DiskHost;
import io.gpuinventory.testing.Mangler;
import io.gpuinventory.testing.Probed;
import io.gpuinventory.testing.StandInDriver;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CompatTest {
    private static final String DEVICE = "/sys/bus/pci/devices/0000:01:00.0";

    @TempDir
    Path root;

    @Test
    void oneNvidiaModel() {
        var host = new DiskHost(root).file("/sys/class/dmi/id/product_name", "Super Server (X12)\n");
        new StandInDriver(host).h200(1).h200(2);
        Stream.of(1, 2).forEach(bus -> host.file("/sys/bus/pci/devices/0000:0" + bus + ":00.0/class", "0x030200\n"));

        assertThat(labels(host.machine(), Compat.MigStrategy.NONE))
                .containsExactlyInAnyOrder(words("nvidia.com/", """
                cuda.driver-version.full=580.178.04 cuda.driver-version.major=580 cuda.driver-version.minor=178 cuda.driver-version.revision=04
                cuda.driver.major=580 cuda.driver.minor=178 cuda.driver.rev=04 cuda.runtime-version.full=13.0 cuda.runtime-version.major=13
                cuda.runtime-version.minor=0 cuda.runtime.major=13 cuda.runtime.minor=0 gpu.machine=Super-Server-X12 gpu.product=NVIDIA-H200 gpu.count=2
                gpu.memory=143771 gpu.compute.major=9 gpu.compute.minor=0 gpu.family=hopper gpu.replicas=1 gpu.sharing-strategy=none gpu.mode=compute
                mig.capable=true mps.capable=false"""));
    }

    @Test
    void ofMixedModelsTheCommonestSpeaksAndIsCountedAlone() {
        Sketch sketch = Probed.sketch("t4", 1)
                .add(Catalogue.named("l4"), 2)
                .add(Catalogue.named("t4"), 3)
                .nvidiaDriver("565.77", 12070);
        IntStream.of(3, 4, 5).forEach(index -> sketch.reply("nvmlDeviceGetName/" + index, 0, "NVIDIA DGX Display"));

        assertThat(labels(sketch.machine(), Compat.MigStrategy.SINGLE))
                .contains(
                        words(
                                "nvidia.com/",
                                "gpu.product=NVIDIA-L4 gpu.count=2 gpu.memory=23034 gpu.family=ada-lovelace gpu.machine=unknown gpu.mode=graphics cuda.driver-version.revision= mig.strategy=single"));
    }

    @Test
    void migUnderEachStrategy() {
        var host = new DiskHost(root);
        StandInDriver driver = new StandInDriver(host).h200(1).set("migMode.0", 1);
        IntStream.range(0, 2)
                .forEach(slot ->
                        driver.set("mig.0." + slot, "NVIDIA H200 MIG 1g.18gb").set("migMib.0." + slot, 16384));
        String attributes =
                "X.memory=16384 X.multiprocessors=16 X.slices.gi=1 X.slices.ci=1 X.engines.copy=2 X.engines.decoder=3 X.engines.encoder=0 X.engines.jpeg=4 X.engines.ofa=5"
                        + " X.product=NVIDIA-H200-MIG-1g.18gb X.count=2 X.replicas=1 X.sharing-strategy=none";

        assertThat(labels(host.machine(), Compat.MigStrategy.NONE))
                .contains(words("nvidia.com/", "gpu.product=NVIDIA-H200 gpu.count=1 gpu.replicas=0"))
                .noneMatch(label -> label.matches(".*(MIG|mig.strategy).*"));
        assertThat(labels(host.machine(), Compat.MigStrategy.SINGLE))
                .contains(words("nvidia.com/", attributes.replace("X.", "gpu.") + " gpu.family=hopper"));

        driver.set("mig.0.5", "NVIDIA H200 MIG 1g.18gb+me").set("migMib.0.5", 16384);
        assertThat(labels(host.machine(), Compat.MigStrategy.SINGLE))
                .contains(
                        words(
                                "nvidia.com/",
                                "gpu.product=NVIDIA-H200-MIG-INVALID gpu.count=0 gpu.replicas=0 gpu.memory=0 gpu.sharing-strategy="));
        assertThat(labels(host.machine(), Compat.MigStrategy.MIXED))
                .contains(words(
                        "nvidia.com/",
                        attributes.replace("X.", "mig-1g.18gb.")
                                + " mig-1g.18gb.me.count=1 mig.strategy=mixed gpu.count=1 gpu.memory=143771"));
    }

    @Test
    void migOnSomeGpusOnlyIsInvalidForTheSingleStrategy() {
        GpuModel h100 = Catalogue.named("h100");

        assertThat(labels(
                        Probed.sketch("h100", 1)
                                .add(h100, 1, h100.partition("3g.40gb").orElseThrow())
                                .machine(),
                        Compat.MigStrategy.SINGLE))
                .contains("nvidia.com/gpu.product=NVIDIA-H100-80GB-HBM3-MIG-INVALID");
    }

    @Test
    void aValueThatIsTooLongCostsOnlyItsOwnLabel() {
        Sketch sketch = Probed.sketch("l4", 1).reply("nvmlDeviceGetName/0", 0, "x".repeat(64));

        assertThat(labels(sketch.machine(), Compat.MigStrategy.NONE))
                .contains("nvidia.com/gpu.count=1")
                .noneMatch(label -> label.contains("product"));
    }

    @Test
    void aPartitionedAmdHostCountsKfdsFiguresByPartition() {
        Sketch sketch = Probed.sketch("mi300x", 2, "cpx")
                .file("/sys/module/amdgpu/version", "6.12.12\n")
                .file("/sys/module/amdgpu/srcversion", "AB12\n")
                .file(DEVICE + "/current_memory_partition", "NPS4\n")
                .file(DEVICE + "/available_compute_partition", "SPX, CPX\n");
        String plain = "device-id=74a1 product-name=AMD_Instinct_MI300X family=AI vram=24G simd-count=152 cu-count=38";

        assertThat(labels(sketch.machine(), Compat.MigStrategy.NONE))
                .containsExactlyInAnyOrder(Stream.of(
                                words(
                                        "amd.com/gpu.",
                                        plain
                                                + " driver-version=6.12.12 driver-src-version=AB12 compute-memory-partition=cpx_nps4 compute-partitioning-supported=true memory-partitioning-supported=false"),
                                words(
                                        "beta.amd.com/gpu.",
                                        plain
                                                + " device-id.74a1=2 product-name.AMD_Instinct_MI300X=2 family.AI=2 vram.24G=16 simd-count.152=16 cu-count.38=16"))
                        .flatMap(Arrays::stream)
                        .toArray(String[]::new));
    }

    @Test
    void aMixedAmdHostHasCountersAndNoPlainKeys() {
        Sketch sketch = Probed.sketch("mi210", 1)
                .add(Catalogue.named("raphael"), 1)
                .file(DEVICE + "/product_name", "AMD Instinct MI250X / MI250 (OAM)\n");

        assertThat(labels(sketch.machine(), Compat.MigStrategy.NONE))
                .contains(
                        words(
                                "amd.com/gpu.",
                                "vram.64G=1 vram.1G=1 family.AI=1 family.GC_10_3_6=1 product-name.AMD_Instinct_MI250X___MI250_OAM=1 driver-version="))
                .contains("beta.amd.com/gpu.cu-count.2=1")
                .noneMatch(label -> label.matches(".*gpu\\.(vram|family|device-id)=.*"));
    }

    @Test
    void whileADriverDoesNotAnswerItsVendorsLabelsAreLeftAsTheyAre() {
        Facts facts = Probes.of(
                        Probed.sketch("l4", 1)
                                .withoutReplies(".*")
                                .reply("nvmlInit", 18, "")
                                .machine(),
                        null)
                .all();

        assertThat(compat(Compat.MigStrategy.NONE)
                        .labels(facts, Probed.of(facts).status()))
                .isEqualTo(Map.of(Vendor.AMD, Map.of()));
    }

    @Test
    void anyBytesGiveValidLabels() {
        var random = new Random(7);
        for (int run = 0; run < 300; run++) {
            assertThat(labels(Mangler.mangled(random).machine(), Compat.MigStrategy.values()[run % 3]))
                    .allMatch(
                            label -> label.matches("[a-z.]+/[\\w.-]{1,63}=([A-Za-z0-9]([\\w.-]{0,61}[A-Za-z0-9])?)?"));
        }
    }

    private static List<String> labels(Machine machine, Compat.MigStrategy strategy) {
        Facts facts = Probes.of(machine, null).all();
        return compat(strategy).labels(facts, Probed.of(facts).status()).values().stream()
                .flatMap(labels -> labels.entrySet().stream())
                .map(Object::toString)
                .toList();
    }

    private static Compat compat(Compat.MigStrategy strategy) {
        return new Compat(Set.of(Vendor.values()), strategy);
    }

    private static String[] words(String prefix, String text) {
        return Arrays.stream(text.split("\\s+")).map(word -> prefix + word).toArray(String[]::new);
    }
}
