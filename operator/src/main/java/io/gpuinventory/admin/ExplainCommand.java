package io.gpuinventory.admin;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.gpuinventory.api.fleet.GpuProfile;
import io.gpuinventory.api.fleet.ProfileSpec;
import io.gpuinventory.api.inventory.GpuInventory;
import io.gpuinventory.cluster.ClusterOptions;
import io.gpuinventory.cluster.Kinds;
import io.gpuinventory.explain.Explanation;
import io.gpuinventory.terminal.CommandFailure;
import io.gpuinventory.terminal.Screen;
import io.gpuinventory.view.InventoryView;
import io.gpuinventory.view.NodeView;
import io.gpuinventory.view.PodView;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "explain", description = "Say why a GPU pod is Pending, or may fail, node group by node group.")
public final class ExplainCommand implements Runnable {
    @Spec
    private CommandSpec command;

    @Parameters(index = "0", paramLabel = "pod", description = "What to explain; only pods, for now.")
    private String kind;

    @Parameters(index = "1", paramLabel = "NAMESPACE/NAME", description = "Without a namespace: the context's.")
    private String reference;

    @Mixin
    private ClusterOptions cluster;

    @Override
    public void run() {
        String[] parts = reference.strip().toLowerCase(Locale.ROOT).split("/", -1);
        if (!kind.matches("(?i)po|pods?")
                || parts.length > 2
                || !Arrays.stream(parts).allMatch(part -> part.matches("[a-z0-9][a-z0-9.-]*"))) {
            throw CommandFailure.usage("Write: explain pod NAMESPACE/NAME");
        }
        try (KubernetesClient client = cluster.connect("gpu-inventory-explain")) {
            String namespace = parts.length == 2 ? parts[0] : requireNonNullElse(client.getNamespace(), "default");
            String name = parts[parts.length - 1];
            Pod pod = client.pods().inNamespace(namespace).withName(name).get();
            if (pod == null) {
                throw new CommandFailure("there is no pod " + name + " in the namespace " + namespace);
            }
            Kinds.requireAll(client);
            var profiles = new HashMap<String, Optional<ProfileSpec>>();
            Pages.forEach(
                    client.resources(GpuProfile.class),
                    profile -> profiles.put(profile.getMetadata().getName(), Optional.ofNullable(profile.getSpec())));
            new ExplanationReport(Screen.of(command))
                    .print(pod, Explanation.of(pod.getSpec(), places(client, pod), profiles));
        }
    }

    private static List<Explanation.Place> places(KubernetesClient client, Pod subject) {
        var inventories = new HashMap<String, InventoryView>();
        Pages.forEach(
                client.resources(GpuInventory.class),
                inventory -> Optional.ofNullable(InventoryView.of(inventory))
                        .ifPresent(
                                view -> inventories.put(inventory.getMetadata().getName(), view)));
        var pods = new HashMap<String, List<PodView>>();
        Pages.forEach(
                client.pods().inAnyNamespace(),
                pod -> Optional.ofNullable(PodView.of(pod))
                        .filter(view -> !pod.getMetadata()
                                .getUid()
                                .equals(subject.getMetadata().getUid()))
                        .ifPresent(view -> pods.computeIfAbsent(view.nodeName(), absent -> new ArrayList<>())
                                .add(view)));
        List<Explanation.Place> places = new ArrayList<>();
        Pages.forEach(client.nodes(), node -> {
            String name = node.getMetadata().getName();
            places.add(new Explanation.Place(
                    NodeView.of(node),
                    node.getMetadata().getLabels(),
                    inventories.get(name),
                    pods.getOrDefault(name, List.of())));
        });
        return places;
    }
}
