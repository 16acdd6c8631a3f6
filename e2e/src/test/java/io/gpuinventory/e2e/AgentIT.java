package io.gpuinventory.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.http.BasicBuilder;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.Interceptor;
import io.gpuinventory.agent.Labeller;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.api.labels.InventoryLabels;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.cluster.Resources;
import io.gpuinventory.plan.Sketch;
import io.gpuinventory.probe.Probes;
import io.gpuinventory.testing.DiskHost;
import io.gpuinventory.testing.Mangler;
import io.gpuinventory.testing.Probed;
import io.gpuinventory.testing.Shell;
import io.gpuinventory.testing.StandInDriver;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The running labeller. */
class AgentIT {
    @RegisterExtension
    static final ControlPlane CLUSTER = new ControlPlane();

    private final Nodes nodes = new Nodes(CLUSTER);

    @TempDir
    Path root;

    DiskHost host;

    @BeforeAll
    static void install() {
        CLUSTER.installCrds();
    }

    @BeforeEach
    void makeHost() {
        host = new DiskHost(root).with(Probed.sketch("mi210", 1));
    }

    @Test
    void itFollowsTheHostAndRepairsWhatOthersChange() throws Exception {
        nodes.add("repaired");
        Daemon labeller = start("repaired");
        Map<String, String> labels = nodes.labels("repaired");
        int before = CLUSTER.audit.writes("labeller").size();

        host.mode("/dev/kfd", 0660);
        nodes.awaitLabel("repaired", "amd.render-gid", Long.toString(host.gid()));
        host.mode("/dev/kfd", 0666);
        nodes.awaitLabel("repaired", "amd.render-gid", null);
        assertThat(CLUSTER.audit.writes("labeller").stream().skip(before))
                .filteredOn("patch nodes"::equals)
                .as("one patch for each change")
                .hasSize(2);

        CLUSTER.kubectl(
                "label",
                "node",
                "repaired",
                "--overwrite",
                "gpuinventory.io/arch-",
                "gpuinventory.io/count=9",
                "gpuinventory.io/stale=x",
                "team=ml",
                "profile.gpuinventory.io/mine=true");
        labels.putAll(Map.of("team", "ml", "profile.gpuinventory.io/mine", "true"));
        await().untilAsserted(() -> assertThat(nodes.labels("repaired")).isEqualTo(labels));

        String uid = nodes.inventory("repaired").getMetadata().getUid();
        CLUSTER.kubectl("delete", "gpuinventory", "repaired", "--wait=false");
        await().ignoreExceptions()
                .until(() -> !nodes.inventory("repaired").getMetadata().getUid().equals(uid)
                        && nodes.inventory("repaired").getStatus().gpus().size() == 1);

        CLUSTER.kubectl("annotate", "node", "repaired", "gpuinventory.io/ignore-gpus=01:00.0");
        nodes.awaitLabel("repaired", "usable", "false");
        await().until(() ->
                CLUSTER.kubectl("describe", "node", "repaired").contains("GPU state is Reserved, was Ready"));
        assertThat(labeller.get("/healthz").statusCode()).isEqualTo(200);
    }

    @Test
    void aLabelThatGoesJustBeforeOurOwnPatchComesBack() {
        nodes.add("crossed", Probed.sketch("mi210", 1), Map.of());
        Probes grown = Probes.of(Probed.sketch("mi210", 2).machine(), null);
        Labeller stale = Labeller.find(CLUSTER.client, grown, "crossed", Clock.systemUTC());
        CLUSTER.kubectl("label", "node/crossed", "gpuinventory/crossed", LabelKeys.VENDOR + "-");
        assertThat(stale.stored().orElseThrow().view().labels()).containsKey(LabelKeys.VENDOR);

        stale.once();
        Labeller fresh = Labeller.find(CLUSTER.client, grown, "crossed", Clock.systemUTC());
        new Labeller(CLUSTER.client, grown, stale.publisher(), fresh.node(), fresh.stored()).once();

        assertThat(nodes.labels("crossed"))
                .containsEntry(LabelKeys.VENDOR, "amd")
                .containsEntry(LabelKeys.PREFIX + "count", "2");
        assertThat(nodes.inventory("crossed").getMetadata().getLabels()).containsEntry(LabelKeys.VENDOR, "amd");
    }

    @Test
    void aLabelThatGoesBetweenTheTwoWritesOfANewInventoryComesBack() {
        CLUSTER.client.resource(Nodes.node("between", Map.of())).create();
        var crossed = new AtomicBoolean();
        Interceptor crossing = new Interceptor() {
            @Override
            public void before(BasicBuilder builder, HttpRequest request, RequestTags tags) {
                if (request.uri().getPath().endsWith("/gpuinventories/between/status") && !crossed.getAndSet(true)) {
                    CLUSTER.kubectl("label", "gpuinventory/between", LabelKeys.VENDOR + "-");
                }
            }
        };
        Probes probes = Probes.of(Probed.sketch("mi210", 1).machine(), null);
        try (KubernetesClient client = new KubernetesClientBuilder()
                .withConfig(Config.fromKubeconfig(CLUSTER.kubeconfig("admin").toFile()))
                .withHttpClientBuilderConsumer(http -> http.addOrReplaceInterceptor("crossing", crossing))
                .build()) {
            Labeller first = Labeller.find(client, probes, "between", Clock.systemUTC());
            first.once();
            assertThat(nodes.inventory("between").getMetadata().getLabels()).doesNotContainKey(LabelKeys.VENDOR);

            Labeller fresh = Labeller.find(client, probes, "between", Clock.systemUTC());
            new Labeller(client, probes, first.publisher(), fresh.node(), fresh.stored()).once();
        }

        assertThat(nodes.inventory("between").getMetadata().getLabels()).containsEntry(LabelKeys.VENDOR, "amd");
    }

    @Test
    void aRestartWritesNothingAndWatchesOnlyItsOwnObjects() throws Exception {
        new StandInDriver(host).h200(5);
        nodes.add("restarted");
        Daemon first = start("restarted");
        // With an AMD GPU to publish, it does not wait long for NVIDIA's driver.
        nodes.awaitLabel("restarted", "cuda.ready", "true");
        CLUSTER.audit.awaitRest("labeller");
        List<String> writes = CLUSTER.audit.writes("labeller");

        assertThat(first.stop()).isZero();
        start("restarted");

        assertThat(CLUSTER.audit.writes("labeller")).isEqualTo(writes);
        assertThat(nodes.labels("restarted")).containsEntry(LabelKeys.USABLE, "true");
        assertThat(CLUSTER.audit.lines())
                .filteredOn(line -> line.matches(".*\"verb\":\"(list|watch)\".*"))
                .isNotEmpty()
                .allMatch(line -> line.contains(
                        line.contains("/resourceslices")
                                ? "fieldSelector=spec.nodeName"
                                : "fieldSelector=metadata.name"));
    }

    @Test
    void labelsFollowADriverThatArrivesLate() {
        var bare = new Sketch();
        bare.pciDevice("0000:05:00.0", 0x10de, "2335", null);
        host.with(bare);
        nodes.add("late");
        start("late");
        nodes.awaitLabel("late", "cuda.reason", "DriverNotLoaded");

        new StandInDriver(host).h200(5);

        nodes.awaitLabel("late", "cuda.ready", "true");
    }

    @ParameterizedTest
    @CsvSource({"hang,nvmlInit,unknown", "crash,cuInit,unknown", "chatter,1,true"})
    void aMisbehavingDriverDoesNotHoldUpTheOtherVendor(String fault, String call, String ready, @TempDir Path scratch)
            throws Exception {
        new StandInDriver(host).h200(5).set(fault, call);
        nodes.add(fault);
        ProcessBuilder command = Product.command(
                "labeller",
                "--kubeconfig",
                CLUSTER.kubeconfig("labeller"),
                "--http-port=0",
                "--node-name",
                fault,
                "--host-root",
                root,
                "--probe-timeout=10m");
        Product.addJavaOption(command.directory(scratch.toFile()), "-Djava.io.tmpdir=" + scratch);
        Daemon labeller = CLUSTER.start(command);
        nodes.awaitLabel(fault, "cuda.ready", ready);

        host.without("/dev/kfd");

        nodes.awaitLabel(fault, "rocm.reason", "KfdDeviceMissing");
        assertThat(labeller.get("/healthz").statusCode()).isEqualTo(200);
        List<ProcessHandle> children = labeller.process().children().toList();
        assertThat(labeller.stop()).isZero();
        assertThat(children)
                .allSatisfy(child -> assertThat(Path.of("/proc/" + child.pid())).doesNotExist());
        assertThat(scratch).isEmptyDirectory();
        assertThat(labeller.log()).doesNotContain("opinions");
    }

    @Test
    void aNodeThatIsDeletedIsNotMadeAgainButIsLabelledWhenItReturns() {
        nodes.add("reborn");
        start("reborn");

        CLUSTER.kubectl("delete", "node", "reborn");
        await().until(() -> nodes.inventory("reborn") == null);
        assertThat(nodes.get("reborn")).isNull();
        String uid = CLUSTER.client
                .resource(Resources.named(new Node(), "reborn"))
                .create()
                .getMetadata()
                .getUid();

        nodes.awaitLabel("reborn", "arch", "gfx90a");
        await().ignoreExceptions()
                .until(() -> nodes.inventory("reborn")
                        .getMetadata()
                        .getOwnerReferences()
                        .get(0)
                        .getUid()
                        .equals(uid));
    }

    @Test
    void anAutoscaledNodeKeepsItsLabelsUntilItIsFirstUsable() {
        Node node = Nodes.node("scaled", Map.of());
        Shell.run(Product.command("plan", "--model", "mi210", "-o", "labels"), "")
                .succeeded()
                .lines()
                .forEach(label -> node.getMetadata().getLabels().put(label.split("=")[0], label.split("=")[1]));
        CLUSTER.client.resource(node).create();
        host.without("/dev/kfd");
        start("scaled").stop();
        start("scaled");

        assertThat(nodes.inventory("scaled").getStatus().summary().reason()).isEqualTo("KfdDeviceMissing");
        assertThat(nodes.labels("scaled")).isEqualTo(node.getMetadata().getLabels());

        host.file("/dev/kfd", "");
        nodes.awaitLabel("scaled", "rocm.host-runtime", "none");
        host.without("/dev/kfd");
        nodes.awaitLabel("scaled", "usable", "false");
    }

    @Test
    void afterAnOutageItConvergesByItself() throws Exception {
        nodes.add("cut-off");
        Daemon labeller = start("cut-off");

        CLUSTER.apiServer.close();
        host.without("/dev/kfd");
        await().until(() -> labeller.log().contains("cannot publish")
                && labeller.get("/readyz").statusCode() == 503);
        assertThat(labeller.get("/healthz").statusCode()).isEqualTo(200);
        CLUSTER.apiServer.start();
        CLUSTER.awaitApiServer();

        nodes.awaitLabel("cut-off", "rocm.reason", "KfdDeviceMissing");
        CLUSTER.kubectl("label", "node", "cut-off", "gpuinventory.io/arch-");
        nodes.awaitLabel("cut-off", "arch", "gfx90a");
        labeller.awaitReady();
    }

    @Test
    void oneThatStartsDuringAnOutageIsAliveAndWaits() throws Exception {
        nodes.add("early");
        CLUSTER.apiServer.close();
        int port = Ports.free();
        Daemon labeller = CLUSTER.start("labeller", "--node-name", "early", "--host-root", root, "--http-port", port);
        try {
            await().until(() -> labeller.log().contains("will try again"));
            assertThat(Daemon.get(port, "/healthz").statusCode()).isEqualTo(200);
            assertThat(Daemon.get(port, "/readyz").statusCode()).isEqualTo(503);
        } finally {
            CLUSTER.apiServer.start();
            CLUSTER.awaitApiServer();
        }
        nodes.awaitLabel("early", "arch", "gfx90a");
    }

    @Test
    void anAutoscaledNodeThatNeverWorksLosesItsPromiseAfterFifteenMinutes() {
        Node node = Nodes.node("never", Map.of());
        node.getMetadata().getLabels().put(LabelKeys.USABLE, "true");
        CLUSTER.client.resource(node).create();
        Sketch broken = Probed.sketch("mi210", 1).without("/dev/kfd");

        nodes.label("never", broken, Clock.offset(Clock.systemUTC(), Duration.ofMinutes(13)));
        assertThat(nodes.labels("never")).containsEntry(LabelKeys.USABLE, "true");
        nodes.label("never", broken, Clock.offset(Clock.systemUTC(), Duration.ofMinutes(15)));
        assertThat(nodes.labels("never")).containsEntry(LabelKeys.USABLE, "false");
    }

    @Test
    void theApiServerAcceptsWhateverRubbishBecomes() {
        nodes.add("mangled");
        var random = new Random(5);
        for (int run = 0; run < 100; run++) {
            InventoryStatus status = nodes.label("mangled", Mangler.mangled(random));

            assertThat(nodes.inventory("mangled").getStatus()).isEqualTo(status);
            assertThat(LabelKeys.under(LabelKeys.PREFIX, nodes.labels("mangled")))
                    .isEqualTo(InventoryLabels.of(status));
        }
    }

    @Test
    void aCaptureReplaysOnTheLabeller() {
        nodes.add("replayed");

        CLUSTER.run(
                        "labeller",
                        "--once",
                        "--node-name",
                        "replayed",
                        "--from-capture",
                        "../cli/src/test/resources/capture-v1.json")
                .succeeded();

        nodes.awaitLabel("replayed", "product", "NVIDIA-H200");
    }

    private Daemon start(String node) {
        Daemon labeller = CLUSTER.start("labeller", "--node-name", node, "--host-root", root);
        labeller.awaitReady();
        return labeller;
    }
}
