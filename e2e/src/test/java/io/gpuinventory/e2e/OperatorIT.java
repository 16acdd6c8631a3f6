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
import io.gpuinventory.host.FileTable;
import io.gpuinventory.host.UnreadableException;
import io.gpuinventory.marks.MarkPolicy;
import io.gpuinventory.plan.Sketch;
import io.gpuinventory.reconcile.FleetOperator;
import io.gpuinventory.reconcile.Leadership;
import io.gpuinventory.testing.Probed;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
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
            Sketch denied = healthy();
            denied.files()
                    .faults()
                    .put(
                            "names /sys/class/kfd/kfd/topology/nodes",
                            new FileTable.Fault(UnreadableException.Kind.DENIED, "denied"));
            unavailableBetween(() -> nodes.label("a", denied), () -> nodes.label("a", healthy()));
            unavailableBetween(() -> CLUSTER.kubectl("delete", "gpuinventory", "a"), () -> nodes.label("a", healthy()));

            await().until(() -> "True".equals(condition("a"))
                    && nodes.fleet().usableGpuCount() == 1
                    && CLUSTER.kubectl("get", "gipool").contains("True"));
            assertThat(operator.stop()).isZero();
            List<String> writes = CLUSTER.writes("operator");
            Daemon restarted = started();
            await().during(Duration.ofSeconds(2)).until(() -> restarted.log().contains("keeping the fleet"));
            assertThat(CLUSTER.writes("operator"))
                    .as("a restart writes nothing")
                    .isEqualTo(writes);
            assertThat(losses).isEmpty();
        }

        nodes.label("a", healthy().without("/dev/kfd"));
        await().until(() -> nodes.selected("p").isEmpty() && "False".equals(condition("a")));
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
        await().until(() -> taints("b").equals(List.of("example.com/starting", LabelKeys.UNUSABLE_TAINT)));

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

        await().until(() -> taints("b").size() == 40
                && "True".equals(condition("b"))
                && nodes.selected("p").contains("b"));
        assertThat(taints("b")).allMatch(key -> key.startsWith("theirs"));
        assertThat(nodes.labels("b").keySet())
                .filteredOn(key -> key.startsWith("theirs"))
                .hasSize(40);
        assertThat(nodes.get("b").getStatus().getConditions()).hasSize(42);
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
                && "Unknown".equals(condition("future")));
        assertThat(condition("empty")).isNull();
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
        Path kubeconfig = CLUSTER.writeKubeconfig(
                "limited", CLUSTER.kubectl("create", "token", "default").strip());
        String before = CLUSTER.kubectl("get", "gpu-inventory", "-o", "yaml");

        Daemon operator = CLUSTER.start("operator", "--kubeconfig", kubeconfig);

        await().until(() -> operator.log().split("cannot watch Node").length > 3);
        assertThat(operator.get("/readyz").statusCode()).isEqualTo(503);
        assertThat(CLUSTER.kubectl("get", "gpu-inventory", "-o", "yaml")).isEqualTo(before);
        CLUSTER.apply(role.replace("[pods]", "[pods, nodes]"));
        operator.awaitReady();
    }

    @Test
    void aLeaderHandsOverOnSigtermAndStopsWhenDeposed() throws Exception {
        Daemon first = started("--leader-elect");
        Daemon second = CLUSTER.start("operator", "--leader-elect");
        await().until(() -> second.log().contains("standing by"));
        assertThat(second.log()).doesNotContain("keeping the fleet");

        Instant signalled = Instant.now();
        assertThat(first.stop()).isZero();
        await().until(() -> second.log().contains("keeping the fleet"));
        System.out.println("takeover after SIGTERM: "
                + Duration.between(signalled, Instant.now()).toMillis() + " ms");
        assertThat(first.log()).doesNotContain("lost the lease");

        // Paused for longer than its lease, it wakes to work that it must leave alone.
        second.signal("STOP");
        CLUSTER.kubectl(
                "patch",
                "lease",
                Leadership.LEASE,
                "--type=merge",
                "-p",
                "spec: {holderIdentity: usurper, leaseDurationSeconds: 600}");
        nodes.label("a", healthy().without("/dev/kfd"));
        Thread.sleep(11_000);
        second.signal("CONT");

        assertThat(second.process().onExit().get(60, TimeUnit.SECONDS).exitValue())
                .isOne();
        assertThat(second.log()).contains("lost the lease");
        assertThat(nodes.selected("p")).containsExactly("a");
        assertThat(nodes.fleet().usableGpuCount()).isOne();
        assertThat(CLUSTER.kubectl("get", "lease", Leadership.LEASE)).contains("usurper");
    }

    @Test
    void pruneLeavesTheNodesAsTheyWereButNotWhileTheLabelsAreNeeded() {
        Node bare = CLUSTER.client
                .resource(Nodes.node("b", ONE, new Taint("NoSchedule", "theirs", null, null)))
                .create();
        nodes.label("b", healthy().without("/dev/kfd"));
        Daemon operator = started("--taint-unusable");
        await().until(() -> taints("b").size() == 2);
        operator.stop();
        CLUSTER.client
                .resource(Nodes.pod("user", null, 0)
                        .editSpec()
                        .addToNodeSelector("profile.gpuinventory.io/p", "true")
                        .endSpec()
                        .build())
                .create();
        CLUSTER.client
                .resource(Nodes.pod("agent", null, 0)
                        .editMetadata()
                        .withLabels(Map.of(
                                "app.kubernetes.io/name", "gpu-inventory", "app.kubernetes.io/component", "labeller"))
                        .endMetadata()
                        .build())
                .create();

        assertThat(CLUSTER.run("prune").err()).hasLineCount(1).contains("default/agent");
        CLUSTER.kubectl("delete", "pod", "agent", "--force");
        assertThat(CLUSTER.run("prune").err()).hasLineCount(1).contains("default/user");
        assertThat(CLUSTER.run("prune", "--dry-run").succeeded())
                .contains("the taint, the condition", "Would prune 2 nodes");
        assertThat(nodes.selected("p")).containsExactly("a");
        CLUSTER.run("prune", "--force").succeeded();

        assertThat(nodes.get("b"))
                .extracting(node -> node.getMetadata().getLabels(), Node::getSpec, Node::getStatus)
                .containsExactly(bare.getMetadata().getLabels(), bare.getSpec(), bare.getStatus());
        assertThat(nodes.labels("a")).hasSize(2);
    }

    private Daemon started(Object... flags) {
        Daemon operator = CLUSTER.start("operator", flags);
        await().until(() -> nodes.selected("p").contains("a")
                && condition("a") != null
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

    private List<String> taints(String node) {
        return nodes.get(node).getSpec().getTaints().stream().map(Taint::getKey).toList();
    }

    private String condition(String node) {
        return nodes.get(node).getStatus().getConditions().stream()
                .filter(condition -> condition.getType().equals("GpuUsable"))
                .map(NodeCondition::getStatus)
                .findFirst()
                .orElse(null);
    }

    private static Sketch healthy() {
        return Probed.sketch("mi210", 1);
    }
}
