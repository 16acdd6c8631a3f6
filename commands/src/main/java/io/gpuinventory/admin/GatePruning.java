package io.gpuinventory.admin;

import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.gpuinventory.api.PlainText;
import io.gpuinventory.cluster.ApiErrors;
import io.gpuinventory.cluster.ResourceQuery;
import io.gpuinventory.cluster.ResourceReader;
import io.gpuinventory.controller.heldpod.HeldPods;
import io.gpuinventory.steer.Steering;
import io.gpuinventory.terminal.CommandFailure;
import io.gpuinventory.view.PodView;
import io.gpuinventory.view.SkippedFields;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Lifts our scheduling gate from every pod that has it, for prune. A pod that cannot be changed holds up no other. */
final class GatePruning {
    private static final int ATTEMPTS = 5;

    private final KubernetesClient client;
    private final Map<String, String> failures = new TreeMap<>();

    GatePruning(KubernetesClient client) {
        this.client = client;
    }

    /** Returns the pods that were let go, as namespace/name. */
    List<String> releaseAll(boolean dryRun) {
        List<ObjectMeta> held = new ArrayList<>();
        Leftovers.whereServed(() -> ResourceReader.skipping(SkippedFields.FIELDS)
                .forEach(client, ResourceQuery.onNode(Pod.class, ""), pod -> {
                    if (PodView.isHeld(pod.getSpec())) {
                        held.add(pod.getMetadata());
                    }
                }));
        if (!dryRun) {
            held.forEach(pod -> release(pod, ATTEMPTS));
        }
        return held.stream()
                .map(GatePruning::key)
                .filter(key -> !failures.containsKey(key))
                .toList();
    }

    void requireNoFailure() {
        if (!failures.isEmpty()) {
            throw new CommandFailure("cannot let go of " + PlainText.firstFew(List.copyOf(failures.keySet())) + ": "
                    + failures.values().iterator().next());
        }
    }

    private void release(ObjectMeta name, int attemptsLeft) {
        var pods = new HeldPods(client);
        try {
            pods.read(name.getNamespace(), name.getName())
                    .ifPresent(pod -> pods.release(
                            pod, Steering.unsteered("gpu-inventory prune lifted its gate."), Instant.now()));
        } catch (KubernetesClientException e) {
            // The pod may have changed or gone since it was read, perhaps by the hand of an operator that still runs.
            if (Set.of(404, 409, 422).contains(e.getCode()) && attemptsLeft > 1) {
                release(name, attemptsLeft - 1);
            } else {
                failures.put(key(name), ApiErrors.describe(e));
            }
        }
    }

    private static String key(ObjectMeta pod) {
        return pod.getNamespace() + "/" + pod.getName();
    }
}
