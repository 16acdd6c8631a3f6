package io.gpuinventory.demo;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.gpuinventory.agent.Labeller;
import io.gpuinventory.command.HostOptions;
import io.gpuinventory.marks.MarkPolicy;
import io.gpuinventory.plan.Sketch;
import io.gpuinventory.probe.Probes;
import io.gpuinventory.reconcile.FleetOperator;
import io.gpuinventory.terminal.CommandFailure;
import io.gpuinventory.terminal.Screen;
import io.gpuinventory.time.Deadline;
import io.gpuinventory.time.Ticker;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
        name = "demo",
        description = "Run the whole system on this machine and some sample nodes. Needs no cluster, and touches none.")
public final class DemoCommand implements Callable<Integer> {
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final String PROFILE = """
            apiVersion: gpuinventory.io/v1alpha1
            kind: GpuProfile
            metadata: {name: sample-llm}
            spec: {builtFor: ["8.0", "9.0", gfx942], cudaVersion: "12.4", minMemory: 24G}
            """;

    @Spec
    private CommandSpec command;

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (DemoCommand.class.getResource("/io/fabric8/mockwebserver/MockWebServer.class") == null) {
            throw new CommandFailure(
                    "the demo's API server is not part of this installation: run the demo from the archive or a checkout");
        }
        System.setProperty("org.slf4j.simpleLogger.defaultLogLevel", "warn");
        try (var cluster = new EmbeddedCluster(false)) {
            KubernetesClient client = cluster.client();
            label(
                    client,
                    new SampleNode("this-machine", new Sketch(), Map.of(), List.of()).node(),
                    HostOptions.defaultProbes());
            SampleNode.all()
                    .forEach(sample -> label(
                            client, sample.node(), Probes.of(sample.machine().machine(), null)));
            client.resource(PROFILE).create();
            try (var operator = new FleetOperator(
                    client, Clock.systemUTC(), () -> true, MarkPolicy.NO_TAINTS, FleetOperator.NODES_PER_SECOND)) {
                operator.watch();
                operator.lead();
                awaitRest(operator);
            }
            new DemoReport(Screen.of(command), client).print();
        }
        return 0;
    }

    private static void label(KubernetesClient client, Node node, Probes probes) {
        client.resource(node).create();
        Labeller.find(client, probes, node.getMetadata().getName(), Clock.systemUTC())
                .once();
    }

    private static void awaitRest(FleetOperator operator) throws InterruptedException {
        Deadline deadline = Ticker.SYSTEM.in(PATIENCE);
        while (!operator.settled()) {
            if (deadline.passed()) {
                throw new CommandFailure("the operator did not finish within " + PATIENCE.toSeconds() + " s");
            }
            Thread.sleep(50);
        }
    }
}
