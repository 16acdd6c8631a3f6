package io.gpuinventory.demo;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.gpuinventory.api.inventory.Finding;
import io.gpuinventory.api.inventory.GpuInventory;
import io.gpuinventory.api.inventory.NodeState;
import io.gpuinventory.api.inventory.Summary;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.terminal.Screen;
import io.gpuinventory.terminal.Screen.Tone;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Shows what the labellers and the operator left in the cluster. */
record DemoReport(Screen screen, KubernetesClient client) {
    private static final String SHOWN_NODE = "sample-rtx5090";
    private static final String REPAIR_EVENT = "GpuRepair";

    void printNodes() {
        screen.line("This is the real labeller and operator, on an API server inside this process.");
        screen.line("this-machine was probed just now. Everything named sample-* is made up.");
        List<GpuInventory> inventories = client.resources(GpuInventory.class).list().getItems().stream()
                .sorted(Comparator.comparing(resource -> resource.getMetadata().getName()))
                .toList();
        screen.heading("1. Every node says what its GPUs are");
        screen.table(
                "NAME STATE PRODUCT ARCH GPUS MEMORY REASON",
                inventories.stream().map(DemoReport::row).toList());

        screen.heading("Pods can select on its labels. These are some of " + SHOWN_NODE + "'s:");
        Map<String, String> labels =
                client.nodes().withName(SHOWN_NODE).get().getMetadata().getLabels();
        screen.paragraph(Stream.of(LabelKeys.USABLE, LabelKeys.ARCH, LabelKeys.MEMORY_TIER)
                .map(key -> key + "=" + labels.get(key))
                .collect(joining(" ")));

        screen.heading("2. Every GPU that cannot be used says why");
        inventories.forEach(this::printErrors);
    }

    void printSteering(Pod pod) {
        String name = pod.getMetadata().getName();
        screen.heading("3. A pod is steered by its image");
        screen.line("The pod " + name + " names only its image and asks for one GPU. The operator records:");
        events().filter(event -> event.getInvolvedObject().getName().equals(name))
                .forEach(event -> screen.paragraph(event.getReason() + ": " + event.getMessage()));
    }

    boolean hasRepairEnded() {
        return events().anyMatch(event -> event.getReason().equals(REPAIR_EVENT + "Done"));
    }

    void printRepair() {
        screen.heading("4. The node with the failed GPU is repaired");
        screen.line("The operator cordons " + SampleNode.FAULTY + " and records each step. The demo plays the reboot.");
        events().filter(event -> event.getReason().startsWith(REPAIR_EVENT))
                .forEach(event -> screen.paragraph(event.getReason().substring(REPAIR_EVENT.length())
                        + (event.getInvolvedObject().getKind().equals("Pod")
                                ? " " + event.getInvolvedObject().getName()
                                : "")
                        + ": " + event.getMessage()));
        screen.line(requireNonNull(inventory(SampleNode.FAULTY).getStatus().summary())
                        .gpus() + " GPUs of " + SampleNode.FAULTY + " are usable.");
    }

    private static List<@Nullable Object> row(GpuInventory inventory) {
        Summary summary = requireNonNull(inventory.getStatus().summary());
        return Screen.row(
                inventory.getMetadata().getName(),
                Screen.Span.of(NodeState.of(inventory.getStatus())),
                summary.product(),
                summary.arch(),
                summary.gpus(),
                summary.memory(),
                summary.reason());
    }

    private void printErrors(GpuInventory inventory) {
        for (Finding finding : inventory.getStatus().findings()) {
            if (finding.severity().equals(Finding.ERROR)) {
                screen.line(
                        Tone.BAD.of(finding.reason()),
                        "on " + inventory.getMetadata().getName());
                screen.paragraph(String.valueOf(finding.message()));
                Optional.ofNullable(finding.remedy()).ifPresent(screen::remedy);
            }
        }
    }

    private GpuInventory inventory(String node) {
        return client.resources(GpuInventory.class).withName(node).get();
    }

    /** In the order in which this server stored them, since their times count only seconds. */
    private Stream<Event> events() {
        return client.v1().events().inNamespace(SamplePod.NAMESPACE).list().getItems().stream()
                .sorted(Comparator.comparing(
                        event -> Long.valueOf(event.getMetadata().getResourceVersion())));
    }
}
