package io.gpuinventory.e2e;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodFluent;
import io.fabric8.kubernetes.api.model.Taint;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.testing.Probed;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ExplainIT {
    @RegisterExtension
    static final ControlPlane CLUSTER = ControlPlane.SHARED;

    private static final String NVIDIA = "nvidia.com/gpu";
    private static final String AMD = "amd.com/gpu";

    private final Nodes nodes = new Nodes(CLUSTER);

    @Test
    void itNamesEachCause() {
        nodes.add(
                "h100-a",
                Probed.sketch("h100", 8),
                Map.of(NVIDIA, 8),
                new Taint("NoSchedule", NVIDIA, null, "present"));
        nodes.add("l4", Probed.sketch("l4", 1), Map.of(NVIDIA, 1));
        nodes.add("l4-sliced", Probed.sketch("l4", 1), Map.of(NVIDIA, 4));
        nodes.add("rtx", Probed.sketch("rtx-5090", 1), Map.of(NVIDIA, 1));
        nodes.add("no-plugin", Probed.sketch("l40s", 1), Map.of(NVIDIA, 0));
        nodes.add("mi300x-cpx", Probed.sketch("mi300x", 1, "cpx").renderGroup(44), Map.of("amd.com/cpx_nps4", 8));
        nodes.add("ryzen", Probed.sketch("raphael", 1), Map.of(AMD, 1));
        nodes.profile("big", "{builtFor: [sm_90]}");
        nodes.profile("shared", "{allowOversubscribed: true}");

        assertThat(nodes.schedule(pinned("hog", "l4", NVIDIA).endSpec().build()))
                .isEqualTo("l4");

        explains(
                pinned("arch", "l4-sliced", NVIDIA)
                        .addToNodeSelector(LabelKeys.ARCH, "sm_120")
                        .endSpec(),
                "WrongArch: The pod wants gpuinventory.io/arch=sm_120; the node has sm_89");
        explains(
                pinned("memory", "l4-sliced", NVIDIA)
                        .addToNodeSelector("gpuinventory.io/memory-at-least.48gb", "true")
                        .endSpec(),
                "NotEnoughMemory",
                "23034 MiB");
        explains(
                pinned("typo", "l4-sliced", NVIDIA)
                        .addToNodeSelector("profile.gpuinventory.io/shraed", "true")
                        .endSpec(),
                "no GpuProfile named shraed",
                "Did you mean shared?");
        explains(
                pinned("build", "rtx", NVIDIA)
                        .addToNodeSelector("profile.gpuinventory.io/big", "true")
                        .endSpec(),
                "ArchNotInBuild",
                "sm_120 runs none of");
        explains(pinned("full", "l4", NVIDIA).endSpec(), "NoFreeDevices", "leave 0 of 1 free");
        explains(
                pinned("unusable", "ryzen", AMD).endSpec(),
                "May fail on  1 node: ryzen",
                "RocmRuntimeMissing",
                "node ryzen gpuinventory.io/allow-arch=gfx1036");
        explains(pinned("plugin", "no-plugin", NVIDIA).endSpec(), "NotAdvertised", "device plugin is down");
        explains(pinned("taint", "h100-a", NVIDIA).endSpec(), "MissingToleration", "key: nvidia.com/gpu");
        explains(
                pinned("group", "mi300x-cpx", "amd.com/cpx_nps4")
                        .withNewSecurityContext()
                        .withRunAsUser(65534L)
                        .endSecurityContext()
                        .endSpec(),
                "MissingRenderGroup",
                "supplementalGroups: [44]");
        assertThat(CLUSTER.run("explain", "pod", "hog").succeeded())
                .contains("Fits  1 node: l4")
                .doesNotContain("Does not fit");
        assertThat(CLUSTER.run("explain", "pod", "default/ghost").err())
                .hasLineCount(1)
                .contains("no pod ghost");
        assertThat(CLUSTER.run("explain", "Pod/hog", "-n", "Media").err())
                .contains("no pod hog in the namespace media");
    }

    private static void explains(PodBuilder pod, String... parts) {
        String name =
                CLUSTER.client.resource(pod.build()).create().getMetadata().getName();
        String[] sections = CLUSTER.ask("explain pod default/" + name).split("\n\n");
        String node = ": " + pod.buildSpec().getNodeSelector().get("kubernetes.io/hostname") + " (";
        assertThat(Arrays.stream(sections)
                        .filter(section ->
                                section.startsWith("pod ") || section.startsWith("On all") || section.contains(node))
                        .collect(joining("\n")))
                .contains(parts);
    }

    private static PodFluent<PodBuilder>.SpecNested<PodBuilder> pinned(String name, String node, String resource) {
        return Nodes.pod(name, resource, 1).editSpec().addToNodeSelector("kubernetes.io/hostname", node);
    }
}
