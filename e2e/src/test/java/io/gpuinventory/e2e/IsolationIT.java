package io.gpuinventory.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.plan.Catalogue;
import io.gpuinventory.plan.Sketch;
import io.gpuinventory.testing.Probed;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** No one object harms another. The operator runs with the chart's role. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Tag("long")
class IsolationIT {
    @RegisterExtension
    static final ControlPlane CLUSTER =
            new ControlPlane("--disable-admission-plugins=ServiceAccount").withoutControllers();

    private static final Nodes NODES = new Nodes(CLUSTER);
    private static final String AMD = "amd.com/gpu";

    /** With -DhugePods=250 the operator has the chart's memory limit, and with fewer that much less. */
    private static final int HUGE_PODS = Integer.getInteger("hugePods", 50);

    private static Admission admission;
    private static Daemon operator;

    @BeforeAll
    static void startAmongHugePods(@TempDir Path copy) throws IOException {
        admission = Admission.failingClosed(CLUSTER, copy);
        admission.chart().install("admission.mode=enforce", "admission.poolLabels={pool}");
        CLUSTER.awaitCrds();
        NODES.add("good", Probed.sketch("mi210", 4).renderGroup(109), Map.of(AMD, 4));
        NODES.add("changing", Probed.sketch("mi210", 4).renderGroup(109), Map.of(AMD, 4));
        NODES.add("odd", Probed.sketch("mi210", 1), Map.of(AMD, 1));
        NODES.profile("p", "{builtFor: [gfx90a]}");
        // An image's name is kept where annotations and variables would be passed over.
        IntStream.range(0, HUGE_PODS)
                .parallel()
                .forEach(index -> CLUSTER.client
                        .resource(Nodes.pod("huge-" + index, null, 0)
                                .editSpec()
                                .withSchedulerName("none")
                                .editFirstContainer()
                                .withImage("x".repeat(500_000))
                                .endContainer()
                                .endSpec()
                                .build())
                        .create());
        ProcessBuilder command = Product.command(
                "operator",
                "--http-port=0",
                "--taint-degraded",
                "--kubeconfig",
                CLUSTER.credentials.writeKubeconfig("account", CLUSTER.token("gpu-inventory-operator")));
        Product.addJavaOption(command, "-XX:MaxRAM=" + 512 * HUGE_PODS / 250 + "m");
        operator = CLUSTER.start(command);
        CLUSTER.keep(operator);
    }

    @Test
    @Order(1)
    void itStartsAmongHugePods() {
        await().until(() -> NODES.selected("p").size() == 3);
        assertThat(operator.log()).doesNotContain("WARN", "ERROR", "going on without");
    }

    /** A seeded property test. -Dinventories=N and -Dseed=N make it longer, and another. */
    @Test
    @Order(2)
    void whateverInventoryOneNodeHasTheOthersAreServed() throws IOException {
        JsonNode schema = new YAMLMapper()
                .readTree(Path.of("../crds/gpuinventories.gpuinventory.io.yaml").toFile())
                .at("/spec/versions/0/schema/openAPIV3Schema/properties/status");
        var any = new AnyValue(new Random(Long.getLong("seed", 13)));
        Map<String, String> labels = NODES.labels("good");
        int accepted = 0;
        for (int round = 0; accepted < Integer.getInteger("inventories", 8); round++) {
            assertThat(round).as("most are accepted").isLessThan(10 + 4 * accepted);
            if (!stores(any.of("status", schema))) {
                continue;
            }
            boolean sick = accepted++ % 2 == 0;
            Sketch changing = Probed.sketch("mi210", 4).renderGroup(109);
            NODES.label("changing", sick ? changing.without("/dev/kfd") : changing);

            await().until(() -> NODES.selected("p").contains("changing") != sick
                    && refusal("changing").contains("KfdDeviceMissing") == sick);
            assertThat(refusal("good")).isEmpty();
            assertThat(NODES.labels("good")).isEqualTo(labels);
            assertThat(NODES.profileStatus("p").hints())
                    .filteredOn(hint -> AMD.equals(hint.resourceName()))
                    .singleElement()
                    .satisfies(hint -> {
                        // The odd node may pass for one with both vendors' GPUs, whose own AMD architecture is then
                        // excluded.
                        assertThat(String.valueOf(hint.podSpec().affinity())).doesNotContain("gfx90a", "operator=In");
                        assertThat(hint.podSpec().securityContext().supplementalGroups())
                                .contains(109L)
                                .hasSizeLessThan(10)
                                .allMatch(gid -> gid > 0 && gid <= Integer.MAX_VALUE);
                    });
            assertThat(CLUSTER.client
                            .getKubernetesSerialization()
                            .asJson(List.of(NODES.get("odd"), NODES.fleet(), NODES.pools())))
                    .hasSizeLessThan(30_000)
                    .doesNotContain("\\u001B");
        }
        assertThat(operator.log()).doesNotContain("WARN", "ERROR");
        CLUSTER.kubectl("delete", "node", "odd");
    }

    @Test
    @Order(3)
    void aNodeIsTaintedWhileItsPluginOffersADeadGpu() {
        NODES.label("changing", Probed.sketch("mi210", 4).renderGroup(109).without("/dev/dri/renderD128"));
        await().until(() -> NODES.taints("changing").equals(List.of(LabelKeys.DEGRADED_TAINT))
                && NODES.profileStatus("p").freeDevices() == 4);

        CLUSTER.kubectl(
                "patch", "node", "changing", "--subresource=status", "-p", "status: {allocatable: {amd.com/gpu: 3}}");
        await().until(() -> NODES.taints("changing").isEmpty());
    }

    @Test
    @Order(4)
    void aWorkingCardBesideAnUnusableIgpuMayJoinAPool() {
        NODES.add("rtx", Probed.sketch("rtx-5090", 1).add(Catalogue.named("raphael"), 1), Map.of());
        NODES.add("ryzen", Probed.sketch("raphael", 1), Map.of());

        assertThat(CLUSTER.tryKubectl("", "label", "node", "ryzen", "pool=gpu").err())
                .contains("denied");
        CLUSTER.kubectl("label", "node", "rtx", "pool=gpu");
    }

    @Test
    @Order(5)
    void hintsNameProductsOnceThereIsKueue() {
        CLUSTER.apply("""
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: resourceflavors.kueue.x-k8s.io}
spec:
  group: kueue.x-k8s.io
  scope: Cluster
  names: {kind: ResourceFlavor, plural: resourceflavors}
  versions: [{name: v1beta2, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
""");

        await().until(() -> NODES.profileStatus("p").hints().toString().contains("AMD-Instinct-MI210"));
    }

    @Test
    @Order(6)
    void aLabelGoesThoughTheConditionCannotBeWritten() {
        CLUSTER.kubectl(
                "patch",
                "clusterrole",
                "gpu-inventory-operator",
                "--type=json",
                "-p",
                "[{\"op\": \"test\", \"path\": \"/rules/1/resources/0\", \"value\": \"nodes/status\"}, {\"op\": \"remove\", \"path\": \"/rules/1\"}]");
        await().until(() -> CLUSTER.tryKubectl(
                        "",
                        "auth",
                        "can-i",
                        "patch",
                        "nodes",
                        "--subresource=status",
                        "--as=system:serviceaccount:gpu-inventory:gpu-inventory-operator")
                .out()
                .startsWith("no"));

        NODES.label("good", Probed.sketch("mi210", 4).without("/dev/kfd"));

        await().until(() -> !NODES.selected("p").contains("good")
                && operator.log().contains("cannot write the condition of Node good"));
        assertThat(NODES.condition("good")).isEqualTo("True");
    }

    private static boolean stores(JsonNode status) {
        return CLUSTER.tryKubectl(
                                "[{\"op\": \"add\", \"path\": \"/status\", \"value\": " + status + "}]",
                                "patch",
                                "gpuinventory",
                                "odd",
                                "--subresource=status",
                                "--type=json",
                                "--patch-file=/dev/stdin")
                        .exit()
                == 0;
    }

    private static String refusal(String node) {
        try {
            CLUSTER.client
                    .resource(Nodes.pod("probe", AMD, 1)
                            .editSpec()
                            .withNodeName(node)
                            .endSpec()
                            .build())
                    .dryRun()
                    .create();
            return "";
        } catch (KubernetesClientException e) {
            return e.getMessage();
        }
    }
}
