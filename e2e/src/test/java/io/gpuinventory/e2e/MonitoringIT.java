package io.gpuinventory.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.gpuinventory.testing.DiskHost;
import io.gpuinventory.testing.Kmsg;
import io.gpuinventory.testing.Probed;
import io.gpuinventory.testing.RdmaHost;
import io.gpuinventory.testing.Shell;
import io.gpuinventory.testing.StandInDriver;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Both processes, scraped by a real Prometheus that has the chart's rules. */
class MonitoringIT {
    @RegisterExtension
    static final ControlPlane CLUSTER = ControlPlane.SHARED;

    private static final Path FILES = Path.of(Chart.FOLDER, "files").toAbsolutePath();
    private static final ObjectMapper JSON = new ObjectMapper();

    private final Nodes nodes = new Nodes(CLUSTER);

    @Test
    void theAlertsPassTheirUnitTests() {
        Shell.run(Binaries.of("promtool"), "test", "rules", "src/test/resources/alert-tests.yaml")
                .succeeded();
    }

    @Test
    void theChartWrapsThemForTheMonitoringOperators() {
        assertThat(Chart.template(
                                "monitoring.podMonitor=true",
                                "monitoring.alerts=true",
                                "monitoring.dashboard=true",
                                "monitoring.docsUrl=https://example.test/t.md")
                        .succeeded())
                .contains(
                        "kind: PodMonitor",
                        "kind: PrometheusRule",
                        "grafana_dashboard",
                        "https://example.test/t.md#{{ $labels.reason | toLower }}");
    }

    @Test
    void metricsAreCleanAndDocumentedAndEveryDashboardQueryHasData(@TempDir Path root, @TempDir Path data)
            throws Exception {
        var host = new DiskHost(root).with(Probed.sketch("mi210", 1).without("/dev/kfd"));
        host.file("/dev/kmsg", new Kmsg().records("NVRM: Xid (PCI:0000:05:00): 94, contained"));
        new StandInDriver(host).h200(5).set("name.0", "Quote\" back\\slash");
        CLUSTER.client
                .resource(Nodes.node("gpu-1", Map.of("nvidia.com/gpu", 1)))
                .create();
        RdmaHost rdma = new RdmaHost(host).infiniband(2);
        nodes.profile("any", "{}");
        Daemon labeller = CLUSTER.start("labeller", "--node-name=gpu-1", "--host-root", root, "--probe-interval=2s");
        nodes.awaitLabel("gpu-1", "rdma.ports", "2");
        rdma.down("mlx5_1");
        Daemon operator = CLUSTER.start("operator");
        int port = Ports.free();
        Path config = Files.writeString(data.resolve("prometheus.yaml"), """
                global: {scrape_interval: 1s, evaluation_interval: 1s}
                rule_files: ["%s"]
                scrape_configs: [{job_name: gpu-inventory, static_configs: [{targets: ["127.0.0.1:%d", "127.0.0.1:%d"]}]}]
                """.formatted(
                        FILES.resolve("alerts.yaml"), labeller.httpPort(), operator.httpPort()));
        CLUSTER.start(new ProcessBuilder(Shell.words(
                Binaries.of("prometheus"),
                "--config.file=" + config,
                "--storage.tsdb.path=" + data,
                "--web.listen-address=127.0.0.1:" + port)));

        List<String> queries =
                JSON.readTree(FILES.resolve("dashboard.json").toFile()).findValuesAsText("expr");
        assertThat(queries).hasSizeGreaterThan(8);
        for (String query : queries) {
            await().ignoreExceptions()
                    .untilAsserted(
                            () -> assertThat(query(port, query)).as(query).isNotEmpty());
        }
        await().until(() -> !query(port, "ALERTS{alertname='GpuUnusable', reason='KfdDeviceMissing', node='gpu-1'}")
                .isEmpty());
        assertThat(query(port, "gpu_inventory_gpu_usable == 1")
                        .at("/0/metric/product")
                        .asText())
                .isEqualTo("Quote\" back\\slash");
        assertThat(query(port, "gpu_inventory_gpu_memory_free_bytes")
                        .at("/0/value/1")
                        .asLong())
                .isEqualTo(150109880320L);
        assertThat(query(port, "gpu_inventory_api_writes_total{result='ok'} > 0"))
                .hasSize(2);

        String reference = Files.readString(Path.of("../docs/monitoring.md"));
        for (Daemon process : List.of(labeller, operator)) {
            String text = process.get("/metrics").body();
            Shell.run(new ProcessBuilder(Shell.words(Binaries.of("promtool"), "check", "metrics")), text)
                    .succeeded();
            text.lines()
                    .filter(line -> line.startsWith("# TYPE"))
                    .forEach(line -> assertThat(reference)
                            .contains("`" + line.split(" ")[2].replace("gpu_inventory_", "") + "`"));
        }
    }

    private static JsonNode query(int port, String expression) throws IOException {
        try (InputStream answer = URI.create(
                        "http://127.0.0.1:" + port + "/api/v1/query?query=" + URLEncoder.encode(expression, UTF_8))
                .toURL()
                .openStream()) {
            return JSON.readTree(answer).at("/data/result");
        }
    }
}
