package io.gpuinventory.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Taint;
import io.gpuinventory.api.fleet.GpuPool;
import io.gpuinventory.api.fleet.Hint;
import io.gpuinventory.api.fleet.PodHint;
import io.gpuinventory.api.fleet.ProfileStatus;
import io.gpuinventory.plan.Catalogue;
import io.gpuinventory.plan.Sketch;
import io.gpuinventory.testing.Probed;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The hints of pools and profiles for one mixed fleet, with the real scheduler. */
class HintsIT {
    @RegisterExtension
    static final ControlPlane CLUSTER = ControlPlane.SHARED;

    private static final Nodes NODES = new Nodes(CLUSTER);
    private static final String NVIDIA = "nvidia.com/gpu";
    private static final String AMD = "amd.com/gpu";

    @BeforeAll
    static void makeFleet() {
        CLUSTER.apply("apiVersion: node.k8s.io/v1\nkind: RuntimeClass\nmetadata: {name: nvidia}\nhandler: nvidia");
        var taint = new Taint("NoSchedule", NVIDIA, null, "present");
        NODES.add("h100-a", withDriver(Probed.sketch("h100", 8)), Map.of(NVIDIA, 8), taint);
        NODES.add(
                "h100-b",
                withDriver(Probed.sketch("h100", 4)),
                Map.of(NVIDIA, 4),
                new Taint("NoSchedule", "sku", null, "gpu"));
        NODES.add(
                "mig-small",
                withDriver(Probed.sketch("h100", 1, "1g.10gb")),
                Map.of(NVIDIA, 0, "nvidia.com/mig-1g.10gb", 7),
                taint);
        NODES.add("mig-large", withDriver(Probed.sketch("h100", 1, "3g.40gb")), Map.of(NVIDIA, 2));
        NODES.add(
                "mig-unseen",
                withDriver(Probed.sketch("h100", 1, "3g.40gb")).withoutReplies("nvmlDeviceGetAttributes.*"),
                Map.of(NVIDIA, 2));
        NODES.add("l4", withDriver(Probed.sketch("l4", 1)), Map.of(NVIDIA, 1));
        NODES.add("l4-sliced", withDriver(Probed.sketch("l4", 1)), Map.of(NVIDIA, 4));
        NODES.add(
                "rtx",
                withDriver(Probed.sketch("rtx-5090", 1)).add(Catalogue.named("raphael"), 1),
                Map.of(NVIDIA, 1, AMD, 1));
        NODES.add(
                "mixed",
                withDriver(Probed.sketch("t4", 1)).add(Catalogue.named("mi210"), 1),
                Map.of(NVIDIA, 1, AMD, 1));
        NODES.add(
                "mi300x",
                Probed.sketch("mi300x", 8).renderGroup(109),
                Map.of(AMD, 8),
                new Taint("NoExecute", AMD, null, null));
        NODES.add(
                "mi300x-cpx",
                Probed.sketch("mi300x", 1, "cpx").renderGroup(44),
                Map.of("amd.com/cpx_nps4", 8, "amd.com/nic", 2));
        NODES.add("dra", Probed.sketch("rx-7900-xtx", 1), Map.of());
        NODES.add("no-plugin", withDriver(Probed.sketch("l40s", 1)), Map.of(NVIDIA, 0));
        NODES.add("ryzen", Probed.sketch("raphael", 1), Map.of(AMD, 1));
        NODES.add("cpu", new Sketch(), Map.of());
        NODES.profile("big", "{builtFor: [\"9.0\", gfx942], cudaVersion: \"12.8\", minMemory: 40G}");
        NODES.profile("rocm", "{builtFor: [gfx90a, gfx942]}");
        NODES.profile("shared", "{builtFor: [sm_89], allowOversubscribed: true}");
        CLUSTER.keep(CLUSTER.start("operator"));
        await().until(() -> NODES.selected("big").size() == 4
                && NODES.selected("rocm").size() == 3
                && NODES.selected("shared").size() == 3);
        await().until(() -> NODES.pools().stream()
                        .mapToInt(pool -> pool.getStatus().hints().size())
                        .sum()
                == 13);
    }

    @BeforeEach
    void removePods() {
        CLUSTER.client.pods().inNamespace("default").withGracePeriod(0).delete();
    }

    @Test
    void everyPoolHintSchedulesAndSelectsItsPoolAlone() {
        List<GpuPool> pools = NODES.pools();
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

    private static Sketch withDriver(Sketch machine) {
        return machine.nvidiaDriver("580.95.05", 13000);
    }
}
