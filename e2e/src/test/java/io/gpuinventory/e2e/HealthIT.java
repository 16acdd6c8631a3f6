package io.gpuinventory.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.testing.DiskHost;
import io.gpuinventory.testing.Kmsg;
import io.gpuinventory.testing.StandInDriver;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** From a line in the kernel log to the Node, and back into service. A plain file stands for the log. */
class HealthIT {
    @RegisterExtension
    static final ControlPlane CLUSTER = new ControlPlane().withoutControllers();

    private static final String GSP =
            Kmsg.XID + "119, pid=7, name=python, Timeout after 6s of waiting for RPC response";

    private final Nodes nodes = new Nodes(CLUSTER);
    private final Kmsg kmsg = new Kmsg();

    @TempDir
    Path root;

    DiskHost host;
    StandInDriver driver;

    @BeforeAll
    static void install() {
        CLUSTER.installCrds();
    }

    @BeforeEach
    void makeHost() {
        host = new DiskHost(root).file("/dev/kmsg", "").file("/proc/sys/kernel/random/boot_id", "first");
        driver = new StandInDriver(host).h200(1).h200(2);
    }

    @Test
    void aFaultOutlivesARestartAndALogThatTurnedOverAndEndsByAnnotationResetOrReboot() throws IOException {
        Daemon labeller = start("sick");
        long written = System.nanoTime();
        kmsg.append(host, GSP);
        await().pollInterval(Duration.ofMillis(20))
                .until(() -> "Degraded".equals(nodes.labels("sick").get(LabelKeys.STATE)));
        System.out.println("a fatal line was on the Node after "
                + Duration.ofNanos(System.nanoTime() - written).toMillis() + " ms");
        await().untilAsserted(() -> assertThat(CLUSTER.kubectl("describe", "gpuinventory", "sick"))
                .containsPattern("Warning +ResetRequired .*Xid 119"));
        assertThat(CLUSTER.kubectl(
                        "get",
                        "gpuinventory",
                        "-o",
                        "name",
                        "-l",
                        "gpuinventory.io/state=Degraded,gpuinventory.io/vendor=nvidia,gpuinventory.io/arch=sm_90"))
                .contains("/sick");

        InventoryStatus before = nodes.inventory("sick").getStatus();
        labeller.stop();
        host.file("/dev/kmsg", kmsg.records("something else"));
        restart(labeller);
        assertThat(nodes.inventory("sick").getStatus()).isEqualTo(before);

        CLUSTER.kubectl("annotate", "node", "sick", "gpuinventory.io/clear-faults=1");
        nodes.awaitLabel("sick", "healthy", "true");

        driver.set("field.1.230", 0);
        kmsg.append(host, GSP.replace(":01:", ":02:"));
        nodes.awaitLabel("sick", "state", "Degraded");
        // Far less than the interval: the line itself brings the probe forward.
        await().atMost(Duration.ofSeconds(30))
                .until(() -> "Ready".equals(nodes.labels("sick").get(LabelKeys.STATE)));
        await().untilAsserted(() -> assertThat(CLUSTER.kubectl("describe", "gpuinventory", "sick"))
                .contains("ResetRequiredEnded", "has recovered"));

        kmsg.append(host, Kmsg.XID + "79, GPU has fallen off the bus.");
        await().until(() ->
                "GpuLost".equals(nodes.inventory("sick").getStatus().summary().reason()));
        labeller.stop();
        host.file("/dev/kmsg", "").file("/proc/sys/kernel/random/boot_id", "second");
        restart(labeller);
        assertThat(nodes.labels("sick")).containsEntry(LabelKeys.STATE, "Ready");
        assertThat(nodes.inventory("sick").getStatus().history())
                .map(entry -> entry.change() + " " + entry.reason())
                .containsSubsequence(
                        "Began ResetRequired",
                        "Ended ResetRequired",
                        "Began ResetRequired",
                        "Ended ResetRequired",
                        "Began GpuLost",
                        "Ended GpuLost");
    }

    @Test
    @Tag("long")
    void aStormAndCountersThatGrowCauseWritesOnlyForWhatBegins() throws Exception {
        Daemon labeller = start("stormy", "--probe-interval=1s");
        driver.set("ecc.1", 1);
        nodes.awaitLabel("stormy", "healthy", "false");
        kmsg.append(host, Kmsg.XID + "79, GPU has fallen off the bus.", GSP);
        await().untilAsserted(() -> assertThat(CLUSTER.kubectl("describe", "gpuinventory", "stormy"))
                .containsPattern("Warning +GpuLost"));
        int writes = CLUSTER.audit.writes("labeller").size();

        List<String> lines = List.of(
                GSP,
                Kmsg.XID + "45, pid=7, name=python, Ch 8",
                "NVRM: _issueRpcAndWait: rpcSendMessage failed",
                Kmsg.XID + "154, GPU recovery action changed from 0x1 (Reset) to 0x0 (None)",
                Kmsg.XID + "79, GPU has fallen off the bus.");
        for (int burst = 1; burst <= 10; burst++) {
            driver.set("ecc.1", 1 + burst).set("remapped.1", burst);
            kmsg.append(
                    host,
                    IntStream.range(0, 25_000)
                            .mapToObj(line -> lines.get(line % lines.size()))
                            .toArray(String[]::new));
            String counted = "code=\"45\",gpu=\"pci:0000:01:00.0\",node=\"stormy\"} " + burst * 5000;
            await().until(() -> labeller.get("/metrics").body().contains(counted));
        }

        await().during(Duration.ofSeconds(8))
                .until(() -> CLUSTER.audit.writes("labeller").size() == writes);
        assertThat(labeller.get("/healthz").statusCode()).isEqualTo(200);
    }

    private Daemon start(String node, String... flags) {
        nodes.add(node);
        Daemon labeller = CLUSTER.start("labeller", "--node-name", node, "--host-root", root, List.of(flags));
        labeller.awaitReady();
        assertThat(nodes.labels(node)).containsEntry(LabelKeys.HEALTHY, "true");
        return labeller;
    }

    private static void restart(Daemon labeller) {
        labeller.start();
        labeller.awaitReady();
    }
}
