package io.gpuinventory.reconcile;

import io.gpuinventory.api.fleet.GpuFleet;
import io.javaoperatorsdk.operator.processing.event.Event;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.AbstractEventSource;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;

/** Turns any number of changes in the cache into one event for the fleet. The SDK coalesces, but does not wait. */
final class ChangeSource extends AbstractEventSource<Void, GpuFleet> {
    private static final Duration GATHERING = Duration.ofMillis(250);

    private final AtomicBoolean scheduled = new AtomicBoolean();
    private final BooleanSupplier fleetExists;

    /** @param fleetExists makes the fleet if need be: the SDK reconciles only what exists */
    ChangeSource(BooleanSupplier fleetExists) {
        super(Void.class);
        this.fleetExists = fleetExists;
    }

    void changed() {
        if (isRunning() && scheduled.compareAndSet(false, true)) {
            CompletableFuture.delayedExecutor(GATHERING.toMillis(), TimeUnit.MILLISECONDS, Runnable::run)
                    .execute(this::fire);
        }
    }

    @Override
    public Set<Void> getSecondaryResources(GpuFleet fleet) {
        return Set.of();
    }

    private void fire() {
        scheduled.set(false);
        if (!isRunning()) {
            return;
        }
        if (fleetExists.getAsBoolean()) {
            getEventHandler().handleEvent(new Event(new ResourceID(GpuFleet.NAME)));
        } else {
            changed();
        }
    }
}
