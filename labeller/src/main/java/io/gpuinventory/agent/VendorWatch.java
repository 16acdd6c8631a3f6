package io.gpuinventory.agent;

import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.cluster.Backoff;
import io.gpuinventory.facts.VendorFacts;
import io.gpuinventory.probe.VendorProbe;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides, once a second, whether one vendor is due for a probe. Each vendor has its own thread. */
final class VendorWatch {
    static final Duration INTERVAL = Duration.ofMinutes(1);
    /** How long files must be still before a driver is asked, so as not to race an upgrade or a MIG change. */
    static final Duration SETTLE_TIME = Duration.ofSeconds(5);

    private static final Logger LOG = LoggerFactory.getLogger(VendorWatch.class);
    private static final Backoff AFTER_FAILURE = new Backoff(Duration.ofSeconds(20), Duration.ofMinutes(5));
    /** These pass by themselves during a boot, and change no file when they do. */
    private static final Backoff WHILE_STARTING = new Backoff(Duration.ofSeconds(10), INTERVAL);

    private final VendorProbe probe;
    private final InstantSource clock;
    private final NodeMetrics metrics;
    private final BooleanSupplier driverPaused;
    private final Consumer<VendorFacts> onFacts;
    private @Nullable Object fingerprint;
    private Instant due = Instant.MIN;
    private Instant tickStarted = Instant.MIN;
    private boolean waitingForDriver;
    private int troubledProbes;

    VendorWatch(
            VendorProbe probe,
            InstantSource clock,
            NodeMetrics metrics,
            BooleanSupplier driverPaused,
            Consumer<VendorFacts> onFacts) {
        this.probe = probe;
        this.clock = clock;
        this.metrics = metrics;
        this.driverPaused = driverPaused;
        this.onFacts = onFacts;
    }

    void tick() {
        tickStarted = clock.instant();
        try {
            look();
        } catch (RuntimeException e) {
            LOG.error("the {} probe broke down", probe.vendor().id(), e);
            report(VendorFacts.failed(probe.vendor(), "The probe broke down: " + e));
        }
    }

    private void look() {
        Object before = fingerprint;
        fingerprint = probe.fingerprint();
        if (!fingerprint.equals(before)) {
            troubledProbes = 0;
            due = before == null ? Instant.MIN : clock.instant().plus(SETTLE_TIME);
            glance();
        }
        if (clock.instant().isBefore(due)) {
            return;
        }
        if (!driverPaused.getAsBoolean()) {
            report(probe.probe());
        } else if (!waitingForDriver) {
            glance();
        }
    }

    private void glance() {
        VendorFacts glance = probe.glance();
        waitingForDriver = glance.stage() == VendorFacts.Stage.PENDING;
        if (waitingForDriver) {
            onFacts.accept(glance);
        } else {
            report(glance);
        }
    }

    private void report(VendorFacts facts) {
        metrics.probed(facts, Duration.between(tickStarted, clock.instant()));
        boolean failed = facts.shows(Reason.PROBE_FAILED);
        boolean starting = facts.shows(Reason.FABRIC_NOT_READY) || facts.shows(Reason.CUDA_INIT_FAILED);
        troubledProbes = failed || starting ? troubledProbes + 1 : 0;
        due = clock.instant()
                .plus(troubledProbes == 0 ? INTERVAL : (failed ? AFTER_FAILURE : WHILE_STARTING).after(troubledProbes));
        onFacts.accept(facts);
    }
}
