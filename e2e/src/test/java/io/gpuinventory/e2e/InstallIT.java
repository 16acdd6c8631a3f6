package io.gpuinventory.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeCondition;
import io.gpuinventory.api.inventory.GpuInventory;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.testing.DiskHost;
import io.gpuinventory.testing.Needs;
import io.gpuinventory.testing.Probed;
import io.gpuinventory.testing.Shell;
import io.gpuinventory.testing.StandInDriver;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The image and the chart on a real kubelet, from install to prune. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class InstallIT {
    @RegisterExtension
    static final RealNode NODE = new RealNode();

    private static Node before;
    private static String hostRoot;

    @Test
    @Order(1)
    void theDaemonSetLabelsThisMachineAndTheOperatorPublishesTheFleet() {
        before = NODE.node();

        NODE.install();

        assertThat(NODE.labels()).containsKeys(LabelKeys.USABLE, "gpuinventory.io/present");
        assertThat(NODE.client
                        .resources(GpuInventory.class)
                        .withName(NODE.name)
                        .get()
                        .getStatus()
                        .bootId())
                .isEqualTo(before.getStatus().getNodeInfo().getBootID());
        await().until(() -> NODE.kubectl("get", "gpufleet").contains("usable, on"));
        Admission.assertPoliciesAreWellTyped(NODE.client);
        assertThat(NODE.kubectl("exec", "daemonset/gpu-inventory-labeller", "--", "ls", "-R", "/opt/gpu-inventory/lib"))
                .contains("jna")
                .doesNotContain("mock", "netty", "junit", "tests.jar");

        assertThat(labellerLog()).containsPattern("following the kernel log /dev/kmsg, after [1-9][0-9]* records");
        Map<String, String> privileged = NODE.labels();
        NODE.install("labeller.privileged=false");
        await().until(() -> labellerLog().contains("the kernel log is not seen: cannot read /dev/kmsg"));
        assertThat(NODE.labels()).isEqualTo(privileged);
    }

    private static String labellerLog() {
        return NODE.kubectl("logs", "-l", "app.kubernetes.io/component=labeller", "--tail=-1");
    }

    @Test
    @Order(2)
    void aHostRootWithBothVendorsIsLabelledAndPooled(@TempDir Path root) {
        var host = new DiskHost(root).with(Probed.sketch("mi210", 1).without("/proc"));
        new StandInDriver(host).h200(5);
        hostRoot = NODE.upload(host);

        NODE.install("labeller.hostRoot=" + hostRoot, "labeller.privileged=true");
        await().untilAsserted(() -> assertThat(NODE.labels())
                .containsEntry("gpuinventory.io/nvidia.arch", "sm_90")
                .containsEntry("gpuinventory.io/cuda.ready", "true")
                .containsEntry("gpuinventory.io/rocm.ready", "true"));
        await().until(() -> NODE.kubectl("get", "gpufleet").contains("2 of 2 GPUs usable")
                && NODE.kubectl("get", "gipool").matches("(?s).*mixed\\S+ +True.*"));
        await().untilAsserted(() ->
                assertThat(NODE.kubectl("describe", "node", NODE.name)).containsPattern("GpuUsable +True"));
        assertThat(NODE.kubectl("exec", "daemonset/gpu-inventory-labeller", "--", "gpu-inventory", "probe"))
                .startsWith(NODE.name + "  Ready  2 of 2 GPUs usable");
    }

    @Test
    @Order(3)
    void aProfileWithOnlyAnImageLabelsTheNodeThroughAScanJobAndAFailedScanChangesNoLabel(@TempDir Path folder)
            throws Exception {
        new ProfileScanScenario(NODE, hostRoot).run(folder);
    }

    @Test
    @Order(4)
    @Tag("long")
    void anUpgradeThatReplacesBothPodsChangesNoLabel() {
        assertThat(labelsSeenDuring(() -> {
                    NODE.install("labeller.hostRoot=" + hostRoot, "labeller.privileged=false", "operator.replicas=2");
                    await().until(() -> NODE.kubectl("get", "lease").contains("gpu-inventory-operator"));
                }))
                .hasSize(1);
        assertQuietLogs();
    }

    @Test
    @Order(5)
    void aChangeToTheNativeImageAndBackAltersNoLabel() {
        String image = System.getenv("E2E_NATIVE_IMAGE");
        if (image == null) {
            Needs.skip("the native image on the node, named by E2E_NATIVE_IMAGE");
        }
        String[] settings = {"labeller.hostRoot=" + hostRoot, "labeller.privileged=true", "operator.replicas=1"};

        assertThat(labelsSeenDuring(() -> {
                    NODE.installImage(image, settings);
                    assertThat(NODE.kubectl(
                                    "exec", "daemonset/gpu-inventory-labeller", "--", "ls", "/opt/gpu-inventory/bin"))
                            .contains("libjnidispatch.so");
                    assertQuietLogs();
                    // The operator writes it again, with its pod's token. The labeller is Ready only once it has
                    // published.
                    NODE.kubectl("delete", "gpufleets", "--all");
                    await().until(() -> NODE.kubectl("get", "gpufleet").contains("2 of 2 GPUs usable"));
                    NODE.install(settings);
                }))
                .hasSize(1);
    }

    private static Set<Map<String, String>> labelsSeenDuring(Runnable change) {
        Set<Map<String, String>> seen = ConcurrentHashMap.newKeySet();
        seen.add(NODE.labels());
        try (var unused = NODE.client
                .nodes()
                .watch(Nodes.watcher(node -> seen.add(node.getMetadata().getLabels())))) {
            change.run();
        }
        return seen;
    }

    private static void assertQuietLogs() {
        assertThat(NODE.kubectl("logs", "-l", "app.kubernetes.io/name=gpu-inventory", "--tail=-1"))
                .doesNotContain("WARN", "ERROR", "labelled Node", "ConfigurationService");
    }

    @Test
    @Order(6)
    void onlyThePodThatHoldsTheFailedGpuIsTold(@TempDir Path root) throws Throwable {
        new FaultScenario(NODE).failOneGpu(root);
    }

    @Test
    @Order(7)
    void noPodOfADeploymentThatNamesOnlyItsImageLandsOnAGpuWithoutCode(@TempDir Path root) throws Throwable {
        new SteerByImageScenario(NODE).run(root);
    }

    @Test
    @Order(8)
    void aFaultIsRepairedAndTheOnlyNodeTakesPodsAgain(@TempDir Path root) throws Throwable {
        new FaultScenario(NODE).repair(root);
    }

    @Test
    @Order(9)
    void uninstallAndPruneLeaveTheNodeAsItWas() {
        ProcessBuilder prune = Product.command("prune", "--kubeconfig", NODE.kubeconfig);
        assertThat(Shell.run(prune, "").err()).contains("still runs");
        NODE.uninstall();
        assertThat(NODE.labels()).containsKey(LabelKeys.USABLE);

        Shell.run(prune, "").succeeded();

        assertThat(essentials(NODE.node())).isEqualTo(essentials(before));
    }

    private static List<Object> essentials(Node node) {
        return List.of(
                node.getMetadata().getLabels(),
                node.getMetadata().getAnnotations(),
                node.getSpec(),
                node.getStatus().getConditions().stream()
                        .map(NodeCondition::getType)
                        .toList());
    }
}
