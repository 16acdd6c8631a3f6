package io.gpuinventory.assess;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuinventory.api.arch.Gfx;
import io.gpuinventory.api.arch.GpuArch;
import io.gpuinventory.api.inventory.Gpu;
import io.gpuinventory.api.inventory.Summary;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.host.FileInfo;
import io.gpuinventory.plan.Catalogue;
import io.gpuinventory.plan.GpuModel;
import io.gpuinventory.plan.Sketch;
import io.gpuinventory.testing.DiskHost;
import io.gpuinventory.testing.Probed;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AmdReadinessTest {
    private static final String NODE = "/sys/class/kfd/kfd/topology/nodes/1/properties";
    private static final String DEVICE = "/sys/bus/pci/devices/0000:01:00.0";

    @Test
    void aSupportedCardIsUsableWithoutRocmOnTheHost() {
        Probed.of(Probed.sketch("mi300x", 2))
                .hasLabels(
                        "rocm.ready=true",
                        "rocm.host-runtime=none",
                        "amd.render-access=everyone",
                        "!amd.render-gid",
                        "interconnect=xgmi")
                .hasFindings();
    }

    @Test
    void hostRocmCanBeRequired() {
        var strict =
                new Policy("gpu-7", null, true, Set.of(GpuArch.parse("gfx942").orElseThrow()), Map.of());
        Sketch sketch = Probed.sketch("mi300x", 1).file("/opt/rocm/.info/version", "6.4.1\n");

        Probed.of(sketch.machine(), strict).hasLabels("rocm.ready=false", "rocm.reason=RocmRuntimeMissing");
        Probed.of(sketch.rocm("6.4.1-83").machine(), strict)
                .hasLabels("rocm.ready=true", "rocm.host-runtime=6.4.1", "!rocm.reason");
    }

    @Test
    void rocmIsFoundInEachPackaging(@TempDir Path root) {
        DiskHost host = new DiskHost(root).with(Probed.sketch("mi210", 1));

        Probed.of(host.file("/usr/lib/x86_64-linux-gnu/libhsa-runtime64.so.1.15.0", ""))
                .hasLabels("rocm.host-runtime=found");
        for (String version : List.of("6.9.0", "6.10.0")) {
            host.file("/opt/rocm-" + version + "/lib/libhsa-runtime64.so.1", "")
                    .file("/opt/rocm-" + version + "/.info/version", version);
        }
        Probed.of(host).hasLabels("rocm.host-runtime=6.10.0");
        host.file("/opt/rocm/core-7.13/lib/libhsa-runtime64.so.1", "")
                .file("/opt/rocm/core-7.13/.info/version", "7.13.0\n")
                .link("/opt/rocm/lib", "/etc/alternatives/rocm-lib")
                .link("/etc/alternatives/rocm-lib", "/opt/rocm/core-7.13/lib");
        Probed.of(host).hasLabels("rocm.host-runtime=7.13.0");
        Probed.of(host.machine(Map.of("ROCM_PATH", "/opt/rocm-6.9.0"), Duration.ZERO), Probed.LENIENT)
                .hasLabels("rocm.host-runtime=6.9.0");
    }

    @Test
    void aSmallIgpuWithoutRocmIsPresentButUnusableUntilAllowed() {
        Sketch cezanne = amd("1638", "gfx90c", 8);

        Probed probed = Probed.of(cezanne)
                .hasLabels(
                        "present=true", "usable=false", "count=0", "count.gfx90c=1", "arch=gfx90c", "integrated=true")
                .hasFindings("RocmRuntimeMissing Error");

        assertThat(probed.finding().remedy())
                .endsWith("kubectl annotate --overwrite node gpu-7 gpuinventory.io/allow-arch=gfx90c");
        Probed allowed = Probed.of(
                        cezanne.machine(),
                        Probed.LENIENT.annotated(Map.of(LabelKeys.ALLOW_ARCH_ANNOTATION, " gfx1036,\r\nGFX90C ")))
                .hasLabels("usable=true", "!memory-at-least.8gb", "memory-tier=none")
                .hasFindings("ArchUnsupported Warning");
        assertThat(allowed.finding().message()).contains("HSA_OVERRIDE_GFX_VERSION=9.0.0");
        Probed.of(cezanne.rocm("6.4.1")).hasLabels("usable=true");
    }

    @Test
    void aCardBeforeGfx900IsUnusableUntilAllowed() {
        Sketch polaris = amd("67df", "gfx803", 36);

        Probed.of(polaris).hasLabels("usable=false", "family=gcn").hasFindings("ArchUnsupported Error");
        Probed.of(polaris.machine(), new Policy("gpu-7", null, false, Set.of(new Gfx(8, 0, 3)), Map.of()))
                .hasLabels("usable=true")
                .hasFindings("ArchUnsupported Warning");
    }

    @Test
    void aTargetNewerThanOurTablesIsUsable() {
        Probed.of(amd("7fff", "gfx1300", 64))
                .hasLabels("usable=true", "product=AMD-GPU-gfx1300", "integrated=false", "!family")
                .hasFindings();
    }

    @Test
    void withoutAnySourceForTheTargetTheVerdictIsUnknown() {
        Sketch sketch = amd("7fff", "gfx1300", 64);

        Probed.of(edit(sketch, NODE, "gfx_target_version.*\n", ""))
                .hasLabels("usable=unknown", "rocm.reason=ArchUnknown", "!arch")
                .hasFindings("ArchUnknown Warning");
    }

    @Test
    void amdgpuWithoutKfd() {
        Probed.of(Probed.sketch("mi210", 1).without("/sys/class/kfd").without("/dev/kfd"))
                .hasLabels("usable=false", "arch=gfx90a")
                .hasFindings("KfdUnavailable Error");
    }

    @Test
    void theBiggestMissingPrerequisiteEndsTheList() {
        Sketch sketch = Probed.sketch("raphael", 1).without("/dev/dri");

        Probed.of(sketch).hasFindings("RenderNodeMissing Error");
        Probed.of(sketch.without("/dev/kfd")).hasFindings("KfdDeviceMissing Error");
    }

    @Test
    void aMissingRenderNodeCostsOnlyItsOwnGpu() {
        Probed probed = Probed.of(Probed.sketch("mi210", 2).without("/dev/dri/renderD129"))
                .hasLabels("usable=true", "count=1", "count.gfx90a=2");

        assertThat(probed.status().summary())
                .extracting(Summary::state, Summary::gpus, Summary::reason)
                .containsExactly("Degraded", "1/2", "RenderNodeMissing");
    }

    @Test
    void aRenderGroupIsNamed() {
        Probed probed = Probed.of(Probed.sketch("mi210", 2).renderGroup(106))
                .hasLabels("usable=true", "amd.render-access=group", "amd.render-gid=106")
                .hasFindings("RenderGroupRequired Info");

        assertThat(probed.finding().remedy()).contains("supplementalGroups: [106]");
        assertThat(probed.finding().gpuIds()).hasSize(2);
    }

    @Test
    void twoGroupsMakeNoGidLabel() {
        Probed probed = Probed.of(Probed.sketch("mi210", 1).renderGroup(106).device("/dev/kfd", 44, 0660))
                .hasLabels("amd.render-access=group", "!amd.render-gid");

        assertThat(probed.status().amd().renderGids()).containsExactly(44L, 106L);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0:0             | 0600 | true
            65534:65534     | 0660 | false
            65534:65534,106 | 0660 | true
            65534:106       | 0640 | false
            65534:106       | 0606 | false
            65534:65534     | 0606 | true
            65534:106       | 0600 | false
            """)
    void accessFollowsTheKernelsRule(String user, String mode, boolean usable) {
        Sketch sketch = Probed.sketch("mi210", 1).device("/dev/dri/renderD128", 106, Integer.parseInt(mode, 8));

        Probed.of(
                        sketch.machine(),
                        new Policy("gpu-7", WorkloadUser.parse(user).orElseThrow(), false, Set.of(), Map.of()))
                .hasLabels("usable=" + usable, usable ? "!rocm.reason" : "rocm.reason=RenderAccessDenied");
    }

    @Test
    void anOwnerIsJudgedByTheOwnersBitsAlone() {
        assertThat(new WorkloadUser(1000, List.of(106L)).canOpen(new FileInfo("/dev/kfd", false, 1000, 106, 0466, 0)))
                .isFalse();
    }

    @Test
    void anIgpuBesideACardIsAWarningAndNoCandidate() {
        Sketch sketch = Probed.sketch("rx-7900-xtx", 1).add(Catalogue.named("raphael"), 1);

        Probed.of(sketch)
                .hasLabels("arch=gfx1100", "amd.count=1", "rocm.ready=true")
                .hasFindings("RocmRuntimeMissing Info", "IntegratedBesideDiscrete Warning");
        Probed.of(sketch.rocm("6.4.1"))
                .hasLabels("arch=gfx1100", "count=1", "count.gfx1036=1")
                .hasFindings("ArchUnsupported Info", "IntegratedBesideDiscrete Warning");
    }

    @Test
    void aVirtualFunctionWithoutAProductNameIsNamed() {
        Sketch sketch = amd("74b5", "gfx942", 304).file(DEVICE + "/class", "0x120000\n");

        assertThat(Probed.of(sketch).gpu())
                .extracting(Gpu::product, Gpu::arch, Gpu::computeUnits)
                .containsExactly("AMD Instinct MI300X VF", "gfx942", 304);
    }

    @Test
    void twoFunctionsOfOneCardAreTwoGpusNotPartitions() {
        Sketch sketch = Probed.sketch("mi300x", 2).without("/sys/bus/pci/devices/0000:02:00.0");
        sketch.pciDevice("0000:01:00.1", 0x1002, "74a1", "amdgpu");

        Probed.of(edit(sketch, NODE.replace("/1/", "/2/"), "location_id 512", "location_id 257"))
                .hasLabels("count=2", "partitioning=none");
    }

    @Test
    void anMi300aIsIntegratedThoughItsTargetIsNot() {
        Probed.of(amd("74a0", "gfx942", 228)).hasLabels("integrated=true", "usable=true");
    }

    private static Sketch amd(String deviceId, String target, int units) {
        return new Sketch()
                .add(
                        new GpuModel(
                                "any",
                                deviceId,
                                "any",
                                GpuArch.parse(target).orElseThrow(),
                                units,
                                16L << 30,
                                false,
                                List.of(),
                                Map.of()),
                        1);
    }

    private static Sketch edit(Sketch sketch, String path, String pattern, String replacement) {
        return sketch.file(path, sketch.files().texts().get(path).replaceAll(pattern, replacement));
    }

    @Test
    void noRemedyHandsOutRootsGroup() {
        assertThat(Probed.of(Probed.sketch("mi210", 1).renderGroup(0)).finding().remedy())
                .contains("chgrp")
                .doesNotContain("supplementalGroups");
    }
}
