package io.gpuinventory.e2e;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeCondition;
import io.fabric8.kubernetes.api.model.Taint;
import io.gpuinventory.api.inventory.GpuInventory;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.cluster.JsonPatch;
import io.gpuinventory.cluster.Resources;
import io.gpuinventory.marks.MarkPolicy;
import io.gpuinventory.plan.Sketch;
import io.gpuinventory.reconcile.FleetOperator;
import io.gpuinventory.testing.Probed;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What the operator does to Nodes, and when it must not. */
class OperatorIT {
    @RegisterExtension
    static final ControlPlane CLUSTER = new ControlPlane();

    private static final Map<String, Integer> ONE = Map.of("amd.com/gpu", 1);

    private final Nodes nodes = new Nodes(CLUSTER);

    @BeforeAll
    static void install() {
        CLUSTER.installCrds();
    }

    @BeforeEach
    void oneMatchingNode() {
        nodes.removeAll();
        nodes.add("a", healthy(), ONE);
        nodes.profile("p", "{builtFor: [gfx90a]}");
    }

    @Test
    void nothingButTheProfileOrAFalseVerdictRemovesAProfileLabel() throws Exception {
        Daemon operator = started();
        List<String> losses = new CopyOnWriteArrayList<>();
        try (var unused = CLUSTER.client.nodes().withName("a").watch(Nodes.watcher(node -> {
            if (!node.getMetadata().getLabels().containsKey("profile.gpuinventory.io/p")) {
                losses.add(node.toString());
            }
        }))) {
            unavailableBetween(() -> CLUSTER.kubectl("cordon", "a"), () -> CLUSTER.kubectl("uncordon", "a"));
            unavailableBetween(
                    () -> patchStatus("{conditions: [{type: Ready, status: 'False'}]}"),
                    () -> patchStatus("{conditions: [{type: Ready, status: 'True'}]}"));
            unavailableBetween(
                    () -> patchStatus("{nodeInfo: {bootID: second}}"),
                    () -> patchStatus("{nodeInfo: {bootID: first}}"));

            unavailableBetween(() -> nodes.label("a", Probed.denyingKfd(healthy())), () -> nodes.label("a", healthy()));
            unavailableBetween(() -> CLUSTER.kubectl("delete", "gpuinventory", "a"), () -> nodes.label("a", healthy()));

            await().until(() -> "True".equals(nodes.condition("a"))
                    && nodes.fleet().usableGpuCount() == 1
                    && CLUSTER.kubectl("get", "gipool").contains("True"));
            assertThat(operator.stop()).isZero();
            List<String> writes = CLUSTER.audit.writes("operator");
            Daemon restarted = started();
            await().during(Duration.ofSeconds(2)).until(() -> restarted.log().contains("keeping the fleet"));
            assertThat(CLUSTER.audit.writes("operator"))
                    .as("a restart writes nothing")
                    .isEqualTo(writes);
            assertThat(losses).isEmpty();
        }

        nodes.label("a", healthy().without("/dev/kfd"));
        await().until(() -> nodes.selected("p").isEmpty() && "False".equals(nodes.condition("a")));
    }

    @Test
    void aProfileDeletedWhileTheOperatorWasDownLosesItsLabels() {
        started().close();
        CLUSTER.kubectl("delete", "gpuprofile", "p");

        CLUSTER.start("operator");

        await().until(() -> nodes.selected("p").isEmpty());
    }

    @Test
    void taintsComeAndGoWhileOtherPeoplesWritesSurvive() throws Exception {
        nodes.add("b", healthy().without("/dev/kfd"), ONE, new Taint("NoSchedule", "example.com/starting", null, null));
        CLUSTER.start("operator", "--taint-unusable", "--startup-taint", "example.com/starting:NoSchedule");
        await().until(() -> nodes.taints("b").equals(List.of("example.com/starting", LabelKeys.UNUSABLE_TAINT)));

        var others = CompletableFuture.runAsync(() -> IntStream.range(0, 40).forEach(i -> {
            new JsonPatch()
                    .add("/metadata/labels/theirs" + i, "x")
                    .add("/spec/taints/0", new Taint("NoSchedule", "theirs" + i, null, null))
                    .applyToNode(CLUSTER.client, "b");
            new JsonPatch()
                    .add("/status/conditions/0", new NodeCondition(null, null, null, null, "True", "Theirs" + i))
                    .applyToStatus(CLUSTER.client, Resources.named(new Node(), "b"));
            nodes.label("b", i % 8 < 4 ? healthy().without("/dev/kfd") : healthy());
        }));
        others.get();

        await().until(() -> nodes.taints("b").size() == 40
                && "True".equals(nodes.condition("b"))
                && nodes.selected("p").contains("b"));
        assertThat(nodes.taints("b")).allMatch(key -> key.startsWith("theirs"));
        assertThat(nodes.labels("b").keySet())
                .filteredOn(key -> key.startsWith("theirs"))
                .hasSize(40);
        assertThat(nodes.get("b").getStatus().getConditions()).hasSize(43);
    }

    @Test
    void aStuckStartupTaintRaisesAnEvent() {
        nodes.add("stuck", healthy().without("/dev/kfd"), ONE, new Taint("NoSchedule", "starting", null, null));
        Clock later = Clock.offset(Clock.systemUTC(), MarkPolicy.STUCK_AFTER);

        try (var operator =
                new FleetOperator(CLUSTER.client, later, () -> true, new MarkPolicy(false, "starting"), 10)) {
            operator.watch();
            operator.lead();
            await().until(() ->
                    CLUSTER.kubectl("get", "events").contains("The taint starting stays, because KfdDeviceMissing"));
        }
    }

    @Test
    void oddInventoriesHarmNothingAndADeletedFleetComesBack() {
        nodes.add("empty");
        nodes.add("future");
        Stream.of("empty", "future", "nodeless")
                .forEach(name ->
                        CLUSTER.client.resource(GpuInventory.of(name, null)).create());
        CLUSTER.kubectl(
                "patch",
                "gpuinventory",
                "future",
                "--subresource=status",
                "--type=merge",
                "-p",
                "status: {gpus: [{id: x, vendor: intel, product: '?', arch: xe9, usable: Soon}]}");
        assertThat(CLUSTER.tryKubectl(
                                "",
                                "patch",
                                "gpuinventory",
                                "empty",
                                "--subresource=status",
                                "--type=merge",
                                "-p",
                                "status: {host: {logicalCores: 99999999999}}")
                        .err())
                .contains("less than or equal to");
        started();

        CLUSTER.kubectl("delete", "gpufleet", "cluster", "--ignore-not-found", "--wait=false");

        await().until(() -> nodes.fleet().gpuCount() == 2
                && nodes.fleet().usableGpuCount() == 1
                && "Unknown".equals(nodes.condition("future")));
        assertThat(nodes.condition("empty")).isNull();
    }

    @Test
    void whileAFirstListFailsNothingIsRemovedOrZeroed() throws Exception {
        started().close();
        String role = """
                apiVersion: rbac.authorization.k8s.io/v1
                kind: ClusterRole
                metadata: {name: no-nodes}
                rules:
                - {apiGroups: [gpuinventory.io, node.k8s.io], resources: ["*"], verbs: ["*"]}
                - {apiGroups: [""], resources: [pods], verbs: ["*"]}
                """;
        CLUSTER.apply(role);
        CLUSTER.kubectl(
                "create",
                "clusterrolebinding",
                "no-nodes",
                "--clusterrole=no-nodes",
                "--serviceaccount=default:default");
        Path kubeconfig = CLUSTER.credentials.writeKubeconfig(
                "limited", CLUSTER.kubectl("create", "token", "default").strip());
        String before = CLUSTER.kubectl("get", "gpu-inventory", "-o", "yaml");

        Daemon operator = CLUSTER.start("operator", "--kubeconfig", kubeconfig);

        await().until(() -> operator.log().split("cannot watch Node").length > 3);
        assertThat(operator.get("/readyz").statusCode()).isEqualTo(503);
        assertThat(CLUSTER.kubectl("get", "gpu-inventory", "-o", "yaml")).isEqualTo(before);
        CLUSTER.apply(role.replace("[pods]", "[pods, nodes]"));
        operator.awaitReady();
    }

    private Daemon started() {
        Daemon operator = CLUSTER.start("operator");
        await().until(() -> nodes.selected("p").contains("a")
                && nodes.condition("a") != null
                && nodes.fleet().gpuCount() > 0);
        return operator;
    }

    private void unavailableBetween(Runnable start, Runnable end) {
        start.run();
        await().until(() -> requireNonNullElse(nodes.profileStatus("p").freeDevices(), 0L) == 0);
        end.run();
        await().until(() -> Objects.equals(nodes.profileStatus("p").freeDevices(), 1L));
    }

    private static void patchStatus(String status) {
        CLUSTER.kubectl("patch", "node", "a", "--subresource=status", "-p", "status: " + status);
    }

    private static Sketch healthy() {
        return Probed.sketch("mi210", 1);
    }
}
