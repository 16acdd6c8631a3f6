package io.gpuinventory.controller.heldpod;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.gpuinventory.api.image.GpuImage;
import io.gpuinventory.cluster.ApiErrors;
import io.gpuinventory.cluster.Backoff;
import io.gpuinventory.cluster.Events;
import io.gpuinventory.cluster.Metrics;
import io.gpuinventory.cluster.Mirror;
import io.gpuinventory.controller.ApiWriter;
import io.gpuinventory.controller.Controller;
import io.gpuinventory.controller.ControllerContext;
import io.gpuinventory.controller.KeyQueue;
import io.gpuinventory.controller.SteeringMetrics;
import io.gpuinventory.ledger.LedgerChanges;
import io.gpuinventory.scan.ImageBook;
import io.gpuinventory.steer.Steering;
import io.gpuinventory.time.Deadline;
import io.gpuinventory.view.ImageUse;
import io.gpuinventory.view.PodView;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lets each held pod go, once its images have been read or its time is up. Its keys are pods. The deadline counts from the
 * pod's creation, so a restart of the operator does not move it.
 */
public final class HeldPodController implements Controller {
    private static final Logger LOG = LoggerFactory.getLogger(HeldPodController.class);
    private static final int AT_ONCE = 8;
    /** After a start the GpuImages are listed first, or a pod that has waited out an outage would go unsteered. */
    private static final Duration LONGEST_LOADING = Duration.ofSeconds(30);

    private static final Duration OVERDUE_AFTER = Duration.ofMinutes(1);

    private final ControllerContext context;
    private final HeldPods pods;
    private final ImageBook images;
    private final BooleanSupplier leading;
    private final Map<String, Instant> deadlines = new ConcurrentHashMap<>();
    private final Map<String, Integer> failures = new ConcurrentHashMap<>();
    private final AtomicReference<Deadline> loadingEnds = new AtomicReference<>();

    public HeldPodController(
            ControllerContext context, KubernetesClient client, ImageBook images, BooleanSupplier leading) {
        this.context = context;
        this.images = images;
        this.leading = leading;
        pods = new HeldPods(client);
        context.cache().followPods(this::podChanged);
    }

    @Override
    public Settings settings() {
        return new Settings("held-pod", AT_ONCE, context.cache().core(context.cache().pods));
    }

    @Override
    public void enqueue(LedgerChanges changes, KeyQueue queue) {
        images.takePodsToWake().forEach(queue::add);
    }

    @Override
    public Optional<Duration> reconcile(String key, KeyQueue queue) {
        PodView view = context.cache().pods.get(key).map(Mirror.Seen::view).orElse(null);
        Instant created = view == null ? null : view.heldSince();
        if (view == null || created == null) {
            failures.remove(key);
            return Optional.empty();
        }
        loadingEnds.compareAndSet(null, context.ticker().in(LONGEST_LOADING));
        if (!leading.getAsBoolean()
                || (images.isLoading() && !requireNonNull(loadingEnds.get()).passed())) {
            return Optional.of(ApiWriter.RECHECK);
        }
        String[] names = key.split("/", 2);
        Consumer<String> tellStuck = why -> pods.tell(
                names[0],
                new Events.Notice(
                        names[1],
                        view.uid(),
                        true,
                        "ImageGateNotLifted",
                        "The operator cannot lift the gate " + GpuImage.GATE + ": " + why
                                + ". To release held pods: gpu-inventory prune --gates-only"),
                context.clock().instant());
        if (!images.policy().discover()) {
            tellStuck.accept("images.discover is off");
            return Optional.empty();
        }
        try {
            // A claim may be for a network card, so only the pod's own claims can say whether its image matters.
            List<ImageUse> certain =
                    view.images().stream().filter(use -> use.vendor() != null).toList();
            if (!waits(key, created, queue, () -> anyPending(certain, created))) {
                pods.read(names[0], names[1])
                        .filter(pod -> pod.getMetadata().getUid().equals(view.uid()))
                        .ifPresent(pod -> steer(key, pod, created, queue));
            }
            failures.remove(key);
            return Optional.empty();
        } catch (KubernetesClientException e) {
            // A conflict only means that someone has changed the pod since it was read.
            boolean conflict = e.getCode() == HttpURLConnection.HTTP_CONFLICT;
            LOG.atLevel(ApiErrors.logLevel(conflict)).log("cannot let the pod {} go: {}", key, ApiErrors.describe(e));
            int inARow = failures.merge(key, 1, Integer::sum);
            if (e.getCode() == HttpURLConnection.HTTP_FORBIDDEN) {
                tellStuck.accept(ApiErrors.describe(e));
            }
            return Optional.of(conflict && inARow < 3 ? Duration.ofMillis(50) : Backoff.API.after(inARow));
        }
    }

    @Override
    public void report(Metrics metrics) {
        if (images.policy().discover() || !deadlines.isEmpty()) {
            Instant late = context.clock().instant().minus(OVERDUE_AFTER);
            SteeringMetrics.ofHeldPods(
                    metrics,
                    deadlines.size(),
                    deadlines.values().stream().filter(late::isAfter).count());
        }
    }

    private void podChanged(String key, @Nullable PodView pod) {
        Instant created = pod == null ? null : pod.heldSince();
        deadlines.compute(
                key,
                (same, before) ->
                        created == null ? null : created.plus(images.policy().holdFor()));
        images.pod(key, pod);
    }

    /** No pod waits past its time, whatever it waits for. */
    private boolean waits(String key, Instant created, KeyQueue queue, BooleanSupplier cause) {
        Duration left = Duration.between(
                context.clock().instant(), created.plus(images.policy().holdFor()));
        boolean waits = left.toMillis() > 0 && cause.getAsBoolean();
        if (waits) {
            queue.addAfter(key, left);
        }
        return waits;
    }

    private boolean anyPending(List<ImageUse> uses, Instant created) {
        return uses.stream().anyMatch(use -> images.forPod(use.image(), created).pending());
    }

    private void steer(String key, Pod pod, Instant created, KeyQueue queue) {
        List<ImageUse> uses = new PodClaims(pods.client(), pod).imageUses();
        if (waits(key, created, queue, () -> anyPending(uses, created))) {
            return;
        }
        Steering steering = Steering.of(
                pod.getSpec(),
                uses,
                image -> images.forPod(image, created),
                context.ledger().shapes());
        // An affinity cannot be taken back, and the author may just have pushed a build that mends this under the same
        // tag.
        if (steering.reason().equals(Steering.CANNOT_RUN)
                && waits(
                        key,
                        created,
                        queue,
                        () -> uses.stream().anyMatch(use -> images.recheckFor(use.image(), created)))) {
            return;
        }
        try {
            pods.release(pod, steering, context.clock().instant());
        } catch (KubernetesClientException e) {
            // Another admission policy may forbid the affinity. The pod is kept for that only as long as for a scan.
            if (steering.terms().isEmpty()
                    || !ApiErrors.refused(e)
                    || context.clock()
                            .instant()
                            .isBefore(created.plus(images.policy().holdFor()))) {
                throw e;
            }
            pods.release(
                    pod,
                    Steering.unsteered("Its node affinity could not be changed: " + ApiErrors.describe(e)),
                    context.clock().instant());
        }
    }
}
