package io.gpuinventory.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodFluent;
import io.fabric8.kubernetes.api.model.Taint;
import io.gpuinventory.api.fleet.GpuPool;
import io.gpuinventory.api.fleet.Hint;
import io.gpuinventory.api.fleet.PodHint;
import io.gpuinventory.api.fleet.ProfileStatus;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.plan.Catalogue;
import io.gpuinventory.plan.GpuModel;
import io.gpuinventory.plan.Sketch;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Hints, profiles and explanations for one mixed fleet, with the real scheduler. */
class HintsIT {
    @RegisterExtension
    static final ControlPlane CLUSTER = new ControlPlane();

    private static final Nodes NODES = new Nodes(CLUSTER);
    private static final String NVIDIA = "nvidia.com/gpu";
    private static final String AMD = "amd.com/gpu";

    @BeforeAll
    static void makeFleet() {
        CLUSTER.installCrds();
        CLUSTER.apply("apiVersion: node.k8s.io/v1\nkind: RuntimeClass\nmetadata: {name: nvidia}\nhandler: nvidia");
        var taint = new Taint("NoSchedule", NVIDIA, null, "present");
        NODES.add("h100-a", nvidia("h100", 8, null), Map.of(NVIDIA, 8), taint);
        NODES.add("h100-b", nvidia("h100", 4, null), Map.of(NVIDIA, 4), new Taint("NoSchedule", "sku", null, "gpu"));
        NODES.add("mig-small", nvidia("h100", 1, "1g.10gb"), Map.of(NVIDIA, 0, "nvidia.com/mig-1g.10gb", 7), taint);
        NODES.add("mig-large", nvidia("h100", 1, "3g.40gb"), Map.of(NVIDIA, 2));
        NODES.add(
                "mig-unseen",
                nvidia("h100", 1, "3g.40gb").withoutReplies("nvmlDeviceGetAttributes.*"),
                Map.of(NVIDIA, 2));
        NODES.add("l4", nvidia("l4", 1, null), Map.of(NVIDIA, 1));
        NODES.add("l4-sliced", nvidia("l4", 1, null), Map.of(NVIDIA, 4));
        NODES.add("rtx", nvidia("rtx-5090", 1, null).add(Catalogue.named("raphael"), 1), Map.of(NVIDIA, 1, AMD, 1));
        NODES.add("mixed", nvidia("t4", 1, null).add(Catalogue.named("mi210"), 1), Map.of(NVIDIA, 1, AMD, 1));
        NODES.add(
                "mi300x",
                machine("mi300x", 8, null).renderGroup(109),
                Map.of(AMD, 8),
                new Taint("NoExecute", AMD, null, null));
        NODES.add(
                "mi300x-cpx",
                machine("mi300x", 1, "cpx").renderGroup(44),
                Map.of("amd.com/cpx_nps4", 8, "amd.com/nic", 2));
        NODES.add("dra", machine("rx-7900-xtx", 1, null), Map.of());
        NODES.add("no-plugin", nvidia("l40s", 1, null), Map.of(NVIDIA, 0));
        NODES.add("ryzen", machine("raphael", 1, null), Map.of(AMD, 1));
        NODES.add("cpu", new Sketch(), Map.of());
        NODES.profile("big", "{builtFor: [\"9.0\", gfx942], cudaVersion: \"12.8\", minMemory: 40G}");
        NODES.profile("rocm", "{builtFor: [gfx90a, gfx942]}");
        NODES.profile("shared", "{builtFor: [sm_89], allowOversubscribed: true}");
        CLUSTER.keep(CLUSTER.start("operator"));
        await().until(() -> NODES.selected("big").size() == 4
                && NODES.selected("rocm").size() == 3
                && NODES.selected("shared").size() == 3);
    }

    @BeforeEach
    void removePods() {
        CLUSTER.client.pods().inNamespace("default").withGracePeriod(0).delete();
    }

    @Test
    void everyPoolHintSchedulesAndSelectsItsPoolAlone() {
        List<GpuPool> pools = CLUSTER.client.resources(GpuPool.class).list().getItems();
        List<String> selections = new ArrayList<>();
        for (GpuPool pool : pools) {
            for (Hint hint : pool.getStatus().hints()) {
                List<String> selected = selectedBy(hint);
                selections.add(hint.resourceName() + " " + selected);
                assertThat(selected).hasSize(pool.getStatus().nodeCount());
                if (!selected.equals(List.of("no-plugin"))) {
                    assertThat(schedule(hint)).isIn(selected);
                }
            }
        }

        assertThat(selections)
                .containsExactlyInAnyOrder(
                        "nvidia.com/gpu [h100-a, h100-b]",
                        "nvidia.com/mig-1g.10gb [mig-small]",
                        "nvidia.com/gpu [mig-large]",
                        "nvidia.com/gpu [mig-unseen]",
                        "nvidia.com/gpu [l4]",
                        "nvidia.com/gpu [l4-sliced]",
                        "nvidia.com/gpu [rtx]",
                        "nvidia.com/gpu [mixed]",
                        "amd.com/gpu [mixed]",
                        "amd.com/gpu [mi300x]",
                        "amd.com/cpx_nps4 [mi300x-cpx]",
                        "null [dra]",
                        "nvidia.com/gpu [no-plugin]");
        assertThat(CLUSTER.kubectl("get", "gipool"))
                .containsPattern("NAME +READY +ARCH +NODES +AVAILABLE +GPUS +USABLE +FREE +AGE");
    }

    @Test
    void everyProfileHintSchedulesAndFreeDevicesFollowThePods() {
        assertThat(NODES.selected("big")).containsExactly("h100-a", "h100-b", "mi300x", "mig-large");
        await().until(() -> NODES.profileStatus("big").freeDevices() == 22);
        assertThat(NODES.profileStatus("big").hints())
                .extracting(Hint::resourceName, hint -> hint.podSpec().runtimeClassName())
                .containsExactly(tuple(AMD, null), tuple(NVIDIA, "nvidia"));
        assertThat(NODES.profileStatus("big").rejected())
                .map(ProfileStatus.Rejected::reason)
                .contains("ArchNotInBuild", "NotEnoughMemory", "Unusable", "Unknown");

        for (String profile : List.of("big", "rocm", "shared")) {
            NODES.profileStatus(profile)
                    .hints()
                    .forEach(hint -> assertThat(schedule(hint)).isIn(NODES.selected(profile)));
        }

        await().until(() -> NODES.profileStatus("shared").freeDevices() == 4);
        assertThat(CLUSTER.kubectl("get", "gpuprofile,gpufleet"))
                .containsPattern("shared +True +3 +4 ")
                .containsPattern("cluster +True +14 ");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {builtFor: [sm_90, sm90x]}       | spec.builtFor[1]: Invalid value: "string": write a target such as sm_90
            {builtFor: [rdna3]}              | write a target such as sm_90
            {builtFor: [""]}                 | write a target such as sm_90
            {minMemory: 40}                  | write an amount with its unit, such as 40G
            {minMemory: lots}                | write an amount with its unit, such as 40G
            {minCount: 0}                    | from 1 to 1024
            {vendors: [intel]}               | write nvidia or amd
            {features: [fp16]}               | write bf16, fp8 or fp4
            {interconnects: [infiniband]}    | write nvlink, xgmi or pcie
            {cudaVersion: latest}            | such as "12.8"
            {cudaVersion: 12.8}              | must be of type string
            """)
    void theApiServerRefusesNonsense(String spec, String message) {
        assertThat(CLUSTER.tryKubectl(Nodes.profileYaml("bad", spec), "apply", "-f", "-")
                        .err())
                .contains(message);
    }

    @Test
    void theApiServerTakesWhatPeopleTypeButNoLongName() {
        CLUSTER.tryKubectl(
                        Nodes.profileYaml(
                                "x".repeat(63),
                                "{vendors: [NVIDIA], minMemory: 40 GB, builtFor: ['8.0;9.0+PTX Hopper', SM_90a, 'gfx90a:xnack-']}"),
                        "apply",
                        "--dry-run=server",
                        "-f",
                        "-")
                .succeeded();

        assertThat(CLUSTER.tryKubectl(Nodes.profileYaml("x".repeat(64), "{}"), "apply", "-f", "-")
                        .err())
                .contains("63 characters or fewer");
    }

    @Test
    void explainNamesEachCause() {
        assertThat(NODES.schedule(pinned("hog", "l4", NVIDIA).endSpec().build()))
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
    }

    private static void explains(PodBuilder pod, String... parts) {
        String name =
                CLUSTER.client.resource(pod.build()).create().getMetadata().getName();
        String closestGroup = CLUSTER.run("explain", "pod", "default/" + name)
                .succeeded()
                .split("\n\n(?=.*: " + pod.buildSpec().getNodeSelector().get("kubernetes.io/hostname") + " )")[1]
                .split("\n\n")[0];

        assertThat(closestGroup.replaceAll("\n ", "")).contains(parts);
    }

    private static PodFluent<PodBuilder>.SpecNested<PodBuilder> pinned(String name, String node, String resource) {
        return Nodes.pod(name, resource, 1).editSpec().addToNodeSelector("kubernetes.io/hostname", node);
    }

    /** Merges the hint as a user would: as text. */
    private static String schedule(Hint hint) {
        var json = CLUSTER.client.getKubernetesSerialization();
        ObjectNode pod = json.convertValue(
                Nodes.pod("pod-" + UUID.randomUUID(), hint.resourceName(), 1).build(), ObjectNode.class);
        ((ObjectNode) pod.get("spec")).setAll(json.convertValue(hint.podSpec(), ObjectNode.class));
        return NODES.schedule(json.convertValue(pod, Pod.class));
    }

    private static List<String> selectedBy(Hint hint) {
        var query = CLUSTER.client.nodes().withLabels(hint.podSpec().nodeSelector());
        if (hint.podSpec().affinity() != null) {
            for (PodHint.Requirement absent : hint.podSpec()
                    .affinity()
                    .nodeAffinity()
                    .requiredDuringSchedulingIgnoredDuringExecution()
                    .nodeSelectorTerms()
                    .get(0)
                    .matchExpressions()) {
                query = query.withoutLabel(absent.key());
            }
        }
        return query.list().getItems().stream()
                .map(node -> node.getMetadata().getName())
                .toList();
    }

    private static Sketch nvidia(String model, int count, String partition) {
        return machine(model, count, partition).nvidiaDriver("580.95.05", 13000);
    }

    private static Sketch machine(String name, int count, String partition) {
        GpuModel model = Catalogue.named(name);
        return new Sketch()
                .add(
                        model,
                        count,
                        partition == null ? null : model.partition(partition).orElseThrow());
    }
}
