package io.gpuinventory.demo;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.gpuinventory.agent.Labeller;
import io.gpuinventory.api.repair.GpuRepair;
import io.gpuinventory.cluster.JsonPatch;
import io.gpuinventory.command.HostOptions;
import io.gpuinventory.marks.MarkPolicy;
import io.gpuinventory.plan.Sketch;
import io.gpuinventory.probe.Probes;
import io.gpuinventory.reconcile.FleetOperator;
import io.gpuinventory.repair.RepairPolicy;
import io.gpuinventory.scan.ScanPolicy;
import io.gpuinventory.terminal.CommandFailure;
import io.gpuinventory.terminal.Screen;
import io.gpuinventory.time.Deadline;
import io.gpuinventory.time.Ticker;
import io.gpuinventory.view.PodView;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
        name = "demo",
        description =
                "Show sample nodes being labelled, a pod being steered and a node being repaired. Needs no cluster, and touches none.")
public final class DemoCommand implements Callable<Integer> {
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final String STEERED_POD = "sample-server";
    private static final ScanPolicy STEERING =
            new ScanPolicy(Map.of(SampleImage.REGISTRY, false), new PodTemplateSpec(), 1, true, ScanPolicy.USUAL_HOLD);

    /** Only the sample is repaired, whatever this machine's GPUs say, and it need not wait five minutes. */
    private static final RepairPolicy REPAIR = new RepairPolicy(
            RepairPolicy.RepairMode.ON,
            RepairPolicy.OFF.atOnce(),
            RepairPolicy.OFF.maxOut(),
            "kubernetes.io/hostname=" + SampleNode.FAULTY,
            RepairPolicy.OFF.finishWithin(),
            Duration.ofSeconds(1),
            null,
            null,
            Map.of());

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
            var report = new DemoReport(Screen.of(command), client);
            addNodes(client);
            report.printNodes();
            SampleImage.scanInto(client);
            client.resource(SamplePod.running("sample-training", SampleNode.FAULTY))
                    .create();
            Pod held = client.resource(SamplePod.held(STEERED_POD)).create();
            try (var operator = new FleetOperator(
                    client,
                    Clock.systemUTC(),
                    Ticker.SYSTEM,
                    () -> true,
                    MarkPolicy.NO_TAINTS,
                    FleetOperator.NODES_PER_SECOND,
                    STEERING,
                    REPAIR)) {
                operator.watch();
                operator.lead();
                await(
                        "steer the pod",
                        () -> !PodView.isHeld(client.resource(held).get().getSpec()));
                report.printSteering(client.resource(held).get());
                repair(client, report);
            }
        }
        return 0;
    }

    private static void addNodes(KubernetesClient client) {
        client.resource(new SampleNode("this-machine", new Sketch(), Map.of(), List.of()).node())
                .create();
        Labeller.find(client, HostOptions.defaultProbes(), "this-machine", Clock.systemUTC())
                .once();
        for (SampleNode sample : SampleNode.all()) {
            client.resource(sample.node()).create();
            label(client, sample);
        }
    }

    private static void repair(KubernetesClient client, DemoReport report) throws InterruptedException {
        Supplier<Node> node = () -> client.nodes().withName(SampleNode.FAULTY).get();
        await(
                "ask for a reboot",
                () -> node.get().getStatus().getConditions().stream()
                        .anyMatch(condition -> condition.getType().equals(GpuRepair.REBOOT_CONDITION)));
        SampleNode rebooted = SampleNode.rebooted();
        new JsonPatch()
                .add("/status/nodeInfo", rebooted.node().getStatus().getNodeInfo())
                .applyToStatus(client, node.get());
        label(client, rebooted);
        await(
                "return the node",
                () -> report.hasRepairEnded()
                        && !Boolean.TRUE.equals(node.get().getSpec().getUnschedulable()));
        report.printRepair();
    }

    private static void label(KubernetesClient client, SampleNode sample) {
        Labeller.find(client, Probes.of(sample.machine().machine(), null), sample.name(), Clock.systemUTC())
                .once();
    }

    private static void await(String what, BooleanSupplier done) throws InterruptedException {
        Deadline deadline = Ticker.SYSTEM.in(PATIENCE);
        while (!done.getAsBoolean()) {
            if (deadline.passed()) {
                throw new CommandFailure("the operator did not " + what + " within " + PATIENCE.toSeconds() + " s");
            }
            Thread.sleep(100);
        }
    }
}
