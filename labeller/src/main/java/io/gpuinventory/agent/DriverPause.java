package io.gpuinventory.agent;

import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.time.Deadline;
import io.gpuinventory.time.Ticker;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A request to leave one vendor's driver alone, and how long the last verdict may stand meanwhile. */
final class DriverPause {
    static final Duration LONGEST = Duration.ofMinutes(30);

    private final BooleanSupplier requested;
    private final Ticker ticker;
    private Duration spent;
    private @Nullable Deadline limit;

    /** @param spent how long it had lasted when this process started */
    DriverPause(BooleanSupplier requested, Ticker ticker, Duration spent) {
        this.requested = requested;
        this.ticker = ticker;
        this.spent = spent;
    }

    /** The inventory's date is all that outlives a restart. One in the future counts as now. */
    static Duration spent(Optional<InventoryStatus> stored, Instant now) {
        return stored.stream()
                .flatMap(status -> status.findings().stream())
                .filter(finding -> finding.hasReason(Reason.PROBE_PAUSED))
                .flatMap(finding -> finding.began().stream())
                .min(Comparator.naturalOrder())
                .filter(since -> since.isBefore(now))
                .map(since -> Duration.between(since, now))
                .orElse(Duration.ZERO);
    }

    boolean inForce() {
        return requested.getAsBoolean();
    }

    /** The same until the driver has been asked again, so that a pause that flickers gains nothing. */
    Deadline limit() {
        if (limit == null) {
            limit = ticker.in(LONGEST.minus(spent));
        }
        return limit;
    }

    void driverAsked() {
        limit = null;
        spent = Duration.ZERO;
    }
}
