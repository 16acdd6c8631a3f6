package io.gpuinventory.admin;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.gpuinventory.api.fleet.GpuProfile;
import io.gpuinventory.api.fleet.ProfileSpec;
import io.gpuinventory.api.inventory.GpuInventory;
import io.gpuinventory.cluster.ClusterOptions;
import io.gpuinventory.cluster.Kinds;
import io.gpuinventory.cluster.Pages;
import io.gpuinventory.cluster.StreamedList;
import io.gpuinventory.explain.Explanation;
import io.gpuinventory.terminal.CommandFailure;
import io.gpuinventory.terminal.Screen;
import io.gpuinventory.view.InventoryView;
import io.gpuinventory.view.NodeView;
import io.gpuinventory.view.PodView;
import io.gpuinventory.view.Unread;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "explain", description = "Say why a GPU pod is Pending, or may fail, node group by node group.")
public final class ExplainCommand implements Runnable {
    private static final String NAME = "[a-z0-9][a-z0-9.-]*";
    private static final Pattern POD = Pattern.compile("(?:po|pods?)/(?:(" + NAME + ")/)?(" + NAME + ")");

    @Spec
    private CommandSpec command;

    @Parameters(
            arity = "1..2",
            paramLabel = "pod NAMESPACE/NAME",
            hideParamSyntax = true,
            description = "The pod. As for kubectl, pod/NAME will do too.")
    private List<String> words;

    @Option(
            names = {"-n", "--namespace"},
            paramLabel = "NAMESPACE",
            description = "For a NAME without one. Default: the context's.")
    private @Nullable String defaultNamespace;

    @Mixin
    private ClusterOptions cluster;

    @Override
    public void run() {
        Matcher reference = POD.matcher(
                String.join("/", words.stream().map(String::strip).toList()).toLowerCase(Locale.ROOT));
        String flagged =
                defaultNamespace == null ? null : defaultNamespace.strip().toLowerCase(Locale.ROOT);
        if (!reference.matches() || (flagged != null && !flagged.matches(NAME))) {
            throw CommandFailure.usage("Write: explain pod NAMESPACE/NAME");
        }
        try (KubernetesClient client = cluster.connect("gpu-inventory-explain")) {
            String namespace = Stream.of(reference.group(1), flagged, client.getNamespace())
                    .filter(Objects::nonNull)
                    .findFirst()
                    .orElse("default");
            String name = reference.group(2);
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
        new StreamedList(Unread.FIELDS)
                .forEach(
                        client,
                        Pod.class,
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
