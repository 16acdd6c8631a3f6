package io.gpuinventory.controller.failedpod;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.gpuinventory.cluster.ApiErrors;
import io.gpuinventory.cluster.Events;
import io.gpuinventory.controller.ApiWriter;
import io.gpuinventory.controller.ClusterCache;
import io.gpuinventory.controller.Controller;
import io.gpuinventory.controller.ControllerContext;
import io.gpuinventory.controller.KeyQueue;
import io.gpuinventory.controller.RateLimiter;
import io.gpuinventory.ledger.LedgerChanges;
import io.gpuinventory.supply.DraSupply;
import io.gpuinventory.supply.FailedHold;
import io.gpuinventory.view.DeviceRef;
import io.gpuinventory.view.GpuNode;
import io.gpuinventory.view.PodView;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives each pod that holds a failed GPU the Event GpuFailed. Its keys are nodes. An Event's name follows from the fault, so a restart tells no pod twice. */
public final class FailedPodController implements Controller {
    private static final Logger LOG = LoggerFactory.getLogger(FailedPodController.class);

    /**
     * @param heldGpus the GPU behind each device that a claim holds, for when the driver stops publishing it
     * @param told the names of the Events that have been recorded
     */
    private record NodeMemory(Map<DeviceRef, String> heldGpus, Set<String> told) {}

    private final ControllerContext context;
    private final RateLimiter rateLimiter;
    private final Map<String, NodeMemory> memories = new ConcurrentHashMap<>();

    public FailedPodController(ControllerContext context) {
        this.context = context;
        rateLimiter = new RateLimiter(ApiWriter.STATUSES_PER_SECOND, context.ticker());
    }

    @Override
    public Settings settings() {
        ClusterCache cache = context.cache();
        return new Settings("pod-event", 1, cache.core(cache.pods));
    }

    @Override
    public void enqueue(LedgerChanges changes, KeyQueue queue) {
        changes.judgedNodes.stream()
                .filter(name -> memories.containsKey(name) || concerned(name).isPresent())
                .forEach(queue::add);
    }

    @Override
    public Optional<Duration> reconcile(String name, KeyQueue queue) throws InterruptedException {
        GpuNode node = concerned(name).orElse(null);
        if (node == null) {
            memories.remove(name);
            return Optional.empty();
        }
        NodeMemory before = memories.getOrDefault(name, new NodeMemory(Map.of(), Set.of()));
        Map<DeviceRef, String> gpus = FailedHold.heldGpus(node, new DraSupply(node), before.heldGpus());
        Set<String> told = new HashSet<>();
        List<Duration> retries = new ArrayList<>();
        for (Map.Entry<String, PodView> pod : context.ledger().podsOn(name).entrySet()) {
            FailedHold hold = FailedHold.of(pod.getValue(), node, context.ledger()::claimNamed, gpus)
                    .orElse(null);
            if (hold != null) {
                Event event = eventFor(pod.getKey(), hold);
                String eventName = event.getMetadata().getName();
                (before.told().contains(eventName) ? Optional.<Duration>empty() : record(pod.getKey(), event))
                        .ifPresentOrElse(retries::add, () -> told.add(eventName));
            }
        }
        memories.put(name, new NodeMemory(gpus, Set.copyOf(told)));
        return retries.stream().min(Comparator.naturalOrder());
    }

    /** Only a node with a fault, or with claims whose GPUs must be remembered. */
    private Optional<GpuNode> concerned(String name) {
        return context.ledger()
                .gpuNode(name)
                .filter(node ->
                        node.pods().stream().anyMatch(pod -> !pod.claims().isEmpty())
                                || (node.inventory() != null
                                        && node.inventory().each().stream().anyMatch(gpu -> gpu.fault() != null)));
    }

    private Event eventFor(String pod, FailedHold hold) {
        String[] names = pod.split("/", 2);
        Event event = Events.about(
                Pod.class,
                names[0],
                new Events.Notice(names[1], hold.podUid(), true, FailedHold.REASON, hold.message()),
                context.clock().instant());
        String faults = hold.faults().entrySet().stream()
                .map(fault -> fault.getKey() + " " + fault.getValue().since())
                .collect(joining(" "));
        event.getMetadata().setName("gpu-failed-" + UUID.nameUUIDFromBytes((hold.podUid() + faults).getBytes(UTF_8)));
        return event;
    }

    private Optional<Duration> record(String pod, Event event) throws InterruptedException {
        String key = "the Event of pod " + pod;
        rateLimiter.awaitTurn();
        return context.writes()
                .write(key, null, event.getMetadata().getName(), client -> create(client, event))
                .or(() -> context.writes().done(key));
    }

    private static Event create(KubernetesClient client, Event event) {
        try {
            return client.resource(event).create();
        } catch (KubernetesClientException e) {
            // A namespace that is being deleted refuses, and so does a role that was written for an earlier release.
            if (e.getCode() == HttpURLConnection.HTTP_FORBIDDEN || e.getCode() == HttpURLConnection.HTTP_NOT_FOUND) {
                LOG.warn(
                        "cannot tell the pod {} of its GPU: {}",
                        event.getInvolvedObject().getName(),
                        ApiErrors.describe(e));
            } else if (e.getCode() != HttpURLConnection.HTTP_CONFLICT) {
                throw e;
            }
            return event;
        }
    }
}
