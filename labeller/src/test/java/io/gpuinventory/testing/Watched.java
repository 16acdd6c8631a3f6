package io.gpuinventory.testing;

import io.gpuinventory.assess.Assessment;
import io.gpuinventory.plan.Sketch;
import io.gpuinventory.probe.Probes;
import io.gpuinventory.probe.Timing;
import java.time.Duration;
import java.time.Instant;

/** A sketch under one set of probes, on a clock of the test's own, so that the probes remember from look to look. */
public final class Watched {
    public final Sketch sketch;
    private final Probes probes;
    private Duration now = Duration.ZERO;
    private Probed probed;

    public Watched(Sketch sketch) {
        this(sketch, new Probed(null));
    }

    private Watched(Sketch sketch, Probed stored) {
        this.sketch = sketch;
        probed = stored;
        probes = Probes.of(sketch.machine(), null, new Timing(() -> now, Timing.DEFAULT.timeout()));
    }

    /** Probes once a minute, this many times. */
    public Probed after(int minutes) {
        for (int minute = 0; minute < minutes; minute++) {
            now = now.plusMinutes(1);
            probed = new Probed(
                    Assessment.assess(probes.all(), probed.status(), Probed.LENIENT, Instant.EPOCH.plus(now)));
        }
        return probed;
    }

    public Watched restarted() {
        return new Watched(sketch, probed);
    }
}
