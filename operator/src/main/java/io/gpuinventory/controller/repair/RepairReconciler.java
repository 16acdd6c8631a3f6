package io.gpuinventory.controller.repair;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.gpuinventory.api.repair.GpuRepair;
import io.gpuinventory.api.repair.RepairPhase;
import io.gpuinventory.api.repair.RepairStatus;
import io.gpuinventory.cluster.ApiErrors;
import io.gpuinventory.cluster.Backoff;
import io.gpuinventory.controller.WakeEvents;
import io.gpuinventory.repair.RepairActions;
import io.gpuinventory.repair.RepairSteps;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.ControllerConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes the steps of each GpuRepair until it has to wait. It must run on one thread, so that no two repairs take the last place that a limit leaves. */
@ControllerConfiguration(name = "repair", triggerReconcilerOnAllEvents = true)
final class RepairReconciler implements Reconciler<GpuRepair> {
    private static final Logger LOG = LoggerFactory.getLogger(RepairReconciler.class);

    /** Jobs and pods without GPUs are not watched, so a repair that waits for them looks again. */
    private static final Duration SOON = Duration.ofSeconds(3);

    private static final Duration SELDOM = Duration.ofMinutes(1);

    /** More than any phase needs. It keeps one repair from holding up the others. */
    private static final int MAX_STEPS = 12;

    private static final int QUICK_RETRIES = 2;

    private final RepairReader reader;
    private final InstantSource clock;
    private final BooleanSupplier mayAct;
    private final Consumer<String> onGone;
    private final WakeEvents<GpuRepair> events = new WakeEvents<>();
    private final Map<String, Map<String, String>> refusals = new ConcurrentHashMap<>();
    private final Map<String, Integer> failures = new ConcurrentHashMap<>();

    /** @param onGone is told of each GpuRepair that has been deleted */
    RepairReconciler(RepairReader reader, InstantSource clock, BooleanSupplier mayAct, Consumer<String> onGone) {
        this.reader = reader;
        this.clock = clock;
        this.mayAct = mayAct;
        this.onGone = onGone;
    }

    @Override
    public List<EventSource<?, GpuRepair>> prepareEventSources(EventSourceContext<GpuRepair> context) {
        return events.prepare(context);
    }

    boolean isFailing(String node) {
        return failures.getOrDefault(node, 0) > QUICK_RETRIES;
    }

    /** Returns false if the node has no GpuRepair that the watch has shown. */
    boolean wake(String node) {
        return events.wake(node);
    }

    @Override
    public UpdateControl<GpuRepair> reconcile(GpuRepair repair, Context<GpuRepair> context) {
        String name = repair.getMetadata().getName();
        Optional<Duration> again;
        try {
            again = takeSteps(name);
            failures.remove(name);
        } catch (RuntimeException e) {
            int inARow = failures.merge(name, 1, Integer::sum);
            // A conflict only means that someone has changed the Node since it was read.
            boolean conflict = e instanceof KubernetesClientException refusal
                    && refusal.getCode() == HttpURLConnection.HTTP_CONFLICT;
            LOG.atLevel(ApiErrors.logLevel(conflict))
                    .log("cannot go on with the repair of {}: {}", name, ApiErrors.describe(e));
            again = Optional.of(
                    conflict && inARow <= QUICK_RETRIES ? Duration.ofMillis(50) : Backoff.API.after(inARow));
        }
        UpdateControl<GpuRepair> control = UpdateControl.noUpdate();
        return again.map(control::rescheduleAfter).orElse(control);
    }

    /** Returns when to look again, where no event would tell. */
    private Optional<Duration> takeSteps(String name) {
        for (int steps = 0; steps < MAX_STEPS && mayAct.getAsBoolean(); steps++) {
            GpuRepair repair = reader.repair(name).orElse(null);
            reader.book().stored(name, repair == null ? null : repair.getStatus());
            if (repair == null) {
                refusals.remove(name);
                onGone.accept(name);
                return Optional.empty();
            }
            Map<String, String> refused = refusals.computeIfAbsent(name, absent -> new HashMap<>());
            RepairReader.RepairReading reading =
                    reader.read(repair, refused, clock.instant()).orElse(null);
            if (reading == null) {
                reader.client().resource(repair).delete();
                return Optional.of(SOON);
            }
            Optional<Consumer<RepairActions>> step = RepairSteps.next(reading.situation());
            if (step.isEmpty()) {
                return rest(name, repair.getStatus());
            }
            var writer = new RepairWriter(reader, repair, reading, refused);
            if (mayAct.getAsBoolean()) {
                step.get().accept(writer);
            }
            if (writer.mustWait()) {
                break;
            }
        }
        return Optional.of(SOON);
    }

    private Optional<Duration> rest(String name, RepairStatus status) {
        RepairPhase phase = status.parsedPhase();
        if (!phase.cordoned()) {
            refusals.remove(name);
        }
        return Optional.of(phase.hasTurn() ? SOON : SELDOM)
                .filter(delay -> phase.cordoned() && !reader.policy().dryRun());
    }
}
