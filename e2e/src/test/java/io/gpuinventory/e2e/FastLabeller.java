package io.gpuinventory.e2e;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.gpuinventory.agent.Agent;
import io.gpuinventory.agent.Labeller;
import io.gpuinventory.api.Api;
import io.gpuinventory.cluster.ClusterOptions;
import io.gpuinventory.probe.Probes;
import io.gpuinventory.testing.DiskHost;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import picocli.CommandLine;

/** The labeller's agent with its clock running 50 times as fast. Arguments: kubeconfig, node, host root. */
final class FastLabeller {
    private static final int SPEED = 50;

    private FastLabeller() {}

    public static void main(String[] args) throws InterruptedException {
        Instant start = Instant.now();
        InstantSource fast =
                () -> start.plus(Duration.between(start, Instant.now()).multipliedBy(SPEED));
        KubernetesClient client = CommandLine.populateCommand(new ClusterOptions(), "--kubeconfig", args[0])
                .connect(Api.LABELLER);
        Labeller labeller = Labeller.find(
                client, Probes.of(new DiskHost(Path.of(args[2])).machine(), null), args[1], Clock.systemUTC());
        new Agent(labeller, fast, Agent.TICK.dividedBy(SPEED)).run();
    }
}
