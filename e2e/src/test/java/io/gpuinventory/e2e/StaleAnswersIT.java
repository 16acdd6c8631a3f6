package io.gpuinventory.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.gpuinventory.agent.Agent;
import io.gpuinventory.agent.Labeller;
import io.gpuinventory.api.Api;
import io.gpuinventory.api.inventory.GpuInventory;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.cluster.ApiErrors;
import io.gpuinventory.cluster.ClusterOptions;
import io.gpuinventory.cluster.JsonPatch;
import io.gpuinventory.cluster.Resources;
import io.gpuinventory.plan.Sketch;
import io.gpuinventory.probe.Probes;
import io.gpuinventory.probe.Timing;
import io.gpuinventory.testing.DiskHost;
import io.gpuinventory.testing.Probed;
import io.gpuinventory.testing.Shell;
import io.gpuinventory.time.Ticker;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

/** Dead connections, stepping clocks and rival writers. The limits here are the product's deadlines, not its speed. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Tag("long")
class StaleAnswersIT {
    @RegisterExtension
    static final ControlPlane CLUSTER = new ControlPlane().withoutControllers();

    private static final Nodes NODES = new Nodes(CLUSTER);
    /** Of the Node and the inventory, and for a node without a device plugin, of its slices and its vendor's class. */
    private static final int WATCHES = Binaries.kubernetesMinorVersion() >= 34 ? 4 : 2;

    private static final Duration TO_THE_NODE = Duration.ofSeconds(30);

    private static Relay operatorsRelay;
    private static Daemon operator;
    private static long operatorFrozen;

    @TempDir
    Path root;

    DiskHost host;

    /** The operator needs two minutes to give its watches up, and the other tests run meanwhile. */
    @BeforeAll
    static void freezeTheOperator() throws IOException {
        CLUSTER.installCrds();
        operatorsRelay = new Relay(CLUSTER);
        operator = CLUSTER.start(
                Product.command("operator", "--kubeconfig", operatorsRelay.kubeconfig("operator"), "--http-port=0"));
        CLUSTER.keep(operator);
        NODES.add("before", Probed.sketch("t4", 1), Map.of());
        await().until(() -> NODES.condition("before") != null);
        assertThat(operatorsRelay.freeze()).isPositive();
        operatorFrozen = System.nanoTime();
        NODES.add("after", Probed.sketch("t4", 1), Map.of());
    }

    @AfterAll
    static void closeRelay() throws IOException {
        operatorsRelay.close();
    }

    @BeforeEach
    void makeHost() {
        host = new DiskHost(root).with(Probed.sketch("mi210", 1));
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void theOperatorWritesAgainAfterItsConnectionsDie() {
        Duration left = Duration.ofMinutes(3).minusNanos(System.nanoTime() - operatorFrozen);

        await().atMost(left.toSeconds() > 5 ? left : Duration.ofSeconds(5))
                .until(() -> "True".equals(NODES.condition("after")));

        System.out.println("the operator wrote again within "
                + Duration.ofNanos(System.nanoTime() - operatorFrozen).toSeconds() + " s");
        assertThat(operator.process().isAlive()).isTrue();
    }

    @Test
    void aChangeReachesTheNodeThoughOpenConnectionsDie() throws IOException {
        try (var relay = new Relay(CLUSTER)) {
            Daemon labeller = startBehind(relay, "frozen");
            host.mode("/dev/kfd", 0660);
            NODES.awaitLabel("frozen", "amd.render-access", "group");
            await().until(() -> NODES.inventory("frozen").getStatus().findings().size() == 1);

            // The connection of that write is still open, and the next write takes it.
            relay.freeze();
            host.without("/dev/kfd");

            awaitUsable("frozen", "false");
            await().untilAsserted(() -> assertThat(labeller.log()).contains("no answer came in time"));
            CLUSTER.kubectl("label", "node", "frozen", "gpuinventory.io/arch-");
            NODES.awaitLabel("frozen", "arch", "gfx90a");
        }
    }

    @Test
    void aGpuThatIsMendedAndBreaksAgainShowsThoughTheWatchesAreSilent() throws IOException {
        host.without("/dev/kfd");
        try (var relay = new Relay(CLUSTER)) {
            Daemon labeller = startBehind(relay, "silent");
            relay.freeze();

            host.file("/dev/kfd", "").mode("/dev/kfd", 0666);
            awaitUsable("silent", "true");
            host.without("/dev/kfd");
            awaitUsable("silent", "false");

            await().atMost(TO_THE_NODE)
                    .until(() -> NODES.inventory("silent")
                            .getStatus()
                            .summary()
                            .state()
                            .equals("Unusable"));
            assertThat(labeller.log()).as("only the watches were cut").doesNotContain("cannot publish");
        }
    }

    @Test
    void twoLabellersWithDifferentFlagsBackOffAndSaySo() throws IOException {
        Daemon lenient = start("contested", CLUSTER.kubeconfig("labeller"));
        int before = CLUSTER.audit.writes("labeller").size();

        Daemon strict =
                CLUSTER.start("labeller", "--node-name", "contested", "--host-root", root, "--require-host-rocm");

        await().atMost(TO_THE_NODE).until(() -> (lenient.log() + strict.log()).contains("another labeller"));
        await().during(Duration.ofSeconds(5))
                .until(() -> CLUSTER.audit.writes("labeller").size() - before < 60);
    }

    @Test
    void aRevokedTokenIsCalledThat() throws IOException {
        Path revoked = CLUSTER.credentials.writeKubeconfig("revoked", "no-longer-valid");

        Shell.Result result =
                Shell.run(Product.command("labeller", "--once", "--node-name", "before", "--kubeconfig", revoked), "");

        assertThat(result.err()).contains("401", "revoked").doesNotContain("cannot reach");
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 4})
    void aWriteThatIsTooLargeIsCalledThat(int mebibytes) {
        try (KubernetesClient client = connect("admin")) {
            var patch = new JsonPatch().add("/status/summary/product", "x".repeat(mebibytes << 20));

            assertThatThrownBy(() -> patch.applyToStatus(client, Resources.named(new GpuInventory(), "before")))
                    .extracting(ApiErrors::describe)
                    .asString()
                    .contains("too large")
                    .doesNotContain("cannot reach");
        }
    }

    @Test
    void aWallClockThatStepsBackDelaysNoProbeAndAtRestOnlyWatchesAreRenewed() throws Exception {
        NODES.add("stepping");
        long earlierWatches = CLUSTER.audit.watches("labeller");
        var skipped = new AtomicLong();
        var wallOffset = new AtomicLong();
        Sketch sketch = Probed.sketch("l4", 1);
        Probes probes = Probes.of(
                sketch.machine(),
                null,
                new Timing(() -> Ticker.SYSTEM.now().plusMinutes(skipped.get()), Timing.DEFAULT.timeout()));
        try (KubernetesClient client = connect("labeller");
                var agent = new Agent(
                        Labeller.find(
                                client, probes, "stepping", () -> Instant.now().plusSeconds(wallOffset.get())),
                        Duration.ofMinutes(1),
                        Duration.ofMillis(50))) {
            new Thread(new FutureTask<>(() -> {
                        agent.run();
                        return null;
                    }))
                    .start();
            awaitEndOfStart(earlierWatches);
            long others = CLUSTER.audit.requestsBesideWatches("labeller");
            int all = CLUSTER.audit.requests("labeller").size();

            skipped.addAndGet(3);
            // The Node's watch is left out: the operator may write the Node, and an event puts a renewal off.
            await().untilAsserted(() -> assertThat(CLUSTER.audit.requests("labeller").stream()
                            .skip(all)
                            .distinct())
                    .filteredOn(request -> request.matches("watch (?!nodes).*"))
                    .hasSize(WATCHES - 1));
            await().until(agent::ready);
            assertThat(CLUSTER.audit.requestsBesideWatches("labeller")).isEqualTo(others);

            wallOffset.set(-3600);
            sketch.reply("nvmlDeviceGetMemoryInfo/0", 15, "");
            skipped.addAndGet(1);
            awaitUsable("stepping", "false");
        }
    }

    private static KubernetesClient connect(String user) {
        return CommandLine.populateCommand(
                        new ClusterOptions(),
                        "--kubeconfig",
                        CLUSTER.kubeconfig(user).toString())
                .connect(Api.LABELLER);
    }

    private Daemon start(String node, Path kubeconfig) {
        NODES.add(node);
        Daemon labeller = CLUSTER.start(Product.command(
                "labeller", "--kubeconfig", kubeconfig, "--http-port=0", "--node-name", node, "--host-root", root));
        labeller.awaitReady();
        return labeller;
    }

    /** Returns when only its watches are open, since the client silently retries a connection whose handshake dies. */
    private Daemon startBehind(Relay relay, String node) throws IOException {
        long earlierWatches = CLUSTER.audit.watches("labeller");
        Daemon labeller = start(node, relay.kubeconfig("labeller"));
        awaitEndOfStart(earlierWatches);
        await().atMost(TO_THE_NODE).until(() -> relay.openConnections() <= WATCHES);
        return labeller;
    }

    /** A labeller is ready before its DRA watches have listed, and until they have, each pass asks the API server. */
    private static void awaitEndOfStart(long earlierWatches) {
        await().until(() -> CLUSTER.audit.watches("labeller") >= earlierWatches + WATCHES);
        CLUSTER.audit.awaitRest("labeller");
    }

    private static void awaitUsable(String node, String value) {
        await().atMost(TO_THE_NODE).until(() -> value.equals(NODES.labels(node).get(LabelKeys.USABLE)));
    }
}
