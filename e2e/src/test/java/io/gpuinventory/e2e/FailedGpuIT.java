package io.gpuinventory.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.http.BasicBuilder;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.Interceptor;
import io.gpuinventory.agent.Labeller;
import io.gpuinventory.api.inventory.Finding;
import io.gpuinventory.api.inventory.Gpu;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.assess.Policy;
import io.gpuinventory.compat.Compat;
import io.gpuinventory.plan.Sketch;
import io.gpuinventory.probe.Probes;
import io.gpuinventory.publish.LabelSink;
import io.gpuinventory.publish.NodeLabels;
import io.gpuinventory.publish.Publisher;
import io.gpuinventory.testing.Kmsg;
import io.gpuinventory.testing.Probed;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** From a fault to the Node's condition and the pod's Event, and what the labeller concludes from DRA. */
class FailedGpuIT {
    @RegisterExtension
    static final ControlPlane CLUSTER =
            new ControlPlane().withGates("DRAPartitionableDevices").fromVersion(34);

    private static final Nodes NODES = new Nodes(CLUSTER);
    private static final Dra DRA = new Dra(CLUSTER);
    private static Daemon operator;

    @BeforeAll
    static void install() throws IOException {
        new Chart(CLUSTER.kubeconfig("admin")).install("admission.mode=disabled");
        CLUSTER.awaitCrds();
        DRA.installVendorsClasses();
        DRA.template("one", "deviceClassName: gpu.nvidia.com");
        operator = CLUSTER.startChartsOperator();
        CLUSTER.keep(operator);
    }

    @Test
    void underDraOnlyThePodThatHoldsTheFailedGpuIsToldAndOnlyOnce() throws Exception {
        DRA.addPublished("two", Probed.sketch("h100", 2));
        assertThat(DRA.tryPod(Dra.pod("spared", "two", "one"))).containsExactly("gpu-0");
        assertThat(DRA.tryPod(Dra.pod("stricken", "two", "one"))).containsExactly("gpu-1");
        awaitFault("two", "False NoFault");

        NODES.label("two", Probed.sketch("h100", 2).reply("nvmlDeviceGetName/1", 15, ""));

        awaitFault("two", "True GpuLost");
        assertThat(NODES.condition("two")).isEqualTo("True");
        await().until(() -> toldPods().equals("stricken"));
        assertThat(CLUSTER.kubectl("describe", "pod", "stricken"))
                .containsPattern("Warning +GpuFailed .*0000:02:00.0.*GpuLost");
        assertThat(CLUSTER.ask("status two"))
                .containsPattern("hold a failed GPU\\s+POD +GPU\\s+default/stricken +0000:02:00.0\\s+Pods");
        assertThat(CLUSTER.ask("explain pod stricken")).contains("GpuFailed on default/stricken");
        assertThat(CLUSTER.ask("explain pod spared")).doesNotContain("GpuFailed");

        operator.close();
        operator.start();
        await().ignoreExceptions()
                .until(() ->
                        operator.get("/metrics").body().matches("(?s).*reconciles_total.kind=.pod-event.. [1-9].*"));
        assertThat(toldPods()).isEqualTo("stricken");
        NODES.label("two", Probed.sketch("h100", 2));
        awaitFault("two", "False NoFault");
        assertThat(operator.log()).doesNotContain("WARN", "ERROR");
    }

    @Test
    void theConditionIsTrueOnlyForAFaultThatARepairCouldMend() {
        Sketch noDriver = new Sketch();
        noDriver.pciDevice("0000:01:00.0", 0x10de, "2330", null);
        Sketch passthrough = new Sketch();
        passthrough.pciDevice("0000:01:00.0", 0x10de, "2330", "vfio-pci");
        Map<String, Sketch> sound = Map.of(
                "no-driver",
                noDriver,
                "passthrough",
                Kmsg.logging(passthrough, Kmsg.XID + "79, off"),
                "igpu",
                Kmsg.logging(Probed.sketch("raphael", 1), Kmsg.AMD + "GPU reset(1) failed"),
                "unknown",
                Probed.denyingKfd(Probed.sketch("mi210", 1)));
        sound.forEach((name, machine) -> NODES.add(name, machine, Map.of()));
        NODES.add(
                "both",
                Kmsg.logging(
                        Probed.identified("h100", 1, 2).reply("nvmlDeviceGetRemappedRows/1", 0, "0 0 0 1"),
                        Kmsg.XID + "79, off"),
                Map.of());

        sound.keySet().forEach(name -> awaitFault(name, "False NoFault"));
        awaitFault("both", "True MemoryFault");
    }

    @Test
    void underDynamicMigAGpuWithoutInstancesIsUsable() {
        Sketch empty = Probed.sketch("a100-80gb", 1)
                .reply("nvmlDeviceGetMigMode/0", 0, "1 1")
                .reply("nvmlDeviceGetMigDeviceHandleByIndex/0/0", 6, "");
        List<Gpu> gpus = DRA.add("ampere", empty);
        assertThat(NODES.labels("ampere")).containsEntry(LabelKeys.USABLE, "false");

        publishDynamicMig("ampere", gpus.get(0));

        assertThat(NODES.label("ampere", empty).findings()).isEmpty();
        CLUSTER.kubectl("delete", "resourceslice", "ampere");
        assertThat(NODES.label("ampere", empty).findings())
                .as("while the driver restarts")
                .map(Finding::reason)
                .containsExactly("NotAdvertised");
    }

    @Test
    void underDynamicMigLabelsDoNotFollowInstances() {
        publishDynamicMig("hopper", DRA.add("hopper", Probed.sketch("h100", 1)).get(0));
        NODES.label("hopper", Probed.sketch("h100", 1));
        Map<String, String> whole = NODES.labels("hopper");

        NODES.label("hopper", Probed.sketch("h100", 1, "1g.10gb").file("/proc/sys/kernel/random/boot_id", "first\n"));

        assertThat(NODES.labels("hopper"))
                .containsEntry(LabelKeys.MEMORY_TIER, "80gb")
                .isEqualTo(whole);
    }

    @Test
    void aClassWithoutItsDriverDoesNotTakeTheBlameFromThePlugin() {
        NODES.add("plugin-down", Probed.sketch("mi210", 1), Map.of("amd.com/gpu", 0));

        assertThat(NODES.inventory("plugin-down").getStatus().findings())
                .singleElement()
                .satisfies(finding -> assertThat(finding.message()).contains("the device plugin is down"));
    }

    @Test
    void anApiServerThatIsTooBusyToTellOfDraAccusesNoOne() throws IOException {
        Sketch machine = Probed.sketch("mi210", 1);
        CLUSTER.client.resource(Nodes.node("moved", Map.of("amd.com/gpu", 0))).create();
        DRA.publish("moved", Dra.AMD, Dra.wholes(Probed.of(machine).gpus()));
        HttpServer busy = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        var refusals = new AtomicInteger();
        busy.createContext("/", exchange -> {
            refusals.incrementAndGet();
            exchange.sendResponseHeaders(429, -1);
            exchange.close();
        });
        busy.start();
        Interceptor toBusy = new Interceptor() {
            @Override
            public void before(BasicBuilder builder, HttpRequest request, RequestTags tags) {
                if (request.uri().getPath().startsWith("/apis/resource.k8s.io")) {
                    builder.uri(
                            URI.create("http://127.0.0.1:" + busy.getAddress().getPort()));
                }
            }
        };
        Config config = Config.fromKubeconfig(CLUSTER.kubeconfig("admin").toFile());
        config.setRequestRetryBackoffLimit(0);

        try (KubernetesClient client = new KubernetesClientBuilder()
                .withConfig(config)
                .withHttpClientBuilderConsumer(http -> http.addOrReplaceInterceptor("busy", toBusy))
                .build()) {
            assertThat(Labeller.find(client, Probes.of(machine.machine(), null), "moved", Clock.systemUTC())
                            .once()
                            .findings())
                    .isEmpty();
            assertThat(refusals).hasPositiveValue();
        } finally {
            busy.stop(0);
        }
    }

    @Test
    void aLabellerThatIsStoppedJustAfterTheLabelsHasStoredTheFault() {
        NODES.add("stopped", Probed.sketch("h100", 1), Map.of("nvidia.com/gpu", 1));
        LabelSink thenStops = (node, own, peers) -> {
            new NodeLabels(CLUSTER.client).publish(node, own, peers);
            throw new IllegalStateException("stopped");
        };
        Probes sick = Probes.of(
                Kmsg.logging(Probed.sketch("h100", 1), Kmsg.XID + "79, off").machine(), null);
        Labeller labeller = Labeller.find(
                CLUSTER.client,
                sick,
                Policy.lenient("stopped"),
                new Publisher.Outlet(Compat.NONE, thenStops),
                Clock.systemUTC());
        assertThatThrownBy(labeller::once).hasMessage("stopped");

        NODES.label("stopped", Kmsg.logging(Probed.sketch("h100", 1)));

        assertThat(NODES.labels("stopped")).containsEntry(LabelKeys.USABLE, "false");
    }

    private static void publishDynamicMig(String node, Gpu gpu) {
        DRA.slice(
                node,
                node,
                Dra.NVIDIA,
                "generation: 1, resourceSliceCount: 1",
                "sharedCounters: [{name: set, counters: {slices: {value: '7'}}}], devices: ["
                        + Dra.mig(
                                "gpu-0-mig-0",
                                gpu,
                                ", consumesCounters: [{counterSet: set, counters: {slices: {value: '1'}}}]")
                        + "]");
    }

    private static String toldPods() {
        return CLUSTER.kubectl(
                "get", "events", "--field-selector=reason=GpuFailed", "-o", "jsonpath={.items[*].involvedObject.name}");
    }

    private static void awaitFault(String node, String statusAndReason) {
        await().untilAsserted(() -> assertThat(NODES.get(node).getStatus().getConditions())
                .as(node)
                .filteredOn(condition -> condition.getType().equals("GpuFault"))
                .map(condition -> condition.getStatus() + " " + condition.getReason())
                .containsExactly(statusAndReason));
    }
}
