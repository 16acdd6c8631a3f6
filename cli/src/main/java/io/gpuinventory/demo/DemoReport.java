package io.gpuinventory.demo;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.gpuinventory.api.fleet.FleetStatus;
import io.gpuinventory.api.fleet.GpuFleet;
import io.gpuinventory.api.fleet.GpuPool;
import io.gpuinventory.api.fleet.GpuProfile;
import io.gpuinventory.api.fleet.Hint;
import io.gpuinventory.api.inventory.GpuInventory;
import io.gpuinventory.api.inventory.NodeState;
import io.gpuinventory.api.inventory.Summary;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.terminal.Documents;
import io.gpuinventory.terminal.Screen;
import io.gpuinventory.terminal.Screen.Tone;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Shows what the labellers and the operator left in the cluster. */
record DemoReport(Screen screen, KubernetesClient client) {
    private static final String SHOWN_NODE = "sample-rtx5090";

    void print() {
        screen.line("The real labeller and operator, on an API server inside this process.");
        screen.line("this-machine was probed just now. The sample-* nodes are made up.");
        printInventories();
        screen.heading("Labels of " + SHOWN_NODE + ", an RTX 5090 beside the iGPU of a Ryzen");
        new TreeMap<>(LabelKeys.under(
                        LabelKeys.PREFIX,
                        client.nodes().withName(SHOWN_NODE).get().getMetadata().getLabels()))
                .forEach((key, value) -> screen.block(key + "=" + value));
        printFleet(
                client.resources(GpuFleet.class).withName(GpuFleet.NAME).get().getStatus());
        printPools();
        all(GpuProfile.class).forEach(this::printProfile);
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

    private void printFleet(FleetStatus fleet) {
        screen.heading("The fleet (kubectl get gpufleet cluster -o yaml)");
        screen.paragraph(String.valueOf(fleet.conditions().get(0).message()));
        Optional.ofNullable(fleet.buildTargets())
                .ifPresent(targets -> screen.paragraph("Build for TORCH_CUDA_ARCH_LIST=\"" + targets.torchCudaArchList()
                        + "\" and PYTORCH_ROCM_ARCH=\"" + targets.pytorchRocmArch() + "\". "
                        + requireNonNullElse(targets.conflict(), "Use CUDA up to " + targets.cudaVersion() + ".")));
        for (FleetStatus.Problem problem : fleet.problems()) {
            screen.line();
            screen.line("", Tone.BAD.of(problem.reason()), "on " + String.join(", ", problem.examples()));
            Optional.ofNullable(problem.remedy())
                    .ifPresent(remedy -> screen.remedy(
                            remedy.replace("<node>", problem.examples().get(0))));
        }
    }

    private void printPools() {
        List<GpuPool> pools = all(GpuPool.class);
        screen.heading("Pools (kubectl get gpupool)");
        screen.table(
                "NAME NODES GPUS USABLE FREE",
                pools.stream()
                        .map(pool -> Screen.row(
                                pool.getMetadata().getName(),
                                pool.getStatus().nodeCount(),
                                pool.getStatus().gpuCount(),
                                pool.getStatus().usableGpuCount(),
                                pool.getStatus().freeDevices()))
                        .toList());
        pools.stream()
                .limit(1)
                .forEach(pool -> printHints(
                        "pool " + pool.getMetadata().getName(), pool.getStatus().hints()));
    }

    private void printProfile(GpuProfile profile) {
        String name = profile.getMetadata().getName();
        screen.heading("Profile " + name + ", for an image that needs");
        screen.block(Documents.yaml(profile.getSpec()));
        screen.line();
        Stream<List<@Nullable Object>> matches = all(Node.class).stream()
                .filter(node -> node.getMetadata().getLabels().containsKey(LabelKeys.PROFILE_PREFIX + name))
                .map(node -> Screen.row(node.getMetadata().getName(), Tone.GOOD.of("matches"), null));
        Stream<List<@Nullable Object>> rejections = profile.getStatus().rejected().stream()
                .map(rejected -> Screen.row(
                        String.join(", ", rejected.examples()), Tone.BAD.of(rejected.reason()), rejected.message()));
        screen.table("NODE VERDICT WHY", Stream.concat(matches, rejections).toList());
        printHints("profile " + name, profile.getStatus().hints());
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
