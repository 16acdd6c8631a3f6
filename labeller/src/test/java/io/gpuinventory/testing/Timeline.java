package io.gpuinventory.testing;

import io.gpuinventory.assess.Assessment;
import io.gpuinventory.assess.Policy;
import io.gpuinventory.facts.Facts;
import io.gpuinventory.plan.Sketch;
import io.gpuinventory.probe.Probes;
import io.gpuinventory.probe.Timing;
import java.time.Duration;
import java.time.Instant;

/** A sketch with a kernel log, on a clock of the test's own. Each look is by new probes, as after a restart. */
public final class Timeline {
    public static final Instant BOOT = Instant.parse("2026-01-01T00:00:00Z");

    public Sketch sketch;
    public Policy policy = Probed.LENIENT;
    public Probed probed = new Probed(null);
    public String log = "";
    public long second = 1000;
    public long sequence;
    private int boots;

    public Timeline(Sketch sketch) {
        this.sketch = sketch;
    }

    public Probed logged(String... texts) {
        for (String text : texts) {
            log += "4," + ++sequence + "," + second * 1_000_000 + ",-;" + text + "\n";
        }
        return after(0);
    }

    public Probed after(int seconds) {
        second += seconds;
        sketch.file("/dev/kmsg", log).file("/proc/uptime", second + ".00 1.00\n");
        Facts facts = Probes.of(
                        sketch.machine(), null, new Timing(() -> Duration.ofSeconds(second), Timing.DEFAULT.timeout()))
                .all();
        probed = new Probed(Assessment.assess(facts, probed.status(), policy, BOOT.plusSeconds(second)));
        return probed;
    }

    public Probed rebooted() {
        log = "";
        Probed.rebooted(sketch, "boot-" + ++boots);
        return after(60);
    }
}
