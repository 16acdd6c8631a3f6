package io.gpuinventory.controller.repair;

import io.fabric8.kubernetes.api.model.DeleteOptionsBuilder;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.policy.v1.Eviction;
import io.fabric8.kubernetes.api.model.policy.v1.EvictionBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.repair.GpuRepair;
import io.gpuinventory.api.repair.RepairStatus;
import io.gpuinventory.cluster.ApiErrors;
import io.gpuinventory.cluster.Events;
import io.gpuinventory.cluster.JsonPatch;
import io.gpuinventory.repair.RepairActions;
import io.gpuinventory.repair.RepairBook;
import io.gpuinventory.repair.RepairConditions;
import io.gpuinventory.repair.RepairJob;
import io.gpuinventory.repair.RepairPod;
import io.gpuinventory.view.NodeView;
import java.net.HttpURLConnection;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries out one step of one repair, and says what it did in the log and in Events. */
final class RepairWriter implements RepairActions {
    private static final Logger LOG = LoggerFactory.getLogger(RepairWriter.class);

    private final KubernetesClient client;
    private final RepairBook book;
    private final RepairJobs jobs;
    private final GpuRepair repair;
    private final String name;
    private final Node node;
    private final Instant now;
    private final Map<String, String> refusals;
    private boolean mustWait;

    /** @param refusals gains what the API server says to an eviction or a Job that it refuses */
    RepairWriter(
            RepairReader reader, GpuRepair repair, RepairReader.RepairReading reading, Map<String, String> refusals) {
        client = reader.client();
        book = reader.book();
        jobs = reader.jobs();
        this.repair = repair;
        this.refusals = refusals;
        name = repair.getMetadata().getName();
        node = reading.node();
        now = reading.situation().now();
    }

    /** Whether the same step would come again if the next were chosen at once. */
    boolean mustWait() {
        return mustWait;
    }

    @Override
    public void store(RepairStatus status) {
        book.reserve(name, status);
        new JsonPatch()
                .ifUnchangedSince(repair.getMetadata().getResourceVersion())
                .add("/status", status)
                .applyToStatus(client, repair);
        book.stored(name, status);
        RepairStatus before = repair.getStatus();
        if (before == null
                || before.parsedPhase() != status.parsedPhase()
                || before.onlyDryRun() != status.onlyDryRun()) {
            LOG.info("the repair of {} is {}: {}", name, status.phase(), status.message());
            Events.record(
                    client,
                    Node.class,
                    new Events.Notice(
                            name,
                            node.getMetadata().getUid(),
                            status.parsedPhase().alerts(),
                            "GpuRepair" + status.phase(),
                            String.valueOf(status.message())),
                    now);
        }
    }

    @Override
    public void deleteRepair() {
        client.resource(repair).delete();
        mustWait = true;
    }

    @Override
    public void cordon(String whose) {
        RepairPatches.cordon(client, node, whose);
    }

    @Override
    public void release(boolean uncordon) {
        RepairPatches.release(client, node, uncordon);
    }

    @Override
    public void setConditions(List<RepairConditions.ConditionChange> changes) {
        RepairPatches.setConditions(client, node, changes, now);
    }

    @Override
    public void evict(List<RepairPod> pods) {
        mustWait = true;
        pods.forEach(pod -> noteRefusal(pod.uid(), () -> evict(pod)));
    }

    @Override
    public void start(RepairJob job) {
        noteRefusal(job.name(), () -> jobs.start(job, repair, NodeView.of(node)));
    }

    @Override
    public void deleteJob(String job) {
        jobs.delete(job);
    }

    /** The client's own call hides why an eviction was refused. The UID spares a new pod of the same name on another node. */
    private void evict(RepairPod pod) {
        String[] names = pod.key().split("/", 2);
        Eviction eviction = new EvictionBuilder()
                .withNewMetadata()
                .withNamespace(names[0])
                .withName(names[1])
                .endMetadata()
                .withDeleteOptions(new DeleteOptionsBuilder()
                        .withNewPreconditions()
                        .withUid(pod.uid())
                        .endPreconditions()
                        .build())
                .build();
        // The client gives null for a pod that is gone.
        if (client.raw("/api/v1/namespaces/" + names[0] + "/pods/" + names[1] + "/eviction", "POST", eviction)
                == null) {
            return;
        }
        LOG.info("evicted {} from {}", pod.key(), name);
        Events.record(
                client,
                Pod.class,
                names[0],
                new Events.Notice(
                        names[1],
                        pod.uid(),
                        true,
                        "GpuRepairEvicted",
                        pod.holdsFailedGpu()
                                ? "Evicted, since it holds a GPU that has failed on " + name + "."
                                : "Evicted, since " + name + " is drained for the repair of a GPU."),
                now);
    }

    private void noteRefusal(String key, Runnable write) {
        try {
            write.run();
            refusals.remove(key);
        } catch (KubernetesClientException e) {
            if (ApiErrors.unanswered(e)) {
                throw e;
            }
            mustWait = true;
            // The pod is gone already, or the Job exists.
            if (e.getCode() != HttpURLConnection.HTTP_NOT_FOUND && e.getCode() != HttpURLConnection.HTTP_CONFLICT) {
                refusals.put(key, describe(e));
            }
        }
    }

    /** Only the causes of a refused eviction name the PodDisruptionBudget. */
    private static String describe(KubernetesClientException refusal) {
        return Stream.ofNullable(refusal.getStatus())
                .flatMap(status -> Stream.ofNullable(status.getDetails()))
                .flatMap(details -> details.getCauses().stream())
                .filter(cause -> "DisruptionBudget".equals(cause.getReason()))
                .map(cause -> PlainText.line(cause.getMessage(), 300))
                .findFirst()
                .orElse(ApiErrors.describe(refusal));
    }
}
