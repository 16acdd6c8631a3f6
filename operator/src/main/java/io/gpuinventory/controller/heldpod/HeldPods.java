package io.gpuinventory.controller.heldpod;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.api.model.Affinity;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.NodeAffinity;
import io.fabric8.kubernetes.api.model.NodeSelectorRequirement;
import io.fabric8.kubernetes.api.model.NodeSelectorTerm;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSchedulingGate;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.gpuinventory.api.image.GpuImage;
import io.gpuinventory.cluster.ApiErrors;
import io.gpuinventory.cluster.Events;
import io.gpuinventory.cluster.JsonPatch;
import io.gpuinventory.cluster.ResourceQuery;
import io.gpuinventory.cluster.ResourceReader;
import io.gpuinventory.cluster.Resources;
import io.gpuinventory.steer.Steering;
import io.gpuinventory.view.PodView;
import io.gpuinventory.view.SkippedFields;
import java.net.HttpURLConnection;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Reads held pods, and lets them go. The chart's policy refuses any other change to a pod. */
public record HeldPods(KubernetesClient client) {
    private static final String REQUIRED = "/spec/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution";

    private static final ResourceReader WITH_ENVIRONMENT =
            ResourceReader.skipping(SkippedFields.keeping("env", "envFrom"));

    /** Empty for a pod that is gone, or no longer held. */
    public Optional<Pod> read(String namespace, String name) {
        return WITH_ENVIRONMENT.all(client, ResourceQuery.named(Pod.class, namespace, name)).stream()
                .filter(pod -> PodView.isHeld(pod.getSpec()))
                .findFirst();
    }

    /**
     * Narrows the pod's node affinity and lifts our gate, in one write. It fails if the pod has changed since it was read.
     * The Event goes first, so that a pod is never let go without one, even if this process is killed.
     */
    public void release(Pod pod, Steering steering, Instant now) {
        ObjectMeta metadata = pod.getMetadata();
        tell(
                metadata.getNamespace(),
                new Events.Notice(
                        metadata.getName(),
                        metadata.getUid(),
                        steering.warning(),
                        steering.reason(),
                        steering.message()),
                now);
        var patch = new JsonPatch().ifUnchangedSince(pod.getMetadata().getResourceVersion());
        if (!steering.terms().isEmpty()) {
            narrow(patch, pod.getSpec().getAffinity(), steering.terms());
        }
        int gate = pod.getSpec().getSchedulingGates().stream()
                .map(PodSchedulingGate::getName)
                .toList()
                .indexOf(GpuImage.GATE);
        Pod target = Resources.named(new Pod(), pod.getMetadata().getName());
        target.getMetadata().setNamespace(pod.getMetadata().getNamespace());
        patch.remove("/spec/schedulingGates/" + gate).applyTo(client, target);
    }

    /** A pod that has terms is given only one of ours, which is added to each of its own. An empty term matches no node, and stays so. */
    private static void narrow(JsonPatch patch, @Nullable Affinity affinity, List<List<NodeSelectorRequirement>> ours) {
        NodeAffinity nodes = affinity == null ? null : affinity.getNodeAffinity();
        if (affinity == null) {
            patch.add("/spec/affinity", Map.of());
        }
        if (nodes == null) {
            patch.add("/spec/affinity/nodeAffinity", Map.of());
        }
        List<NodeSelectorTerm> terms = Optional.ofNullable(nodes)
                .map(NodeAffinity::getRequiredDuringSchedulingIgnoredDuringExecution)
                .map(required -> required.getNodeSelectorTerms())
                .orElse(List.of());
        if (terms.isEmpty()) {
            patch.add(
                    REQUIRED,
                    Map.of(
                            "nodeSelectorTerms",
                            ours.stream()
                                    .map(term -> Map.of("matchExpressions", term))
                                    .toList()));
        }
        List<NodeSelectorRequirement> requirements = ours.get(0);
        for (int index = 0; index < terms.size(); index++) {
            String expressions = REQUIRED + "/nodeSelectorTerms/" + index + "/matchExpressions";
            if (!terms.get(index).getMatchExpressions().isEmpty()) {
                requirements.forEach(requirement -> patch.add(expressions + "/-", requirement));
            } else if (!terms.get(index).getMatchFields().isEmpty()) {
                patch.add(expressions, requirements);
            }
        }
    }

    /** The Event's name follows from the pod and the reason, so a second try tells no pod twice. A refusal must not keep the pod held. */
    void tell(String namespace, Events.Notice notice, Instant now) {
        Event event = Events.about(Pod.class, namespace, notice, now);
        event.getMetadata()
                .setName("gpu-image-" + UUID.nameUUIDFromBytes((notice.uid() + notice.reason()).getBytes(UTF_8)));
        try {
            client.resource(event).create();
        } catch (KubernetesClientException e) {
            if (e.getCode() != HttpURLConnection.HTTP_CONFLICT) {
                LoggerFactory.getLogger(HeldPods.class)
                        .atLevel(ApiErrors.logLevel(false))
                        .log(
                                "cannot record the Event {} on {}: {}",
                                notice.reason(),
                                notice.name(),
                                ApiErrors.describe(e));
            }
        }
    }
}
