package io.gpuinventory.e2e;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.gpuinventory.agent.Agent;
import io.gpuinventory.agent.Labeller;
import io.gpuinventory.api.Api;
import io.gpuinventory.cluster.ClusterOptions;
import io.gpuinventory.probe.Probes;
import io.gpuinventory.probe.Timing;
import io.gpuinventory.testing.DiskHost;
import io.gpuinventory.time.Ticker;
import java.nio.file.Path;
import java.time.Clock;
import picocli.CommandLine;

/** The labeller's agent with its clock running 50 times as fast. Arguments: kubeconfig, node, host root. */
final class FastLabeller {
    private static final int SPEED = 50;

    private FastLabeller() {}

    public static void main(String[] args) throws InterruptedException {
        var timing = new Timing(() -> Ticker.SYSTEM.now().multipliedBy(SPEED), Timing.DEFAULT.timeout());
        KubernetesClient client = CommandLine.populateCommand(new ClusterOptions(), "--kubeconfig", args[0])
                .connect(Api.LABELLER);
        Labeller labeller = Labeller.find(
                client, Probes.of(new DiskHost(Path.of(args[2])).machine(), null, timing), args[1], Clock.systemUTC());
        new Agent(labeller, Agent.PROBE_INTERVAL, Agent.TICK.dividedBy(SPEED)).run();
    }
}
