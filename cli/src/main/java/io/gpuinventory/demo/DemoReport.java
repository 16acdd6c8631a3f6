package io.gpuinventory.demo;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.gpuinventory.admin.StatusCommand;
import io.gpuinventory.api.fleet.GpuProfile;
import io.gpuinventory.api.fleet.Hint;
import io.gpuinventory.api.fleet.ProfileSpec;
import io.gpuinventory.api.inventory.GpuInventory;
import io.gpuinventory.api.inventory.NodeState;
import io.gpuinventory.api.inventory.Summary;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.terminal.Documents;
import io.gpuinventory.terminal.Screen;
import io.gpuinventory.terminal.Screen.Tone;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Shows what the labellers and the operator left in the cluster. */
record DemoReport(Screen screen, KubernetesClient client) {
    private static final String SHOWN_NODE = "sample-rtx5090";

    void print() {
        screen.line("The real labeller and operator, on an API server inside this process.");
        screen.line("this-machine was probed just now. The sample-* nodes are made up.");
        printInventories();
        screen.heading("The fleet (gpu-inventory status)");
        StatusCommand.printFleet(client, screen, Instant.now());
        all(GpuProfile.class).forEach(this::printProfile);
        screen.heading("Some labels of " + SHOWN_NODE + ", an RTX 5090 beside the iGPU of a Ryzen");
        Map<String, String> labels =
                client.nodes().withName(SHOWN_NODE).get().getMetadata().getLabels();
        screen.paragraph(Stream.of(
                        LabelKeys.USABLE,
                        LabelKeys.ARCH,
                        LabelKeys.MODEL,
                        LabelKeys.MEMORY_TIER,
                        LabelKeys.ready(Vendor.NVIDIA),
                        LabelKeys.ready(Vendor.AMD))
                .map(key -> key + "=" + labels.get(key))
                .collect(joining(" ")));
    }

    private void printInventories() {
        screen.heading("Inventories (kubectl get gpuinventory)");
        screen.table(
                "NAME STATE VENDOR PRODUCT ARCH GPUS MEMORY ROCM REASON",
                all(GpuInventory.class).stream()
                        .map(inventory -> {
                            Summary row = requireNonNull(inventory.getStatus().summary());
                            return Screen.row(
                                    inventory.getMetadata().getName(),
                                    Screen.Span.of(NodeState.of(inventory.getStatus())),
                                    row.vendor(),
                                    row.product(),
                                    row.arch(),
                                    row.gpus(),
                                    row.memory(),
                                    row.rocm(),
                                    row.reason());
                        })
                        .toList());
    }

    private void printProfile(GpuProfile profile) {
        String name = profile.getMetadata().getName();
        ProfileSpec spec = profile.getSpec();
        screen.heading("Profile " + name + ": an image built for " + String.join(", ", spec.builtFor()) + " with CUDA "
                + spec.cudaVersion() + ", that needs "
                + requireNonNull(spec.minMemory()).getValue());
        Stream<List<@Nullable Object>> matches = all(Node.class).stream()
                .filter(node -> node.getMetadata().getLabels().containsKey(LabelKeys.PROFILE_PREFIX + name))
                .map(node -> Screen.row(node.getMetadata().getName(), Tone.GOOD.of("matches"), null));
        Stream<List<@Nullable Object>> rejections = profile.getStatus().rejected().stream()
                .map(rejected -> Screen.row(
                        String.join(", ", rejected.examples()), Tone.BAD.of(rejected.reason()), rejected.message()));
        screen.table("NODE VERDICT WHY", Stream.concat(matches, rejections).toList());
        printHints(
                "profile " + name, profile.getStatus().hints().stream().limit(1).toList());
    }

    private void printHints(String subject, List<Hint> hints) {
        for (Hint hint : hints) {
            screen.heading("Hint for " + subject + ": "
                    + (hint.resourceName() == null ? "" : "ask for " + hint.resourceName() + ", and ")
                    + "merge into the pod's spec");
            screen.block(Documents.yaml(hint.podSpec()));
        }
    }

    private <T extends HasMetadata> List<T> all(Class<T> kind) {
        return client.resources(kind).list().getItems().stream()
                .sorted(Comparator.comparing(resource -> resource.getMetadata().getName()))
                .toList();
    }
}
