package io.gpuinventory.admin;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.cluster.ClusterOptions;
import io.gpuinventory.cluster.PeerLabel;
import io.gpuinventory.cluster.ResourceQuery;
import io.gpuinventory.cluster.ResourceReader;
import io.gpuinventory.terminal.CommandFailure;
import io.gpuinventory.terminal.Screen;
import io.gpuinventory.view.NodeChoice;
import io.gpuinventory.view.PodView;
import io.gpuinventory.view.SkippedFields;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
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
        description =
                "Remove every label, taint, condition and cordon that gpu-inventory put on Nodes, the gate that it put on pods, and its DRA objects, repairs and images.")
public final class PruneCommand implements Runnable {
    private static final int ATTEMPTS = 5;

    @Spec
    private CommandSpec command;

    @Mixin
    private ClusterOptions cluster;

    @Option(names = "--dry-run", description = "Only say what would be removed.")
    private boolean dryRun;

    @Option(
            names = "--force",
            description = "Prune even if gpu-inventory still runs, or pods still select on its labels.")
    private boolean force;

    @Option(
            names = "--taints-only",
            description =
                    "Remove only what keeps pods off nodes: our taints, taint rules, cordons and scheduling gates. The labels stay.")
    private boolean taintsOnly;

    @Option(
            names = "--gates-only",
            description = "Only release the pods that wait to be steered by their images. They start unsteered.")
    private boolean gatesOnly;

    @Override
    public void run() {
        Screen screen = Screen.of(command);
        try (KubernetesClient client = cluster.connect("gpu-inventory-prune")) {
            if (gatesOnly) {
                releasePods(client, screen);
                return;
            }
            Optional<String> objection = force || taintsOnly ? Optional.empty() : objection(client);
            if (objection.isPresent() && !dryRun) {
                throw new CommandFailure(objection.get());
            }
            var leftovers = new Leftovers(client);
            leftovers
                    .nodesAskedToReboot()
                    .forEach(
                            node -> screen.line(
                                    Screen.Tone.WARY.of(
                                            node
                                                    + " has been asked to reboot, and may still do so. To stop kured, delete /run/reboot-required there.")));
            if (!dryRun) {
                leftovers.stopRepairs();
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
            leftovers.remove(taintsOnly, dryRun).forEach(screen::line);
            if (taintsOnly && !dryRun) {
                leftovers.cancelRepairs(status -> true);
                screen.line(
                        "An operator that still runs puts its taints back, and repairs new faults, until its settings are changed.");
            }
            objection.ifPresent(why -> screen.line("Without --dry-run this would be refused: " + why));
            releasePods(client, screen);
        }
    }

    private void releasePods(KubernetesClient client, Screen screen) {
        var gates = new GatePruning(client);
        List<String> released = gates.releaseAll(dryRun);
        if (gatesOnly || !released.isEmpty()) {
            screen.line(
                    released.isEmpty()
                            ? "No pod was released."
                            : (dryRun ? "Would release " : "Released ") + some(released) + ", unsteered.");
        }
        gates.requireNoFailure();
    }

    /** Says what was removed, if anything. */
    private Optional<String> prune(KubernetesClient client, Node node, int attemptsLeft) {
        String name = node.getMetadata().getName();
        var pruning = new NodePruning(node, taintsOnly);
        Optional<String> removed = pruning.describe();
        try {
            if (removed.isPresent() && !dryRun) {
                pruning.apply(client);
            }
        } catch (KubernetesClientException e) {
            if ((e.getCode() != 404 && e.getCode() != 409) || attemptsLeft == 1) {
                throw e;
            }
            return Optional.ofNullable(client.nodes().withName(name).get())
                    .map(fresh -> prune(client, fresh, attemptsLeft - 1).orElse(removed.get()));
        }
        return removed;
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
        List<String> claiming = new Leftovers(client).claimsOnOurClasses();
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
