package io.gpuinventory.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.gpuinventory.agent.Agent;
import io.gpuinventory.agent.Labeller;
import io.gpuinventory.api.fleet.GpuProfile;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.api.repair.RepairStatus;
import io.gpuinventory.cluster.Metrics;
import io.gpuinventory.cluster.Resources;
import io.gpuinventory.cluster.WriteCounter;
import io.gpuinventory.controller.SteeringMetrics;
import io.gpuinventory.controller.repair.RepairMetrics;
import io.gpuinventory.marks.MarkPolicy;
import io.gpuinventory.plan.Sketch;
import io.gpuinventory.probe.Probes;
import io.gpuinventory.reconcile.FleetOperator;
import io.gpuinventory.testing.Kmsg;
import io.gpuinventory.testing.Probed;
import io.gpuinventory.testing.RdmaHost;
import io.gpuinventory.time.Ticker;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a labeller and an operator give Prometheus, on the demo's API server. */
public final class SampleScrape {
    private SampleScrape() {}

    /** As "name" and "name label". */
    public static Stream<String> series() throws Exception {
        Sketch machine = Probed.sketch("mi210", 1)
                .renderGroup(109)
                .file("/sys/bus/pci/devices/0000:01:00.0/mem_info_vram_used", "1");
        RdmaHost.infiniband(machine, 1);
        Kmsg.logging(machine, Kmsg.XID + "13, a program's fault");
        var metrics = new Metrics();
        try (var cluster = new EmbeddedCluster(false)) {
            KubernetesClient client = cluster.client();
            client.resource(new SampleNode("a", machine, Map.of("amd.com/gpu", 1), List.of()).node())
                    .create();
            client.resource(Resources.named(new GpuProfile(), "any")).create();
            Labeller labeller = Labeller.find(client, Probes.of(machine.machine(), null), "a", Clock.systemUTC());
            try (var agent = new Agent(labeller, Agent.PROBE_INTERVAL, Agent.TICK);
                    var operator =
                            new FleetOperator(client, Clock.systemUTC(), () -> true, MarkPolicy.NO_TAINTS, 100)) {
                new Thread(new FutureTask<>(() -> {
                            agent.run();
                            return null;
                        }))
                        .start();
                await().atMost(Duration.ofMinutes(1))
                        .until(() -> agent.ready()
                                && client.nodes()
                                        .withName("a")
                                        .get()
                                        .getMetadata()
                                        .getLabels()
                                        .containsKey(LabelKeys.RDMA));
                operator.watch();
                operator.lead();
                await().atMost(Duration.ofMinutes(1)).until(operator::settled);
                agent.report(metrics);
                operator.report(metrics);
            }
        }
        new WriteCounter(Ticker.SYSTEM).report(metrics);
        SteeringMetrics.ofImages(metrics, List.of());
        SteeringMetrics.ofHeldPods(metrics, 0, 0);
        RepairMetrics.report(
                metrics, Map.of("a", new ObjectMapper().convertValue(Map.of("phase", "Held"), RepairStatus.class)));
        return new String(metrics.text(), UTF_8)
                .lines()
                .filter(line -> !line.startsWith("#"))
                .flatMap(SampleScrape::names);
    }

    private static Stream<String> names(String sample) {
        String name = sample.split("[{ ]")[0];
        return Stream.concat(
                Stream.of(name),
                Pattern.compile("[{,](\\w+)=").matcher(sample).results().map(label -> name + " " + label.group(1)));
    }
}
