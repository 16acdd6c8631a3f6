package io.gpuinventory.admin;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.gpuinventory.api.fleet.GpuProfile;
import io.gpuinventory.api.fleet.ProfileSpec;
import io.gpuinventory.api.inventory.GpuInventory;
import io.gpuinventory.cluster.ClusterOptions;
import io.gpuinventory.explain.Cause;
import io.gpuinventory.explain.Explanation;
import io.gpuinventory.reconcile.FleetOperator;
import io.gpuinventory.terminal.CommandFailure;
import io.gpuinventory.terminal.PlainText;
import io.gpuinventory.terminal.Screen;
import io.gpuinventory.terminal.Screen.Tone;
import io.gpuinventory.view.GpuRequests;
import io.gpuinventory.view.InventoryView;
import io.gpuinventory.view.NodeView;
import io.gpuinventory.view.PodView;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.TreeMap;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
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
            throw new ParameterException(command.commandLine(), "Write: explain pod NAMESPACE/NAME");
        }
        try (KubernetesClient client = cluster.connect("gpu-inventory-explain")) {
            String namespace = parts.length == 2 ? parts[0] : requireNonNullElse(client.getNamespace(), "default");
            String name = parts[parts.length - 1];
            Pod pod = client.pods().inNamespace(namespace).withName(name).get();
            if (pod == null) {
                throw new CommandFailure("there is no pod " + name + " in the namespace " + namespace);
            }
            FleetOperator.requireKinds(client);
            var profiles = new HashMap<String, Optional<ProfileSpec>>();
            Pages.forEach(
                    client.resources(GpuProfile.class),
                    profile -> profiles.put(profile.getMetadata().getName(), Optional.ofNullable(profile.getSpec())));
            print(Screen.of(command), pod, Explanation.of(pod.getSpec(), places(client, pod), profiles));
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

    private static void print(Screen screen, Pod pod, List<Explanation.Group> groups) {
        String asked = new TreeMap<>(GpuRequests.of(pod.getSpec()))
                .entrySet().stream()
                        .map(request -> request.getValue() + " of " + request.getKey())
                        .collect(joining(" and "));
        screen.line(
                Tone.STRONG.of(pod.getMetadata().getNamespace() + "/"
                        + pod.getMetadata().getName()),
                pod.getStatus().getPhase(),
                asked.isEmpty() ? "asks for no GPU resource" : "asks for " + asked);
        for (Explanation.Group group : groups) {
            boolean blocked = group.causes().stream().anyMatch(Cause::blocking);
            screen.line();
            screen.line(
                    blocked
                            ? Tone.BAD.of("Does not fit")
                            : group.causes().isEmpty() ? Tone.GOOD.of("Fits") : Tone.WARY.of("May fail on"),
                    Tone.STRONG.of(
                            PlainText.count(group.nodes().size(), "node") + ": " + PlainText.firstFew(group.nodes())
                                    + (group.hardware().isEmpty() ? "" : " (" + group.hardware() + ")")));
            for (Cause cause : group.causes()) {
                screen.paragraph(cause.reason() + ": " + cause.message());
                Optional.ofNullable(cause.remedy())
                        .ifPresent(remedy -> screen.remedy(
                                remedy.replace("<node>", group.nodes().get(0))));
            }
        }
        // CPU, RAM and volumes are for the scheduler to explain.
        pod.getStatus().getConditions().stream()
                .filter(condition -> "PodScheduled".equals(condition.getType()) && condition.getMessage() != null)
                .forEach(condition -> {
                    screen.heading("The scheduler last said");
                    screen.paragraph(condition.getMessage());
                });
    }
}
