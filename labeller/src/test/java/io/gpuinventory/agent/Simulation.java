package io.gpuinventory.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.facts.VendorFacts;
import io.gpuinventory.host.DriverReplies;
import io.gpuinventory.host.Machine;
import io.gpuinventory.host.NvidiaDriver;
import io.gpuinventory.plan.Sketch;
import io.gpuinventory.probe.Probes;
import io.gpuinventory.probe.Timing;
import io.gpuinventory.testing.Probed;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** NVIDIA's watch and the assessment, run second by second on a clock of the test's own. */
final class Simulation {
    final Sketch sketch;
    final List<Long> askedAt = new ArrayList<>();
    final List<VendorFacts> reports = new ArrayList<>();
    long second;
    boolean paused;

    /** Each question then takes as long as the timeout allows. */
    boolean hanging;

    Probed probed;

    private final VendorWatch watch;
    private final Probes probes;
    private VendorFacts latest;

    Simulation(Sketch sketch) {
        this(sketch, Agent.PROBE_INTERVAL, new Probed(null), Duration.ZERO);
    }

    Simulation(Sketch sketch, Duration interval, Probed stored, Duration pausedFor) {
        this.sketch = sketch;
        probed = stored;
        var timing = new Timing(() -> Duration.ofSeconds(second), Timing.DEFAULT.timeout());
        probes = Probes.of(new Machine(sketch::files, Map.of(), this::answer), null, timing);
        watch = new VendorWatch(
                probes.vendors().get(Vendor.NVIDIA.ordinal()),
                timing,
                interval,
                new NodeMetrics("a"),
                new DriverPause(() -> paused, timing.ticker(), pausedFor),
                facts -> {
                    reports.add(facts);
                    latest = facts;
                    assess();
                });
    }

    void runUntil(long end) {
        while (second < end) {
            watch.tick();
            pass(1);
        }
    }

    /** Runs until the verdict is no longer true, and gives the seconds that that took. */
    long secondsWhileTrue() {
        long start = second;
        while (probed.labels().get("usable").equals("true")) {
            assertThat(second - start).as("still true").isLessThan(7200);
            runUntil(second + 1);
        }
        return second - start;
    }

    private void pass(long seconds) {
        second += seconds;
        if (latest != null && !latest.overdue() && watch.trustedUntil().passed()) {
            assess();
        }
    }

    private void assess() {
        latest = latest.withOverdue(watch.trustedUntil().passed());
        probed = probed.then(probes.host().withVendors(List.of(latest)), Probed.LENIENT);
        latest = latest.assessed();
    }

    private DriverReplies answer(NvidiaDriver.Request request) {
        askedAt.add(second);
        if (hanging) {
            pass(Timing.DEFAULT.timeout().toSeconds());
            return new DriverReplies(Map.of(), "hung");
        }
        var calls = new TreeMap<>(sketch.machine().nvidiaDriver().ask(request).calls());
        calls.keySet().removeIf(call -> call.startsWith("cu") && !request.withCuda());
        return new DriverReplies(calls, null);
    }
}
