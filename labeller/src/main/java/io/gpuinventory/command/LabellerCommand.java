package io.gpuinventory.command;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.gpuinventory.agent.Agent;
import io.gpuinventory.agent.Labeller;
import io.gpuinventory.api.Api;
import io.gpuinventory.assess.Policy;
import io.gpuinventory.cluster.ApiErrors;
import io.gpuinventory.cluster.ClusterOptions;
import io.gpuinventory.cluster.StatusServer;
import io.gpuinventory.probe.DeviceCheckpoint;
import io.gpuinventory.probe.Probes;
import io.gpuinventory.publish.FeatureFile;
import io.gpuinventory.publish.NodeLabels;
import io.gpuinventory.publish.Publisher;
import io.gpuinventory.terminal.Shutdown;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "labeller", description = "Keep this machine's Node labels and GpuInventory current.")
public final class LabellerCommand implements Callable<Integer> {

    @Mixin
    private HostOptions host;

    @Mixin
    private ClusterOptions cluster;

    @Mixin
    private NodeNameOption node;

    @Mixin
    private CompatOptions compat;

    @Option(
            names = "--nfd-feature-file",
            paramLabel = "FILE",
            description = "Write the labels here for Node Feature Discovery, and do not patch the Node.")
    private @Nullable Path featureFile;

    @Option(
            names = "--probe-interval",
            paramLabel = "TIME",
            converter = Converters.ToInterval.class,
            description = "How often to probe when no file has changed, from 1s to 1h. Default: 60s.")
    private Duration probeInterval = Agent.PROBE_INTERVAL;

    @Option(
            names = "--kubelet-dir",
            paramLabel = "DIR",
            description =
                    "The kubelet's root folder on the host. Its checkpoint file shows which pods hold a failed GPU. Default: /var/lib/kubelet.")
    private Path kubeletDir = Path.of(DeviceCheckpoint.KUBELET_DIR);

    @Option(names = "--once", description = "Probe and publish once, then exit.")
    private boolean once;

    @Option(
            names = "--http-port",
            paramLabel = "PORT",
            description = "The port for /healthz, /readyz and /metrics; 0 takes any free port. Default: 8080.")
    private int httpPort = 8080;

    @Override
    public Integer call() throws InterruptedException {
        ProbedHost probed = host.probed();
        Probes probes = probed.probes();
        Clock clock = Clock.systemUTC();
        Policy policy = probed.policy(node.name(probed));
        try (KubernetesClient client = cluster.connect(Api.LABELLER)) {
            var outlet = new Publisher.Outlet(
                    compat.compat(), featureFile == null ? new NodeLabels(client) : new FeatureFile(featureFile));
            Supplier<Labeller> find =
                    () -> Labeller.find(client, probes, policy, outlet, clock).withKubeletDir(host.onHost(kubeletDir));
            if (once) {
                find.get().once();
                return 0;
            }
            try (var server = new StatusServer(httpPort, cluster.writes())) {
                Labeller labeller = ApiErrors.outlastingOutage(find);
                var agent = new Agent(labeller, probeInterval, Agent.TICK);
                server.serve(agent);
                Shutdown.onSignal(agent::close);
                agent.run();
            }
        }
        return 0;
    }
}
