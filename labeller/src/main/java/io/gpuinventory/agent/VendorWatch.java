package io.gpuinventory.agent;

import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.cluster.Backoff;
import io.gpuinventory.facts.VendorFacts;
import io.gpuinventory.probe.Timing;
import io.gpuinventory.probe.VendorProbe;
import io.gpuinventory.time.Deadline;
import io.gpuinventory.time.Ticker;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides, once a second, whether one vendor is due for a probe, and how long its last answer may be trusted. Each vendor has its own thread. */
final class VendorWatch {
    /** How long files must be still before a driver is asked, so as not to race an upgrade or a MIG change. */
    private static final Duration SETTLE_TIME = Duration.ofSeconds(5);

    /** Files that never come to rest must not keep the driver from being asked. */
    private static final Duration LONGEST_SETTLING = Duration.ofSeconds(30);

    private static final Logger LOG = LoggerFactory.getLogger(VendorWatch.class);
    private static final Backoff AFTER_FAILURE = new Backoff(Duration.ofSeconds(20), Duration.ofMinutes(5));

    /** These pass by themselves during a boot, and change no file when they do. */
    private static final Backoff WHILE_STARTING = new Backoff(Duration.ofSeconds(10), Duration.ofMinutes(1));

    private final VendorProbe probe;
    private final Ticker ticker;
    private final Duration interval;
    private final Duration longestSilence;
    private final NodeMetrics metrics;
    private final DriverPause pause;
    private final Consumer<VendorFacts> onFacts;
    private @Nullable Object fingerprint;
    private @Nullable Deadline settlingEnds;
    private Deadline due;
    private volatile Deadline trustedUntil;
    private Duration tickStarted;
    private boolean paused;
    private boolean waitingForDriver;
    private int troubledProbes;

    VendorWatch(
            VendorProbe probe,
            Timing timing,
            Duration interval,
            NodeMetrics metrics,
            DriverPause pause,
            Consumer<VendorFacts> onFacts) {
        this.probe = probe;
        this.interval = interval;
        this.metrics = metrics;
        this.pause = pause;
        this.onFacts = onFacts;
        ticker = timing.ticker();
        // Room for three probes that time out, and the waits between them.
        longestSilence = interval.plus(timing.timeout().multipliedBy(3)).plusMinutes(1);
        due = ticker.in(Duration.ZERO);
        trustedUntil = ticker.in(longestSilence);
        tickStarted = ticker.now();
    }

    /** When a verdict that rests on the driver's last answer ends. Any thread may ask. */
    Deadline trustedUntil() {
        return trustedUntil;
    }

    void tick() {
        tickStarted = ticker.now();
        try {
            look();
        } catch (RuntimeException e) {
            LOG.error("the {} probe broke down", probe.vendor().id(), e);
            report(VendorFacts.failed(probe.vendor(), "The probe broke down: " + e));
        }
    }

    private void look() {
        boolean wasPaused = paused;
        paused = pause.inForce();
        if (wasPaused && !paused && waitingForDriver && !trustedUntil.passed()) {
            trustedUntil = ticker.in(longestSilence);
        }
        Object before = fingerprint;
        fingerprint = probe.fingerprint();
        if (!fingerprint.equals(before)) {
            troubledProbes = 0;
            if (before != null) {
                settlingEnds = settlingEnds == null || paused ? ticker.in(LONGEST_SETTLING) : settlingEnds;
                due = ticker.in(SETTLE_TIME).orSooner(settlingEnds);
            }
            glance();
        } else if (paused && !wasPaused) {
            due = due.orSooner(ticker.in(SETTLE_TIME));
            glance();
        }
        if (!due.passed()) {
            return;
        }
        if (!paused) {
            pause.driverAsked();
            waitingForDriver = false;
            report(probe.probe());
        } else if (!waitingForDriver) {
            glance();
        }
    }

    private void glance() {
        VendorFacts glance = probe.glance();
        waitingForDriver = glance.stage() == VendorFacts.Stage.PENDING;
        if (!waitingForDriver) {
            report(glance);
        } else if (paused) {
            trustedUntil = pause.limit();
            onFacts.accept(glance.paused());
        } else {
            onFacts.accept(glance);
        }
    }

    private void report(VendorFacts facts) {
        metrics.probed(facts, ticker.now().minus(tickStarted));
        boolean failed = facts.shows(Reason.PROBE_FAILED);
        boolean starting = facts.shows(Reason.FABRIC_NOT_READY) || facts.shows(Reason.CUDA_INIT_FAILED);
        boolean answered =
                !failed || facts.gpus().stream().anyMatch(gpu -> gpu.driven() && !gpu.shows(Reason.PROBE_FAILED));
        troubledProbes = failed || starting ? troubledProbes + 1 : 0;
        settlingEnds = null;
        due = ticker.in(
                troubledProbes == 0 ? interval : (failed ? AFTER_FAILURE : WHILE_STARTING).after(troubledProbes));
        if (answered) {
            // One sick GPU must not make the others' verdicts older.
            due = due.orSooner(ticker.in(interval));
            trustedUntil = ticker.in(longestSilence);
        }
        onFacts.accept(facts);
    }
}
