package io.gpuinventory.admin;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.cluster.ClusterOptions;
import io.gpuinventory.cluster.JsonPatch;
import io.gpuinventory.cluster.Mirror;
import io.gpuinventory.cluster.PeerLabel;
import io.gpuinventory.cluster.ResourceQuery;
import io.gpuinventory.cluster.ResourceReader;
import io.gpuinventory.controller.node.NodePatches;
import io.gpuinventory.marks.NodeMarks;
import io.gpuinventory.terminal.CommandFailure;
import io.gpuinventory.terminal.Screen;
import io.gpuinventory.view.NodeChoice;
import io.gpuinventory.view.NodeView;
import io.gpuinventory.view.PodView;
import io.gpuinventory.view.SkippedFields;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "prune",
        description = "Remove every label, taint and condition that gpu-inventory put on Nodes, and its DRA objects.")
public final class PruneCommand implements Runnable {
    private static final int ATTEMPTS = 5;

    @Spec
    private CommandSpec command;

    @Mixin
    private ClusterOptions cluster;

    @Option(names = "--dry-run", description = "Only say what would be removed.")
    private boolean dryRun;

    @Option(names = "--force", description = "Go ahead though labellers run, or pods select on the labels.")
    private boolean force;

    @Override
    public void run() {
        Screen screen = Screen.of(command);
        try (KubernetesClient client = cluster.connect("gpu-inventory-prune")) {
            Optional<String> objection = force ? Optional.empty() : objection(client);
            if (objection.isPresent() && !dryRun) {
                throw new CommandFailure(objection.get());
            }
            var pruned = new AtomicInteger();
            ResourceReader.WHOLE.forEach(
                    client,
                    ResourceQuery.all(Node.class),
                    node -> prune(client, node, ATTEMPTS).ifPresent(removed -> {
                        screen.line(node.getMetadata().getName() + ": " + removed);
                        pruned.incrementAndGet();
                    }));
            screen.line((dryRun ? "Would prune " : "Pruned ") + PlainText.count(pruned.get(), "node") + ".");
            new DraLeftovers(client).remove(dryRun).forEach(screen::line);
            objection.ifPresent(why -> screen.line("Without --dry-run this would be refused: " + why));
        }
    }

    /** Says what was removed, if anything. */
    private Optional<String> prune(KubernetesClient client, Node node, int attemptsLeft) {
        NodeView view = NodeView.of(node);
        NodeMarks marks = NodeMarks.on(view);
        var labels = new HashMap<>(
                LabelKeys.under(LabelKeys.PREFIX, node.getMetadata().getLabels()));
        PeerLabel.on(node).stream().filter(PeerLabel::ours).forEach(label -> labels.put(label.key(), label.value()));
        if (labels.isEmpty() && marks.equals(marks.cleared())) {
            return Optional.empty();
        }
        try {
            if (!dryRun) {
                Node latest = marks.conditions().isEmpty()
                        ? node
                        : NodePatches.conditions(client, Mirror.Seen.of(node, view), Map.of(), Instant.now());
                if (!marks.placesLike(marks.cleared())) {
                    NodePatches.placement(client, Mirror.Seen.of(latest, view), marks.cleared());
                }
                new JsonPatch().labels(labels, Map.of()).applyToNode(client, view.name());
            }
        } catch (KubernetesClientException e) {
            if ((e.getCode() != 404 && e.getCode() != 409) || attemptsLeft == 1) {
                throw e;
            }
            return Optional.ofNullable(client.nodes().withName(view.name()).get())
                    .flatMap(fresh -> prune(client, fresh, attemptsLeft - 1));
        }
        return Optional.of(PlainText.count(labels.size() + marks.profileLabels().size(), "label")
                + (marks.taints().equals(marks.cleared().taints()) ? "" : ", the taint")
                + (marks.conditions().isEmpty() ? "" : ", the condition"));
    }

    private static Optional<String> objection(KubernetesClient client) {
        Set<String> peerKeys = new HashSet<>();
        ResourceReader.WHOLE.forEach(
                client,
                ResourceQuery.all(Node.class),
                node -> PeerLabel.on(node).stream()
                        .filter(PeerLabel::ours)
                        .forEach(label -> peerKeys.add(label.key())));
        List<String> ours = new ArrayList<>();
        List<String> selecting = new ArrayList<>();
        ResourceReader.skipping(SkippedFields.FIELDS).forEach(client, ResourceQuery.all(Pod.class), pod -> {
            String name =
                    pod.getMetadata().getNamespace() + "/" + pod.getMetadata().getName();
            if (PodView.finished(pod)) {
                return;
            }
            if (PodView.component(pod)
                    .filter(Set.of("labeller", "operator")::contains)
                    .isPresent()) {
                ours.add(name);
            } else if (NodeChoice.of(pod.getSpec()).needs(key -> LabelKeys.ours(key) || peerKeys.contains(key))) {
                selecting.add(name);
            }
        });
        if (!ours.isEmpty()) {
            return Optional.of("gpu-inventory still runs in " + some(ours)
                    + ", and would put the labels back. Uninstall it first, or pass --force");
        }
        List<String> claiming = new DraLeftovers(client).claimsOnOurClasses();
        if (!claiming.isEmpty()) {
            return Optional.of("our DeviceClasses are named by " + PlainText.count(claiming.size(), "claim") + " ("
                    + PlainText.firstFew(claiming)
                    + "), whose pods could not start again. Change them first, or pass --force");
        }
        return selecting.isEmpty()
                ? Optional.empty()
                : Optional.of("our labels are selected by " + some(selecting)
                        + ", which a kubelet would kill at its next restart. Change them first, or pass --force");
    }

    private static String some(List<String> pods) {
        return PlainText.count(pods.size(), "pod") + " (" + PlainText.firstFew(pods) + ")";
    }
}
